// The filters over the fleet's lists.

import { element } from "../shared/dom.js";
import { address } from "./address.js";
import { NATURAL_ORDER } from "./list.js";
import { INCIDENT_STATES, isOpen, SEVERITIES, STATUSES } from "./states.js";

const FILTERS = ["text", "fault", "group", "state", "status"];
const filterForm = document.getElementById("filters");
const tiles = document.querySelectorAll("[data-status]");

// "leak", "dx 0004" and "refrigerant_leak" all find what was meant.
const plain = (words) => words.toLowerCase().replace(/[_-]/g, " ");

function wordsOf(incident) {
  const { id, fault, fault_key, finding, check_first, severity, state } = incident;
  return [id, fault, fault_key, finding, check_first, SEVERITIES[severity], INCIDENT_STATES[state]];
}

// Whether a unit passes, given the incidents that may speak for it, and whether an incident is in the chosen state.
export function chosenFilters() {
  const [text, fault, group, state, status] = FILTERS.map(address.get);
  const phrases = text.split(/\s+/).filter(Boolean).map(plain);
  const passes = (unit, incidents) => {
    if ((status && unit.status !== status) || (group && unit.group !== group)) return false;
    if (fault && !incidents.some((incident) => incident.fault_key === fault)) return false;
    if (!phrases.length) return true;
    const own = [unit.name, unit.group, STATUSES[unit.status], unit.reason, unit.next_step];
    const words = plain([...own, ...incidents.flatMap(wordsOf)].join("\n"));
    return phrases.every((phrase) => words.includes(phrase));
  };
  const inState = (incident) => state === "all" || (state ? incident.state === state : isOpen(incident));
  return { passes, inState, any: Boolean(text || fault || group || state || status) };
}

function offerChoices(name, values, words = (value) => value) {
  const select = filterForm.elements[name];
  const counts = new Map();
  for (const value of values.filter(Boolean)) counts.set(value, (counts.get(value) ?? 0) + 1);
  const sorted = [...counts.keys()].sort(NATURAL_ORDER.compare);
  const options = sorted.map((value) => element("option", { value }, `${words(value)} (${counts.get(value)})`));
  select.replaceChildren(...select.querySelectorAll("[data-always]"), ...options);
  select.hidden = !address.get(name) && sorted.length < (name === "state" ? 1 : 2);
}

export function offerFilters(units) {
  const incidents = units.flatMap((unit) => unit.incidents);
  const each = (items, field) => items.map((item) => item[field]);
  offerChoices("fault", each(incidents, "fault_key"), (key) =>
    key.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase()),
  );
  offerChoices("group", each(units, "group"));
  offerChoices("state", each(incidents, "state"), (state) => INCIDENT_STATES[state]);
}

// Makes the form and the tiles show what the address holds.
export function showFilters() {
  for (const field of filterForm.querySelectorAll("[name]")) {
    if (field.value !== address.get(field.name)) field.value = address.get(field.name);
  }
  for (const tile of tiles) tile.ariaPressed = tile.dataset.status === address.get("status");
  filterForm.querySelector("[type=reset]").hidden = !chosenFilters().any;
}

export function watchFilters(apply) {
  const choose = (changes) => {
    address.set(changes);
    apply();
  };
  for (const tile of tiles) {
    tile.addEventListener("click", () => choose({ status: tile.ariaPressed !== "true" && tile.dataset.status }));
  }
  filterForm.addEventListener("input", ({ target }) => choose({ [target.name]: target.value }));
  filterForm.addEventListener("submit", (event) => event.preventDefault());
  filterForm.addEventListener("reset", (event) => {
    event.preventDefault();
    choose(Object.fromEntries(FILTERS.map((name) => [name, null])));
    filterForm.elements.text.focus();
  });
}
