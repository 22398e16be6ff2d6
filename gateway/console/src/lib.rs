//! The product's pages, as files that work offline or as a [`Console`] to serve. Any text that they are given is shown
//! as text.

mod archive;
mod charts;
mod customer;
mod document;
mod files;
mod fleet;
mod models;
mod page;
mod rounded;
mod served;
mod states;
mod words;

pub use charts::Thinner;
pub use customer::customer_report;
pub use files::{detection, fleet_run};
pub use models::{augmentation, embedding, evaluation, selection, training};
pub use served::{Console, Detail, Snapshot, known_faults};
