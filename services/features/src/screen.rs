//! Drops readings that cannot be true.

use subcool_hvac::{Quantity, is_error_code};
use subcool_proto::{InstrumentState, MeasuredSensor, ReadingMemory};
use subcool_table::Numbers;

use crate::instruments::Doubts;
use crate::sensor::{self, Exposure};
use crate::statistics::quantiles;
use crate::tuning::{MIN_CHANGES, RESCALED};

/// Learns the range within which a reading needs no second one to confirm it. Rows that are `in_order` show a counter.
pub(crate) fn learn(name: &str, unit: &str, values: &[f64], in_order: bool) -> MeasuredSensor {
    let possible = sensor::possible(name);
    let believable = || values.iter().copied().filter(|value| possible.contains(value) && !is_error_code(*value));
    let [low, high] = quantiles(believable(), [0.005, 0.995]).unwrap_or_default();
    let level = low.abs().max(high.abs());
    let margin = if sensor::is_code(name) {
        f64::INFINITY
    } else {
        high - low + sensor::drift(name, level, Exposure::Air).map_or(0.1 * level, |drift| 10.0 * drift)
    };
    let (usual_low, usual_high) = if margin.is_finite() { (low - margin, high + margin) } else { (0.0, 1000.0) };
    let steps = || believable().zip(believable().skip(1));
    MeasuredSensor {
        name: name.to_owned(),
        unit: unit.to_owned(),
        usual_low: usual_low.max(*possible.start()),
        usual_high: usual_high.min(*possible.end()),
        frozen_after: 0,
        is_counter: in_order && steps().all(|(a, b)| b >= a) && steps().filter(|(a, b)| b > a).count() >= MIN_CHANGES,
    }
}

/// Empties the impossible readings, and counts them.
///
/// With the `memory` of a series, it also empties an unusual reading that the one before does not confirm, so a true
/// step loses its first row. It then empties, and adds to `doubts`, a leap to exactly zero or to several times the
/// most that a meter has read.
pub(crate) fn clean(
    values: &Numbers,
    model: &MeasuredSensor,
    memory: Option<&mut ReadingMemory>,
    doubts: &mut Doubts,
) -> (Numbers, u64) {
    let (zeros, leap) = sensor::zeros(&model.name);
    let is_zero = |value: f64| zeros.iter().fold(false, |any, zero| any | ((value - zero).abs() < 1e-4));
    let is_unusual = |value: f64| (value < model.usual_low) | (value > model.usual_high);
    if !values.iter().fold(false, |any, &value| any | is_unusual(value) | is_zero(value)) {
        if let Some(memory) = memory {
            memory.last = values.iter().rfind(|value| !value.is_nan()).copied().or(memory.last);
        }
        return (values.clone(), 0);
    }
    let (possible, reach) = (sensor::possible(&model.name), (model.usual_high - model.usual_low) / 3.0);
    let is_meter = matches!(sensor::quantity(&model.name), Some(Quantity::Power | Quantity::Flow));
    let most = if is_meter && model.usual_high > 0.0 { RESCALED * model.usual_high } else { f64::INFINITY };
    let (mut last, mut dropped, mut wrong) = (memory.map(|memory| &mut memory.last), 0, Vec::new());
    let mut is_true = |row: usize, value: f64| {
        if is_unusual(value) && is_error_code(value) {
            return false;
        }
        let Some(last) = &mut last else { return possible.contains(&value) };
        if value > most || (is_zero(value) && last.is_none_or(|last| (value - last).abs() > leap)) {
            wrong.push((row, if value > most { InstrumentState::Rescaled } else { InstrumentState::Dead }));
            return false;
        }
        let confirms = |last: f64| (value - last).abs() <= reach.max(0.2 * value.abs());
        possible.contains(&value) && (last.replace(value).is_some_and(confirms) || !is_unusual(value))
    };
    let screen = |(row, &value): (usize, &f64)| {
        let is_kept = value.is_nan() || is_true(row, value);
        dropped += u64::from(!is_kept);
        if is_kept { value } else { f64::NAN }
    };
    let values = values.iter().enumerate().map(screen).collect();
    doubts.add(&model.name, wrong);
    (values, dropped)
}
