//! Periodic smoothing: F is the part of G that the same time of earlier periods does not excuse.

use subcool_core::Millis;
use subcool_proto::{FluctuationModel, HealthyFluctuation};

use crate::statistics::{greater, lesser};

/// The number of a time's slot since 1970. Slots go by the clock, so a gap does not shift the phase.
pub(super) fn slot(model: &FluctuationModel, time: Millis) -> i64 {
    let slots = i64::from(model.slots);
    time.div_euclid(model.period) * slots + (time.rem_euclid(model.period) * slots + model.period / 2) / model.period
}

/// The ring holds M from the earliest period compared to `drift` slots ahead.
pub(crate) fn ring_length(model: &FluctuationModel) -> usize {
    (model.periods as usize - 1) * model.slots as usize + model.drift as usize + 1
}

/// A ring in which the periods before the slot `first` are as the baseline found them.
pub(super) fn first_ring(model: &FluctuationModel, healthy: &HealthyFluctuation, first: i64) -> Vec<f64> {
    let length = ring_length(model) as i64;
    let mut ring = vec![0.0; length as usize];
    if !healthy.recurring.is_empty() {
        for slot in first + i64::from(model.drift) + 1 - length..first {
            ring[slot.rem_euclid(length) as usize] = healthy.recurring[slot.rem_euclid(model.slots.into()) as usize];
        }
    }
    ring
}

/// Turns each G into F, in place. `last` is the slot of the row before the first.
pub(super) fn excuse(
    model: &FluctuationModel,
    cap: f64,
    values: &mut [f64],
    slots: &[i64],
    last: i64,
    ring: &mut [f64],
) {
    let (length, period, drift) = (ring.len(), model.slots as usize, model.drift as usize);
    let wrap = |index: usize| if index >= length { index - length } else { index };
    let (mut last, mut here) = (last, last.rem_euclid(length as i64) as usize);
    for (value, &slot) in values.iter_mut().zip(slots) {
        let passed = slot.saturating_sub(last).max(0) as usize;
        if passed >= length {
            ring.fill(0.0);
            here = slot.rem_euclid(length as i64) as usize;
        } else {
            for _ in 0..passed {
                here = wrap(here + 1);
                ring[wrap(here + drift)] = 0.0;
            }
        }
        last = slot;
        // Half of all G are 0, at random, so skipping those costs more than it saves. An empty G stays empty.
        let earlier = (1..model.periods as usize).map(|back| ring[wrap(here + length - back * period)]);
        let excused = earlier.fold(0.0, greater);
        // The cap keeps a fault from teaching the detector to ignore it.
        let (remembered, first) = (lesser(cap, *value), wrap(here + length - drift));
        for offset in 0..=2 * drift {
            let maximum = &mut ring[wrap(first + offset)];
            *maximum = greater(remembered, *maximum);
        }
        *value = greater(0.0, *value - excused);
    }
}

/// For each slot of the period, the most that the history in `ring` would excuse. `last` is its latest slot.
pub(super) fn recurring(model: &FluctuationModel, ring: &[f64], last: i64) -> Vec<f64> {
    let length = ring.len() as i64;
    let mut by_phase = vec![0.0; model.slots as usize];
    for slot in last + i64::from(model.drift) + 1 - length..=last {
        let maximum = &mut by_phase[slot.rem_euclid(model.slots.into()) as usize];
        *maximum = greater(*maximum, ring[slot.rem_euclid(length) as usize]);
    }
    by_phase
}
