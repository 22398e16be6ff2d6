//! The product's pages. Each is one HTML file that works offline, and shows any text that it is given as text.

mod charts;
mod fleet;
mod history;
mod models;
mod overview;
mod page;
#[cfg(test)]
mod tests;
mod thin;
mod words;

pub use charts::UnitCharts;
pub use fleet::{FleetPage, Incident, Reason, Symptom, Unit};
pub use history::{BeliefTrace, Evidence, History, Period, SensorTrace};
pub use models::{augmentation, embedding, evaluation, selection, training};
pub use overview::{DETAILED_UNITS, UnitDetail, fleet, units};
pub use thin::{Buckets, Rounded, peaks};
