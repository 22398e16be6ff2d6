//! Lengths and points of time, as people write them, and the UTC days that histories are kept by.

use std::ops::Range;
use std::str::FromStr;

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};
use serde::Deserialize;
use subcool_core::{Error, Millis};
use subcool_ingest::{Zone, parse_duration};
use subcool_table::Table;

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

/// A date, a local time or an instant. In a manifest it may be quoted or not.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub enum Moment {
    Day(NaiveDate),
    Local(NaiveDateTime),
    Instant(Millis),
}

impl Moment {
    pub fn start(self, zone: &Zone) -> Millis {
        match self {
            Self::Day(day) => Self::Local(day.and_time(NaiveTime::MIN)).start(zone),
            Self::Local(time) => zone.instant(time.and_utc().timestamp_millis()),
            Self::Instant(time) => time,
        }
    }

    /// A date ends when the next one starts.
    pub fn end(self, zone: &Zone) -> Millis {
        match self {
            Self::Day(day) => Self::Day(day.succ_opt().unwrap_or(day)).start(zone),
            _ => self.start(zone),
        }
    }
}

impl FromStr for Moment {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let iso = text.trim().replacen(' ', "T", 1);
        let local = iso.parse().or_else(|_| NaiveDateTime::parse_from_str(&iso, "%Y-%m-%dT%H:%M"));
        let instant = DateTime::parse_from_rfc3339(&iso)
            .or_else(|_| DateTime::parse_from_str(&iso.replace('Z', "+00:00"), "%Y-%m-%dT%H:%M%:z"));
        let refuse =
            |_| Error::invalid(format!("`{text}` is not a date or time such as 2026-06-01 or 2026-06-01T08:00:00"));
        (iso.parse().map(Self::Day))
            .or(local.map(Self::Local))
            .or(instant.map(|time| Self::Instant(time.timestamp_millis())))
            .map_err(refuse)
    }
}

impl TryFrom<toml::Value> for Moment {
    type Error = Error;

    fn try_from(value: toml::Value) -> Result<Self, Error> {
        match value {
            toml::Value::String(text) => text.parse(),
            toml::Value::Datetime(time) => time.to_string().parse(),
            other => other.to_string().parse(),
        }
    }
}

pub(crate) fn times(rows: &Table) -> &[Millis] {
    rows.time().map_or(&[], |times| times)
}

/// Those of `rows`, which are in time order, that lie in `period`.
pub(crate) fn within(rows: &Table, period: Range<Millis>) -> Table {
    let position = |time: Millis| times(rows).partition_point(|&row| row < time);
    rows.slice(position(period.start.min(period.end))..position(period.end))
}
