//! Sensors and symptoms as a newcomer would say them.

use subcool_core::UNKNOWN;
use subcool_proto::{Incident, Symptom};

/// A sensor's name with the abbreviations of the roles spelt out. A name in a user's own style stays as it is.
pub fn sensor_in_words(sensor: &str) -> String {
    if !sensor.bytes().all(|letter| letter.is_ascii_lowercase() || letter == b'_') {
        return sensor.to_owned();
    }
    let spell = |word| match word {
        "temp" => "temperature",
        "chw" => "chilled water",
        "cw" => "condenser water",
        "cond" => "condenser",
        "evap" => "evaporator",
        "eev" => "expansion valve",
        "cop" => "efficiency (COP)",
        other => other,
    };
    sensor.replace("delta_t", "ΔT").split('_').map(spell).collect::<Vec<_>>().join(" ")
}

/// The clause that stands for a symptom in an incident's `finding`.
pub fn symptom_in_words(Symptom { sensor, unit, measured, expected, .. }: &Symptom) -> String {
    // Enough decimals to show the difference to two figures.
    let decimals = (1.0 - (measured - expected).abs().log10().floor()).clamp(0.0, 9.0) as usize;
    let amount = |&value: &f64| {
        // What rounds to zero has no sign.
        let value = if value.abs() * 10f64.powi(decimals as i32) <= 0.5 { 0.0 } else { value };
        format!("{value:.decimals$} {unit}").trim_end().to_owned()
    };
    format!("{} is {} where {} is expected", sensor_in_words(sensor), amount(measured), amount(expected))
}

/// A finding names this many signs and symptoms.
const CLAUSES: usize = 2;
const NO_CLAUSE: &str = "several readings are slightly off";

/// The sentence for an incident's `finding`, in whatever units of measure its symptoms are in.
pub fn finding_in_words(incident: &Incident) -> String {
    let clauses = incident.signs.iter().cloned().chain(incident.symptoms.iter().map(symptom_in_words));
    let clauses = clauses.take(CLAUSES).collect::<Vec<_>>().join(", and ");
    let clauses = if clauses.is_empty() { NO_CLAUSE } else { &clauses };
    let certainty = if incident.confirmed { "Confirmed as" } else { "Likely" };
    match (&*incident.fault, &*incident.description) {
        (UNKNOWN, _) => format!("A fault that fits no one pattern: {clauses}."),
        (fault, "") => format!("{certainty} {}: {clauses}.", fault.replace('_', " ")),
        (_, description) => format!("{certainty} {description}: {clauses}."),
    }
}

/// Converts an incident's symptoms to other units of measure, and words its finding in those.
pub fn restate(incident: &mut Incident, convert: impl FnMut(&mut Symptom)) {
    incident.symptoms.iter_mut().for_each(convert);
    incident.finding = finding_in_words(incident);
}

/// Format 1 stored an incident's description and signs only inside its sentence.
pub fn recover_words(incident: &mut Incident) {
    let Some((name, clauses)) = incident.finding.trim_end_matches('.').split_once(": ") else { return };
    name.strip_prefix("Likely ").unwrap_or_default().clone_into(&mut incident.description);
    let is_sign = |clause: &&str| !clause.ends_with(" is expected") && *clause != NO_CLAUSE;
    incident.signs = clauses.split(", and ").filter(is_sign).map(str::to_owned).collect();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_sentence_can_be_said_again_in_other_units() {
        let (sensor, unit) = ("subcooling".into(), "K".into());
        let mut incident = Incident {
            fault: "refrigerant_leak".into(),
            finding:
                "Likely a leak: the reading of power has stopped changing, and subcooling is 2.0 K where 7.0 K is \
                      expected."
                    .into(),
            symptoms: vec![Symptom { sensor, unit, measured: 2.0, expected: 7.0, deviations: -9.0 }],
            ..Default::default()
        };
        recover_words(&mut incident);
        assert_eq!(finding_in_words(&incident), incident.finding);
        restate(&mut incident, |it| (it.measured, it.expected, it.unit) = (3.6, 12.6, "°F".into()));
        assert!(incident.finding.ends_with("changing, and subcooling is 3.6 °F where 12.6 °F is expected."));
    }

    #[test]
    fn a_reading_that_rounds_to_zero_has_no_sign() {
        let (sensor, unit) = ("subcooling".into(), "°F".into());
        let symptom = Symptom { sensor, unit, measured: -0.4, expected: 12.4, deviations: 0.0 };
        assert_eq!(symptom_in_words(&symptom), "subcooling is 0 °F where 12 °F is expected");
    }
}
