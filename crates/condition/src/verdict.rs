//! What the judgement gives back. It may be stored, so a field's tag never changes its meaning.

use prost::Message;
use serde::{Deserialize, Serialize};
use subcool_core::Millis;

/// What one day of one unit showed.
#[derive(Clone, Message, PartialEq)]
pub struct Verdict {
    /// The observed seconds in each `State`.
    #[prost(float, repeated, tag = "1")]
    pub seconds: Vec<f32>,
    /// From 0 to 1, or NaN if nothing was judged.
    #[prost(float, tag = "2")]
    pub belief_fault: f32,
    /// The day's mean of each point that was judged.
    #[prost(message, repeated, tag = "3")]
    pub levels: Vec<Level>,
}

/// One point against what a healthy unit would read.
#[derive(Clone, Deserialize, Message, PartialEq, Serialize)]
pub struct Level {
    #[prost(string, tag = "1")]
    pub sensor: String,
    #[prost(float, tag = "2")]
    pub measured: f32,
    #[prost(float, tag = "3")]
    pub expected: f32,
    /// One standard deviation of the difference on a healthy unit.
    #[prost(float, tag = "4")]
    pub deviation: f32,
}

/// One lasting fault on one circuit or point. The record gives it an id, and makes an incident of it.
#[derive(Clone, Deserialize, Message, PartialEq, Serialize)]
pub struct Finding {
    /// Counts a unit's findings from 1. With the same days, the same finding has the same number.
    #[prost(uint32, tag = "1")]
    pub number: u32,
    /// A letter, or empty for a machine with one circuit and for what concerns all of them.
    #[prost(string, tag = "2")]
    pub circuit: String,
    /// For a `sensor_fault`, the point that reads wrong.
    #[prost(string, tag = "3")]
    pub point: String,
    #[prost(int64, tag = "4")]
    pub start: Millis,
    #[prost(int64, tag = "5")]
    pub raised: Millis,
    #[prost(int64, tag = "6")]
    pub last_evidence: Millis,
    /// When the unit was normal again; `None` while it is open.
    #[prost(int64, optional, tag = "7")]
    pub end: Option<Millis>,
    /// Or `unknown`.
    #[prost(string, tag = "8")]
    pub fault: String,
    #[prost(double, tag = "9")]
    pub confidence: f64,
    #[prost(string, tag = "10")]
    pub runner_up: String,
    #[prost(double, tag = "11")]
    pub runner_up_confidence: f64,
    /// From 1, low, to 3, high.
    #[prost(uint32, tag = "12")]
    pub severity: u32,
    /// Words that can follow "Likely".
    #[prost(string, tag = "13")]
    pub description: String,
    #[prost(string, tag = "14")]
    pub check_first: String,
    /// Signs that are not a level, as clauses.
    #[prost(string, repeated, tag = "15")]
    pub signs: Vec<String>,
    /// The furthest from health first.
    #[prost(message, repeated, tag = "16")]
    pub symptoms: Vec<Level>,
    /// The judged time in fault.
    #[prost(int64, tag = "17")]
    pub fault_time: Millis,
    /// In kWh, beyond what a healthy unit needs for the same cooling.
    #[prost(double, optional, tag = "18")]
    pub extra_energy: Option<f64>,
    /// What that figure assumes, in a sentence.
    #[prost(string, tag = "19")]
    pub energy_basis: String,
    /// `pattern`, `check`, or `model` for a name learnt from confirmed incidents.
    #[prost(string, tag = "20")]
    pub named_by: String,
}
