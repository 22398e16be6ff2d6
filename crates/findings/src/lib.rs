//! Sums up what detection found: coverage, incidents and a status for each unit.

mod coverage;
mod incidents;
mod merge;
mod options;
mod status;

pub use coverage::Coverage;
pub use incidents::{incident_table, severity_name};
pub use merge::merge;
pub use options::{AUTO, FLUCTUATION, check_method, check_options};
pub use status::Status;
