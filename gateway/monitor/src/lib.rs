//! Runs a manifest's units through the gateway, one result per unit.
//!
//! The command line and the gateway's `FleetService` run this same code. They differ only in the [`Place`] where a
//! manifest may look for files.

mod baseline;
mod checkpoint;
mod discovery;
mod fingerprint;
mod fleet;
mod group;
mod judge;
mod manifest;
mod outcome;
mod period;
mod place;
mod plan;
mod records;
mod series;

pub use fleet::{Fleet, RunOptions};
pub use manifest::Manifest;
pub use outcome::{conclude, open_incident, unit_table};
pub use place::Place;
pub use records::{RecordedRun, recorded_run};
