
// The charts of one unit. They share one axis of time, and zoom together.

const MEASURED = { stroke: COLOURS.ink, width: 1.1 };
const EXPECTED = { stroke: COLOURS.blue, width: 1, dash: [4, 3] };
const BAND = "#1560b033";
const SHADE = "#c0272d14";

class HistoryView {
  constructor({ history, incidents }) {
    Object.assign(this, { history, incidents, charts: [] });
    this.span = [history.start, history.start + history.bucket * history.states.length];
    this.zoom = this.span;
    this.sensors = history.sensors.map(() => element("figure"));

    const banded = history.sensors.some(hasBand);
    const differences = element("input", { type: "checkbox" });
    // Over many days, the daily swing of a reading would hide its narrow band.
    differences.checked = banded && history.timed && this.span[1] - this.span[0] > 3 * DAY;
    differences.addEventListener("change", () => this.drawSensors(differences.checked));
    this.fused = this.beliefChart("Belief in a fault", history.fused, 170);
    this.timeline = element("div", { class: "strip", role: "img", "aria-label": "The unit's state over time" });
    this.node = stamp("unit-history", {
      fused: [this.fused.readout, this.fused.node],
      timeline: this.timeline,
      key: stateKey(history.states),
      lines: history.sensors.length && [
        keyEntry("Measured", MEASURED),
        banded && keyEntry("Expected", EXPECTED),
        banded && keyEntry("Healthy range", { stroke: BAND, width: 14 }),
        incidents.length && keyEntry("Incident", { stroke: "#c0272d2e", width: 14 }),
      ],
      differences: banded && differences,
      sensors: this.sensors,
      leftOut: history.sensors_left_out && `Not shown: ${format.count(history.sensors_left_out, "quieter sensor")}.`,
      evidence: history.evidence.map((it) => tableRow([it.sensor, ...[it.weight, it.reliability, it.dependence].map(bar)], "")),
    });
    this.drawTimeline();
    this.drawSensors(differences.checked);
  }

  destroy() {
    [this.fused, ...this.charts].forEach((chart) => chart.destroy());
  }

  when(x) {
    return this.history.timed ? format.instant(x) : `Row ${Math.round(x)}`;
  }

  drawTimeline() {
    const { start, bucket, states } = this.history;
    const runs = runsOf(states).flatMap(({ letter, first, length }) => {
      const from = start + first * bucket;
      const shown = Math.min(from + length * bucket, this.zoom[1]) - Math.max(from, this.zoom[0]);
      const attributes = { style: `flex-grow: ${(1000 * shown) / bucket}`, title: `${STATES[letter]} from ${this.when(from)}` };
      return shown > 0 ? [swatch(letter, attributes)] : [];
    });
    this.timeline.replaceChildren(...runs);
  }

  drawSensors(asDifference) {
    this.charts.forEach((chart) => chart.destroy());
    this.charts = this.history.sensors.flatMap((sensor, index) => {
      const shifted = asDifference && hasBand(sensor);
      const reading = this.readingChart(sensor, shifted);
      const belief = this.beliefChart(`Belief in a fault from ${sensor.name}`, sensor.belief, 92, reading.readout);
      const remark = shifted ? " minus expected" : hasBand(sensor) ? "" : " as measured, with no expected value";
      const caption = element("figcaption", {}, sensor.name, element("small", {}, remark));
      this.sensors[index].replaceChildren(caption, reading.readout, reading.node, belief.node);
      return [reading, belief];
    });
  }

  readingChart({ name, unit, difference_unit, steps, tick, measured, expected, margin }, asDifference) {
    let time = this.history.start;
    const times = steps.map((step) => (time += step * tick));
    const origin = (index) => (asDifference ? expected[index] : 0);
    const line = (values, shift) =>
      values.map((value, index) => (value == null || origin(index) == null ? null : value - origin(index) + shift * margin[index]));
    const edge = { stroke: "transparent", points: { show: false } };
    const options = {
      ...this.timeOptions({ size: 10, values: () => [] }),
      height: 150,
      series: [{}, edge, edge, { ...EXPECTED, points: { show: false } }, { ...MEASURED, points: { size: 3, fill: COLOURS.ink } }],
      bands: [{ series: [1, 2], fill: BAND }],
    };
    options.axes.push(axis({ label: (asDifference ? difference_unit : unit) || "no unit", size: 40, space: 28, gap: 2 }));
    const describe = (index) => {
      if (measured[index] == null) return "";
      const healthy = expected[index] == null ? "" : `, expected ${format.number(expected[index])} ± ${format.number(margin[index])}`;
      return `${format.quantity(measured[index], unit)}${healthy} · ${this.when(times[index])}`;
    };
    const data = [times, line(expected, 1), line(expected, -1), line(expected, 0), line(measured, 0)];
    return new Chart({ label: `${name} over time`, options, data, describe });
  }

  beliefChart(label, { mean, peak }, height, readout) {
    const { start, bucket, timed } = this.history;
    const times = mean.map((_, index) => start + (index + 0.5) * bucket);
    const ticks = timed ? { label: "Time (UTC)", values: timeTicks } : { label: "Row" };
    const options = {
      ...this.timeOptions({ size: 25, gap: 7, ...ticks }),
      height,
      series: [
        {},
        { fill: "#6b3fa02b", width: 0, paths: uPlot.paths.bars({ size: [1, Infinity] }), points: { show: false } },
        { stroke: "#6b3fa0", width: 1.5, points: { show: false } },
      ],
    };
    options.scales.y = { range: [0, 100] };
    const splits = height > 100 ? [0, 50, 100] : [0, 100];
    options.axes.push(axis({ label: "Belief", size: 40, gap: 2, splits, values: () => splits.map((it) => `${it}%`) }));
    const describe = (index) =>
      `${mean[index] == null ? "Not judged" : `Belief ${mean[index]}%, peak ${peak[index]}%`} · ${this.when(times[index])}`;
    return new Chart({ label, options, data: [times, peak, mean], describe, readout });
  }

  timeOptions(ticks) {
    const zoomTo = (range) => {
      this.zoom = range;
      for (const { plot } of [this.fused, ...this.charts]) plot?.setScale("x", { min: range[0], max: range[1] });
      this.drawTimeline();
    };
    const select = (plot) => {
      const { left, width } = plot.select;
      if (width > 4) zoomTo([left, left + width].map((position) => plot.posToVal(position, "x")));
      plot.setSelect({ width: 0, height: 0 }, false);
    };
    return {
      ms: 1,
      tzDate: (time) => uPlot.tzDate(new Date(time), "Etc/UTC"),
      scales: { x: { time: this.history.timed, range: () => this.zoom } },
      cursor: { y: false, points: { show: false }, drag: { setScale: false }, bind: { dblclick: () => () => zoomTo(this.span) } },
      axes: [axis({ space: 70, ...ticks })],
      hooks: { drawClear: [(plot) => this.shadeIncidents(plot)], setSelect: [select] },
    };
  }

  shadeIncidents({ ctx, bbox, valToPos }) {
    const position = (time) => Math.max(bbox.left, Math.min(bbox.left + bbox.width, valToPos(time, "x", true)));
    ctx.save();
    for (const { start, end } of this.incidents) {
      const [left, right] = [position(start), position(end ?? this.span[1])];
      ctx.fillStyle = SHADE;
      ctx.fillRect(left, bbox.top, right - left, bbox.height);
      ctx.fillStyle = COLOURS.red;
      if (right > left) ctx.fillRect(left, bbox.top, uPlot.pxRatio, bbox.height);
    }
    ctx.restore();
  }
}

function hasBand({ expected }) {
  return expected.some((value) => value != null);
}

function timeTicks(_plot, times) {
  const years = times.at(-1) - times[0] > 365 * DAY;
  return times.map((time) => (time % DAY ? format.clock(time) : years ? format.date(time) : format.day(time)));
}

function bar(share) {
  return element("span", {}, share.toFixed(2), element("span", { class: "bar", style: `--share: ${share * 100}%` }));
}
