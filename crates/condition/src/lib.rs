//! Follows the condition of sibling units day by day, with no baseline to choose.
//!
//! [`summarise`] pools a unit's settled rows into hours. A [`Watch`] then takes a cohort through the calendar. On each
//! day it
//!
//! 1. heeds what people have said (`rulings`), and sets aside the instruments that fail their `checks`;
//! 2. compares each circuit with its own `model`, and with those of its `siblings`;
//! 3. finds the `causes` of what differs, and gives them to the episodes that it is `following`;
//! 4. learns from the day, unless a fault shows in it.

mod balance;
mod causes;
mod channel;
mod checks;
mod class;
mod day;
mod describing;
mod detail;
mod disturbances;
mod energy;
mod episode;
mod evidence;
mod examples;
mod following;
mod hours;
mod instruments;
mod judging;
mod layout;
mod levels;
mod model;
mod notes;
mod residuals;
mod responses;
mod rulings;
mod settings;
mod siblings;
mod statistics;
mod summary;
mod terms;
mod tuning;
mod unit;
mod verdict;
mod watch;

pub use day::{Day, Samples, Trend};
pub use detail::by_row;
pub use layout::can_follow;
pub use notes::{Notes, Ruling, UnitDay};
pub use settings::Settings;
pub use summary::summarise;
pub use verdict::{Finding, Level, Verdict};
pub use watch::Watch;
