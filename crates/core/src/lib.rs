//! The error type, progress reporting and vocabulary that every crate shares.

mod error;
mod state;
mod time;
mod work;

pub use error::{Error, ErrorKind, Result};
pub use state::State;
pub use time::{DAY, HOUR, MINUTE, Millis, SECOND, date, day_after, day_of, now};
pub use work::{Progress, Work};
