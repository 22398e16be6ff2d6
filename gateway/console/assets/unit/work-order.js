// One sheet for the technician who goes to an incident.

import { address } from "../fleet/address.js";
import { known } from "../fleet/source.js";
import { button, element, stamp } from "../shared/dom.js";
import { format } from "../shared/format.js";
import { pointKey } from "./controls.js";
import { HistoryView } from "./history.js";
import { incidentCard } from "./incident.js";

const CHARTS_ON_A_SHEET = 2;

function telling({ history }, { point, symptoms }) {
  const keys = [point, ...symptoms.map((symptom) => symptom.key)];
  const place = ({ key }) => (keys.includes(key) ? keys.indexOf(key) : keys.length);
  return history.points.toSorted((a, b) => place(a) - place(b)).slice(0, CHARTS_ON_A_SHEET);
}

export function workOrder(unit, incident) {
  const { manifest, simulated } = known.fleet;
  const view = unit.history && new HistoryView(unit, telling(unit, incident));
  view?.show(view.firstPeriod());
  const node = stamp("work-order", {
    back: [element("a", { href: address.with({ order: null }) }, `← ${unit.name}`), button("Print", () => print())],
    name: unit.name,
    where: [unit.group && `${unit.group}, `, known.fleet.name, simulated && " (simulated data)"],
    incident: incidentCard(unit, incident),
    key: view && pointKey(view),
    charts: view?.points.map((chart) => chart.node),
    command: manifest && format.command("incidents repaired", [manifest, incident.id], "--at TIME"),
  });
  return { node, destroy: () => view?.destroy() };
}
