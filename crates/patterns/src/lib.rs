//! Fault patterns, and how well each explains a unit's residuals.

mod library;
mod matching;

pub use library::{
    BUILT_IN_TEXT, Move, Pattern, SENSOR_FAULT, UNKNOWN, Witnesses, detectable, parse, parse_kind, select,
};
pub use matching::{Cause, Circumstances, Matcher, Naming, Residual};
