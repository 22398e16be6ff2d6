
// Text only ever enters the page as text nodes, so no name in the data can become markup.

const DATA = JSON.parse(document.getElementById("data").textContent);

function element(tag, attributes = {}, ...children) {
  return withAttributes(document.createElement(tag), attributes, children);
}

function svgElement(tag, attributes, ...children) {
  return withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function withAttributes(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat());
  return node;
}

// Copies a <template> and fills each `data-slot` with text or nodes. A slot with nothing to show is removed, together
// with the nearest `data-optional` around it unless that holds a filled slot.
function stamp(id, slots) {
  const root = document.getElementById(id).content.firstElementChild.cloneNode(true);
  for (const slot of root.querySelectorAll("[data-slot]")) {
    const content = [slots[slot.dataset.slot]].flat().filter(Boolean);
    if (content.length) slot.append(...content);
    else slot.remove();
  }
  for (const part of root.querySelectorAll("[data-optional]")) {
    if (!part.querySelector("[data-slot]")) part.remove();
  }
  return root;
}

// A table row that its first cell names.
function tableRow([name, ...cells], cellClass = "number") {
  return element("tr", {}, element("th", { scope: "row" }, name), cells.map((it) => element("td", { class: cellClass }, it)));
}
