
// What all charts share: their look, their size, and reading them by pointer or keyboard.

const COLOURS = { ink: "#16222e", muted: "#566575", grid: "#edf0f4", blue: "#1560b0", red: "#c0272d", faint: "#aab4bf" };
const FONT = `12px ${getComputedStyle(document.body).fontFamily}`;

function axis(options) {
  const line = { stroke: COLOURS.grid, width: 1 };
  return { font: FONT, labelFont: FONT, labelSize: 18, stroke: COLOURS.muted, grid: line, ticks: { show: false }, ...options };
}

// A sample of a line or an area, with its name.
function keyEntry(name, { stroke, dash = [], width = 2 }) {
  const line = { x1: 0, x2: 26, y1: 7, y2: 7, stroke, "stroke-width": width, "stroke-dasharray": dash.join(" ") };
  return element("span", {}, svgElement("svg", { width: 26, height: 14, "aria-hidden": true }, svgElement("line", line)), name);
}

// A chart that is drawn once it has a width, and follows that width. `describe` words the point at an index.
class Chart {
  constructor({ label, options, data, describe, readout = element("div", { class: "readout" }) }) {
    Object.assign(this, { options, data, describe, readout });
    this.node = element("div", { class: "plot", role: "img", "aria-label": label, style: `height: ${options.height}px` });
    this.observer = new ResizeObserver(([{ contentRect }]) => this.fit(Math.floor(contentRect.width)));
    this.observer.observe(this.node);
    if (describe) {
      this.node.tabIndex = 0;
      this.node.addEventListener("keydown", (event) => this.press(event));
    }
  }

  fit(width) {
    if (!width) return;
    if (this.plot) return this.plot.setSize({ width, height: this.options.height });
    const hooks = { ...this.options.hooks, setCursor: [() => this.read()] };
    this.plot = new uPlot({ legend: { show: false }, padding: [8, 12, 0, 0], ...this.options, hooks, width }, this.data, this.node);
  }

  read() {
    const index = this.plot?.cursor.idx;
    if (this.describe) this.readout.textContent = index == null ? "" : this.describe(index);
  }

  // The arrow keys step through the points, with Shift twenty at a time.
  press(event) {
    const plot = this.plot;
    if (event.key === "Escape") return plot.over.dispatchEvent(new MouseEvent("dblclick"));
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    const [first, last] = plot.series[0].idxs;
    const from = plot.cursor.idx ?? (direction > 0 ? first - 1 : last + 1);
    const index = Math.max(first, Math.min(last, from + direction * (event.shiftKey ? 20 : 1)));
    this.readout.setAttribute("aria-live", "polite");
    plot.setCursor({ left: Math.max(0, plot.valToPos(plot.data[0][index], "x")), top: 0 });
  }

  destroy() {
    this.observer.disconnect();
    this.plot?.destroy();
  }
}
