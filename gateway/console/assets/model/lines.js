// Lines over whole numbers, such as accuracy against the number of sensors.

import { element, keyEntry } from "../shared/dom.js";
import { format } from "../shared/format.js";
import { along } from "../shared/gestures.js";
import { COLOURS, Plot, rangeAround } from "../shared/plot.js";
import { looksOf } from "./looks.js";

const WHOLE_STEPS = [1, 10, 100, 1e3, 1e4, 1e5].flatMap((step) => [step, 2 * step, 5 * step]);

function paintLine({ ctx, x, y }, series, { colour, width, dashed }) {
  ctx.beginPath();
  series.y.forEach((value, index) => {
    if (value != null) ctx.lineTo(x(series.x[index]), y(value));
  });
  ctx.setLineDash(dashed ? [7, 4] : []);
  Object.assign(ctx, { strokeStyle: colour, fillStyle: colour, lineWidth: width });
  ctx.stroke();
  if (series.faint || series.x.length > 40) return;
  for (const [index, value] of series.y.entries()) ctx.fillRect(x(series.x[index]) - 2.5, y(value) - 2.5, 5, 5);
}

function paintChoice({ ctx, x, width, height }, chosen) {
  Object.assign(ctx, { fillStyle: COLOURS.ink, textAlign: x(chosen) > width / 2 ? "right" : "left" });
  ctx.fillRect(x(chosen), 0, 1, height);
  ctx.fillText(`  chosen: ${chosen}  `, x(chosen), height - 12);
}

export function lineChart({ title, style, x_label, y_label, series }, columns) {
  const looks = looksOf(series);
  const places = [...new Set(series.flatMap(({ x }) => x))].sort((a, b) => a - b);
  const readout = element("div", { class: "readout", "aria-live": "polite" });
  let current = -1;
  const read = (index) => {
    current = Math.max(0, Math.min(places.length - 1, index));
    const values = series.flatMap(({ name, faint, x, y }) => {
      const value = y[x.indexOf(places[current])];
      return faint || value == null ? [] : `${name} ${format.number(value)}`;
    });
    plot.mark(places[current]);
    readout.textContent = [`${x_label}: ${places[current]}`, ...values].join(" · ");
  };
  const nearest = (value) => places.findLastIndex((place, index) => !index || value > (place + places[index - 1]) / 2);
  const plot = new Plot({
    label: `${title}: ${y_label} against ${x_label}`,
    height: 280,
    columns,
    x: { label: x_label, incrs: WHOLE_STEPS },
    y: { label: y_label, size: 46 },
    paint(canvas) {
      for (const [index, line] of series.entries()) paintLine(canvas, line, looks[index]);
      if (style.lines.mark != null) paintChoice(canvas, style.lines.mark);
    },
    gestures: { flat: true, point: ([share]) => read(nearest(along(plot.ranges[0], share))) },
    keys: { ArrowLeft: () => read(current < 0 ? places.length : current - 1), ArrowRight: () => read(current + 1) },
  });
  plot.show(rangeAround(places), rangeAround(series.flatMap(({ y }) => y)));
  const named = new Map(series.map(({ name }, index) => [name, looks[index]]));
  const key = [...named].map(([name, look]) => keyEntry(name, look));
  return [element("div", { class: "key" }, key), plot.node, readout];
}
