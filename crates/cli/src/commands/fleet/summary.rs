//! A fleet run in words, for the terminal.

use itertools::Itertools;
use subcool_incidents::severity_name;
use subcool_monitor::open_incident;
use subcool_proto::time::timestamp_millis;
use subcool_proto::{FleetOutcome, Incident, UnitOutcome, UnitStatus};

use crate::output::{minute, text_table};

const LISTED_UNITS: usize = 20;

pub(crate) const FAULT_HEADER: [&str; 6] = ["unit", "likely fault", "confidence", "severity", "since", "extra kWh"];

pub(super) fn describe(outcome: &FleetOutcome) -> String {
    let faulty = outcome.units.iter().filter_map(open_incident).collect_vec();
    let rows = faulty.iter().take(LISTED_UNITS).map(|incident| fault_row(incident));
    let first = faulty.first().map(|it| format!("{}: {}\nCheck first: {}", it.unit, it.finding, it.check_first));
    let table = first.as_ref().map(|_| text_table(FAULT_HEADER, rows) + &more(faulty.len()));
    [Some(headline(outcome)), table, first, without_verdict(&outcome.units)].into_iter().flatten().join("\n\n")
}

pub(crate) fn headline(outcome: &FleetOutcome) -> String {
    let summary = outcome.summary.clone().unwrap_or_default();
    let simulated = if summary.simulated { " (simulated data)" } else { "" };
    let up_to = summary.last_row_time.map(|time| format!(", readings up to {}", minute(timestamp_millis(time))));
    format!(
        "Fleet {}{simulated}{}\n{} faulty, {} healthy, {} not judged, {} failed",
        summary.fleet,
        up_to.unwrap_or_default(),
        summary.faulty,
        summary.healthy,
        summary.not_judged,
        summary.failed
    )
}

pub(crate) fn fault_row(incident: &Incident) -> [String; 6] {
    [
        incident.unit.clone(),
        incident.fault.clone(),
        format!("{:.0}%", 100.0 * incident.confidence),
        severity_name(incident.severity()).to_owned(),
        incident.start_time.map(timestamp_millis).map(minute).unwrap_or_default(),
        incident.extra_energy_kwh.map(|energy| format!("{energy:.0}")).unwrap_or_default(),
    ]
}

/// The units that failed or were not judged, with their reasons.
pub(crate) fn without_verdict(units: &[UnitOutcome]) -> Option<String> {
    let units =
        units.iter().filter(|it| matches!(it.status(), UnitStatus::Failed | UnitStatus::NotJudged)).collect_vec();
    let rows = units.iter().take(LISTED_UNITS).map(|it| [it.unit.clone(), it.status().to_string(), it.reason.clone()]);
    (!units.is_empty()).then(|| text_table(["unit", "status", "reason"], rows) + &more(units.len()))
}

fn more(count: usize) -> String {
    if count > LISTED_UNITS {
        format!("\n... and {} more; --out lists them all", count - LISTED_UNITS)
    } else {
        String::new()
    }
}
