//! From timestamps to instants. Cells are parsed one by one, but only the whole column says what they mean.

mod abbreviation;
mod clock;
mod order;
mod repeated_hour;

pub(crate) use clock::Clock;
