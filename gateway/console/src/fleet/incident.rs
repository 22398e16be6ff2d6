//! Incidents and events as the pages show them.

use serde::Serialize;
use subcool_core::{HOUR, Millis};
use subcool_proto::time::{duration_millis, timestamp_millis};
use subcool_proto::{self as proto, IncidentState};

use crate::words::{capitalised, difference_unit, fault_name, incident_name, sensor_name};

#[derive(Clone, Debug, Serialize)]
pub(super) struct Incident {
    id: String,
    /// In words, with its circuit or point.
    fault: String,
    fault_key: String,
    point: String,
    state: String,
    /// `None` where the fault could not be named.
    confidence: Option<f32>,
    confirmed: bool,
    named_by: String,
    runner_up: Option<(String, f32)>,
    /// From 1, low, to 3, high.
    severity: u8,
    start: Millis,
    last_evidence: Millis,
    end: Option<Millis>,
    shelved_until: Option<Millis>,
    repaired_at: Option<Millis>,
    fault_hours: f32,
    extra_kwh: Option<f32>,
    extra_cost: Option<f32>,
    energy_basis: String,
    saved_kwh: Option<f32>,
    saved_cost: Option<f32>,
    finding: String,
    check_first: String,
    symptoms: Vec<Symptom>,
}

#[derive(Clone, Debug, Serialize)]
struct Symptom {
    key: String,
    sensor: String,
    unit: String,
    difference_unit: String,
    measured: f32,
    expected: f32,
}

impl From<&proto::Incident> for Incident {
    fn from(incident: &proto::Incident) -> Self {
        let symptom = |symptom: &proto::Symptom| Symptom {
            key: symptom.sensor.clone(),
            sensor: sensor_name(&symptom.sensor),
            unit: symptom.unit.clone(),
            difference_unit: difference_unit(&symptom.unit),
            measured: symptom.measured as f32,
            expected: symptom.expected as f32,
        };
        let state = match (incident.state(), incident.end_time) {
            (IncidentState::Unspecified, None) => IncidentState::New,
            (IncidentState::Unspecified, Some(_)) => IncidentState::Cleared,
            (state, _) => state,
        };
        let runner_up = || (fault_name(&incident.runner_up), incident.runner_up_confidence as f32);
        let short = |amount: Option<f64>| amount.map(|amount| amount as f32);
        Self {
            id: incident.id.clone(),
            fault: incident_name(incident),
            fault_key: incident.fault.clone(),
            point: incident.point.clone(),
            state: state.to_string(),
            confidence: (incident.fault != "unknown").then_some(incident.confidence as f32),
            confirmed: incident.confirmed,
            named_by: incident.named_by.clone(),
            runner_up: (!incident.runner_up.is_empty()).then(runner_up),
            severity: incident.severity() as u8,
            start: incident.start_time.map_or(0, timestamp_millis),
            last_evidence: incident.last_evidence_time.map_or(0, timestamp_millis),
            end: incident.end_time.map(timestamp_millis),
            shelved_until: incident.shelve_end_time.map(timestamp_millis),
            repaired_at: incident.repair_time.map(timestamp_millis),
            fault_hours: incident.fault_duration.map_or(0, duration_millis) as f32 / HOUR as f32,
            extra_kwh: short(incident.extra_energy_kwh),
            extra_cost: short(incident.extra_cost),
            energy_basis: incident.energy_basis.clone(),
            saved_kwh: short(incident.saved_energy_kwh),
            saved_cost: short(incident.saved_cost),
            finding: incident.finding.clone(),
            check_first: incident.check_first.clone(),
            symptoms: incident.symptoms.iter().map(symptom).collect(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Event {
    time: Millis,
    unit: String,
    kind: String,
    /// In a few words, and in sentences.
    headline: String,
    text: String,
    by: String,
    note: String,
}

impl Event {
    /// `incidents` are those of its unit.
    pub(super) fn new(event: &proto::Event, incidents: &[proto::Incident]) -> Self {
        let incident = incidents.iter().find(|incident| incident.id == event.incident_id);
        let kind = match (event.kind.as_str(), incident.map(proto::Incident::state)) {
            ("ended", Some(state @ (IncidentState::Fixed | IncidentState::Cleared))) => state.to_string(),
            ("opened", _) => "found".to_owned(),
            (kind, _) => kind.replace('_', " "),
        };
        Self {
            time: event.time.map_or(0, timestamp_millis),
            unit: event.unit.clone(),
            kind: event.kind.clone(),
            headline: incident.map_or_else(|| capitalised(&kind), |it| format!("{}: {kind}", incident_name(it))),
            text: event.text.clone(),
            by: event.by.clone(),
            note: event.note.clone(),
        }
    }
}
