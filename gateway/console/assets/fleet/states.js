// The words and signs for states, statuses and severities.

import { Clock, UTC } from "../shared/clock.js";
import { element } from "../shared/dom.js";
import { format } from "../shared/format.js";
import { known } from "./source.js";

export const STATES = {
  n: "Normal",
  f: "Fault",
  l: "Learning",
  o: "Stopped",
  t: "Not settled",
  r: "Outside learnt conditions",
  b: "Bad data",
  "-": "No readings",
};
export const STATUSES = { faulty: "Faulty", failed: "Not analysed", not_judged: "Not judged", healthy: "Healthy" };
export const SEVERITIES = ["Unrated", "Low", "Medium", "High"];
export const INCIDENT_STATES = {
  new: "New",
  acknowledged: "Acknowledged",
  verifying: "Verifying",
  shelved: "Shelved",
  fixed: "Fixed",
  cleared: "Cleared",
  dismissed: "Dismissed",
};

export const isOpen = (incident) => incident.end == null;

export const clockOf = ({ zone }) => Clock.in(zone);
export const cost = (amount) => format.money(amount, known.fleet.currency);

export function statusBadge({ status }) {
  return element("span", { class: `status ${status}` }, STATUSES[status]);
}

export function severityBadge(incident, suffix = "") {
  const look = isOpen(incident) ? `severity-${incident.severity}` : "ended";
  return element("span", { class: `severity ${look}` }, SEVERITIES[incident.severity] + suffix);
}

export function stateBadge({ state }) {
  return element("span", { class: `progress ${state}` }, INCIDENT_STATES[state]);
}

export function swatch(letter, attributes = {}) {
  return element("i", { class: `state state-${letter}`, ...attributes });
}

// Explains the states that occur in `letters`.
export function stateKey(letters) {
  const occurring = Object.keys(STATES).filter((letter) => letters.includes(letter));
  return occurring.map((letter) => element("span", {}, swatch(letter), STATES[letter]));
}

// Each stretch of one letter, as its letter, first index and length.
export function runsOf(letters) {
  return [...letters.matchAll(/(.)\1*/g)].map((run) => ({ letter: run[1], first: run.index, length: run[0].length }));
}

const DAY_NAMES = new Map();

function dayName(index) {
  const day = known.fleet.days[index];
  if (!DAY_NAMES.has(day)) DAY_NAMES.set(day, UTC.day(day));
  return DAY_NAMES.get(day);
}

export function dayStrip({ strip }) {
  const spoken = runsOf(strip).map(({ letter, first }) => `${STATES[letter]} from ${dayName(first)}`);
  const days = [...strip].map((letter, day) => swatch(letter, { title: `${dayName(day)}: ${STATES[letter]}` }));
  return element("div", { class: "strip by-day", role: "img", "aria-label": spoken.join(", ") }, days);
}

// Dates to stand over a strip. A narrow screen shows every other one.
export function dayLabels() {
  const { length } = known.fleet.days;
  const every = length > 14 ? 7 : 2;
  const label = (_, index) => {
    const fits = index % every === 0 && (index === 0 || length - index >= every / 2);
    return element("span", { class: index % (2 * every) ? "minor" : null }, fits && dayName(index));
  };
  return element("div", { class: "day-labels" }, known.fleet.days.map(label));
}

export function judgedShare({ coverage }) {
  return coverage ? format.percent(coverage.judged_share) : "–";
}

export function coveredPeriod({ coverage }) {
  return `${UTC.day(coverage.first_day)} to ${UTC.date(coverage.last_day)}`;
}
