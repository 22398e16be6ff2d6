//! Follows the condition of sibling units day by day, with no baseline to choose.

mod day;
mod notes;
mod verdict;

pub use day::{Day, Samples, Trend};
pub use notes::{Notes, Ruling};
pub use verdict::{Finding, Level, Verdict};
