
// The fleet's two lists, their filters, and the way to a unit's page and back.

const fleetView = document.getElementById("fleet");
const unitView = document.getElementById("unit");
const filters = document.getElementById("filters");
const withEnded = document.getElementById("ended");
const tiles = [...document.querySelectorAll("[data-status]")];

const waste = (incident) => incident.extra_cost ?? incident.extra_kwh ?? 0;
const urgency = (incident) => (incident.end == null ? incident.severity : incident.severity - SEVERITIES.length);

function unitLink({ name }) {
  return element("a", { href: `#${new URLSearchParams({ unit: name })}` }, name);
}

function incidentRow({ unit, incident }) {
  const { confidence, start, end, last_evidence, extra_kwh, extra_cost } = incident;
  const stale = DATA.until - last_evidence > DAY && `last seen ${format.day(last_evidence)}`;
  return stamp("incident-row", {
    unit: unitLink(unit),
    fault: incident.fault,
    check: end == null && incident.check_first,
    severity: severityBadge(incident),
    confidence: confidence == null ? "–" : format.confidence(confidence),
    start: `${format.date(start)}, ${format.clock(start)}`,
    course: end == null ? stale : `ended ${format.day(end)}`,
    energy: extra_kwh >= 0.5 ? format.quantity(Math.round(extra_kwh), "kWh") : "–",
    cost: extra_cost >= 0.005 && `costing ${format.money(extra_cost)}`,
    strip: dayStrip(unit),
  });
}

function unitRow(unit) {
  return stamp("unit-row", {
    unit: unitLink(unit),
    status: statusBadge(unit),
    judged: unit.hours.length ? format.percent(judgedShare(unit)) : "–",
    strip: [/[^-]/.test(unit.strip) && dayStrip(unit), unit.reason && element("small", {}, format.sentence(unit.reason))],
  });
}

const incidentList = new List("incidents", {
  items: DATA.units
    .flatMap((unit) => unit.incidents.map((incident) => ({ unit, incident })))
    .sort((a, b) => urgency(b.incident) - urgency(a.incident) || waste(b.incident) - waste(a.incident)),
  noun: "incident",
  none: "No incident was found.",
  pageSize: 30,
  row: incidentRow,
  keys: {
    unit: ({ unit }) => unit.name,
    fault: ({ incident }) => incident.fault,
    severity: ({ incident }) => urgency(incident),
    confidence: ({ incident }) => incident.confidence ?? 0,
    start: ({ incident }) => incident.start,
    waste: ({ incident }) => waste(incident),
  },
});

const unitList = new List("units", {
  items: DATA.units,
  noun: "unit",
  none: "There are no units.",
  pageSize: 40,
  row: unitRow,
  keys: { unit: (unit) => unit.name, status: (unit) => -Object.keys(STATUSES).indexOf(unit.status), judged: judgedShare },
});

function applyFilters() {
  const { text, fault, group } = Object.fromEntries(new FormData(filters));
  const status = tiles.find((tile) => tile.ariaPressed === "true")?.dataset.status;
  const plain = (words) => words.toLowerCase().replace(/[_-]/g, " ");
  // "leak", "dx 0004" and "refrigerant_leak" all find what was meant.
  const phrases = text.split(/\s+/).filter(Boolean).map(plain);
  const accepts = (unit, incidents) => {
    if ((status && unit.status !== status) || (group && unit.group !== group)) return false;
    if (fault && !incidents.some((incident) => incident.fault === fault)) return false;
    const known = plain([unit.name, unit.group, unit.reason, ...incidents.map((incident) => incident.fault)].join("\n"));
    return phrases.every((phrase) => known.includes(phrase));
  };
  incidentList.filter(({ unit, incident }) => (incident.end == null || withEnded.checked) && accepts(unit, [incident]));
  unitList.filter((unit) => accepts(unit, unit.incidents));
  filters.querySelector("[type=reset]").hidden = !(text || fault || group || status);
}

function fillChoices(select, values) {
  const counts = new Map();
  for (const value of values.filter(Boolean)) counts.set(value, (counts.get(value) ?? 0) + 1);
  const names = [...counts.keys()].sort(NATURAL_ORDER.compare);
  select.append(...names.map((name) => element("option", { value: name }, `${name} (${counts.get(name)})`)));
  select.hidden = names.length < 2;
}

// Presses the tile of `status`, if there is one, and releases the others.
function chooseStatus(status) {
  for (const tile of tiles) tile.ariaPressed = tile.dataset.status === status;
  applyFilters();
}

let opened = null;
let place = null;

function route() {
  const name = new URLSearchParams(location.hash.slice(1)).get("unit");
  const unit = DATA.units.length === 1 ? DATA.units[0] : DATA.units.find((unit) => unit.name === name);
  if (unit && !opened) place = { top: scrollY, focus: document.activeElement };
  opened?.history?.destroy();
  opened = unit && unitPage(unit);
  unitView.replaceChildren(opened?.node ?? "");
  fleetView.hidden = Boolean(unit);
  unitView.hidden = !unit;
  (unit ? unitView.querySelector("h1") : place?.focus)?.focus({ preventScroll: true });
  scrollTo(0, unit ? 0 : (place?.top ?? 0));
}

if (DATA.until != null) document.getElementById("until").textContent = `Readings up to ${format.instant(DATA.until)}`;
fillChoices(filters.elements.fault, incidentList.items.map(({ incident }) => incident.fault));
fillChoices(filters.elements.group, DATA.units.map((unit) => unit.group));
const letters = DATA.units.map((unit) => unit.strip).join("");
for (const key of fleetView.querySelectorAll(".key")) key.append(...stateKey(letters));
incidentList.section.classList.toggle("few-days", DATA.days.length < 4);
const endedCount = incidentList.items.filter(({ incident }) => incident.end != null).length;
withEnded.checked = endedCount === incidentList.items.length;
withEnded.nextElementSibling.textContent = format.number(endedCount);
withEnded.parentElement.hidden = !endedCount;
withEnded.addEventListener("change", applyFilters);
document.querySelector("#units th.days").append(dayLabels());
for (const tile of tiles) {
  tile.addEventListener("click", () => chooseStatus(tile.ariaPressed === "true" ? null : tile.dataset.status));
}
filters.addEventListener("input", applyFilters);
filters.addEventListener("submit", (event) => event.preventDefault());
// The fields are emptied only after the event.
filters.addEventListener("reset", () => setTimeout(() => chooseStatus(null)));
history.scrollRestoration = "manual";
addEventListener("hashchange", route);
applyFilters();
route();
