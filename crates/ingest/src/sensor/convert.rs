//! From cells to readings in the product's units.

use subcool_core::Quantity;

use super::meaning::Claim;
use super::measure::Conversion;
use super::{Meaning, Measure, state_code};
use crate::grid::Cells;
use crate::vocabulary::{VOCABULARY, flags_failure, fold};
use crate::{Profile, SensorReport};

/// Marks a reading that was dropped, until the sensor is aligned. Unlike an empty cell, it ends a held value.
pub(crate) const FAILED: f64 = f64::NEG_INFINITY;

const STANDARD_ATMOSPHERE_KPA: f64 = 101.325;

/// What loggers write for a failed reading.
const SENTINELS: [f64; 12] =
    [-127.0, -999.0, -999.9, -999.99, -3276.8, -9999.0, -32767.0, -32768.0, -99999.0, 9999.0, 32767.0, 65535.0];
const OVERFLOW: f64 = 1e19;
/// Some loggers write zero as the smallest 32-bit float.
const UNDERFLOW: f64 = 1e-30;

/// One column, converted.
pub(crate) struct Converted {
    pub readings: Vec<f64>,
    /// The symbol of the readings' unit.
    pub unit: String,
    /// Cells whose words mean nothing here.
    pub strange_cells: usize,
    pub mapping_error: Option<String>,
}

/// What a word in a cell does, alone or after a number.
#[derive(Clone, Copy)]
enum Effect {
    Blank,
    State(f64),
    /// The number stands, in this unit if one is named.
    Reading(Option<Measure>),
    Failure,
    Strange,
}

pub(crate) fn convert(cells: Cells, meaning: &Meaning, profile: &Profile, report: &mut SensorReport) -> Converted {
    let Cells { numbers: mut readings, words } = cells;
    drop_sentinels(&mut readings, report);
    let effects: Vec<_> = words.names().iter().map(|word| effect(word, meaning)).collect();
    let in_cells =
        effects.iter().find_map(|effect| if let Effect::Reading(measure) = effect { *measure } else { None });
    let units = Units { meaning, profile, column: None };
    let units =
        Units { column: units.measure(None).filter(|it| !it.lacks_datum()).or(units.measure(in_cells)), ..units };
    // A role's name implies its unit only where the cells state none.
    let usual = units.conversion(in_cells);

    let mut counts = vec![0; effects.len()];
    let conversions: Vec<_> = effects
        .iter()
        .map(|effect| if let Effect::Reading(Some(it)) = effect { units.conversion(Some(*it)) } else { usual })
        .collect();
    for (reading, &code) in readings.iter_mut().zip(words.codes()) {
        *reading = match effects.get(code as usize) {
            None => usual.apply(*reading),
            Some(Effect::Reading(_)) => conversions[code as usize].apply(*reading),
            Some(Effect::Blank) if reading.is_nan() => f64::NAN,
            Some(Effect::State(state)) if reading.is_nan() => *state,
            Some(_) => {
                counts[code as usize] += 1;
                FAILED
            }
        };
    }
    if usual != Conversion::NONE {
        readings.iter_mut().skip(words.codes().len()).for_each(|reading| *reading = usual.apply(*reading));
    }
    recode_states(&mut readings, meaning);

    let dropped = || words.names().iter().zip(&effects).zip(&counts).filter(|(_, count)| **count > 0);
    dropped().for_each(|((word, _), &count)| report.count_dropped(word, count));
    let measure = units.measure(in_cells);
    report.source_unit = measure.map(|measure| measure.to_string()).unwrap_or_default();
    report.unit_is_assumed = units.is_unknown() && meaning.quantity() != Some(Quantity::Unitless);
    let unit = match (meaning.role, measure) {
        (Some(role), _) => role.quantity().unit().to_owned(),
        (None, Some(measure)) if units.converts() => measure.converted_symbol().to_owned(),
        (None, _) => report.source_unit.clone(),
    };
    let strange_cells =
        dropped().filter(|((_, effect), _)| matches!(effect, Effect::Strange)).map(|(_, count)| count).sum();
    Converted { readings, unit, strange_cells, mapping_error: units.mapping_error(in_cells) }
}

/// Decides which of the units that the profile, the cells and the header state counts.
struct Units<'a> {
    meaning: &'a Meaning<'a>,
    profile: &'a Profile,
    /// The unit of the column as a whole.
    column: Option<Measure>,
}

impl Units<'_> {
    fn measure(&self, in_cell: Option<Measure>) -> Option<Measure> {
        let in_profile = self.meaning.entry.and_then(|entry| entry.unit);
        let stated = [in_profile, in_cell, self.meaning.measure];
        let mut measure = stated.into_iter().flatten().next()?;
        if measure.lacks_datum() {
            let default = self.meaning.role.and(self.profile.0.pressure);
            measure.datum = stated.into_iter().flatten().find_map(|other| other.datum).or(default);
        }
        Some(measure)
    }

    /// A plain sensor keeps its header, so it also keeps the unit that the header may state.
    fn converts(&self) -> bool {
        self.meaning.role.is_some() || self.meaning.entry.is_some_and(|entry| entry.unit.is_some())
    }

    fn conversion(&self, in_cell: Option<Measure>) -> Conversion {
        let atmosphere = self.profile.0.atmosphere_kpa.unwrap_or(STANDARD_ATMOSPHERE_KPA);
        let measure = self.measure(in_cell).filter(|_| self.converts());
        measure.map_or(Conversion::NONE, |measure| measure.conversion(self.meaning.role, atmosphere))
    }

    fn is_unknown(&self) -> bool {
        self.column.is_none() && self.meaning.role.is_some() && self.meaning.claim != Claim::RoleName
    }

    fn mapping_error(&self, in_cell: Option<Measure>) -> Option<String> {
        let (role, header) = (self.meaning.role?, &self.meaning.header);
        match self.measure(in_cell) {
            Some(measure) if !measure.suits(role) => {
                Some(format!("`{header}` is in {measure}, which does not suit {role}"))
            }
            Some(measure) if measure.lacks_datum() => Some(format!(
                "`{header}` is in {measure}, which may be gauge or absolute; say which in a profile, with \
                 pressure = \"gauge\" or pressure = \"absolute\""
            )),
            None if self.is_unknown() && role.quantity() == Quantity::Pressure => Some(format!(
                "`{header}` has no unit; give it in a profile and say gauge or absolute, as in psig or kPa abs"
            )),
            _ => None,
        }
    }
}

fn effect(word: &str, meaning: &Meaning) -> Effect {
    let folded = fold(word);
    let usual = meaning.entry.and_then(|entry| entry.states.get(&folded)).unwrap_or(&folded);
    // A flag may follow the reading, as in `72.1 °F {ok}`.
    let (text, flag) = usual.split_once('{').map_or((usual.as_str(), ""), |(text, flag)| (text.trim(), flag));
    let cells = &VOCABULARY.cells;
    if flags_failure(flag) {
        Effect::Failure
    } else if let Some(state) = state_code(meaning.role, text) {
        Effect::State(state)
    } else if cells.blank.contains(text) {
        Effect::Blank
    } else if cells.failed.contains(text) {
        Effect::Failure
    } else if text.is_empty() {
        Effect::Reading(None)
    } else {
        Measure::parse(text).map_or(Effect::Strange, |measure| Effect::Reading(Some(measure)))
    }
}

/// Applies the states that a profile gives to a controller's numeric codes.
fn recode_states(readings: &mut [f64], meaning: &Meaning) {
    let states = meaning.entry.iter().flat_map(|entry| &entry.states);
    let codes: Vec<(f64, f64)> =
        states.filter_map(|(own, usual)| own.parse().ok().zip(state_code(meaning.role, usual))).collect();
    for reading in readings.iter_mut().take_while(|_| !codes.is_empty()) {
        *reading = codes.iter().find(|(own, _)| own == reading).map_or(*reading, |(_, usual)| *usual);
    }
}

fn drop_sentinels(readings: &mut [f64], report: &mut SensorReport) {
    let is_odd =
        |reading: f64| (reading <= -127.0) | (reading >= 9999.0) | ((reading.abs() < UNDERFLOW) & (reading != 0.0));
    // A fold vectorises where `any` would not, and most columns hold nothing odd.
    if !readings.iter().fold(false, |any, &reading| any | is_odd(reading)) {
        return;
    }
    // A counter or an energy balance may pass through a sentinel's value, but then it has readings nearby.
    let mut is_real = [None; SENTINELS.len()];
    for row in 0..readings.len() {
        let reading = readings[row];
        if !is_odd(reading) {
            continue;
        }
        let is_near = |other: &f64| (other / reading - 1.0).abs() < 0.1 && !SENTINELS.contains(other);
        let is_sentinel = SENTINELS
            .iter()
            .position(|&sentinel| sentinel == reading)
            .is_some_and(|index| !*is_real[index].get_or_insert_with(|| readings.iter().any(is_near)));
        if is_sentinel || reading.abs() >= OVERFLOW {
            let reason = if is_sentinel { reading.to_string() } else { "overflow".to_owned() };
            report.count_dropped(&reason, 1);
            readings[row] = FAILED;
        } else if reading.abs() < UNDERFLOW {
            readings[row] = 0.0;
        }
    }
}
