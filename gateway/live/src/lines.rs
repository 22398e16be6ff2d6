//! InfluxDB line protocol.

use std::borrow::Cow;
use std::collections::BTreeMap;

use arrow_schema::TimeUnit;
use globset::{Glob, GlobMatcher};
use influxdb_line_protocol::{FieldValue, ParsedLine, parse_lines};
use itertools::Itertools;
use serde::Deserialize;
use subcool_core::{Error, Millis, Result};
use subcool_ingest::Sample;
use subcool_table::cells::millis;

use crate::batch::{Batch, check_count, check_name, check_time, entry};

/// Stands for the measurement where a tag is asked for, as it does in InfluxDB's queries.
const MEASUREMENT: &str = "_measurement";

/// Where a tag names the point, the first of these fields is its reading, and the others only describe it.
const VALUE_FIELDS: [&str; 2] = ["value", "state"];

/// Which lines are a group's, and which of their tags name the unit and the point.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct LineRules {
    /// A name or a glob. The default is the group's name.
    measurement: Option<String>,
    /// Tags that a line must have, with their values.
    with_tags: BTreeMap<String, String>,
    unit_tag: Tags,
    /// Without it, each field is a point.
    point_tag: Option<String>,
    /// The unit of measure.
    measure_tag: Option<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(untagged, expecting = "`unit_tag` must be a tag or a list of tags")]
enum Tags {
    One(String),
    Joined(Vec<String>),
}

impl Default for Tags {
    fn default() -> Self {
        Self::One("unit".to_owned())
    }
}

/// What the times of lines count.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub enum Precision {
    #[default]
    #[serde(rename = "ns")]
    Nanoseconds,
    #[serde(rename = "us")]
    Microseconds,
    #[serde(rename = "ms")]
    Milliseconds,
    #[serde(rename = "s")]
    Seconds,
}

impl Precision {
    fn unit(self) -> TimeUnit {
        match self {
            Self::Nanoseconds => TimeUnit::Nanosecond,
            Self::Microseconds => TimeUnit::Microsecond,
            Self::Milliseconds => TimeUnit::Millisecond,
            Self::Seconds => TimeUnit::Second,
        }
    }
}

/// The rules of each live group, in the manifest's order. A line is of the first group that it fits.
#[derive(Debug)]
pub(crate) struct Routes(Vec<(GlobMatcher, LineRules)>);

impl Routes {
    pub(crate) fn new<'a>(groups: impl Iterator<Item = (&'a str, &'a LineRules)>) -> Result<Self> {
        let mut routes: Vec<(GlobMatcher, LineRules)> = Vec::new();
        for (group, rules) in groups {
            let refuse = |cause: &dyn std::fmt::Display| Error::invalid(format!("group `{group}`: {cause}"));
            let glob = rules.measurement.clone().unwrap_or_else(|| globset::escape(group));
            if routes.iter().any(|(other, its)| other.glob().glob() == glob && its.with_tags == rules.with_tags) {
                return Err(refuse(&"an earlier group takes the same lines; tell them apart with `lines.with_tags`"));
            }
            routes.push((Glob::new(&glob).map_err(|error| refuse(&error))?.compile_matcher(), rules.clone()));
        }
        Ok(Self(routes))
    }

    /// The readings of the sound lines. `refuse` hears of each other line, by its number.
    pub(crate) fn parse(
        &self,
        body: &[u8],
        precision: Precision,
        now: Millis,
        mut refuse: impl FnMut(usize, Error),
    ) -> Result<Batch> {
        let (mut batch, mut readings) = (Batch::default(), 0);
        // The parser would let one open quote swallow the lines after it.
        for (number, line) in (1..).zip(body.split(|&byte| byte == b'\n')) {
            let line = str::from_utf8(line.trim_ascii()).map_err(|_| Error::invalid("it is not UTF-8"));
            let line = line.and_then(|line| parse_lines(line).next().transpose().map_err(Error::invalid));
            match line.and_then(|line| line.map_or(Ok(0), |line| self.take(&line, precision, now, &mut batch))) {
                Ok(count) => readings += count,
                Err(error) => refuse(number, error),
            }
            check_count(readings)?;
        }
        Ok(batch)
    }

    /// Takes all of a line's readings or none, and counts them.
    fn take(&self, line: &ParsedLine, precision: Precision, now: Millis, batch: &mut Batch) -> Result<usize> {
        let measurement = line.series.measurement.as_str();
        let tag = |name: &str| {
            if name == MEASUREMENT { Some(measurement) } else { line.tag_value(name).map(|it| it.as_str()) }
        };
        let required = |name: &String| tag(name).ok_or_else(|| Error::invalid(format!("it has no tag `{name}`")));
        let fits = |(glob, rules): &&(GlobMatcher, LineRules)| {
            glob.is_match(measurement) && rules.with_tags.iter().all(|(name, value)| tag(name) == Some(value))
        };
        let (group, (_, rules)) = self.0.iter().find_position(fits).ok_or_else(|| {
            let taken = self.0.iter().map(|(glob, _)| glob.glob()).unique().join(", ");
            Error::invalid(format!("no live group takes this line of `{measurement:.80}`; they take {taken}"))
        })?;
        let unit = match &rules.unit_tag {
            Tags::One(name) => Cow::from(required(name)?),
            Tags::Joined(names) => names.iter().map(required).collect::<Result<Vec<_>>>()?.join("-").into(),
        };
        let time = line.timestamp.map_or(now, |count| millis(count, precision.unit()));
        check_name("unit", &unit).and(check_time(time, now))?;

        let point = rules.point_tag.as_ref().map(required).transpose()?;
        // Home Assistant puts the entity itself, or `state`, where there is no unit.
        let is_measure = |text: &&str| *text != "state" && !point.is_some_and(|point| text.contains(point));
        let measure = rules.measure_tag.as_deref().and_then(tag).filter(is_measure);
        let value = VALUE_FIELDS.iter().find_map(|name| line.field_value(name));
        let mut readings: Vec<(Cow<str>, &FieldValue)> = match (point, value) {
            (Some(point), Some(value)) => vec![(point.into(), value)],
            (Some(point), None) => {
                line.field_set.iter().map(|(it, value)| (format!("{point} {it}").into(), value)).collect()
            }
            (None, _) => line.field_set.iter().map(|(field, value)| (field.as_str().into(), value)).collect(),
        };
        for (point, _) in &mut readings {
            if let Some(measure) = measure {
                *point = format!("{point} ({measure})").into();
            }
            check_name("point", point)?;
        }
        let samples = batch.samples(group, &unit, time);
        readings.iter().for_each(|(point, value)| entry(samples, point).push(sample(time, value)));
        Ok(readings.len())
    }
}

fn sample(time: Millis, value: &FieldValue) -> Sample {
    let number = match *value {
        FieldValue::F64(number) => number,
        FieldValue::I64(number) => number as f64,
        FieldValue::U64(number) => number as f64,
        FieldValue::Boolean(state) => f64::from(u8::from(state)),
        FieldValue::String(ref word) => return Sample { time, number: f64::NAN, word: Some(word.as_str().into()) },
    };
    Sample { time, number, word: None }
}
