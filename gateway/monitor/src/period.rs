//! Lengths and points of time, as a manifest writes them.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};
use serde::Deserialize;
use subcool_core::{Error, Millis};
use subcool_ingest::{Zone, parse_duration};

/// A length of time, such as `"14d"` or `"36 hours"`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Span(pub Millis);

impl TryFrom<String> for Span {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        parse_duration(&text).map(Self)
    }
}

/// A date or a time, quoted or not.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(crate) enum Moment {
    Day(NaiveDate),
    Local(NaiveDateTime),
    Instant(Millis),
}

impl Moment {
    pub(crate) fn start(self, zone: &Zone) -> Millis {
        match self {
            Self::Day(day) => in_zone(day.and_time(NaiveTime::MIN), zone),
            Self::Local(time) => in_zone(time, zone),
            Self::Instant(time) => time,
        }
    }

    /// A date ends when the next one starts.
    pub(crate) fn end(self, zone: &Zone) -> Millis {
        match self {
            Self::Day(day) => Self::Day(day.succ_opt().unwrap_or(day)).start(zone),
            _ => self.start(zone),
        }
    }
}

impl TryFrom<toml::Value> for Moment {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        let text = match value {
            toml::Value::String(text) => text,
            toml::Value::Datetime(time) => time.to_string(),
            other => other.to_string(),
        };
        let iso = text.trim().replacen(' ', "T", 1);
        let local = iso.parse().or_else(|_| NaiveDateTime::parse_from_str(&iso, "%Y-%m-%dT%H:%M"));
        (iso.parse().map(Self::Day))
            .or(local.map(Self::Local))
            .or(DateTime::parse_from_rfc3339(&iso).map(|time| Self::Instant(time.timestamp_millis())))
            .map_err(|_| format!("`{text}` is not a date or time such as 2026-06-01 or 2026-06-01T08:00:00"))
    }
}

fn in_zone(time: NaiveDateTime, zone: &Zone) -> Millis {
    zone.instant(time.and_utc().timestamp_millis())
}
