//! One unit's readings and beliefs over time.

use serde::Serialize;
use subcool_core::Millis;

use crate::Rounded;

/// Time is cut into equal buckets. For rows with no times, a row's number stands in for its time.
#[derive(Clone, Debug, Serialize)]
pub struct History {
    pub timed: bool,
    pub start: Millis,
    pub bucket: Millis,
    /// Each bucket's state, in the letters of [`Unit::strip`](crate::Unit::strip).
    pub states: String,
    pub fused: BeliefTrace,
    /// The most telling first.
    pub sensors: Vec<SensorTrace>,
    /// How many more sensors there are.
    pub sensors_left_out: usize,
    pub evidence: Vec<Evidence>,
    /// The longest stretches with no rows, and how many there are in all.
    pub gaps: Vec<Period>,
    pub gap_count: usize,
}

/// Belief in a fault in each bucket, in percent.
#[derive(Clone, Debug, Default, Serialize)]
pub struct BeliefTrace {
    pub mean: Vec<Option<u8>>,
    pub peak: Vec<Option<u8>>,
}

/// Chosen rows of one sensor. A NaN in `measured` breaks the line.
#[derive(Clone, Debug, Default, Serialize)]
pub struct SensorTrace {
    pub name: String,
    pub unit: String,
    /// The unit of a difference between two readings.
    pub difference_unit: String,
    /// The time since the point before, or since [`History::start`], in multiples of `tick`.
    pub steps: Vec<i64>,
    pub tick: Millis,
    pub measured: Rounded,
    pub expected: Rounded,
    /// Half the width of the healthy band around `expected`.
    pub margin: Rounded,
    pub belief: BeliefTrace,
}

impl SensorTrace {
    pub fn push(&mut self, step: i64, measured: f64, expected: f64, margin: f64) {
        self.steps.push(step);
        self.measured.0.push(measured);
        self.expected.0.push(expected);
        self.margin.0.push(margin);
    }
}

/// How much one sensor counts in the verdict.
#[derive(Clone, Debug, Serialize)]
pub struct Evidence {
    pub sensor: String,
    pub weight: f32,
    pub reliability: f32,
    pub dependence: f32,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Period {
    pub start: Millis,
    pub end: Millis,
}
