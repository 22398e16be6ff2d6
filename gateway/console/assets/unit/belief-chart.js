// The belief in a fault from all points together, over a bar of the unit's states.

import { runsOf, STATES, swatch } from "../fleet/states.js";
import { element } from "../shared/dom.js";
import { COLOURS } from "../shared/plot.js";
import { LOOKS } from "./looks.js";
import { paintBand, paintIncidents, paintTrace } from "./marks.js";
import { TimeChart } from "./time-chart.js";

export class BeliefChart extends TimeChart {
  constructor(view) {
    const y = { splits: [0, 50, 100], values: () => ["0%", "50%", "100%"] };
    super(view, { label: "Belief in a fault", height: 130, y });
    this.bar = element("div", { class: "state-bar", role: "img", "aria-label": "The unit's state over time" });
    this.node = element("figure", {}, this.readout, this.plot.node, this.bar);
  }

  readable() {
    const { main, period } = this.view;
    return { layer: main, indexes: main.within(period) };
  }

  range() {
    return [-3, 103];
  }

  paint(canvas) {
    const { layer, indexes } = this.readable();
    const { incidents } = this.view.unit;
    paintIncidents(canvas, incidents, LOOKS.incident);
    paintBand(canvas, layer, indexes, (index) => [0, layer.peak[index] || null], LOOKS.peak);
    paintTrace(canvas, layer, indexes, (index) => layer.belief[index], LOOKS.belief);
    canvas.ctx.fillStyle = COLOURS.blue;
    for (const at of incidents.flatMap((incident) => incident.repaired_at ?? [])) {
      canvas.ctx.fillRect(canvas.x(at) - 0.5, 0, 1, canvas.height);
      canvas.ctx.fillText("Repair", canvas.x(at) + 24, canvas.height / 2);
    }
  }

  describe(index) {
    const { states, belief, peak } = this.view.main;
    const highest = peak[index] > belief[index] && `peak ${peak[index]}%`;
    return [STATES[states[index]], belief[index] != null && `belief ${belief[index]}%`, highest]
      .filter(Boolean)
      .join(", ");
  }

  update() {
    super.update();
    const { main, period, clock } = this.view;
    const share = (time) =>
      `${(100 * (Math.max(period[0], Math.min(period[1], time)) - period[0])) / (period[1] - period[0])}%`;
    const stretches = [];
    for (const { letter, first, length } of runsOf(main.states)) {
      for (let index = first; index < first + length; index++) {
        if (index > first && main.follows(index)) stretches.at(-1).last = index;
        else stretches.push({ letter, first: index, last: index });
      }
    }
    const shown = stretches.filter(({ first, last }) => main.end(last) > period[0] && main.times[first] < period[1]);
    const piece = ({ letter, first, last }) =>
      swatch(letter, {
        style: `left: ${share(main.times[first])}; right: calc(100% - ${share(main.end(last))})`,
        title: `${STATES[letter]} from ${main.when(first, clock)}`,
      });
    this.bar.replaceChildren(...shown.map(piece));
  }
}
