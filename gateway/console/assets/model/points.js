// Rows as points, which can be identified, zoomed to and hidden by class.

import { button, element } from "../shared/dom.js";
import { format } from "../shared/format.js";
import { along, scaled } from "../shared/gestures.js";
import { Plot, rangeAround } from "../shared/plot.js";
import { looksOf } from "./looks.js";
import { homeOf, paintNames } from "./names.js";

const SIDES = ["x", "y"];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export class PointsChart {
  constructor({ title, style, x_label, y_label, series }, columns) {
    const looks = looksOf(series);
    this.series = series.map((it, index) => ({ ...it, ...looks[index], isShown: true }));
    for (const own of this.series) {
      own.points = own.x.map((x, index) => ({ x, y: own.y[index], about: own.about[index], series: own }));
    }
    const all = this.series.flatMap(({ points }) => points);
    this.homes = style === "map" && series.length > 1 ? this.series.flatMap((it) => homeOf(it.points, all) ?? []) : [];
    // Taken from every class, so that hiding one moves nothing.
    this.whole = SIDES.map((side) => rangeAround(all.map((point) => point[side])));
    this.readout = element("div", { class: "readout", "aria-live": "polite" });
    const walks = Object.entries(ARROWS).map(([key, way]) => [key, () => this.walk(way)]);
    const [zoomIn, zoomOut, reset] = [() => this.zoom(0.5), () => this.zoom(2), () => this.show(this.whole)];
    this.plot = new Plot({
      label: `${title || "Map"}: ${y_label} against ${x_label}`,
      height: style === "map" ? Math.min(560, innerWidth) : 280,
      columns,
      x: { label: x_label },
      y: { label: y_label, size: 50 },
      paint: (canvas) => this.paint(canvas),
      gestures: {
        point: ([across, down]) => this.read(this.nearest([across, 1 - down])),
        choose: ([across, [top, bottom]]) => this.show(this.part([across, [1 - bottom, 1 - top]])),
        scale: (factor, [across, down]) => this.zoom(factor, [across, 1 - down]),
        reset,
      },
      keys: { ...Object.fromEntries(walks), "+": zoomIn, "=": zoomIn, "-": zoomOut, Escape: reset },
    });
    reset();
    const zooms = [
      button("−", zoomOut, { "aria-label": "Zoom out" }),
      button("+", zoomIn, { "aria-label": "Zoom in" }),
    ];
    const key = element(
      "div",
      { class: "key" },
      this.series.map((it) => this.toggle(it)),
    );
    const controls = element(
      "div",
      { class: "controls" },
      element("div", { class: "joined" }, zooms, button("Reset", reset)),
    );
    this.nodes = [element("div", { class: "toolbar" }, key, controls), this.plot.node, this.readout];
  }

  toggle(series) {
    const sign = element("span", { style: `color: ${series.colour}`, "aria-hidden": "true" }, `${series.shape} `);
    const press = ({ currentTarget }) => {
      series.isShown = !series.isShown;
      currentTarget.ariaPressed = series.isShown;
      this.show(this.plot.ranges);
    };
    return button([sign, series.name], press, { "aria-pressed": "true" });
  }

  part(shares) {
    return this.plot.ranges.map((range, side) => shares[side].map((share) => along(range, share)));
  }

  // A point's place as shares of the chart, from its bottom left corner.
  place(point) {
    return this.plot.ranges.map(([from, to], side) => (point[SIDES[side]] - from) / (to - from));
  }

  isInView(point) {
    return point?.series.isShown && this.place(point).every((share) => share >= 0 && share <= 1);
  }

  show(ranges) {
    const tooClose = ranges.some(([from, to], side) => to - from < 1e-4 * (this.whole[side][1] - this.whole[side][0]));
    if (tooClose) return;
    const tooFar = ranges.every(([from, to], side) => to - from >= this.whole[side][1] - this.whole[side][0]);
    this.plot.show(...(tooFar ? this.whole : ranges));
    this.inView = this.series.flatMap(({ points }) => points.filter((point) => this.isInView(point)));
    this.read(this.isInView(this.current) ? this.current : null);
  }

  // By default, around the point that is being read.
  zoom(factor, place = this.current ? this.place(this.current) : [0.5, 0.5]) {
    this.show(this.plot.ranges.map((range, side) => scaled(range, factor, place[side])));
  }

  // The point in view for which `distance` from `place` is least.
  nearest([across, up], distance = Math.hypot) {
    let [best, least] = [null, Infinity];
    for (const point of this.inView) {
      const [x, y] = this.place(point);
      const own = distance(x - across, y - up);
      if (own < least) [best, least] = [point, own];
    }
    return best;
  }

  // Goes to the next point in a direction, in strides that cross a crowd in a few presses.
  walk([right, up]) {
    if (!this.current) return this.read(this.nearest([0.5 + right / 2, 0.5 + up / 2]));
    const ahead = (x, y) => x * right + y * up;
    const distance = (x, y) => (ahead(x, y) > 0 ? Math.hypot(x - 0.04 * right, y - 0.04 * up) : Infinity);
    this.read(this.nearest(this.place(this.current), distance) ?? this.current);
  }

  read(point) {
    this.current = point;
    this.plot.mark(point?.x, point?.y);
    const parts = point ? [point.series.name, point.about, `${format.exact(point.x)}, ${format.exact(point.y)}`] : [];
    this.readout.textContent = parts.filter(Boolean).join(" · ");
  }

  paint(canvas) {
    const { ctx, x, y } = canvas;
    Object.assign(ctx, { font: "11px sans-serif", globalAlpha: 0.7 });
    for (const { points, colour, shape } of this.series.filter((series) => series.isShown)) {
      ctx.fillStyle = colour;
      for (const point of points) ctx.fillText(shape, x(point.x), y(point.y));
    }
    ctx.globalAlpha = 1;
    paintNames(
      canvas,
      this.homes.filter((home) => home.series.isShown),
    );
  }
}
