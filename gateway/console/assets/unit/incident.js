// An incident in full, as its unit's page and its work order show it.

import { clockOf, cost, isOpen, severityBadge, stateBadge } from "../fleet/states.js";
import { stamp, tableRow } from "../shared/dom.js";
import { format } from "../shared/format.js";

const NAMED_BY = { pattern: "a fault pattern", check: "a check of the instruments", model: "a trained model" };

export function incidentCard(unit, incident, actions) {
  const { confidence, runner_up, end, shelved_until, repaired_at } = incident;
  const clock = clockOf(unit);
  const symptoms = incident.symptoms.filter(({ measured, expected }) => measured != null && expected != null);
  const energyAndCost = (kwh, amount) => [format.energy(kwh), cost(amount)].filter(Boolean).join(", ");
  const card = stamp("incident-card", {
    fault: incident.fault,
    badges: [severityBadge(incident, " severity"), " ", stateBadge(incident)],
    finding: incident.finding,
    check: isOpen(incident) && incident.check_first,
    symptoms: symptoms.map((symptom) => tableRow([symptom.sensor, ...format.comparison(symptom)])),
    actions,
    start: clock.instant(incident.start),
    last: clock.instant(incident.last_evidence),
    shelved: shelved_until != null && clock.date(shelved_until),
    repaired: repaired_at != null && clock.instant(repaired_at),
    end: end != null && clock.instant(end),
    hours: `${format.hours(incident.fault_hours)} in fault`,
    confidence: incident.confirmed
      ? "Confirmed"
      : confidence != null &&
        [format.confidence(confidence), NAMED_BY[incident.named_by]].filter(Boolean).join(", by "),
    runnerUp: runner_up && `Next most likely: ${runner_up[0]} (${format.confidence(runner_up[1])})`,
    waste: energyAndCost(incident.extra_kwh, incident.extra_cost),
    saved: energyAndCost(incident.saved_kwh, incident.saved_cost),
    basis: format.energy(incident.extra_kwh) && incident.energy_basis,
    id: incident.id,
  });
  card.classList.toggle("ended", !isOpen(incident));
  return card;
}
