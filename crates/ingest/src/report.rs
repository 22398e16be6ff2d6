//! What was understood, assumed and dropped.

use std::collections::BTreeMap;
use std::time::Duration;

use itertools::Itertools;
use subcool_core::{Error, Millis};
use subcool_hvac::{Point, Role};

/// Messages name this many lines of each kind.
pub(crate) const EXAMPLES: usize = 3;

/// A sensor's dropped readings are counted under this many causes, and the rest as "other".
const CAUSES: usize = 8;
const CAUSE_LETTERS: usize = 40;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub files: Vec<String>,
    /// The rows of readings in the input, without titles, empty rows and footers.
    pub input_rows: usize,
    /// The header of the column that named the unit.
    pub unit_column: Option<String>,
    /// Rows dropped because their time is empty or cannot be read.
    pub garbled_times: usize,
    /// The lines of the first few of them.
    pub garbled_lines: Vec<usize>,
    /// Rows dropped because they name no unit or point. A note says where.
    pub unnamed_rows: usize,
    /// Rows set aside because they are stamped years from the others. A note names them.
    pub stray_rows: usize,
    /// Rows merged into another with the same time.
    pub repeated_rows: usize,
    /// Times at which a sensor had different readings, all of which were dropped.
    pub conflicting_times: usize,
    pub sensors: Vec<SensorReport>,
    /// The header of each column that gave no sensor, and why.
    pub unused: Vec<(String, String)>,
    /// Assumptions and choices that the user may want to check.
    pub notes: Vec<String>,
    /// Empty unless [`ReadOptions::report_mapping_errors`](crate::ReadOptions) is set.
    pub mapping_errors: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SensorReport {
    pub header: String,
    /// Its column in the table.
    pub name: String,
    pub point: Option<Point>,
    /// The unit that the input or the profile states, if any.
    pub source_unit: String,
    /// Whether it was taken to be in the product's unit for want of a stated one.
    pub unit_is_assumed: bool,
    /// Counts of dropped readings, by what stood in the cell.
    pub dropped: BTreeMap<String, usize>,
    /// Empty cells that were filled with an earlier reading, at most `hold_limit` old.
    pub held: usize,
    pub hold_limit: Millis,
}

impl Report {
    /// Adds the report on more of the same unit's rows.
    pub fn absorb(&mut self, other: Self) {
        fn extend_distinct<T: PartialEq>(list: &mut Vec<T>, more: Vec<T>) {
            more.into_iter().for_each(|item| list.extend((!list.contains(&item)).then_some(item)));
        }
        self.input_rows += other.input_rows;
        self.unit_column = self.unit_column.take().or(other.unit_column);
        self.garbled_times += other.garbled_times;
        self.garbled_lines = self.garbled_lines.iter().copied().chain(other.garbled_lines).take(EXAMPLES).collect();
        // Each frame of a file carries the count for all of it.
        self.unnamed_rows = self.unnamed_rows.max(other.unnamed_rows);
        self.stray_rows += other.stray_rows;
        self.repeated_rows += other.repeated_rows;
        self.conflicting_times += other.conflicting_times;
        for sensor in other.sensors {
            match self.sensors.iter_mut().find(|own| own.name == sensor.name) {
                Some(own) => {
                    own.held += sensor.held;
                    own.hold_limit = own.hold_limit.max(sensor.hold_limit);
                    sensor.dropped.iter().for_each(|(cause, &count)| own.count_dropped(cause, count));
                }
                None => self.sensors.push(sensor),
            }
        }
        extend_distinct(&mut self.files, other.files);
        extend_distinct(&mut self.unused, other.unused);
        self.unused.retain(|(header, _)| self.sensors.iter().all(|sensor| sensor.header != *header));
        extend_distinct(&mut self.notes, other.notes);
        extend_distinct(&mut self.mapping_errors, other.mapping_errors);
    }

    /// One short sentence for each kind of thing that was assumed or dropped.
    pub fn warnings(&self) -> Vec<String> {
        let listed = |sensors: &mut dyn Iterator<Item = String>| {
            let sensors = sensors.collect_vec();
            let more = sensors.len().checked_sub(EXAMPLES + 1).map(|more| format!(" and {} more", more + 1));
            (!sensors.is_empty()).then(|| sensors.iter().take(EXAMPLES).join(", ") + &more.unwrap_or_default())
        };
        let sensors = |holds: fn(&&SensorReport) -> bool, describe: fn(&SensorReport) -> String| {
            listed(&mut self.sensors.iter().filter(holds).map(describe))
        };
        let assumed = sensors(
            |it| it.unit_is_assumed,
            |it| format!("`{}` in {}", it.header, it.role().map_or("", |role| role.quantity().unit())),
        );
        let dropped = sensors(|it| !it.dropped.is_empty(), |it| format!("{} ({})", it.name, it.describe_dropped()));
        let held = sensors(|it| it.held > 0, |it| format!("{} for up to {}", it.name, span(it.hold_limit)));
        let unused = listed(&mut self.unused.iter().map(|(header, why)| format!("`{header}` ({why})")));
        let about_sensors = [
            assumed.map(|list| format!("with no unit stated, took {list}")),
            dropped.map(|list| format!("dropped readings of {list}")),
            held.map(|list| format!("held the last reading of {list}; --hold-limit sets this")),
            unused.map(|list| format!("did not use {list}")),
        ];
        self.row_warnings().into_iter().chain(about_sensors.into_iter().flatten()).collect()
    }

    /// The warnings that are not about single columns.
    pub fn row_warnings(&self) -> Vec<String> {
        let rows = |count: usize| format!("{count} row{}", if count == 1 { "" } else { "s" });
        let counted = [
            (self.garbled_times > 0).then(|| {
                let lines = self.garbled_lines.iter().map(|line| format!("line {line}")).join(", ");
                let more = if self.garbled_times > self.garbled_lines.len() { ", ..." } else { "" };
                format!("dropped {} with an empty or garbled time ({lines}{more})", rows(self.garbled_times))
            }),
            (self.repeated_rows > 0).then(|| format!("merged {} with a repeated time", rows(self.repeated_rows))),
            (self.conflicting_times > 0).then(|| {
                format!(
                    "dropped the readings that conflict in {}; if clocks went back, give --timezone",
                    rows(self.conflicting_times)
                )
            }),
        ];
        self.notes.iter().cloned().chain(counted.into_iter().flatten()).collect()
    }

    /// The refusal of a unit with mapping errors.
    pub fn mapping_error(&self) -> Error {
        Error::invalid(format!(
            "mapping error: {}\n`subcool inspect FILE --write-profile profile.toml` drafts a profile to correct.",
            self.mapping_errors.join(";\n")
        ))
    }
}

impl SensorReport {
    pub fn role(&self) -> Option<Role> {
        self.point.map(|point| point.role)
    }

    /// Such as "3 × No Data, 1 × -9999".
    pub fn describe_dropped(&self) -> String {
        self.dropped.iter().map(|(cause, count)| format!("{count} × {cause}")).join(", ")
    }

    pub(crate) fn count_dropped(&mut self, cause: &str, count: usize) {
        let cause: String = cause.chars().take(CAUSE_LETTERS).collect();
        let has_room = self.dropped.len() < CAUSES || self.dropped.contains_key(&cause);
        *self.dropped.entry(if has_room { cause } else { "other".to_owned() }).or_default() += count;
    }

    /// The sensor as messages name it.
    pub(crate) fn title(&self) -> String {
        if self.header == self.name { format!("`{}`", self.name) } else { format!("`{}` ({})", self.header, self.name) }
    }
}

/// Marks the refusal of a file that is sound, but has no rows.
const NO_ROWS: &str = "files";

pub(crate) fn no_rows(message: &str) -> Error {
    Error::invalid(message).on_field(NO_ROWS)
}

/// Whether reading failed only because every file is empty, or has nothing below its header.
pub fn is_empty_input(error: &Error) -> bool {
    error.field() == Some(NO_ROWS)
}

/// A span of time in words, such as "1h 30m".
pub fn span(millis: Millis) -> String {
    humantime::format_duration(Duration::from_millis(millis.unsigned_abs())).to_string()
}
