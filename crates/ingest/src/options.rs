use std::time::Duration;

use serde::{Deserialize, Deserializer, de};
use strum::{Display, EnumString};
use subcool_core::{DAY, Error, Millis, Result};

use crate::zone::Zone;

/// How to read files, where they do not say it themselves. A profile's `[read]` table supplies what is left unset.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOptions {
    /// The zone of times that name none. Without it they are taken as UTC.
    pub timezone: Option<Zone>,
    pub date_order: Option<DateOrder>,
    pub decimal: Option<DecimalMark>,
    /// The rows are this far apart, whatever their times say.
    #[serde(deserialize_with = "duration")]
    pub interval: Option<Millis>,
    /// How long a reading stands in for later rows, for points logged at a slower rate or on change.
    #[serde(deserialize_with = "duration")]
    pub hold_limit: Option<Millis>,
    pub time_column: Option<String>,
    /// The column that says which unit a row is from.
    pub unit_column: Option<String>,
    /// The column of a long table that names the point.
    pub point_column: Option<String>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// The only sensors to keep, by header or role. Empty keeps all.
    pub select: Vec<String>,
    /// Sensors to leave out, by header or role.
    pub ignore: Vec<String>,
    /// Columns to give as text under these names, if they are there. They are never sensors.
    #[serde(skip)]
    pub text_columns: Vec<String>,
    /// The file holds no readings, and every column is text.
    #[serde(skip)]
    pub is_all_text: bool,
    /// Keeps every row: where times start again, so does a new series.
    #[serde(skip)]
    pub stacked_runs: bool,
    /// Lists mapping errors in the report, where they would otherwise fail the read.
    #[serde(skip)]
    pub report_mapping_errors: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, Display, EnumString, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum DateOrder {
    Mdy,
    Dmy,
    Ymd,
}

#[derive(Clone, Copy, Debug, Deserialize, Display, EnumString, PartialEq, Eq, Hash)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl ReadOptions {
    /// Fills what is unset from `fallback`.
    #[must_use]
    pub fn or(self, fallback: &Self) -> Self {
        let fallback = fallback.clone();
        Self {
            timezone: self.timezone.or(fallback.timezone),
            date_order: self.date_order.or(fallback.date_order),
            decimal: self.decimal.or(fallback.decimal),
            interval: self.interval.or(fallback.interval),
            hold_limit: self.hold_limit.or(fallback.hold_limit),
            time_column: self.time_column.or(fallback.time_column),
            unit_column: self.unit_column.or(fallback.unit_column),
            point_column: self.point_column.or(fallback.point_column),
            sheet: self.sheet.or(fallback.sheet),
            select: if self.select.is_empty() { fallback.select } else { self.select },
            ignore: [self.ignore, fallback.ignore].concat(),
            ..self
        }
    }
}

/// Reads a span such as `10s` or `1h 30min`.
pub fn parse_duration(text: &str) -> Result<Millis> {
    let span = humantime::parse_duration(text).ok().filter(|span| *span <= Duration::from_millis(366 * DAY as u64));
    span.map(|span| span.as_millis() as Millis)
        .ok_or_else(|| Error::invalid(format!("`{text}` is not a duration of up to a year, such as 10s, 15min or 2h")))
}

fn duration<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Millis>, D::Error> {
    parse_duration(&String::deserialize(input)?).map(Some).map_err(de::Error::custom)
}
