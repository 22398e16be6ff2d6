//! What is known of each row, before its readings are pooled.

use subcool_core::{MINUTE, Millis, State};
use subcool_hvac::Mode;

/// A step of this many usual intervals is a gap.
const GAP_STEPS: Millis = 3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    /// `Normal` for a row that runs and is settled.
    pub state: State,
    /// `Cool`, `Heat` or `Dry`.
    pub mode: Mode,
    /// A bit for each circuit that runs.
    pub circuits: u8,
    /// The milliseconds that it stands for, and those since the last start.
    pub observed: f32,
    pub age: f32,
    pub after_gap: bool,
}

pub(super) fn observe(times: &[Millis], interval: Millis) -> Vec<Row> {
    let row = |(index, time): (usize, &Millis)| {
        let step = index.checked_sub(1).map_or(interval, |before| time - times[before]);
        let after_gap = step > (GAP_STEPS * interval).max(2 * MINUTE);
        let observed = if after_gap { interval } else { step } as f32;
        Row { state: State::Normal, mode: Mode::Cool, circuits: 0, observed, age: f32::INFINITY, after_gap }
    };
    times.iter().enumerate().map(row).collect()
}
