
const NATURAL_ORDER = new Intl.Collator("en", { numeric: true });

// A table that is filtered and sorted as data, and drawn a page at a time, so that its length costs nothing.
class List {
  // `keys` gives, for each sortable column, the value that it sorts an item by.
  constructor(id, { items, noun, pageSize, keys, row, none }) {
    Object.assign(this, { items, noun, pageSize, keys, row, none, sorted: items, accepts: () => true });
    this.section = document.getElementById(id);
    this.body = this.section.querySelector("tbody");
    this.more = this.section.querySelector(".more");
    this.more.addEventListener("click", () => this.extend(10 * pageSize)?.querySelector("a").focus());
    for (const button of this.section.querySelectorAll("[data-sort]")) {
      button.addEventListener("click", () => this.sort(button));
    }
  }

  filter(accepts) {
    this.accepts = accepts;
    this.matches = this.sorted.filter(accepts);
    const [found, all] = [this.matches.length, format.count(this.items.length, this.noun)];
    this.section.querySelector("[role=status]").textContent = found === this.items.length ? all : `${format.number(found)} of ${all}`;
    this.section.querySelector("table").hidden = !found;
    const empty = this.section.querySelector(".empty");
    empty.hidden = found > 0;
    empty.textContent = this.items.length ? `No ${this.noun} matches.` : this.none;
    this.body.replaceChildren();
    this.extend(this.pageSize);
  }

  // Words sort from A, and numbers from the greatest; a second click turns the order round.
  sort(button) {
    const [header, key] = [button.parentElement, this.keys[button.dataset.sort]];
    const words = typeof key(this.items[0]) === "string";
    const ascending = header.ariaSort ? header.ariaSort === "descending" : words;
    for (const other of header.parentElement.children) other.ariaSort = null;
    header.ariaSort = ascending ? "ascending" : "descending";
    const compare = words ? NATURAL_ORDER.compare : (a, b) => a - b;
    this.sorted = this.items.toSorted((a, b) => (ascending ? 1 : -1) * compare(key(a), key(b)));
    this.filter(this.accepts);
  }

  // Draws more rows, and gives the first of them.
  extend(count) {
    const shown = this.body.children.length;
    const rows = this.matches.slice(shown, shown + count).map(this.row);
    this.body.append(...rows);
    const left = this.matches.length - shown - rows.length;
    this.more.hidden = !left;
    this.more.textContent = `Show more (${format.number(left)} left)`;
    return rows[0];
  }
}
