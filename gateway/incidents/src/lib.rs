//! The record of what was found and what people did: incidents, their events, and a status for each unit.

mod coverage;
mod events;
mod incidents;
mod ledger;
mod merge;
mod options;
mod status;
mod unit_system;
mod words;

pub use coverage::Coverage;
pub use events::{EventKind, cloud_event, event_headline};
pub use incidents::{incident_table, severity_name};
pub use ledger::{Judgement, Ledger, check_action, is_open, rename};
pub use merge::merge;
pub use options::{AUTO, FLUCTUATION, check_method, check_options};
pub use status::Status;
pub use unit_system::UnitSystem;
pub use words::{finding_in_words, recover_words, restate, sensor_in_words, symptom_in_words};
