//! Conversions between protobuf's times and the milliseconds used inside the product.

use prost_types::{Duration, Timestamp};

pub fn timestamp(millis: i64) -> Timestamp {
    Timestamp { seconds: millis.div_euclid(1000), nanos: millis.rem_euclid(1000) as i32 * 1_000_000 }
}

pub fn duration(millis: i64) -> Duration {
    Duration { seconds: millis / 1000, nanos: (millis % 1000) as i32 * 1_000_000 }
}

pub fn timestamp_millis(timestamp: Timestamp) -> i64 {
    millis(timestamp.seconds, timestamp.nanos)
}

pub fn duration_millis(duration: Duration) -> i64 {
    millis(duration.seconds, duration.nanos)
}

fn millis(seconds: i64, nanos: i32) -> i64 {
    seconds.saturating_mul(1000).saturating_add(i64::from(nanos / 1_000_000))
}
