//! Drops readings that cannot be true, and finds sensors that have frozen.

use subcool_core::{HOUR, Millis, State};
use subcool_proto::{MeasuredSensor, ReadingMemory};
use subcool_table::Numbers;

use crate::clock::Tick;
use crate::sensor::{self, Exposure};
use crate::statistics::quantiles;

/// A sensor is frozen once it has held a value for this many times its longest healthy hold, and for `MIN_FROZEN`.
const FROZEN_HOLDS: Millis = 4;
const MIN_FROZEN: Millis = 3 * HOUR;
/// A sensor that changed less often than this in the baseline is a setting, or too coarse to tell.
const MIN_CHANGES: usize = 30;

/// Learns the range within which a reading needs no second one to confirm it.
pub(crate) fn learn(name: &str, unit: &str, values: &[f64]) -> MeasuredSensor {
    let possible = sensor::possible(name);
    let believable = values.iter().copied().filter(|value| possible.contains(value) && !sensor::is_error_code(*value));
    let [low, high] = quantiles(believable, [0.005, 0.995]).unwrap_or_default();
    let level = low.abs().max(high.abs());
    let margin = if sensor::is_code(name) {
        f64::INFINITY
    } else {
        high - low + sensor::drift(name, level, Exposure::Air).map_or(0.1 * level, |drift| 10.0 * drift)
    };
    let (usual_low, usual_high) = if margin.is_finite() { (low - margin, high + margin) } else { (0.0, 1000.0) };
    MeasuredSensor {
        name: name.to_owned(),
        unit: unit.to_owned(),
        usual_low: usual_low.max(*possible.start()),
        usual_high: usual_high.min(*possible.end()),
        frozen_after: 0,
    }
}

/// Empties the impossible readings, and counts them.
///
/// With the `memory` of a series, it also empties an unusual reading that the one before does not confirm. A true step
/// so loses its first row.
pub(crate) fn clean(values: &Numbers, model: &MeasuredSensor, memory: Option<&mut ReadingMemory>) -> (Numbers, u64) {
    let is_unusual = |value: f64| (value < model.usual_low) | (value > model.usual_high);
    if !values.iter().fold(false, |any, &value| any | is_unusual(value)) {
        if let Some(memory) = memory {
            memory.last = values.iter().rfind(|value| !value.is_nan()).copied().or(memory.last);
        }
        return (values.clone(), 0);
    }
    let (possible, reach) = (sensor::possible(&model.name), (model.usual_high - model.usual_low) / 3.0);
    let (mut last, mut dropped) = (memory.map(|memory| &mut memory.last), 0);
    let screen = |&value: &f64| {
        let impossible = is_unusual(value) && (!possible.contains(&value) || sensor::is_error_code(value));
        let wild = !impossible
            && !value.is_nan()
            && last.as_mut().is_some_and(|last| {
                let confirmed =
                    last.replace(value).is_some_and(|last| (value - last).abs() <= reach.max(0.2 * value.abs()));
                is_unusual(value) && !confirmed
            });
        dropped += u64::from(impossible || wild);
        if impossible || wild { f64::NAN } else { value }
    };
    (values.iter().map(screen).collect(), dropped)
}

/// The running time with one value after which the sensor counts as frozen, or 0 for never.
pub(crate) fn learn_frozen_after(name: &str, values: &[f64], ticks: &[Tick], states: &[State]) -> Millis {
    let (mut longest, mut changes) = (0, 0);
    follow_holds(values, ticks, states, &mut ReadingMemory::default(), |_, held_for| {
        longest = longest.max(held_for);
        changes += usize::from(held_for == 0);
    });
    if sensor::may_rest(name) || changes < MIN_CHANGES { 0 } else { MIN_FROZEN.max(FROZEN_HOLDS * longest) }
}

/// The rows in which the sensor is frozen.
pub(crate) fn frozen_rows(
    values: &[f64],
    model: &MeasuredSensor,
    ticks: &[Tick],
    states: &[State],
    memory: &mut ReadingMemory,
) -> Vec<usize> {
    let mut frozen = Vec::new();
    if model.frozen_after > 0 {
        follow_holds(values, ticks, states, memory, |row, held_for| {
            if held_for >= model.frozen_after {
                frozen.push(row);
            }
        });
    }
    frozen
}

/// Calls `visit` with each running row that has a reading, and the running time for which that has been the same.
fn follow_holds(
    values: &[f64],
    ticks: &[Tick],
    states: &[State],
    memory: &mut ReadingMemory,
    mut visit: impl FnMut(usize, Millis),
) {
    let (mut held, mut held_for) = (memory.held.unwrap_or(f64::NAN), memory.held_for);
    for (row, ((&value, tick), &state)) in values.iter().zip(ticks).zip(states).enumerate() {
        if state != State::Off && !value.is_nan() {
            held_for = held_for.saturating_add(tick.observed) * Millis::from(value == held);
            held = value;
            visit(row, held_for);
        }
    }
    (memory.held, memory.held_for) = (Some(held).filter(|held| !held.is_nan()), held_for);
}
