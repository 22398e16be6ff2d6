// The page of one unit.

import { actionButton, incidentActions } from "../fleet/actions.js";
import { address } from "../fleet/address.js";
import { eventItem } from "../fleet/events.js";
import { known, source } from "../fleet/source.js";
import {
  clockOf,
  coveredPeriod,
  dayLabels,
  dayStrip,
  isOpen,
  judgedShare,
  STATES,
  stateKey,
  statusBadge,
  swatch,
} from "../fleet/states.js";
import { element, prose, stamp, tableRow } from "../shared/dom.js";
import { format, HOUR } from "../shared/format.js";
import { comparisonControls, periodControls, pointKey } from "./controls.js";
import { HistoryView } from "./history.js";
import { incidentCard } from "./incident.js";

// The style sheet hides the rest in print.
const PRINTED_POINTS = 6;

// What to say where no open incident speaks for the unit.
function verdict(unit) {
  const finding = unit.incidents.length ? "No incident is open now." : "No lasting fault was found.";
  const judged = unit.coverage && ` From ${coveredPeriod(unit)}, ${judgedShare(unit)} of the time could be judged.`;
  return {
    healthy: [finding, judged],
    not_judged: prose(format.sentence(`This unit may or may not be healthy: ${unit.reason}`)),
    failed: prose(format.sentence(`This unit could not be analysed: ${unit.reason}`)),
    faulty: unit.reason && prose(format.sentence(unit.reason)),
  }[unit.status];
}

function dataFaults(unit) {
  const { gaps = [], gap_count = 0 } = unit.history ?? {};
  const clock = clockOf(unit);
  const faults = [
    ...unit.data_faults,
    ...gaps.map(
      ({ start, end }) => `No readings for ${format.hours((end - start) / HOUR)} after ${clock.instant(start)}.`,
    ),
    gap_count > gaps.length && `${format.count(gap_count - gaps.length, "shorter gap")} besides.`,
  ];
  return faults.filter(Boolean).map((fault) => element("li", {}, prose(format.sentence(fault))));
}

function shareBar(share) {
  return [share.toFixed(2), element("span", { class: "bar", style: `--share: ${share * 100}%` })];
}

function charts(unit) {
  const { points, points_left_out, evidence } = unit.history;
  const [key, note] = [element("div", { class: "key" }), element("p", { class: "guide", role: "status" })];
  const view = new HistoryView(unit, points, () => {
    period.update();
    comparison.update();
    key.replaceChildren(...pointKey(view));
    note.replaceChildren(...prose(format.sentence(view.note ?? "")));
  });
  const [period, comparison] = [periodControls(view), comparisonControls(view)];
  const unprinted = points.length - PRINTED_POINTS;
  const node = stamp("unit-history", {
    period: period.nodes,
    zone: view.clock ? `times in ${view.clock.zone}` : "by row",
    belief: view.belief.node,
    states: stateKey(view.main.states),
    comparison: points.length && comparison.nodes,
    key: points.length && [key, note],
    points: view.points.map((chart) => chart.node),
    unprinted: unprinted > 0 && `${format.count(unprinted, "quieter point")} on screen only.`,
    leftOut: points_left_out && `Not shown: ${format.count(points_left_out, "quieter point")}.`,
    evidence: evidence.map((it) =>
      tableRow([it.sensor, ...[it.weight, it.reliability, it.dependence].map(shareBar)], ""),
    ),
  });
  view.open();
  return { node, view };
}

function coverageRows({ hours }) {
  const total = hours.reduce((sum, [, count]) => sum + count, 0);
  return hours.map(([letter, count]) =>
    tableRow([[swatch(letter), STATES[letter]], count.toFixed(1), format.percent(count / total)]),
  );
}

export function unitPage(unit) {
  const { units, manifest } = known.fleet;
  const { coverage, history } = unit;
  const drawn = history && charts(unit);
  const card = (incident) => {
    const link = { class: "act", href: address.with({ order: incident.id }) };
    const order = isOpen(incident) && element("a", link, "Work order");
    return incidentCard(unit, incident, [incidentActions(unit, incident), order]);
  };
  const strip = /[^-]/.test(unit.strip) && !history;
  const isAbridged = history ? history.points_left_out : coverage;
  const node = stamp("unit-page", {
    back: (source.served || units.length > 1) && element("a", { href: address.ofFleet() }, "← All units"),
    name: unit.name,
    status: statusBadge(unit),
    group: unit.group && `in ${unit.group}`,
    service: actionButton("serviced", unit),
    verdict: verdict(unit),
    next: unit.next_step && prose(unit.next_step),
    open: unit.incidents.filter(isOpen).map(card),
    history: drawn?.node,
    days: strip && [dayLabels(), dayStrip(unit), element("div", { class: "key" }, stateKey(unit.strip))],
    command: isAbridged && manifest && format.command("fleet unit", [manifest, unit.name], "--report unit.html"),
    timeline: unit.timeline.map((event) => eventItem(event, clockOf(unit))),
    ended: unit.incidents.filter((incident) => !isOpen(incident)).map(card),
    older: unit.incidents_left_out && `Not shown: ${format.count(unit.incidents_left_out, "earlier incident")}.`,
    period: coverage && `${judgedShare(unit)}, ${coveredPeriod(unit)}`,
    coverage: coverage && coverageRows(coverage),
    faults: dataFaults(unit),
  });
  return { node, destroy: () => drawn?.view.destroy() };
}
