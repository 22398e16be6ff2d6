//! Fault patterns, and how well each explains a unit's residuals.

mod explaining;
mod fitting;
mod library;
mod matching;
mod sensitivity;

pub use explaining::{Outlook, Part};
pub use library::{
    BUILT_IN_TEXT, Circumstances, Condenser, Move, Pattern, Witnesses, detectable, parse, parse_kind, select_for,
};
pub use matching::{Cause, Matcher, Naming, Residual};
pub use sensitivity::strictness;
