// What the charts of a unit share: the axis of time, and reading and zooming along it.

import { element } from "../shared/dom.js";
import { DAY } from "../shared/format.js";
import { along, scaled } from "../shared/gestures.js";
import { Plot } from "../shared/plot.js";

function timeTicks(clock) {
  return (_plot, times, _axis, _space, step) =>
    times.map((time) => {
      if (step > 27 * DAY) return clock.month(time);
      const face = new Date(clock.wall(time)).toISOString().slice(11, step < 60e3 ? 19 : 16);
      return /^[0:]+$/.test(face) || step >= DAY ? clock.day(time) : face;
    });
}

// A subclass gives `range`, `paint`, `describe` and `readable`, the layer and the entries that can be pointed at.
export class TimeChart {
  constructor(view, { label, height, columns, y }) {
    const { clock } = view;
    const zoom = (factor, share) => view.zoomTo(scaled(view.period, factor, share));
    const arrow = (direction) => (event) => (event.shiftKey ? view.move(direction) : this.step(direction));
    this.view = view;
    this.readout = element("div", { class: "readout" });
    this.plot = new Plot({
      label,
      height,
      columns,
      clock,
      x: clock ? { values: timeTicks(clock), space: 72 } : {},
      y,
      paint: (canvas) => this.paint(canvas),
      gestures: {
        flat: true,
        point: ([share]) => this.readNear(along(view.period, share)),
        leave: () => this.read(null),
        choose: ([shares]) => view.zoomTo(shares.map((share) => along(view.period, share))),
        scale: (factor, [share]) => zoom(factor, share),
        reset: () => view.reset(),
      },
      keys: {
        ArrowLeft: arrow(-1),
        ArrowRight: arrow(1),
        "+": () => zoom(0.5),
        "=": () => zoom(0.5),
        "-": () => zoom(2),
        Escape: () => view.reset(),
      },
    });
  }

  update() {
    this.plot.show(this.view.period, this.range());
    this.read(null);
  }

  read(index) {
    const { layer } = this.readable();
    this.index = index;
    this.plot.mark(index == null ? null : layer.middle(index));
    this.readout.textContent = index == null ? "" : `${layer.when(index, this.view.clock)}: ${this.describe(index)}`;
  }

  readNear(time) {
    const { layer, indexes } = this.readable();
    const distance = (index) => Math.abs(layer.middle(index) - time);
    this.read(indexes.reduce((best, index) => (distance(index) < distance(best) ? index : best), indexes[0]));
  }

  step(direction) {
    const { indexes } = this.readable();
    const next =
      this.index == null ? indexes.at(direction > 0 ? 0 : -1) : indexes[indexes.indexOf(this.index) + direction];
    this.readout.setAttribute("aria-live", "polite");
    this.read(next ?? this.index);
  }
}
