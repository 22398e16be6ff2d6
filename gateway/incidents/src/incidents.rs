use prost_types::Timestamp;
use subcool_proto::time::{duration_millis, timestamp_millis};
use subcool_proto::{Incident, Severity, Symptom};
use subcool_table::{Column, NO_TIME, Table};

/// One row for each incident, in the order given. `end` is empty while an incident is open.
pub fn incident_table<'a>(incidents: impl IntoIterator<Item = &'a Incident>) -> Table {
    let incidents: Vec<_> = incidents.into_iter().collect();
    let texts = |name, cell: fn(&Incident) -> String| {
        Column::texts(name, incidents.iter().map(|it| Some(cell(it)).filter(|text| !text.is_empty())).collect())
    };
    let times = |name, cell: fn(&Incident) -> Option<Timestamp>| {
        Column::times(name, incidents.iter().map(|it| cell(it).map_or(NO_TIME, timestamp_millis)).collect::<Vec<_>>())
    };
    let numbers = |name, cell: fn(&Incident) -> Option<f64>| {
        let rounded = |number: f64| (number * 1e3).round() / 1e3;
        Column::numbers(name, incidents.iter().map(|it| cell(it).map_or(f64::NAN, rounded)).collect::<Vec<_>>())
    };
    let columns = vec![
        texts("id", |it| it.id.clone()),
        texts("unit", |it| it.unit.clone()),
        times("start", |it| it.start_time),
        times("end", |it| it.end_time),
        texts("fault", |it| it.fault.clone()),
        numbers("confidence", |it| Some(it.confidence)),
        texts("runner_up", |it| it.runner_up.clone()),
        texts("severity", |it| severity_name(it.severity()).to_owned()),
        times("raised", |it| it.raise_time),
        times("last_evidence", |it| it.last_evidence_time),
        numbers("fault_hours", |it| it.fault_duration.map(|span| duration_millis(span) as f64 / 3.6e6)),
        numbers("extra_energy_kwh", |it| it.extra_energy_kwh),
        numbers("extra_cost", |it| it.extra_cost),
        texts("finding", |it| it.finding.clone()),
        texts("symptoms", |it| it.symptoms.iter().map(describe).collect::<Vec<_>>().join("; ")),
        texts("check_first", |it| it.check_first.clone()),
        texts("circuit", |it| it.circuit.clone()),
        texts("point", |it| it.point.clone()),
        texts("state", |it| it.state().to_string()),
        texts("confirmed_fault", |it| if it.confirmed { it.fault.clone() } else { String::new() }),
        times("shelved_until", |it| it.shelve_end_time),
        times("repaired", |it| it.repair_time),
        numbers("saved_energy_kwh", |it| it.saved_energy_kwh),
        numbers("saved_cost", |it| it.saved_cost),
        texts("energy_basis", |it| it.energy_basis.clone()),
    ];
    Table::new(columns).expect("the columns have distinct names and one cell for each incident")
}

/// `low`, `medium` or `high`.
pub fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Unspecified => "",
        Severity::Low => "low",
        Severity::Medium => "medium",
        Severity::High => "high",
    }
}

fn describe(Symptom { sensor, unit, measured, expected, .. }: &Symptom) -> String {
    format!("{sensor} {measured:.2} against {expected:.2} {unit}").trim_end().to_owned()
}
