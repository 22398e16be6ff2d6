//! A change for the better is no fault.
//!
//! A leak also lowers the head pressure, though. So in each row, a reading that has moved the right way counts as far
//! as some other reading has moved the wrong way, and no further.

use subcool_proto::ResidualMemory;

use crate::clock::Tick;
use crate::evidence::Improvement;
use crate::statistics::{greater, lesser};
use crate::tuning::{LASTING_IMPROVEMENT, ONE_SIDED, PLAIN_IMPROVEMENT};

/// One sensor's part in a step.
pub(super) struct Scored<'a> {
    pub sensor: &'a str,
    pub scores: &'a mut [f64],
    pub readings: &'a [f64],
    pub expected: &'a [f64],
    pub fluctuating_rows: &'a [usize],
    pub memory: &'a mut ResidualMemory,
}

impl Scored<'_> {
    /// For each row, whether the score is that of a change for the better. `None` if it never can be.
    fn better(&self) -> Option<Vec<bool>> {
        let improvement = Improvement::of(self.sensor)?;
        let is_better = |((score, &reading), &expected): ((&f64, &f64), &f64)| {
            (improvement.sign * score > 0.0) & improvement.can_give(reading, expected)
        };
        let mut better: Vec<_> = self.scores.iter().zip(self.readings).zip(self.expected).map(is_better).collect();
        self.fluctuating_rows.iter().for_each(|&row| better[row] = false);
        Some(better)
    }
}

/// Holds back the scores of changes for the better, and gives the sensors in which such a change has lasted.
pub(super) fn discount<'a>(sensors: Vec<Scored<'a>>, rows: usize, ticks: &[Tick]) -> Vec<&'a str> {
    let better: Vec<_> = sensors.iter().map(Scored::better).collect();
    let (mut harm, never) = (vec![0.0; rows], vec![false; rows]);
    for (sensor, better) in sensors.iter().zip(&better) {
        for ((harm, score), &better) in harm.iter_mut().zip(&*sensor.scores).zip(better.as_ref().unwrap_or(&never)) {
            *harm = greater(if better { 0.0 } else { score.abs() }, *harm);
        }
    }
    let mut improved = Vec::new();
    for (Scored { sensor, scores, memory, .. }, better) in sensors.into_iter().zip(better) {
        let Some(better) = better else { continue };
        let is_plain = |row: usize| better[row] & (scores[row].abs() > PLAIN_IMPROVEMENT + harm[row]);
        if memory.better_for > 0 || (0..rows).fold(false, |any, row| any | is_plain(row)) {
            let mut has_lasted = false;
            for (row, tick) in ticks.iter().enumerate().filter(|(row, _)| !scores[*row].is_nan()) {
                let change = if is_plain(row) { tick.observed } else { -tick.observed };
                memory.better_for = memory.better_for.saturating_add(change).clamp(0, LASTING_IMPROVEMENT);
                has_lasted |= memory.better_for == LASTING_IMPROVEMENT;
            }
            improved.extend(has_lasted.then_some(sensor));
        }
        for ((score, &harm), better) in scores.iter_mut().zip(&harm).zip(better) {
            *score = if better { lesser(score.abs(), harm).copysign(*score) } else { ONE_SIDED * *score };
        }
    }
    improved
}
