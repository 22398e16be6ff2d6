//! Describes an episode as an incident, in words and engineering units.

use subcool_core::{SENSOR_FAULT, incident_id};
use subcool_hvac::{Circuit, Point, Role};
use subcool_proto::time::{duration, timestamp};
use subcool_proto::{Episode, Incident, InstrumentState, SensorTrend, Severity, Symptom};

use super::naming::Name;
use super::trends::{Averages, fluctuates};
use super::tuning::{HIGH, MEDIUM, WASTEFUL};

const MAX_SYMPTOMS: usize = 6;
const MAX_FLUCTUATING: usize = 3;
const ANY_FAULT: &str = "Compare the sensors named with hand-held instruments, and look up recent work on the unit.";
const ENERGY_BASIS: &str = "The measured power less what the baseline expects at the same conditions, while in fault.";

/// `assumed_refrigerant` is empty unless nobody named one.
pub(super) fn of_machine(episode: &Episode, unit: &str, name: Name, assumed_refrigerant: &str) -> Incident {
    let (now, earlier) = (symptoms(episode), episode.earlier.as_deref().map(symptoms).unwrap_or_default());
    let is_machine = name.fault != SENSOR_FAULT;
    let severity = if is_machine { severity(&now).max(severity(&earlier)) } else { Severity::Low };
    let mut symptoms = if now.is_empty() { earlier } else { now };
    symptoms.truncate(MAX_SYMPTOMS);

    let fluctuating = episode.trends.iter().filter(|trend| fluctuates(trend, episode)).take(MAX_FLUCTUATING);
    let fluctuating = fluctuating.map(|trend| words(&trend.sensor)).collect::<Vec<_>>().join(", ");
    let sign = (!fluctuating.is_empty()).then(|| format!("there is more fluctuation than usual in {fluctuating}"));
    let advice = name.pattern.map(|pattern| pattern.check_first.as_str()).filter(|advice| !advice.is_empty());
    let mut check_first = advice.unwrap_or(ANY_FAULT).to_owned();
    if !assumed_refrigerant.is_empty() {
        check_first += &format!(" No refrigerant was named, and {assumed_refrigerant} was assumed.");
    }
    let extra_energy_kwh = episode.extra_energy.filter(|_| is_machine).map(|energy| energy.max(0.0));
    let (runner_up, runner_up_confidence) = name.runner_up.unwrap_or_default();
    Incident {
        fault: name.fault.to_owned(),
        confidence: name.confidence,
        runner_up: runner_up.to_owned(),
        runner_up_confidence,
        severity: severity.into(),
        check_first,
        symptoms,
        extra_energy_kwh,
        circuit: letter(name.circuit),
        point: name.pattern.map(|pattern| on_circuit(&pattern.point, episode, name.circuit)).unwrap_or_default(),
        description: name.pattern.map(|pattern| pattern.description.clone()).unwrap_or_default(),
        signs: sign.into_iter().collect(),
        energy_basis: extra_energy_kwh.map(|_| ENERGY_BASIS.to_owned()).unwrap_or_default(),
        named_by: if name.by_model { "model" } else { "pattern" }.to_owned(),
        ..course(episode, unit)
    }
}

pub(super) fn of_instrument(episode: &Episode, unit: &str) -> Incident {
    let (description, sign, check_first) = match episode.failure() {
        InstrumentState::Dead => {
            ("a dead sensor", "is zero while the unit runs", "Check the sensor's supply, its wiring and its input.")
        }
        InstrumentState::Rescaled => (
            "a meter whose scale has changed",
            "is several times what the unit can reach",
            "Check the meter's ratio, and the unit in which it is logged.",
        ),
        _ => ("a frozen sensor", "has stopped changing", "Check the sensor, its wiring and its input."),
    };
    Incident {
        fault: SENSOR_FAULT.to_owned(),
        confidence: 1.0,
        severity: Severity::Low.into(),
        check_first: check_first.to_owned(),
        circuit: letter(episode.point.parse().ok().and_then(|point: Point| point.circuit)),
        point: episode.point.clone(),
        description: description.to_owned(),
        signs: vec![format!("the reading of {} {sign}", words(&episode.point))],
        named_by: "check".to_owned(),
        ..course(episode, unit)
    }
}

/// An incident that is open, with its id and its times.
fn course(episode: &Episode, unit: &str) -> Incident {
    Incident {
        id: id(episode, unit),
        unit: unit.to_owned(),
        start_time: Some(timestamp(episode.start_time)),
        raise_time: episode.raise_time.map(timestamp),
        last_evidence_time: Some(timestamp(episode.last_evidence_time)),
        fault_duration: Some(duration(episode.fault_time)),
        ..Default::default()
    }
}

pub(super) fn id(episode: &Episode, unit: &str) -> String {
    if !episode.id.is_empty() {
        return episode.id.clone();
    }
    let salt = if episode.point.is_empty() { String::new() } else { format!("\0{}", episode.point) };
    incident_id(unit, episode.start_time, &salt)
}

/// The `circuit`'s own column for a role, if it has one.
fn on_circuit(role: &str, episode: &Episode, circuit: Option<Circuit>) -> String {
    let own = role.parse().ok().map(|role| Point { circuit, role }.to_string());
    own.filter(|own| episode.trends.iter().any(|trend| trend.sensor == *own)).unwrap_or_else(|| role.to_owned())
}

fn letter(circuit: Option<Circuit>) -> String {
    circuit.iter().map(|circuit| circuit.letter()).collect()
}

fn words(sensor: &str) -> String {
    sensor.parse().map_or_else(|_| sensor.to_owned(), Point::words)
}

/// The furthest first.
fn symptoms(episode: &Episode) -> Vec<Symptom> {
    let symptom = |trend: &SensorTrend| {
        let averages @ Averages { reading: measured, expected, .. } = Averages::of(trend, episode);
        let deviations = averages.symptom()?;
        Some(Symptom { sensor: trend.sensor.clone(), unit: trend.unit.clone(), measured, expected, deviations })
    };
    let mut symptoms: Vec<_> = episode.trends.iter().filter_map(symptom).collect();
    symptoms.sort_by(|a, b| b.deviations.abs().total_cmp(&a.deviations.abs()));
    symptoms
}

fn severity(symptoms: &[Symptom]) -> Severity {
    let is_power = |it: &Symptom| it.sensor.parse().is_ok_and(|point: Point| point.role == Role::Power);
    let is_wasteful = |it: &Symptom| is_power(it) && it.measured > (1.0 + WASTEFUL) * it.expected;
    match symptoms.first().map_or(0.0, |worst| worst.deviations.abs()) {
        worst if worst >= HIGH || symptoms.iter().any(is_wasteful) => Severity::High,
        worst if worst >= MEDIUM => Severity::Medium,
        _ => Severity::Low,
    }
}
