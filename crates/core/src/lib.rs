//! The error type, progress reporting and vocabulary that every crate shares.

mod error;
mod state;
mod work;

pub use error::{Error, ErrorKind, Result};
pub use state::State;
pub use work::{Progress, Work};

/// An instant as milliseconds since 1970-01-01 UTC, or a span of time in milliseconds.
pub type Millis = i64;

pub const SECOND: Millis = 1000;
pub const MINUTE: Millis = 60 * SECOND;
pub const HOUR: Millis = 60 * MINUTE;
pub const DAY: Millis = 24 * HOUR;
