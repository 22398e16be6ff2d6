//! Sums up what detection found: coverage, incidents and a status for each unit.

mod coverage;
mod incidents;
mod merge;
mod options;
mod status;
mod unit_system;
mod words;

pub use coverage::Coverage;
pub use incidents::{incident_table, severity_name};
pub use merge::merge;
pub use options::{AUTO, FLUCTUATION, check_method, check_options};
pub use status::Status;
pub use unit_system::UnitSystem;
pub use words::{SENSOR_FAULT, UNKNOWN, finding_in_words, recover_words, restate, sensor_in_words, symptom_in_words};
