// What all charts share. uPlot lays out the axes; each chart paints its own marks between them.

import { element } from "./dom.js";
import { format } from "./format.js";
import { watchGestures } from "./gestures.js";

export const COLOURS = {
  ink: "#16222e",
  muted: "#566575",
  grid: "#edf0f4",
  blue: "#1560b0",
  red: "#c0272d",
  faint: "#aab4bf",
};
const FONT = `12px ${getComputedStyle(document.body).fontFamily}`;
// The width of a sheet inside its margins, in CSS pixels.
const SHEET_WIDTH = 700;
const PLOTS = new Set();

function axis(options) {
  return {
    font: FONT,
    labelFont: FONT,
    labelSize: 18,
    stroke: COLOURS.muted,
    grid: { stroke: COLOURS.grid, width: 1 },
    ticks: { show: false },
    // Rounding takes off what sums of binary fractions leave, such as the sign of a zero.
    values: (_plot, splits) => splits.map((split) => format.exact(Number(split.toFixed(10)))),
    ...options,
  };
}

// A range with some room around `values`.
export function rangeAround(values) {
  let [least, most] = [Infinity, -Infinity];
  for (const value of values) {
    if (value != null) [least, most] = [Math.min(least, value), Math.max(most, value)];
  }
  if (least > most) return [0, 1];
  const room = 0.06 * (most - least) || 0.01 * Math.abs(most) || 1;
  return [least - room, most + room];
}

// A chart that is drawn once it has a width, and follows that width. `paint` gets the canvas in CSS pixels, and
// functions that place values on it. `keys` gives what each key does, and `columns` how many share a printed line.
export class Plot {
  constructor({ label, height, x, y, clock, columns = 1, paint, gestures, keys }) {
    Object.assign(this, { height, x, y, clock, columns, paint, gestures });
    const press = (event) => {
      const act = !(event.ctrlKey || event.metaKey || event.altKey) && keys[event.key];
      if (!act) return;
      event.preventDefault();
      act(event);
    };
    const attributes = { class: "plot", role: "img", "aria-label": label, tabindex: 0, onkeydown: press };
    this.node = element("div", { ...attributes, style: `height: ${height}px` });
    this.marker = element("div", { class: gestures.flat ? "marker line" : "marker ring", hidden: true });
    this.observer = new ResizeObserver(() => this.fit());
    this.observer.observe(this.node);
    PLOTS.add(this);
  }

  show(xRange, yRange) {
    this.ranges = [xRange, yRange];
    this.marker.hidden = true;
    this.chart?.setData(this.ranges);
  }

  // Marks a place, or none.
  mark(x, y = 0) {
    this.marker.hidden = x == null;
    const [left, bottom] = [x, y].map((value, side) => {
      const [from, to] = this.ranges[side];
      return `${(100 * (value - from)) / (to - from)}%`;
    });
    Object.assign(this.marker.style, this.gestures.flat ? { left } : { left, bottom });
  }

  fit(width = this.node.clientWidth) {
    if (!width || width === this.chart?.width) return;
    if (this.chart) return this.chart.setSize({ width, height: this.height });
    const options = {
      width,
      height: this.height,
      ms: 1,
      padding: [8, 22, 0, 0],
      legend: { show: false },
      cursor: { show: false },
      tzDate: (time) => uPlot.tzDate(new Date(time), this.clock?.zone ?? "UTC"),
      scales: { x: { time: Boolean(this.clock), range: () => this.ranges[0] }, y: { range: () => this.ranges[1] } },
      axes: [axis({ size: 26, space: 64, ...this.x }), axis({ size: 58, space: 28, gap: 2, ...this.y })],
      series: [{}, { paths: () => null, points: { show: false } }],
      hooks: { draw: [(chart) => this.draw(chart)] },
    };
    this.chart = new uPlot(options, this.ranges, this.node);
    this.chart.over.append(this.marker);
    watchGestures(this.chart.over, this.gestures);
  }

  draw({ ctx, bbox }) {
    const [[x0, x1], [y0, y1]] = this.ranges;
    const [width, height] = [bbox.width / uPlot.pxRatio, bbox.height / uPlot.pxRatio];
    ctx.save();
    ctx.setTransform(uPlot.pxRatio, 0, 0, uPlot.pxRatio, bbox.left, bbox.top);
    ctx.beginPath();
    ctx.rect(0, 0, width, height);
    ctx.clip();
    Object.assign(ctx, { font: FONT, textAlign: "center", textBaseline: "middle" });
    const x = (value) => (width * (value - x0)) / (x1 - x0);
    const y = (value) => (height * (y1 - value)) / (y1 - y0);
    this.paint({ ctx, width, height, x, y });
    ctx.restore();
  }

  destroy() {
    PLOTS.delete(this);
    this.observer.disconnect();
    this.chart?.destroy();
  }
}

// Browsers lay a page out for print without telling its observers.
addEventListener("beforeprint", () => {
  for (const plot of PLOTS) plot.fit(SHEET_WIDTH / plot.columns);
});
addEventListener("afterprint", () => {
  for (const plot of PLOTS) plot.fit();
});
