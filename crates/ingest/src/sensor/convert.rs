//! From cells to readings in the product's units.

use subcool_hvac::{Quantity, Role};

use super::effect::Effect;
use super::sentinels::{FAILED, drop_sentinels};
use crate::grid::Cells;
use crate::meaning::{Claim, Meaning};
use crate::profile::Profile;
use crate::report::SensorReport;
use crate::spelling::{Conversion, Measure, state_code};

/// One column, converted.
pub(super) struct Converted {
    pub readings: Vec<f64>,
    /// The symbol of the readings' unit.
    pub unit: String,
    pub mapping_error: Option<String>,
}

pub(super) fn convert(cells: Cells, meaning: &Meaning, profile: &Profile, report: &mut SensorReport) -> Converted {
    let effects = Effect::of_each(&cells, meaning);
    let Cells { numbers: mut readings, words } = cells;
    drop_sentinels(&mut readings, meaning.role().map(Role::quantity), report);
    let in_cell = |effect: &Effect| if let Effect::Reading(measure) = effect { *measure } else { None };
    let measure = stated_measure(meaning, effects.iter().find_map(in_cell), profile);
    let atmosphere = profile.atmosphere_kpa();
    let conversion = |measure: Option<Measure>| {
        measure
            .filter(|_| meaning.is_converted())
            .map_or(Conversion::NONE, |it| it.conversion(meaning.role(), atmosphere))
    };
    let usual = conversion(measure);
    let own = |effect| in_cell(effect).map_or(usual, |it| conversion(stated_measure(meaning, Some(it), profile)));
    let conversions: Vec<_> = effects.iter().map(own).collect();

    let mut dropped = vec![0; effects.len()];
    for (reading, &code) in readings.iter_mut().zip(words.codes()) {
        *reading = match effects.get(code as usize) {
            None => usual.apply(*reading),
            Some(Effect::Reading(_)) => conversions[code as usize].apply(*reading),
            Some(Effect::Blank) if reading.is_nan() => f64::NAN,
            Some(Effect::State(state)) if reading.is_nan() => *state,
            Some(_) => {
                dropped[code as usize] += 1;
                FAILED
            }
        };
    }
    if usual != Conversion::NONE {
        readings[words.codes().len()..].iter_mut().for_each(|reading| *reading = usual.apply(*reading));
    }
    recode_states(&mut readings, meaning);

    for (word, count) in words.names().iter().zip(dropped).filter(|(_, count)| *count > 0) {
        report.count_dropped(word, count);
    }
    report.source_unit = measure.map(|it| it.to_string()).or_else(|| meaning.unknown_unit.clone()).unwrap_or_default();
    report.unit_is_assumed =
        report.source_unit.is_empty() && meaning.is_physical() && meaning.claim != Claim::PointName;
    let unit = match (meaning.role(), measure) {
        (Some(role), _) => role.quantity().unit().to_owned(),
        (None, Some(measure)) if meaning.is_converted() => measure.converted_symbol().to_owned(),
        (None, _) => report.source_unit.clone(),
    };
    Converted { readings, unit, mapping_error: mapping_error(meaning, measure, report.unit_is_assumed) }
}

/// A cell's own unit counts before the profile's, and that before the header's. Any of them may give the datum.
fn stated_measure(meaning: &Meaning, in_cell: Option<Measure>, profile: &Profile) -> Option<Measure> {
    let mut stated =
        [in_cell, meaning.entry.as_ref().and_then(|entry| entry.unit), meaning.measure].into_iter().flatten();
    let mut measure = stated.next()?;
    if measure.lacks_datum() {
        measure.datum = stated.find_map(|other| other.datum).or(meaning.role().and(profile.0.pressure));
    }
    Some(measure)
}

fn mapping_error(meaning: &Meaning, measure: Option<Measure>, is_assumed: bool) -> Option<String> {
    let (role, header) = (meaning.role()?, &meaning.header);
    match measure {
        Some(measure) if !measure.suits(role) => {
            Some(format!("`{header}` is in {measure}, which does not suit {role}"))
        }
        Some(measure) if measure.lacks_datum() => Some(format!(
            "`{header}` is in {measure}, which may be gauge or absolute; say which in a profile, with \
             pressure = \"gauge\" or pressure = \"absolute\""
        )),
        None if meaning.is_physical() && meaning.unknown_unit.is_some() => Some(format!(
            "`{header}` states `{}`, which is no known unit; give its unit in a profile",
            meaning.unknown_unit.as_ref()?
        )),
        None if is_assumed && role.quantity() == Quantity::Pressure => Some(format!(
            "`{header}` has no unit; give it in a profile and say gauge or absolute, as in psig or kPa abs"
        )),
        _ => None,
    }
}

/// Applies the states that a profile gives to a controller's numeric codes.
fn recode_states(readings: &mut [f64], meaning: &Meaning) {
    let states = meaning.entry.iter().flat_map(|entry| &entry.states);
    let codes: Vec<(f64, f64)> =
        states.filter_map(|(own, usual)| own.parse().ok().zip(state_code(meaning.role(), usual))).collect();
    for reading in readings.iter_mut().take_while(|_| !codes.is_empty()) {
        *reading = codes.iter().find(|(own, _)| own == reading).map_or(*reading, |(_, usual)| *usual);
    }
}
