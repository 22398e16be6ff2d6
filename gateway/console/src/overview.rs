//! The pages of a fleet and of its units.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use crate::{FleetPage, Incident, Reason, Symptom, Unit};
use itertools::Itertools;
use strum::VariantArray;
use subcool_core::{DAY, HOUR, Millis, Result, State};
use subcool_incidents::{Coverage, Status};
use subcool_proto::time::{duration_millis, timestamp_millis};
use subcool_proto::{self as proto, Findings, FleetOutcome};
use subcool_table::Table;

use crate::charts::{Resolution, UnitCharts, history, letter, prevailing};
use crate::words::{difference_unit, fault_name, sensor_name};

/// How many of a fleet's most urgent units get charts.
pub const DETAILED_UNITS: usize = 60;
/// The units share this many ended incidents, the most urgent units first. Open incidents are always shown.
const ENDED_INCIDENTS: usize = 1500;
const STRIP_DAYS: usize = 35;
const LISTED_REASONS: usize = 6;

/// All that `Detect` gave for one unit under `ROW_DETAIL_SENSORS`.
#[derive(Clone, Debug)]
pub struct UnitDetail {
    pub name: String,
    pub findings: Findings,
    pub rows: Table,
}

/// The page of a fleet run. `charts` are by unit, and `manifest` is the path that the user gave.
pub fn fleet(outcome: &FleetOutcome, mut charts: HashMap<String, UnitCharts>, manifest: &str) -> Result<String> {
    let summary = outcome.summary.clone().unwrap_or_default();
    let mut frame = Frame::of(outcome.units.iter().filter_map(|unit| unit.findings.as_ref()));
    let units = outcome.units.iter().map(|unit| Unit {
        name: unit.unit.clone(),
        group: unit.group.clone(),
        status: unit.status().to_string(),
        reason: unit.reason.clone(),
        history: charts.remove(&unit.unit).and_then(|charts| charts.0),
        ..frame.unit(unit.findings.as_ref().unwrap_or(&Findings::default()))
    });
    let units = units.collect();
    let page = FleetPage {
        name: summary.fleet,
        simulated: summary.simulated,
        until: summary.last_row_time.map(timestamp_millis),
        manifest: Some(manifest.to_owned()),
        ..frame.page(units)
    };
    page.render()
}

/// The page of one unit, or of the few that one call of `detect` judged.
pub fn units(details: &[UnitDetail], simulated: bool) -> Result<String> {
    let mut frame = Frame::of(details.iter().map(|detail| &detail.findings));
    let resolution = if details.len() <= 4 { Resolution::ALONE } else { Resolution::AMONG_MANY };
    let judged = details.iter().map(|it| (it, Status::of(&it.findings.days, &it.findings.incidents)));
    let by_urgency = judged.sorted_by_key(|(_, status)| (*status != Status::Faulty, *status == Status::Healthy));
    let units = by_urgency.enumerate().map(|(place, (UnitDetail { name, findings, rows }, status))| Unit {
        name: name.clone(),
        status: status.name().to_owned(),
        reason: status.reason().to_owned(),
        history: (place < DETAILED_UNITS).then(|| history(findings, rows, resolution)).flatten(),
        ..frame.unit(findings)
    });
    let units = units.collect();
    let page = FleetPage {
        name: if let [only] = details { only.name.clone() } else { "Detection".to_owned() },
        simulated,
        until: details.iter().filter_map(|detail| detail.findings.last_row_time).map(timestamp_millis).max(),
        ..frame.page(units)
    };
    page.render()
}

/// What the units on one page have in common.
struct Frame {
    days: Vec<Millis>,
    ended_for_each: usize,
    ended_left: usize,
}

impl Frame {
    /// Takes the days on which most units have readings, so that one wrong clock cannot push out the rest.
    fn of<'a>(units: impl Iterator<Item = &'a Findings> + Clone) -> Self {
        let counts =
            units.clone().flat_map(|unit| &unit.days).filter_map(|day| day.start_time).map(timestamp_millis).counts();
        let commonest = counts.into_iter().sorted_by_key(|&(day, count)| Reverse((count, day))).take(STRIP_DAYS);
        Self {
            days: commonest.map(|(day, _)| day).sorted().collect(),
            ended_for_each: (ENDED_INCIDENTS / units.count().max(1)).max(3),
            ended_left: ENDED_INCIDENTS,
        }
    }

    fn page(&self, units: Vec<Unit>) -> FleetPage {
        FleetPage { days: self.days.clone(), reasons: reasons(&units), units, ..FleetPage::default() }
    }

    /// The parts of a unit's view that follow from its findings.
    fn unit(&mut self, findings: &Findings) -> Unit {
        let coverage = Coverage::of(&findings.days);
        let hours = State::VARIANTS.iter().map(|&state| (letter(state), coverage.hours(state) as f32));

        let (open, ended): (Vec<_>, Vec<_>) = findings.incidents.iter().rev().partition(|it| it.end_time.is_none());
        let open = open.into_iter().sorted_by_key(|incident| Reverse(incident.severity));
        let shown = ended.len().min(self.ended_for_each).min(self.ended_left);
        self.ended_left -= shown;
        Unit {
            strip: self.days.iter().map(|&day| day_letter(findings, day)).collect(),
            hours: hours.filter(|&(_, hours)| hours > 0.0).collect(),
            incidents_left_out: ended.len() - shown,
            incidents: open.chain(ended.into_iter().take(shown)).map(incident).collect(),
            data_faults: data_faults(findings),
            ..Unit::default()
        }
    }
}

/// A day on which an incident had evidence is a day in fault, however few its hours.
fn day_letter(findings: &Findings, midnight: Millis) -> char {
    let day = Coverage::of(findings.days.iter().find(|day| day.start_time.map(timestamp_millis) == Some(midnight)));
    let spans_the_day = |incident: &proto::Incident| {
        incident.start_time.is_some_and(|start| timestamp_millis(start) < midnight + DAY)
            && incident.last_evidence_time.is_some_and(|last| timestamp_millis(last) >= midnight)
    };
    if day.hours(State::Fault) > 0.0 && findings.incidents.iter().any(spans_the_day) {
        return letter(State::Fault);
    }
    prevailing(|state| day.hours(state))
}

fn incident(incident: &proto::Incident) -> Incident {
    let symptom = |symptom: &proto::Symptom| Symptom {
        sensor: sensor_name(&symptom.sensor),
        unit: symptom.unit.clone(),
        difference_unit: difference_unit(&symptom.unit),
        measured: symptom.measured as f32,
        expected: symptom.expected as f32,
    };
    let runner_up = || (fault_name(&incident.runner_up), incident.runner_up_confidence as f32);
    Incident {
        fault: fault_name(&incident.fault),
        confidence: (incident.fault != "unknown").then_some(incident.confidence as f32),
        runner_up: (!incident.runner_up.is_empty()).then(runner_up),
        severity: incident.severity() as u8,
        start: incident.start_time.map_or(0, timestamp_millis),
        last_evidence: incident.last_evidence_time.map_or(0, timestamp_millis),
        end: incident.end_time.map(timestamp_millis),
        fault_hours: incident.fault_duration.map_or(0, duration_millis) as f32 / HOUR as f32,
        extra_kwh: incident.extra_energy_kwh.map(|energy| energy as f32),
        extra_cost: incident.extra_cost.map(|cost| cost as f32),
        finding: incident.finding.clone(),
        check_first: incident.check_first.clone(),
        symptoms: incident.symptoms.iter().map(symptom).collect(),
    }
}

fn data_faults(findings: &Findings) -> Vec<String> {
    let dropped = findings.dropped_readings.iter().filter(|(_, count)| **count > 0).sorted();
    let dropped = dropped.map(|(sensor, count)| format!("{} ({count})", sensor_name(sensor))).join(", ");
    let missing = findings.missing_sensors.iter().map(|sensor| sensor_name(sensor)).join(", ");
    let skipped = Some(findings.skipped_rows).filter(|&rows| rows > 0).map(|rows| rows.to_string()).unwrap_or_default();
    [
        ("Sensors of the baseline that these readings lack", missing),
        ("Impossible or wild readings that were left out", dropped),
        ("Rows that were skipped for coming late or twice", skipped),
    ]
    .into_iter()
    .filter(|(_, found)| !found.is_empty())
    .map(|(what, found)| format!("{what}: {found}."))
    .collect()
}

/// Groups the reasons that differ only in their figures and file names.
fn reasons(units: &[Unit]) -> Vec<Reason> {
    let mut groups = BTreeMap::new();
    for unit in units.iter().filter(|unit| !unit.reason.is_empty()) {
        let words = unit.reason.split([' ', '(']).take_while(|word| !word.ends_with("%,"));
        let kind = words.filter(|word| !word.is_empty() && word.chars().all(char::is_alphabetic)).collect_vec();
        let first = || Reason { count: 0, example_unit: unit.name.clone(), example: unit.reason.clone() };
        groups.entry(kind).or_insert_with(first).count += 1;
    }
    groups.into_values().sorted_by_key(|reason| Reverse(reason.count)).take(LISTED_REASONS).collect()
}
