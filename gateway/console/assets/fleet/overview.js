// The fleet's page: the headline, what changed, the work list and the list of units.

import { Clock } from "../shared/clock.js";
import { element, prose, stamp } from "../shared/dom.js";
import { DAY, format } from "../shared/format.js";
import { actionButton } from "./actions.js";
import { address } from "./address.js";
import { eventItem } from "./events.js";
import { chosenFilters, offerFilters, showFilters, watchFilters } from "./filters.js";
import { List } from "./list.js";
import { known } from "./source.js";
import {
  clockOf,
  cost,
  coveredPeriod,
  dayLabels,
  dayStrip,
  INCIDENT_STATES,
  isOpen,
  judgedShare,
  STATUSES,
  severityBadge,
  stateBadge,
  stateKey,
  statusBadge,
} from "./states.js";

const LATEST_EVENTS = 4;

const byId = (id) => document.getElementById(id);
const waste = (incident) => incident.extra_cost ?? incident.extra_kwh ?? 0;
// What waits for a person comes before what waits for readings or for a date.
const WAITING = { new: 3, acknowledged: 3, verifying: 2, shelved: 1 };
const urgency = (incident) => 10 * (WAITING[incident.state] ?? 0) + incident.severity;

function unitLink(unit) {
  const link = element("a", { href: address.ofUnit(unit), "data-key": `unit ${unit.name}` }, unit.name);
  // The filters may have changed since the link was drawn.
  link.addEventListener("click", () => link.setAttribute("href", address.ofUnit(unit)));
  return link;
}

function incidentRow({ unit, incident }) {
  const { confidence, start, end, last_evidence, shelved_until } = incident;
  const clock = clockOf(unit);
  const isStale = isOpen(incident) && known.fleet.until - last_evidence > DAY;
  return stamp("incident-row", {
    unit: unitLink(unit),
    group: unit.group,
    fault: incident.fault,
    confidence: incident.confirmed ? "confirmed" : confidence != null && `${format.confidence(confidence)} sure`,
    check: isOpen(incident) && incident.check_first,
    severity: severityBadge(incident),
    start: clock.date(start),
    time: [clock.time(start), isStale && element("div", {}, `last seen ${clock.day(last_evidence)}`)],
    energy: format.energy(incident.extra_kwh) || "–",
    cost: cost(incident.extra_cost),
    strip: dayStrip(unit),
    state: stateBadge(incident),
    course: isOpen(incident) ? shelved_until && `until ${clock.day(shelved_until)}` : clock.date(end),
    action: incident.state === "new" && actionButton("acknowledge", unit, incident),
  });
}

function unitRow(unit) {
  const share = element("span", { title: unit.coverage && coveredPeriod(unit) }, judgedShare(unit));
  const reason = unit.reason && element("small", {}, prose(format.sentence(unit.reason)));
  return stamp("unit-row", {
    unit: unitLink(unit),
    status: statusBadge(unit),
    judged: share,
    strip: [/[^-]/.test(unit.strip) && dayStrip(unit), reason],
  });
}

const incidentList = new List("incidents", {
  noun: "incident",
  pageSize: 30,
  row: incidentRow,
  keys: {
    unit: ({ unit }) => unit.name,
    fault: ({ incident }) => incident.fault,
    severity: ({ incident }) => incident.severity,
    start: ({ incident }) => incident.start,
    waste: ({ incident }) => waste(incident),
    state: ({ incident }) => -Object.keys(INCIDENT_STATES).indexOf(incident.state),
  },
});

const unitList = new List("units", {
  noun: "unit",
  pageSize: 40,
  row: unitRow,
  keys: {
    unit: (unit) => unit.name,
    status: (unit) => -Object.keys(STATUSES).indexOf(unit.status),
    judged: (unit) => unit.coverage?.judged_share ?? -1,
  },
});

function showLists(keepLength) {
  const { units } = known.fleet;
  const { passes, inState, any } = chosenFilters();
  const listed = units
    .flatMap((unit) => unit.incidents.filter(inState).map((incident) => ({ unit, incident })))
    .sort((a, b) => urgency(b.incident) - urgency(a.incident) || waste(b.incident) - waste(a.incident));
  const incidents = listed.filter(({ unit, incident }) => passes(unit, [incident]));
  const none = any ? "No incident matches." : "No incident is open.";
  incidentList.show(incidents, { total: listed.length, none, keepLength });
  const passing = units.filter((unit) => passes(unit, unit.incidents.filter(inState)));
  unitList.show(passing, { total: units.length, none: "No unit matches.", keepLength });
  showFilters();
}

function openInShort(units) {
  const open = units.flatMap((unit) => unit.incidents.filter(isOpen));
  if (!open.length) return "";
  const sum = (field) => open.reduce((total, incident) => total + Math.max(0, incident[field]), 0);
  const [energy, money] = [format.energy(sum("extra_kwh")), cost(sum("extra_cost"))];
  const unseen = open.filter((incident) => incident.state === "new").length;
  const counts = `${format.count(open.length, "open incident")}, ${format.number(unseen)} of them new.`;
  return energy ? `${counts} About ${energy} wasted so far${money ? `, costing ${money}` : ""}.` : counts;
}

function showNews({ news, units }) {
  const byName = new Map(units.map((unit) => [unit.name, unit]));
  const listed = news.filter((event) => byName.has(event.unit));
  const items = listed.map((event) =>
    eventItem(event, clockOf(byName.get(event.unit)), unitLink({ name: event.unit })),
  );
  const [latest, earlier] = byId("news").querySelectorAll("ol");
  latest.replaceChildren(...items.slice(0, LATEST_EVENTS));
  earlier.replaceChildren(...items.slice(LATEST_EVENTS));
  earlier.parentElement.hidden = items.length <= LATEST_EVENTS;
  byId("news").hidden = !items.length;
}

function showReasons({ reasons }) {
  const item = ({ count, example_unit, example, next_step }) => {
    const others = count > 1 && ` and ${format.number(count - 1)} more like it`;
    const advice = element("small", {}, prose(next_step));
    return element("li", {}, unitLink({ name: example_unit }), others, ": ", prose(format.sentence(example)), advice);
  };
  byId("reasons").hidden = !reasons.length;
  byId("reasons")
    .querySelector("ul")
    .replaceChildren(...reasons.map(item));
}

// The zone that all sites share, or else UTC.
export function fleetClock() {
  const zones = new Set(known.fleet.units.map((unit) => unit.zone));
  return Clock.in(zones.size === 1 ? [...zones][0] : "UTC");
}

export function showOverview() {
  const { fleet } = known;
  const counts = Map.groupBy(fleet.units, (unit) => unit.status);
  byId("headline").textContent = fleet.headline;
  byId("open").textContent = openInShort(fleet.units);
  for (const tile of document.querySelectorAll("[data-status]")) {
    tile.querySelector("b").textContent = format.number(counts.get(tile.dataset.status)?.length ?? 0);
    tile.classList.toggle("none", !counts.has(tile.dataset.status));
  }
  const leftOut = fleet.units.reduce((sum, unit) => sum + unit.incidents_left_out, 0);
  byId("left-out").textContent = leftOut ? `Not listed: ${format.count(leftOut, "older, ended incident")}.` : "";
  const letters = fleet.units.map((unit) => unit.strip).join("");
  for (const key of byId("fleet").querySelectorAll(".key")) key.replaceChildren(...stateKey(letters));
  document.querySelector("#units th.days").replaceChildren(dayLabels());
  incidentList.section.classList.toggle("few-days", fleet.days.length < 4);
  showNews(fleet);
  showReasons(fleet);
  offerFilters(fleet.units);
  showLists(true);
}

watchFilters(() => showLists(false));
