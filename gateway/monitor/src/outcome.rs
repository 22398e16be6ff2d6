//! What is said of each unit, and of the fleet.

use std::cmp::Ordering;

use subcool_core::{DAY, Millis, date};
use subcool_incidents::{Coverage, Status, is_open, severity_name};
use subcool_proto::time::{timestamp, timestamp_millis};
use subcool_proto::{DayCoverage, Findings, FleetOutcome, FleetSummary, Incident, UnitOutcome, UnitStatus};
use subcool_table::{Column, NO_TIME, Table};

use crate::manifest::Manifest;

/// A unit's status rests on this much of the end of its readings.
const RECENT: Millis = 7 * DAY;

/// A unit whose readings end this long before most of the fleet's cannot be called healthy.
const STALE_AFTER: Millis = 2 * DAY;

pub(crate) struct Heading<'a> {
    pub fleet: &'a str,
    pub run_id: &'a str,
    pub simulated: bool,
    pub currency: &'a str,
}

pub(crate) fn with_status(unit: &str, status: &Status) -> UnitOutcome {
    let code = match status {
        Status::Healthy => UnitStatus::Healthy,
        Status::Faulty => UnitStatus::Faulty,
        Status::NotJudged(_) => UnitStatus::NotJudged,
    };
    UnitOutcome { unit: unit.to_owned(), status: code.into(), reason: status.reason().to_owned(), ..Default::default() }
}

/// Sums up a run and ranks its units. A healthy unit that lags the rest of the fleet becomes not judged.
pub fn conclude(manifest: &Manifest, run_id: &str, units: Vec<UnitOutcome>) -> FleetOutcome {
    rank(Heading { fleet: manifest.name(), run_id, simulated: manifest.simulated, currency: &manifest.currency }, units)
}

pub(crate) fn rank(heading: Heading, mut units: Vec<UnitOutcome>) -> FleetOutcome {
    // The median, so that one logger with a clock in the future does not make all the others stale.
    let mut last_rows: Vec<_> = units.iter().filter_map(last_row).collect();
    last_rows.sort_unstable();
    let fleet_last_row = last_rows.get(last_rows.len() / 2).copied();
    for unit in units.iter_mut().filter(|unit| unit.status() == UnitStatus::Healthy) {
        if let Some((own, _)) = last_row(unit).zip(fleet_last_row).filter(|(own, fleet)| fleet - own > STALE_AFTER) {
            unit.set_status(UnitStatus::NotJudged);
            unit.reason = format!("it has no readings after {}, while the rest of the fleet has", date(own));
        }
    }
    units.sort_by(by_urgency);
    let count = |status| units.iter().filter(|unit| unit.status() == status).count() as u32;
    let summary = FleetSummary {
        fleet: heading.fleet.to_owned(),
        run_id: heading.run_id.to_owned(),
        simulated: heading.simulated,
        currency: heading.currency.to_owned(),
        healthy: count(UnitStatus::Healthy),
        faulty: count(UnitStatus::Faulty),
        not_judged: count(UnitStatus::NotJudged),
        failed: count(UnitStatus::Failed),
        new_rows: units.iter().map(|unit| unit.new_rows).sum(),
        last_row_time: fleet_last_row.map(timestamp),
    };
    FleetOutcome { summary: Some(summary), units }
}

/// One row for each unit, in the order given.
pub fn unit_table(units: &[UnitOutcome]) -> Table {
    let texts = |name, cell: fn(&UnitOutcome) -> Option<String>| {
        Column::texts(name, units.iter().map(|unit| cell(unit).filter(|text| !text.is_empty())).collect())
    };
    let times = |name, cell: fn(&UnitOutcome) -> Option<Millis>| {
        Column::times(name, units.iter().map(|unit| cell(unit).unwrap_or(NO_TIME)).collect::<Vec<_>>())
    };
    let numbers = |name, cell: fn(Coverage) -> f64| {
        let rounded = |unit| coverage(unit).map_or(f64::NAN, |coverage| (cell(coverage) * 1e3).round() / 1e3);
        Column::numbers(name, units.iter().map(rounded).collect::<Vec<_>>())
    };
    let columns = vec![
        texts("unit", |unit| Some(unit.unit.clone())),
        texts("status", |unit| Some(unit.status().to_string())),
        texts("reason", |unit| Some(unit.reason.clone())),
        texts("group", |unit| Some(unit.group.clone())),
        texts("fault", |unit| Some(open_incident(unit)?.fault.clone())),
        texts("severity", |unit| Some(severity_name(open_incident(unit)?.severity()).to_owned())),
        times("since", |unit| open_incident(unit)?.start_time.map(timestamp_millis)),
        times("last_row", last_row),
        numbers("judged_hours", |coverage| coverage.judged_hours()),
        numbers("judged_share", |coverage| coverage.judged_share()),
        texts("other_time", |unit| Some(coverage(unit)?.reasons())),
        texts("baseline", |unit| Some(unit.findings.as_ref()?.model.clone())),
        texts("notes", |unit| Some(unit.notes.join(" | "))),
    ];
    Table::new(columns).expect("the columns have distinct names and one cell for each unit")
}

fn by_urgency(a: &UnitOutcome, b: &UnitOutcome) -> Ordering {
    const STATUSES: [UnitStatus; 4] =
        [UnitStatus::Faulty, UnitStatus::Failed, UnitStatus::NotJudged, UnitStatus::Healthy];
    let status = |unit: &UnitOutcome| STATUSES.iter().position(|status| *status == unit.status());
    let harm = |unit| open_incident(unit).map(harm);
    let by_harm = harm(b).partial_cmp(&harm(a)).unwrap_or(Ordering::Equal);
    status(a).cmp(&status(b)).then(by_harm).then_with(|| a.unit.cmp(&b.unit))
}

/// The incidents of `units`, each unit's latest first.
pub fn all_incidents(units: &[UnitOutcome]) -> impl Iterator<Item = &Incident> {
    units.iter().filter_map(|unit| unit.findings.as_ref()).flat_map(|findings| findings.incidents.iter().rev())
}

/// The worst of a unit's open incidents.
pub fn open_incident(unit: &UnitOutcome) -> Option<&Incident> {
    let open = unit.findings.as_ref()?.incidents.iter().filter(|incident| is_open(incident));
    open.max_by(|a, b| harm(a).partial_cmp(&harm(b)).unwrap_or(Ordering::Equal))
}

fn harm(incident: &Incident) -> impl PartialOrd + use<> {
    (incident.severity, incident.extra_cost, incident.extra_energy_kwh, incident.confidence)
}

pub fn last_row(unit: &UnitOutcome) -> Option<Millis> {
    unit.findings.as_ref()?.last_row_time.map(timestamp_millis)
}

fn coverage(unit: &UnitOutcome) -> Option<Coverage> {
    unit.findings.as_ref().map(|findings| Coverage::of(recent_days(findings)))
}

/// The days that a unit's status rests on.
pub fn recent_days(findings: &Findings) -> &[DayCoverage] {
    let start = |day: &DayCoverage| day.start_time.map_or(0, timestamp_millis);
    let last = findings.days.last().map_or(0, start);
    &findings.days[findings.days.partition_point(|day| start(day) <= last - RECENT)..]
}
