//! Instants, spans and UTC days.

use std::ops::Range;

use chrono::{DateTime, NaiveDate, Utc};

/// An instant as milliseconds since 1970-01-01 UTC, or a span of time in milliseconds.
pub type Millis = i64;

pub const SECOND: Millis = 1000;
pub const MINUTE: Millis = 60 * SECOND;
pub const HOUR: Millis = 60 * MINUTE;
pub const DAY: Millis = 24 * HOUR;

/// The system's clock.
pub fn now() -> Millis {
    Utc::now().timestamp_millis()
}

/// The last midnight UTC, at or before `time`.
#[inline]
pub fn day_of(time: Millis) -> Millis {
    time.saturating_sub(time.rem_euclid(DAY))
}

/// The first midnight UTC after `time`.
#[inline]
pub fn day_after(time: Millis) -> Millis {
    day_of(time).saturating_add(DAY)
}

/// The date in UTC.
pub fn date(time: Millis) -> NaiveDate {
    DateTime::from_timestamp_millis(time).unwrap_or_default().date_naive()
}

/// Each day's start, and the positions of its rows among rising `times`.
pub fn by_day(times: &[Millis]) -> impl Iterator<Item = (Millis, Range<usize>)> {
    let mut first = 0;
    std::iter::from_fn(move || {
        let start = day_of(*times.get(first)?);
        let end = first + times[first..].partition_point(|&time| day_of(time) == start);
        Some((start, std::mem::replace(&mut first, end)..end))
    })
}
