import { format } from "../shared/format.js";
import { address } from "./address.js";

export const NATURAL_ORDER = new Intl.Collator("en", { numeric: true });

// A table that is filtered and sorted as data, and drawn a page at a time, so that its length costs nothing.
export class List {
  // `keys` gives, for each sortable column, the value that it sorts an item by.
  constructor(id, { noun, pageSize, keys, row }) {
    Object.assign(this, { id, noun, pageSize, keys, row, matches: [] });
    this.section = document.getElementById(id);
    this.body = this.section.querySelector("tbody");
    this.more = this.section.querySelector(".more");
    this.more.addEventListener("click", () =>
      this.extend(10 * pageSize)
        ?.querySelector("a")
        .focus(),
    );
    for (const button of this.section.querySelectorAll("[data-sort]")) {
      button.addEventListener("click", () => this.sortBy(button));
    }
    addEventListener("beforeprint", () => {
      this.onScreen = this.body.children.length;
      if (!this.section.closest("[hidden]")) this.extend(Infinity);
    });
    addEventListener("afterprint", () => this.draw(this.onScreen));
  }

  // Shows `matches` of `total` items, or `none` in their place. With `keepLength`, rows that were asked for stay.
  show(matches, { total, none, keepLength }) {
    const all = format.count(total, this.noun);
    const found = matches.length === total ? all : `${format.number(matches.length)} of ${all}`;
    this.matches = matches;
    this.section.querySelector("[role=status]").textContent = found;
    this.section.querySelector("table").hidden = !matches.length;
    Object.assign(this.section.querySelector(".empty"), { hidden: matches.length > 0, textContent: none });
    this.draw(keepLength ? this.body.children.length : 0);
  }

  // Words sort from A, and numbers from the greatest; a second click turns the order round.
  sortBy({ parentElement: header, dataset: { sort } }) {
    const isWords = typeof this.keys[sort](this.matches[0]) === "string";
    const ascending = header.ariaSort ? header.ariaSort === "descending" : isWords;
    address.set({ [this.id]: `${ascending ? "" : "-"}${sort}` });
    this.draw(0);
  }

  draw(least) {
    const order = address.get(this.id);
    const [name, sign] = order.startsWith("-") ? [order.slice(1), -1] : [order, 1];
    const key = Object.hasOwn(this.keys, name) ? this.keys[name] : () => 0;
    const compare = (a, b) => (typeof a === "string" ? NATURAL_ORDER.compare(a, b) : a - b);
    this.sorted = this.matches.toSorted((a, b) => sign * compare(key(a), key(b)));
    for (const button of this.section.querySelectorAll("[data-sort]")) {
      button.parentElement.ariaSort = button.dataset.sort !== name ? null : sign > 0 ? "ascending" : "descending";
    }
    this.body.replaceChildren();
    this.extend(Math.max(least, this.pageSize));
  }

  // Draws more rows, and gives the first of them.
  extend(count) {
    const shown = this.body.children.length;
    const rows = this.sorted.slice(shown, shown + count).map(this.row);
    this.body.append(...rows);
    const left = this.sorted.length - shown - rows.length;
    this.more.hidden = !left;
    this.more.textContent = `Show more (${format.number(left)} left)`;
    return rows[0];
  }
}
