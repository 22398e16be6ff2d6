// Text only ever enters the page as text nodes, so no name in the data can become markup.

export const DATA = JSON.parse(document.getElementById("data").textContent);

// An attribute that is null or false is left out, and one called `onclick` or the like is a listener.
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

export function button(label, onclick, attributes = {}) {
  return element("button", { type: "button", onclick, ...attributes }, label);
}

function present(content) {
  return [content].flat(Infinity).filter(Boolean);
}

// Copies a <template> and fills each `data-slot` with text or nodes. A slot with nothing to show is removed, together
// with the nearest `data-optional` around it unless that holds a filled slot.
export function stamp(id, slots) {
  const root = document.getElementById(id).content.firstElementChild.cloneNode(true);
  for (const slot of root.querySelectorAll("[data-slot]")) {
    const content = present(slots[slot.dataset.slot]);
    if (content.length) slot.append(...content);
    else slot.remove();
  }
  for (const part of root.querySelectorAll("[data-optional]")) {
    if (!part.querySelector("[data-slot]")) part.remove();
  }
  return root;
}

// A table row that its first cell names.
export function tableRow([name, ...cells], cellClass = "number") {
  const data = cells.map((cell) => element("td", { class: cellClass }, cell));
  return element("tr", {}, element("th", { scope: "row" }, name), data);
}

// Sets what stands between backticks as code.
export function prose(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

// A sample of a line or an area, with its name.
export function keyEntry(name, { colour, dashed, width = 2 }) {
  const style = `border-top: ${width}px ${dashed ? "dashed" : "solid"} ${colour}`;
  return element("span", {}, element("i", { class: "sample", style }), name);
}
