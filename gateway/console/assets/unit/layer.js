// A unit's history at one fineness: real readings, or what they came to in each hour, day or other span of time.

import { UTC } from "../shared/clock.js";
import { DAY, format, HOUR } from "../shared/format.js";

export class Layer {
  // `width` is that of a span, and 0 for real readings.
  constructor({ start, tick, steps, ...rest }) {
    let time = start;
    Object.assign(this, rest);
    this.times = steps.map((step) => {
      time += step * tick;
      return time;
    });
    this.extent = [this.times[0], this.times.at(-1) + this.width];
    this.usualStep = tick * (steps.slice(1).sort((a, b) => a - b)[(steps.length - 1) >> 1] || 1);
  }

  middle(index) {
    return this.times[index] + this.width / 2;
  }

  // Where the entry at `index` stops standing for the unit's state.
  end(index) {
    return this.times[index] + (this.width || this.usualStep);
  }

  // Whether no readings are missing between an entry and the one before it.
  follows(index) {
    return this.times[index] - this.times[index - 1] <= (this.width || 2.5 * this.usualStep);
  }

  firstFrom(time) {
    let [low, high] = [0, this.times.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.times[middle] + this.width < time + Math.sign(this.width)) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  // The indexes of the entries that lie in a period, wholly or in part.
  within([from, to]) {
    const indexes = [];
    for (let index = this.firstFrom(from); this.times[index] <= to - Math.sign(this.width); index++)
      indexes.push(index);
    return indexes;
  }

  // What an entry is, as in "daily mean".
  noun(timed) {
    if (!this.width) return "reading";
    if (!timed) return `mean of ${format.count(this.width, "row")}`;
    const named = { [DAY]: "daily mean", [HOUR]: "hourly mean" }[this.width];
    if (named) return named;
    return `mean of ${this.width < 60e3 ? format.count(this.width / 1e3, "second") : format.hours(this.width / HOUR)}`;
  }

  // Days run from midnight UTC, and go by their dates there. Rows with no clock go by their numbers.
  when(index, clock) {
    const time = this.times[index];
    if (!clock) return this.width ? `From row ${Math.max(1, time)}` : `Row ${time}`;
    return this.width >= DAY ? UTC.date(time) : clock.instant(time);
  }
}
