//! The product's pages. Each is one HTML file that works offline, and shows any text that it is given as text.

mod charts;
mod document;
mod files;
mod fleet;
mod models;
mod page;
mod rounded;
mod states;
mod words;

pub use charts::{Layer, Thinner};
pub use files::{DETAILED_UNITS, UnitCharts, UnitDetail, fleet, units};
pub use models::{augmentation, embedding, evaluation, selection, training};
