//! One unit's day, summarised. It is stored, so a field's tag never changes its meaning.

use prost::Message;
use subcool_core::{DAY, Millis};

/// All that the judgement needs of one UTC day of a unit's readings. It depends on that day's rows alone.
#[derive(Clone, Message, PartialEq)]
pub struct Day {
    /// Midnight UTC.
    #[prost(int64, tag = "1")]
    pub start: Millis,
    #[prost(int64, tag = "2")]
    pub first_time: Millis,
    #[prost(int64, tag = "3")]
    pub last_time: Millis,
    #[prost(uint32, tag = "4")]
    pub rows: u32,
    /// The usual time between rows.
    #[prost(int64, tag = "5")]
    pub interval: Millis,
    /// The observed seconds in each `State`, where `Normal` stands for running and settled.
    #[prost(float, repeated, tag = "6")]
    pub seconds: Vec<f32>,
    /// The equipment's names, each empty if it is not known.
    #[prost(string, tag = "7")]
    pub kind: String,
    #[prost(string, tag = "8")]
    pub refrigerant: String,
    #[prost(string, tag = "9")]
    pub metering: String,
    #[prost(message, required, tag = "10")]
    pub samples: Samples,
    #[prost(message, repeated, tag = "11")]
    pub trends: Vec<Trend>,
}

/// The settled rows of each hour, pooled apart for each mode and each set of running circuits.
#[derive(Clone, Message, PartialEq)]
pub struct Samples {
    #[prost(uint32, repeated, tag = "1")]
    pub hours: Vec<u32>,
    /// The mode's code, or 0 if there is no telling.
    #[prost(uint32, repeated, tag = "2")]
    pub modes: Vec<u32>,
    /// A bit for each circuit that ran, from `a` up. A machine with one circuit has the first.
    #[prost(uint32, repeated, tag = "3")]
    pub circuits: Vec<u32>,
    #[prost(float, repeated, tag = "4")]
    pub seconds: Vec<f32>,
    /// What is left of the last start's effect on slow and on quick readings, from 1 down to 0.
    #[prost(float, repeated, tag = "5")]
    pub slow_warm_up: Vec<f32>,
    #[prost(float, repeated, tag = "6")]
    pub quick_warm_up: Vec<f32>,
}

/// One measured column through the day.
#[derive(Clone, Message, PartialEq)]
pub struct Trend {
    #[prost(string, tag = "1")]
    pub name: String,
    /// Only for a column with no role.
    #[prost(string, tag = "2")]
    pub unit: String,
    /// One for each sample; NaN where it had no reading.
    #[prost(float, repeated, tag = "3")]
    pub means: Vec<f32>,
    /// How many impossible or wild readings were left out.
    #[prost(uint32, tag = "4")]
    pub dropped: u32,
    /// The running seconds in which it could not be true, as when it said that the unit stood still.
    #[prost(float, tag = "5")]
    pub dead: f32,
    /// The most running seconds for which it held one value.
    #[prost(float, tag = "6")]
    pub held: f32,
    /// The mean distance of a settled reading from the line through its neighbours; NaN if too few were settled.
    #[prost(float, tag = "7")]
    pub swing: f32,
}

impl Day {
    /// Whether its rows leave no room for more.
    pub fn is_whole(&self) -> bool {
        Millis::from(self.rows) * self.interval > DAY - self.interval
    }
}
