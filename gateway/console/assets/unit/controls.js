// The controls and the key above a unit's charts.

import { button, element, keyEntry } from "../shared/dom.js";
import { DAY } from "../shared/format.js";
import { scaled } from "../shared/gestures.js";
import { LOOKS } from "./looks.js";

const PERIODS = { Day: DAY, Week: 7 * DAY, Month: 31 * DAY, Year: 365 * DAY };

// Gives the controls, and a function that makes them show the view's period.
export function periodControls(view) {
  const { clock, extent } = view;
  const sign = (label, name, act) => button(label, act, { "aria-label": name, title: name });
  const presets = Object.entries(PERIODS)
    .filter(([, length]) => clock && length < extent[1] - extent[0])
    .map(([name, length]) => button(name, () => view.zoomTo([view.period[1] - length, view.period[1]])));
  const dates = clock
    ? ["First day", "Last day"].map((name) => element("input", { type: "date", "aria-label": name }))
    : [];
  for (const date of dates) {
    date.addEventListener("change", () => {
      const [from, to] = dates.map((it) => it.value && clock.parse(it.value));
      // A year that is still being typed lies before the first reading.
      if (from > extent[0] - 366 * DAY && from <= to) view.zoomTo([from, to + DAY]);
    });
  }
  const steps = [
    sign("←", "Earlier", () => view.move(-1)),
    sign("−", "Zoom out", () => view.zoomTo(scaled(view.period, 2))),
    sign("+", "Zoom in", () => view.zoomTo(scaled(view.period, 0.5))),
    sign("→", "Later", () => view.move(1)),
  ];
  const nodes = [
    element(
      "div",
      { class: "joined" },
      presets,
      button("All", () => view.zoomTo(extent)),
    ),
    clock && element("div", { class: "dates" }, dates[0], "to", dates[1]),
    element("div", { class: "joined" }, steps),
    button("Reset", () => view.reset()),
  ];
  const update = () => {
    dates.forEach((date, side) => {
      if (date !== document.activeElement) date.value = clock.field(view.period[side] - side).slice(0, 10);
    });
  };
  return { nodes, update };
}

function checkbox(label, onChange) {
  const box = element("input", { type: "checkbox", onchange: () => onChange(box.checked) });
  return { box, node: element("label", {}, box, ` ${label}`) };
}

const anyTrack = (view, part) => view.points.some(({ track }) => track[part]);

// Gives the choices of what the points are compared with, and a function that makes them show the view's.
export function comparisonControls(view) {
  const length = view.extent[1] - view.extent[0];
  const difference = checkbox("Difference from expected", (checked) => view.choose({ difference: checked }));
  const siblings = checkbox("Siblings", (checked) => view.choose({ withoutSiblings: !checked }));
  const option = (value, label) => element("option", { value }, label);
  const past = element(
    "select",
    { "aria-label": "Its own past", onchange: () => view.choose({ past: past.value }) },
    option("", "Without its past"),
    option("before", "Beside the weeks before"),
    length > 364 * DAY && option("year", "Beside a year earlier"),
  );
  const nodes = [
    anyTrack(view, "expected") && difference.node,
    anyTrack(view, "siblings") && siblings.node,
    view.clock && length > 7 * DAY && past,
  ];
  const update = () => {
    difference.box.checked = view.asDifference;
    siblings.box.checked = view.withSiblings;
  };
  return { nodes, update };
}

// Explains what the points' charts show now.
export function pointKey(view) {
  const { main, fine, clock, unit, pastShift } = view;
  const drawn = new Set(view.points.flatMap((chart) => chart.drawn.map((mark) => mark.look)));
  const named = (layer) => layer.noun(Boolean(clock)).replace(/^./, (first) => first.toUpperCase());
  const entries = [
    [LOOKS.fine, fine && named(fine)],
    [drawn.has(LOOKS.coarse) ? LOOKS.coarse : LOOKS.measured, named(main)],
    [LOOKS.spread, "Least to greatest reading"],
    [LOOKS.expected, "Expected"],
    [LOOKS.healthy, main.width >= DAY ? "Healthy range of a day's mean" : "Healthy range"],
    [LOOKS.siblings, `Its siblings (${unit.history.siblings})`],
  ];
  return [
    ...entries.filter(([look]) => drawn.has(look)).map(([look, name]) => keyEntry(name, look)),
    pastShift && keyEntry(`Itself, ${pastShift / DAY} days earlier`, LOOKS.past),
    unit.incidents.length && keyEntry("Incident", { ...LOOKS.incident, colour: "#c0272d2e" }),
    anyTrack(view, "belief") && keyEntry("Its belief in a fault", { ...LOOKS.belief, width: 4 }),
  ].filter(Boolean);
}
