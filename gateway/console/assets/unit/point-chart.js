// One point against what a healthy unit would read, its siblings and its own past.

import { element } from "../shared/dom.js";
import { format } from "../shared/format.js";
import { rangeAround } from "../shared/plot.js";
import { LOOKS } from "./looks.js";
import { paintBand, paintIncidents, paintRibbon, paintTrace } from "./marks.js";
import { TimeChart } from "./time-chart.js";

export class PointChart extends TimeChart {
  constructor(view, point) {
    super(view, { label: `${point.name} over time`, height: 170, columns: 2 });
    this.point = point;
    this.track = view.main.tracks[point.key] ?? { measured: [] };
    this.remark = element("small");
    const caption = element("figcaption", {}, point.name, " ", this.remark);
    this.node = element("figure", {}, caption, this.readout, this.plot.node);
  }

  // A point that was set aside has readings but no expected values, and a difference would hide them.
  canShowDifference() {
    const { measured, expected } = this.track;
    if (!expected) return false;
    const blamed = this.view.unit.incidents.filter(({ point, fault_key }) => point || fault_key === "sensor_fault");
    const during = blamed.flatMap(({ start, end }) => this.view.main.within([start, end ?? Infinity]));
    const setAside = during.filter((index) => measured[index] != null && expected[index] == null);
    return setAside.length <= during.length / 4;
  }

  // Each thing to draw: a trace has a `value` at each index, and a band has `bounds`.
  marks() {
    const { main, period, pastShift, withSiblings } = this.view;
    const { measured, expected, margin, siblings, sibling_differences } = this.track;
    const origin = (index) => (this.asDifference ? expected[index] : 0);
    const shifted = (values) => (index) =>
      values[index] == null || origin(index) == null ? null : values[index] - origin(index);
    const pair = (bounds) => (index) => bounds.map((values) => values[index]);
    const healthy = (index) =>
      expected[index] == null ? null : [-1, 1].map((side) => shifted(expected)(index) + side * margin[index]);
    const others = this.asDifference ? sibling_differences : siblings;
    const onMain = { layer: main, indexes: main.within(period) };
    const earlier = { layer: main, indexes: pastShift ? main.within(period.map((time) => time - pastShift)) : [] };
    const fine = this.fine && { layer: this.fine, indexes: this.fine.within(period) };
    const finest = this.fine?.tracks[this.point.key] ?? this.track;
    return [
      expected && { ...onMain, bounds: healthy, look: LOOKS.healthy },
      withSiblings && others && { ...onMain, bounds: pair(others), look: LOOKS.siblings },
      !this.asDifference && finest.spread && { ...(fine || onMain), bounds: pair(finest.spread), look: LOOKS.spread },
      expected && { ...onMain, value: shifted(expected), look: LOOKS.expected },
      { ...earlier, value: shifted(measured), look: { ...LOOKS.past, shift: pastShift } },
      { ...onMain, value: shifted(measured), look: fine ? LOOKS.coarse : LOOKS.measured },
      fine && { ...fine, value: (index) => finest.measured[index], look: LOOKS.fine },
    ].filter(Boolean);
  }

  update() {
    const { unit, difference_unit, key } = this.point;
    const { fine, asDifference, main, clock } = this.view;
    this.asDifference = asDifference && this.canShowDifference();
    this.fine = !this.asDifference && fine?.tracks[key] ? fine : null;
    this.drawn = this.marks();
    const what = `${(this.fine ?? main).noun(Boolean(clock))}${this.asDifference ? " minus expected" : ""}`;
    this.remark.textContent = [this.asDifference ? difference_unit : unit, what].filter(Boolean).join(", ");
    super.update();
  }

  range() {
    return rangeAround(this.drawn.flatMap(({ indexes, value, bounds }) => indexes.flatMap(value ?? bounds)));
  }

  readable() {
    const { layer, indexes, value } = this.drawn.at(-1);
    return { layer, indexes: indexes.filter((index) => value(index) != null) };
  }

  paint(canvas) {
    const { main, period, unit } = this.view;
    paintIncidents(canvas, unit.incidents, LOOKS.incident);
    for (const { layer, indexes, value, bounds, look } of this.drawn) {
      if (value) paintTrace(canvas, layer, indexes, value, look);
      else paintBand(canvas, layer, indexes, bounds, look);
    }
    if (this.track.belief) paintRibbon(canvas, main, main.within(period), this.track.belief, LOOKS.belief);
  }

  describe(index) {
    const { measured, expected, margin, spread, siblings, belief } = this.fine?.tracks[this.point.key] ?? this.track;
    const between = (bounds) => bounds?.[0][index] != null && bounds.map((it) => format.exact(it[index])).join(" to ");
    return [
      format.quantity(format.exact(measured[index]), this.point.unit),
      expected?.[index] != null && `expected ${format.exact(expected[index])} ± ${format.number(margin[index])}`,
      between(spread) && `read ${between(spread)}`,
      this.view.withSiblings && between(siblings) && `siblings ${between(siblings)}`,
      belief?.[index] != null && `belief ${belief[index]}%`,
    ]
      .filter(Boolean)
      .join(", ");
  }
}
