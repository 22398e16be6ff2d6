//! From timestamps to instants. Cells are parsed one by one, but only the whole column says what they mean.

mod clock;
mod order;
mod stamp;
mod zone;

pub(crate) use clock::Clock;
pub(crate) use stamp::Stamp;
