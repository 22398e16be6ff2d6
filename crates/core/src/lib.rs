//! The error type, progress reporting and vocabulary that every crate shares.

mod error;
mod faults;
mod state;
mod time;
mod work;

pub use error::{Error, ErrorKind, Result};
pub use faults::{SENSOR_FAULT, UNKNOWN, incident_id};
pub use state::State;
pub use time::{DAY, HOUR, MINUTE, Millis, SECOND, by_day, date, day_after, day_of, now};
pub use work::{Progress, Work};
