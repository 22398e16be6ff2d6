//! How exports spell names, units, numbers, times and states. Nothing here knows of files or tables.

mod aliases;
mod header;
mod machine;
mod measure;
pub(crate) mod number;
mod stamp;
mod states;
mod usual;
mod vocabulary;

pub(crate) use aliases::point_of;
pub(crate) use header::Header;
pub(crate) use machine::Machine;
pub use measure::UsUnit;
pub(crate) use measure::{Conversion, Datum, Measure, STANDARD_ATMOSPHERE_KPA};
pub(crate) use stamp::{Date, DateForm, Stamp, Suffix};
pub(crate) use states::{flags_failure, is_state, state_code, state_names};
pub(crate) use vocabulary::{VOCABULARY, fold, phrase, words};
