//! What the rows of one span of time came to.

use strum::VariantArray;
use subcool_core::{Millis, State};

#[derive(Clone, Debug, Default)]
pub(super) struct Span {
    pub first_time: Millis,
    /// The rows in each state.
    pub rows: [u32; State::VARIANTS.len()],
    pub belief: Tally,
    pub points: Vec<PointTally>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PointTally {
    pub readings: Tally,
    /// Of the rows that had an expected value, so that like is drawn against like.
    pub compared: Mean,
    pub expected: Mean,
    pub margin: Mean,
    pub belief: Mean,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mean {
    count: u32,
    mean: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tally {
    pub mean: Mean,
    pub least: f32,
    pub most: f32,
}

impl Span {
    /// Takes in a span that follows this one.
    pub(super) fn merge(&mut self, other: Self) {
        self.rows.iter_mut().zip(other.rows).for_each(|(own, more)| *own += more);
        self.belief.merge(other.belief);
        self.points.resize(self.points.len().max(other.points.len()), PointTally::default());
        self.points.iter_mut().zip(other.points).for_each(|(own, more)| own.merge(more));
    }
}

impl PointTally {
    pub(super) fn merge(&mut self, other: Self) {
        self.readings.merge(other.readings);
        self.compared.merge(other.compared);
        self.expected.merge(other.expected);
        self.margin.merge(other.margin);
        self.belief.merge(other.belief);
    }
}

impl Mean {
    /// Of nothing, if `value` is NaN.
    pub(super) fn of(value: f64) -> Self {
        let mean = value as f32;
        if mean.is_finite() { Self { count: 1, mean } } else { Self::default() }
    }

    /// NaN for the mean of nothing.
    pub(super) fn value(self) -> f32 {
        if self.count == 0 { f32::NAN } else { self.mean }
    }

    fn merge(&mut self, other: Self) {
        if other.count > 0 {
            self.count += other.count;
            self.mean += (other.mean - self.mean) * (other.count as f32 / self.count as f32);
        }
    }
}

impl Tally {
    pub(super) fn of(value: f64) -> Self {
        let mean = Mean::of(value);
        Self { mean, least: mean.value(), most: mean.value() }
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.mean.merge(other.mean);
        (self.least, self.most) = (self.least.min(other.least), self.most.max(other.most));
    }
}

impl Default for Tally {
    fn default() -> Self {
        Self::of(f64::NAN)
    }
}
