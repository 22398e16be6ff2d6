//! Turns the gateway's messages and tables into HTML pages.

mod classification;
mod exploration;
mod fleet;
mod history;
#[cfg(test)]
mod tests;
mod words;

pub(crate) use classification::{evaluation, selection, training};
pub(crate) use exploration::{augmentation, embedding};
pub(crate) use fleet::{DETAILED_UNITS, UnitDetail, fleet, units};
pub(crate) use history::UnitCharts;
