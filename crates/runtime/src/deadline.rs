use std::time::Duration;

use http::{HeaderMap, HeaderValue};
use opentelemetry::Context;
use tokio::time::Instant;

const HEADER: &str = "grpc-timeout";

/// The header holds at most eight digits.
const MAX_COUNT: u32 = 99_999_999;

/// When a call must end. It rides in the call's context, so that the calls made for it inherit it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Deadline(pub Instant);

impl Deadline {
    /// The earliest of what the enclosing call has left, what the request asks for, and `limit`.
    pub(crate) fn earliest(enclosing: &Context, headers: &HeaderMap, limit: Option<Duration>) -> Option<Self> {
        let asked = headers.get(HEADER).and_then(|value| parse(value.to_str().ok()?));
        let own = asked.into_iter().chain(limit).filter_map(|time| Instant::now().checked_add(time)).map(Self);
        own.chain(enclosing.get().copied()).min()
    }

    /// Tells the next server how much time is left.
    pub(crate) fn pass_on(self, headers: &mut HeaderMap) {
        let text = format(self.0.saturating_duration_since(Instant::now()));
        headers.insert(HEADER, HeaderValue::try_from(text).expect("digits and a letter make a header"));
    }
}

fn parse(text: &str) -> Option<Duration> {
    let (count, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_hours(1),
        "M" => Duration::from_mins(1),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}

/// Rounds up, so that the caller's own timer fires first.
fn format(left: Duration) -> String {
    match left.as_millis() + 1 {
        millis if millis <= MAX_COUNT.into() => format!("{millis}m"),
        millis => format!("{}S", millis.div_ceil(1000).min(MAX_COUNT.into())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_header_is_read_in_every_unit_and_written_in_eight_digits() {
        let seconds = |text| parse(text).map(|time| time.as_secs_f64());
        assert_eq!(
            ["2H", "2M", "2S", "500m", "250000u", "125000000n"].map(seconds),
            [7200.0, 120.0, 2.0, 0.5, 0.25, 0.125].map(Some)
        );
        assert_eq!(["", "S", "5", "-5S", "5é"].map(seconds), [None; 5]);
        assert_eq!(format(Duration::from_micros(1500)), "2m");
        assert_eq!(format(Duration::from_hours(48)), "172801S");
        assert_eq!(format(Duration::MAX), "99999999S");
    }
}
