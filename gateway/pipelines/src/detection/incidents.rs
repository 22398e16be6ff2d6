//! Describes an episode as an incident, in words and engineering units.

use sha2::{Digest, Sha256};
use subcool_core::Millis;
use subcool_hvac::Role;
use subcool_incidents::{sensor_in_words, symptom_in_words};
use subcool_proto::time::{duration, timestamp};
use subcool_proto::{Episode, Incident, SensorTrend, Severity, Symptom};

use super::naming::{Name, SENSOR_FAULT, UNKNOWN};
use super::trends::{Averages, SYMPTOM};

const MAX_SYMPTOMS: usize = 6;
/// Where each severity begins, in healthy deviations.
const MEDIUM: f64 = 6.0;
const HIGH: f64 = 12.0;
/// Extra power, as a share of the expected, that makes any fault severe.
const WASTEFUL: f64 = 0.1;

pub(super) fn describe(episode: &Episode, unit: &str, has_ended: bool, name: Name, price: Option<f64>) -> Incident {
    let mut symptoms = symptoms(episode);
    let is_machine = name.fault != SENSOR_FAULT;
    let severity = if is_machine { severity(&symptoms) } else { Severity::Low };
    let extra_energy = episode.extra_energy.filter(|_| is_machine).map(|energy| energy.max(0.0));
    symptoms.truncate(MAX_SYMPTOMS);
    let check_first = match name.check_first {
        "" => "Compare the sensors named with hand-held instruments, and look up recent work on the unit.",
        advice => advice,
    };
    Incident {
        id: id(unit, episode.start_time),
        unit: unit.to_owned(),
        start_time: Some(timestamp(episode.start_time)),
        raise_time: episode.raise_time.map(timestamp),
        last_evidence_time: Some(timestamp(episode.last_evidence_time)),
        end_time: episode.recovery_time.filter(|_| has_ended).map(timestamp),
        fault: name.fault.to_owned(),
        confidence: name.confidence,
        runner_up: name.runner_up.to_owned(),
        runner_up_confidence: name.runner_up_confidence,
        severity: severity.into(),
        finding: finding(episode, name, &symptoms),
        check_first: check_first.to_owned(),
        symptoms,
        fault_duration: Some(duration(episode.fault_time)),
        extra_energy_kwh: extra_energy,
        extra_cost: extra_energy.zip(price).map(|(energy, price)| energy * price),
        description: name.description.to_owned(),
        ..Default::default()
    }
}

/// It starts with a letter, so that no spreadsheet takes it for a number.
fn id(unit: &str, start: Millis) -> String {
    let digest = Sha256::new().chain_update(start.to_be_bytes()).chain_update(unit).finalize();
    format!("inc-{}", const_hex::encode(&digest[..6]))
}

fn symptoms(episode: &Episode) -> Vec<Symptom> {
    let symptom = |trend: &SensorTrend| {
        let Averages { reading, expected, deviation, .. } = Averages::of(trend, episode);
        let (sensor, unit) = (trend.sensor.clone(), trend.unit.clone());
        Symptom { sensor, unit, measured: reading, expected, deviations: (reading - expected) / deviation }
    };
    let mut symptoms: Vec<_> = episode.trends.iter().map(symptom).filter(|it| it.deviations.abs() >= SYMPTOM).collect();
    symptoms.sort_by(|a, b| b.deviations.abs().total_cmp(&a.deviations.abs()));
    symptoms
}

fn severity(symptoms: &[Symptom]) -> Severity {
    let is_wasteful = |it: &Symptom| it.sensor == Role::Power.name() && it.measured > (1.0 + WASTEFUL) * it.expected;
    match symptoms.first().map_or(0.0, |worst| worst.deviations.abs()) {
        worst if worst >= HIGH || symptoms.iter().any(is_wasteful) => Severity::High,
        worst if worst >= MEDIUM => Severity::Medium,
        _ => Severity::Low,
    }
}

fn finding(episode: &Episode, name: Name, symptoms: &[Symptom]) -> String {
    let flagged = |share: fn(Averages) -> f64| {
        let flagged = episode.trends.iter().filter(|trend| share(Averages::of(trend, episode)) > 0.5);
        flagged.take(3).map(|trend| sensor_in_words(&trend.sensor)).collect::<Vec<_>>().join(", ")
    };
    let (frozen, fluctuating) = (flagged(|it| it.frozen), flagged(|it| it.fluctuating));
    let mut signs = Vec::new();
    signs.extend((!frozen.is_empty()).then(|| format!("the reading of {frozen} has stopped changing")));
    signs.extend((!fluctuating.is_empty()).then(|| format!("there is more fluctuation than usual in {fluctuating}")));
    signs.extend(symptoms.iter().map(symptom_in_words));
    signs.truncate(2);
    let signs = if signs.is_empty() { "several readings are slightly off".into() } else { signs.join(", and ") };
    match (name.fault, name.description) {
        (UNKNOWN, _) => format!("A fault that fits no one pattern: {signs}."),
        (fault, "") => format!("Likely {}: {signs}.", fault.replace('_', " ")),
        (_, description) => format!("Likely {description}: {signs}."),
    }
}
