// The charts of one unit. They show one period, and zoom together.

import { address } from "../fleet/address.js";
import { source } from "../fleet/source.js";
import { clockOf } from "../fleet/states.js";
import { DAY } from "../shared/format.js";
import { along } from "../shared/gestures.js";
import { BeliefChart } from "./belief-chart.js";
import { Layer } from "./layer.js";
import { PointChart } from "./point-chart.js";

// Periods up to this long are drawn from a layer finer than days, where there is one.
const FINE_UP_TO = 45 * DAY;
// Over longer periods, the daily swing of a reading would hide its narrow band.
const DIFFERENCE_FROM = 10 * DAY;
const FIRST_PERIOD = 91 * DAY;
// Lets a pinch or a run of key presses end before the server is asked.
const SETTLING_MS = 120;

export class HistoryView {
  // `onChange` is called whenever the charts have changed.
  constructor(unit, points, onChange = () => {}) {
    const [main, fine] = unit.history.layers.map((layer) => new Layer(layer));
    Object.assign(this, { unit, main, onChange, stored: fine, chosen: {} });
    this.clock = unit.history.timed ? clockOf(unit) : null;
    this.extent = [main.extent[0], main.end(main.times.length - 1)];
    this.belief = new BeliefChart(this);
    this.points = points.map((point) => new PointChart(this, point));
  }

  // The latest weeks, or all since a week before the oldest open incident.
  firstPeriod() {
    const [start, end] = this.extent;
    if (this.main.width !== DAY) return this.extent;
    const onsets = this.unit.incidents.filter((incident) => incident.end == null).map((it) => it.start - 7 * DAY);
    return [Math.max(start, Math.min(end - FIRST_PERIOD, ...onsets)), end];
  }

  open() {
    const [from, to] = ["from", "to"].map((name) => Number.parseFloat(address.get(name)));
    this.show(from < to ? [from, to] : this.firstPeriod());
  }

  reset() {
    clearTimeout(this.noting);
    address.set({ from: null, to: null });
    this.show(this.firstPeriod());
  }

  zoomTo(period) {
    this.show(period);
    const [from, to] = this.period.map((time) => String(Math.round(time)));
    // Browsers limit how often an address may change.
    clearTimeout(this.noting);
    this.noting = setTimeout(() => address.set({ from, to }), SETTLING_MS);
  }

  move(direction) {
    this.zoomTo([0, 1].map((share) => along(this.period, share + direction / 2)));
  }

  // `chosen` holds the reader's own choices: `difference`, `withoutSiblings` and `past`, which is "before" or "year".
  choose(choices) {
    Object.assign(this.chosen, choices);
    this.show(this.period);
  }

  show([from, to]) {
    const [start, end] = this.extent;
    const shortest = this.main.width === DAY ? DAY / 48 : 4 * this.main.usualStep;
    const length = Math.min(end - start, Math.max(to - from, shortest));
    const first = Math.max(start, Math.min(end - length, (from + to - length) / 2));
    this.period = [first, first + length];
    this.asDifference = this.chosen.difference ?? (Boolean(this.clock) && length > DIFFERENCE_FROM);
    this.withSiblings = !this.chosen.withoutSiblings;
    this.pastShift = { before: Math.ceil(length / (7 * DAY)) * 7 * DAY, year: 364 * DAY }[this.chosen.past] ?? 0;
    const finer = length <= FINE_UP_TO ? (this.fetched ?? this.stored) : null;
    this.fine = finer?.within(this.period).length ? finer : null;
    this.redraw();
    clearTimeout(this.asking);
    if (source.served && length <= FINE_UP_TO && !this.asDifference) {
      this.asking = setTimeout(() => this.fetchDetail(this.period), SETTLING_MS);
    }
  }

  async fetchDetail(period) {
    const { layer, note } = await source.detail(this.unit.name, period).catch((error) => ({ note: error.message }));
    if (this.isGone || period !== this.period) return;
    this.fetched = layer && new Layer(layer);
    Object.assign(this, { fine: this.fetched, note });
    this.redraw();
  }

  redraw() {
    for (const chart of [this.belief, ...this.points]) chart.update();
    this.onChange();
  }

  destroy() {
    clearTimeout(this.noting);
    clearTimeout(this.asking);
    this.isGone = true;
    for (const chart of [this.belief, ...this.points]) chart.plot.destroy();
  }
}
