//! Follows units through time. `detect`, fleet runs and live readings are all judged here, in the same way.
//!
//! - `plan` says which detector a unit gets: the `watch` over siblings, or a `frozen` baseline.
//! - `survey` judges one input and keeps nothing.
//! - `run` brings a fleet's `record` up to date with what its `manifest` finds.
//!
//! The command line and the gateway run this same code. They differ only in the [`Place`] where a manifest may look
//! for files.

mod baseline;
mod days;
mod discovery;
mod fingerprint;
mod frozen;
mod group;
mod manifest;
mod outcome;
mod period;
mod place;
mod plan;
mod record;
mod refining;
mod run;
mod source;
mod strays;
mod survey;
mod watch;

pub use manifest::Manifest;
pub use outcome::{all_incidents, conclude, last_row, open_incident, recent_days, unit_table};
pub use period::Moment;
pub use place::Place;
pub use record::history::JudgedDay;
pub use record::runs::{RecordedRun, recorded_run};
pub use record::{Record, UnitView};
pub use run::{Fleet, RunOptions};
pub use survey::{RowResults, Survey, Surveyed};
