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
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Finding {
    /// Counts a unit's findings from 1. With the same days, the same finding has the same number.
    pub number: u32,
    /// A letter, or empty for a machine with one circuit and for what concerns all of them.
    pub circuit: String,
    /// For a `sensor_fault`, the point that reads wrong.
    pub point: String,
    pub start: Millis,
    pub raised: Millis,
    pub last_evidence: Millis,
    /// When the unit was normal again; `None` while it is open.
    pub end: Option<Millis>,
    /// Or `unknown`.
    pub fault: String,
    pub confidence: f64,
    pub runner_up: String,
    pub runner_up_confidence: f64,
    /// From 1, low, to 3, high.
    pub severity: u32,
    /// Words that can follow "Likely".
    pub description: String,
    pub check_first: String,
    /// Signs that are not a level, as clauses.
    pub signs: Vec<String>,
    /// The furthest from health first.
    pub symptoms: Vec<Level>,
    /// The judged time in fault.
    pub fault_time: Millis,
    /// In kWh, beyond what a healthy unit needs for the same cooling.
    pub extra_energy: Option<f64>,
    /// What that figure assumes, in a sentence.
    pub energy_basis: String,
    /// `pattern`, `check`, `person`, or `model` for a name learnt from confirmed incidents.
    pub named_by: String,
}
