//! Turns the gateway's messages and tables into HTML pages.

mod classification;
mod exploration;
mod fleet;
mod history;
#[cfg(test)]
mod tests;
mod words;

#[allow(unused_imports, reason = "not every command has its --report option yet")]
pub(crate) use {
    classification::{evaluation, selection, training},
    exploration::{augmentation, embedding},
    fleet::{DETAILED_UNITS, UnitDetail, fleet, units},
    history::UnitCharts,
};
