//! Sensors and symptoms as a newcomer would say them.

use subcool_proto::Symptom;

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
    let amount = |value: &f64| format!("{value:.decimals$} {unit}").trim_end().to_owned();
    format!("{} is {} where {} is expected", sensor_in_words(sensor), amount(measured), amount(expected))
}
