
// The page of one unit.

function incidentCard(incident) {
  const { confidence, runner_up, end, extra_kwh, extra_cost } = incident;
  const symptoms = incident.symptoms.filter(({ measured, expected }) => measured != null && expected != null);
  const card = stamp("incident-card", {
    fault: incident.fault,
    severity: severityBadge(incident, " severity"),
    finding: incident.finding,
    check: end == null && incident.check_first,
    symptoms: symptoms.map((symptom) => tableRow([symptom.sensor, ...format.comparison(symptom)])),
    confidence: confidence != null && format.confidence(confidence),
    runnerUp: runner_up && `${runner_up[0]} (${format.confidence(runner_up[1])})`,
    start: format.instant(incident.start),
    last: format.instant(incident.last_evidence),
    end: end != null && format.instant(end),
    hours: format.hours(incident.fault_hours),
    energy: extra_kwh >= 0.5 && format.quantity(Math.round(extra_kwh), "kWh"),
    cost: extra_cost >= 0.005 && format.money(extra_cost),
  });
  card.classList.toggle("ended", end != null);
  return card;
}

// What to say where no open incident speaks for the unit.
function verdict(unit) {
  switch (unit.status) {
    case "healthy": {
      const finding = unit.incidents.length ? "No incident is open now" : "No lasting fault was found";
      return `${finding}. Of ${format.hours(totalHours(unit))} of readings, ${format.percent(judgedShare(unit))} could be judged.`;
    }
    case "not_judged":
      return `This unit may or may not be healthy: ${unit.reason}.`;
    case "failed":
      return `This unit could not be analysed: ${unit.reason}`;
  }
}

function dataFaults({ data_faults, history, hours }) {
  const gaps = (history?.gaps ?? []).map(({ start, end }) => `No readings for ${format.hours((end - start) / HOUR)} after ${format.instant(start)}.`);
  const shorter = history?.gap_count - gaps.length;
  const faults = [...data_faults, ...gaps, ...(shorter > 0 ? [`${format.count(shorter, "shorter gap")} besides.`] : [])];
  if (!faults.length && hours.length) faults.push(history ? "No gaps, and no readings left out." : "No readings were left out.");
  return faults.map((fault) => element("li", {}, fault));
}

function chartsCommand({ name }) {
  const words = [DATA.manifest, name];
  const quoted = words.map(format.shellWord).join(" ");
  const likeOption = words.some((word) => word.startsWith("-"));
  return `subcool fleet unit ${likeOption ? `--report unit.html -- ${quoted}` : `${quoted} --report unit.html`}`;
}

// Gives the page, and the charts to destroy when it is left.
function unitPage(unit) {
  const history = unit.history && new HistoryView(unit);
  const coverage = unit.hours.map(([letter, hours]) =>
    tableRow([[swatch(letter), STATES[letter]], hours.toFixed(1), format.percent(hours / totalHours(unit))]),
  );
  const node = stamp("unit-page", {
    back: DATA.units.length > 1 && element("a", { href: "#" }, "← All units"),
    name: unit.name,
    status: statusBadge(unit),
    group: unit.group && `in ${unit.group}`,
    verdict: verdict(unit),
    open: unit.incidents.filter(({ end }) => end == null).map(incidentCard),
    ended: unit.incidents.filter(({ end }) => end != null).map(incidentCard),
    older: unit.incidents_left_out && `Not shown: ${format.count(unit.incidents_left_out, "earlier incident")}.`,
    history: history?.node,
    days: !history && /[^-]/.test(unit.strip) && [dayLabels(), dayStrip(unit), element("div", { class: "key" }, stateKey(unit.strip))],
    command: !history && unit.hours.length && DATA.manifest && chartsCommand(unit),
    coverage,
    faults: dataFaults(unit),
  });
  return { node, history };
}
