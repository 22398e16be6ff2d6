//! An incident in words, for the terminal.

use subcool_incidents::severity_name;
use subcool_proto::Incident;
use subcool_proto::time::timestamp_millis;

use crate::output::minute;

pub(crate) const FAULT_HEADER: [&str; 6] = ["unit", "likely fault", "confidence", "severity", "since", "extra kWh"];

/// The cells under [`FAULT_HEADER`].
pub(crate) fn fault_row(incident: &Incident) -> [String; 6] {
    [
        incident.unit.clone(),
        fault_and_place(incident),
        format!("{:.0}%", 100.0 * incident.confidence),
        severity_name(incident.severity()).to_owned(),
        incident.start_time.map(timestamp_millis).map(minute).unwrap_or_default(),
        incident.extra_energy_kwh.map(|energy| format!("{energy:.0}")).unwrap_or_default(),
    ]
}

pub(crate) fn in_full(incident: &Incident) -> String {
    let time = |time: Option<_>| time.map(timestamp_millis).map(minute).unwrap_or_default();
    let course = match incident.end_time {
        Some(_) => format!("ended {}", time(incident.end_time)),
        None => format!("still open, last evidence {}", time(incident.last_evidence_time)),
    };
    let mut facts = vec![format!("{} severity", severity_name(incident.severity()))];
    facts.extend((incident.confidence > 0.0).then(|| format!("confidence {:.0}%", 100.0 * incident.confidence)));
    facts.extend(
        (!incident.runner_up.is_empty())
            .then(|| format!("runner-up {} ({:.0}%)", incident.runner_up, 100.0 * incident.runner_up_confidence)),
    );
    facts.extend(incident.extra_energy_kwh.map(|energy| format!("{energy:.0} kWh extra")));
    facts.extend(incident.extra_cost.map(|cost| format!("costing {cost:.2}")));
    facts.extend(incident.saved_energy_kwh.map(|energy| format!("{energy:.0} kWh saved since the repair")));
    facts.extend(incident.saved_cost.map(|cost| format!("worth {cost:.2}")));
    let heading =
        format!("{} ({}): since {}, {course}", fault_and_place(incident), incident.id, time(incident.start_time));
    let lines = [&*heading, &incident.finding, &incident.check_first, &facts.join(", "), &incident.energy_basis];
    lines.into_iter().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n  ")
}

pub(crate) fn fault_and_place(Incident { fault, circuit, point, .. }: &Incident) -> String {
    match (&**point, &**circuit) {
        ("", "") => fault.clone(),
        ("", circuit) => format!("{fault} on circuit {}", circuit.to_uppercase()),
        (point, _) => format!("{fault} on {point}"),
    }
}
