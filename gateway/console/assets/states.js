
// The words and signs for states, statuses and severities.

const STATES = {
  n: "Normal",
  f: "Fault",
  l: "Learning its baseline",
  o: "Stopped",
  t: "Not settled",
  r: "Outside learnt conditions",
  b: "Bad data",
  "-": "No readings",
};
const STATUSES = { faulty: "Faulty", failed: "Not analysed", not_judged: "Not judged", healthy: "Healthy" };
const SEVERITIES = ["Unrated", "Low", "Medium", "High"];

function statusBadge({ status }) {
  return element("span", { class: `status ${status}` }, STATUSES[status]);
}

function severityBadge({ severity, end }, suffix = "") {
  if (end != null) return element("span", { class: "severity ended" }, "Ended");
  return element("span", { class: `severity severity-${severity}` }, SEVERITIES[severity] + suffix);
}

function swatch(letter, attributes = {}) {
  return element("i", { class: `state state-${letter}`, ...attributes });
}

// Explains the states that occur in `letters`.
function stateKey(letters) {
  const present = Object.keys(STATES).filter((letter) => letters.includes(letter));
  return present.map((letter) => element("span", {}, swatch(letter), STATES[letter]));
}

// Each stretch of one letter, as its letter, first index and length.
function runsOf(letters) {
  return [...letters.matchAll(/(.)\1*/g)].map((run) => ({ letter: run[1], first: run.index, length: run[0].length }));
}

function dayStrip({ strip }) {
  const spoken = runsOf(strip).map(({ letter, first }) => `${STATES[letter]} from ${format.day(DATA.days[first])}`);
  const days = [...strip].map((letter, day) => swatch(letter, { title: `${format.date(DATA.days[day])}: ${STATES[letter]}` }));
  return element("div", { class: "strip by-day", role: "img", "aria-label": spoken.join(", ") }, days);
}

// Dates to stand over a strip. A narrow screen shows every other one.
function dayLabels() {
  const every = DATA.days.length > 14 ? 7 : 2;
  const label = (day, index) => {
    const fits = index % every === 0 && (index === 0 || DATA.days.length - index >= every / 2);
    return element("span", { class: index % (2 * every) ? "minor" : "" }, fits ? format.day(day) : "");
  };
  return element("div", { class: "day-labels" }, DATA.days.map(label));
}

function totalHours({ hours }, letters = Object.keys(STATES)) {
  return hours.reduce((sum, [letter, count]) => sum + (letters.includes(letter) ? count : 0), 0);
}

function judgedShare(unit) {
  return totalHours(unit, "nf") / totalHours(unit) || 0;
}
