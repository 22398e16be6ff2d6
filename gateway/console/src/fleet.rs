//! The page of a fleet, which holds a page for each of its units.

use serde::Serialize;
use subcool_core::{Millis, Result};

use crate::{History, page};

const SCRIPT: &str = concat!(
    include_str!("../assets/states.js"),
    include_str!("../assets/history.js"),
    include_str!("../assets/unit.js"),
    include_str!("../assets/lists.js"),
    include_str!("../assets/fleet.js"),
);

/// With a single unit, it opens on that unit's page.
#[derive(Clone, Debug, Default, Serialize)]
pub struct FleetPage {
    pub name: String,
    pub simulated: bool,
    /// The time that the readings reach.
    pub until: Option<Millis>,
    /// The manifest's path, for the command that gives any unit's charts.
    pub manifest: Option<String>,
    /// Midnight UTC of each day in the units' strips.
    pub days: Vec<Millis>,
    /// Why units have no verdict, the commonest reason first.
    pub reasons: Vec<Reason>,
    /// The most urgent first.
    pub units: Vec<Unit>,
}

/// Units that have no verdict for the same kind of reason.
#[derive(Clone, Debug, Serialize)]
pub struct Reason {
    pub count: usize,
    pub example_unit: String,
    pub example: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Unit {
    pub name: String,
    pub group: String,
    /// `faulty`, `healthy`, `not_judged` or `failed`.
    pub status: String,
    pub reason: String,
    /// A letter for each of the fleet's days: `n`ormal, `f`ault, `o`ff, `t`ransient, `l`earning, out of `r`ange,
    /// `b`ad data, or `-` for no readings.
    pub strip: String,
    /// The observed hours in each state, by its letter.
    pub hours: Vec<(char, f32)>,
    /// The most urgent first.
    pub incidents: Vec<Incident>,
    /// How many older, ended incidents there are.
    pub incidents_left_out: usize,
    /// What was wrong with the readings, in sentences.
    pub data_faults: Vec<String>,
    pub history: Option<History>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Incident {
    pub fault: String,
    /// `None` where the fault could not be named.
    pub confidence: Option<f32>,
    pub runner_up: Option<(String, f32)>,
    /// From 1, low, to 3, high.
    pub severity: u8,
    pub start: Millis,
    pub last_evidence: Millis,
    pub end: Option<Millis>,
    pub fault_hours: f32,
    pub extra_kwh: Option<f32>,
    pub extra_cost: Option<f32>,
    pub finding: String,
    pub check_first: String,
    pub symptoms: Vec<Symptom>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Symptom {
    pub sensor: String,
    pub unit: String,
    pub difference_unit: String,
    pub measured: f32,
    pub expected: f32,
}

/// What the template needs. The units go to the script alone, which draws a screenful at a time.
#[derive(Serialize)]
struct Overview<'a> {
    name: &'a str,
    simulated: bool,
    reasons: &'a [Reason],
    units: usize,
    faulty: usize,
    healthy: usize,
    not_judged: usize,
    failed: usize,
    incidents_left_out: usize,
}

impl FleetPage {
    pub fn render(&self) -> Result<String> {
        let count = |status| self.units.iter().filter(|unit| unit.status == status).count();
        let overview = Overview {
            name: &self.name,
            simulated: self.simulated,
            reasons: &self.reasons,
            units: self.units.len(),
            faulty: count("faulty"),
            healthy: count("healthy"),
            not_judged: count("not_judged"),
            failed: count("failed"),
            incidents_left_out: self.units.iter().map(|unit| unit.incidents_left_out).sum(),
        };
        page::render("fleet.html", overview, SCRIPT, self)
    }
}
