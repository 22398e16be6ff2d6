//! From columns' headers and cells to sensors' roles and readings.

mod aliases;
mod convert;
mod effect;
mod header;
mod meaning;
mod measure;
mod sentinels;

use std::collections::HashMap;

use itertools::Itertools;
use subcool_core::{Error, Result};
use subcool_hvac::Role;

pub(crate) use self::effect::{state_code, state_names};
pub(crate) use self::header::Header;
use self::meaning::Claim;
pub(crate) use self::meaning::Meaning;
pub use self::measure::UsUnit;
pub(crate) use self::measure::{Datum, Measure};
use crate::frame::Frame;
use crate::grid::Cells;
use crate::{Profile, ReadOptions, Report, SensorReport, limits};

/// Marks a reading that was dropped, until the sensor is aligned. Unlike an empty cell, it ends a held value.
pub(crate) const FAILED: f64 = f64::NEG_INFINITY;

/// One of a unit's sensors, converted but not yet aligned.
pub(crate) struct Sensor {
    /// Readings, each list with the index of its frame.
    pub parts: Vec<(usize, Vec<f64>)>,
    /// How many of the unit's frames have it.
    pub frames: usize,
    pub unit: String,
    pub report: SensorReport,
}

type Parts = Vec<(usize, Cells)>;

/// Takes the sensors out of one unit's frames.
pub(crate) fn read_all(
    frames: &mut [Frame],
    profile: &Profile,
    options: &ReadOptions,
    report: &mut Report,
) -> Result<Vec<Sensor>> {
    let (mut meanings, mut parts) = (Vec::new(), Vec::new());
    for (mut meaning, cells) in by_header(frames, profile).into_iter().filter(|(it, _)| it.is_wanted(options)) {
        let each = || cells.iter().map(|(_, cells)| cells);
        if let Some(word) = effect::sample_of_text(each(), &meaning) {
            let word: String = word.chars().take(20).collect();
            report.unused.push((meaning.header, format!("it holds text, such as `{word}`")));
            continue;
        }
        // A "Status" with other numbers than 0 and 1 holds a controller's own codes.
        let holds_codes = || each().flat_map(|cells| &cells.numbers).any(|&it| it > 0.0 && it != 1.0 && it < 999.0);
        meaning.role.take_if(|role| *role == Role::RunStatus && meaning.claim == Claim::Alias && holds_codes());
        meanings.push(meaning);
        parts.push(cells);
    }
    limits::check(meanings.len(), limits::COLUMNS, "points for one unit")?;
    meaning::settle_roles(&mut meanings, report);
    if profile.lists_columns() && meanings.iter().all(|meaning| meaning.entry.is_none() && meaning.role.is_none()) {
        report.notes.push("the profile names none of these columns".to_owned());
    }
    let sensors =
        meanings.iter().zip(parts).filter_map(|(meaning, parts)| read(meaning, parts, profile, report)).collect_vec();
    if sensors.is_empty() {
        let reasons = report.unused.iter().take(5).map(|(header, why)| format!("; `{header}`: {why}")).join("");
        return Err(Error::invalid(format!("no column holds readings{reasons}")));
    }
    Ok(sensors)
}

/// A header means one sensor across frames. Twice in one frame, it means two.
fn by_header<'a>(frames: &mut [Frame], profile: &'a Profile) -> Vec<(Meaning<'a>, Parts)> {
    let (mut places, mut columns) = (HashMap::new(), Vec::<(Meaning, Parts)>::new());
    for (index, frame) in frames.iter_mut().enumerate() {
        let mut copies = HashMap::new();
        for (header, cells) in &mut frame.sensors {
            let copy = *copies.entry(&*header).and_modify(|copy| *copy += 1).or_insert(1);
            let place = *places.entry((&*header, copy)).or_insert_with(|| {
                let name = if copy == 1 { header.clone() } else { format!("{header} ({copy})") };
                // A profile knows the second copy by its numbered name.
                let known_as = if copy > 1 && profile.column(&name).is_some() { &name } else { &*header };
                columns.push((Meaning { header: name.clone(), ..Meaning::of(known_as, profile) }, Vec::new()));
                columns.len() - 1
            });
            columns[place].1.push((index, std::mem::take(cells)));
        }
    }
    columns
}

fn read(meaning: &Meaning, parts: Parts, profile: &Profile, report: &mut Report) -> Option<Sensor> {
    let about = SensorReport {
        header: meaning.header.clone(),
        name: meaning.name(),
        role: meaning.role,
        ..SensorReport::default()
    };
    let mut sensor = Sensor { frames: parts.len(), parts: Vec::new(), unit: String::new(), report: about };
    let mut mapping_error = None;
    for (frame, cells) in parts {
        let converted = convert::convert(cells, meaning, profile, &mut sensor.report);
        mapping_error = mapping_error.or(converted.mapping_error);
        sensor.unit = converted.unit;
        sensor.parts.push((frame, converted.readings));
    }
    if !sensor.parts.iter().flat_map(|(_, readings)| readings).any(|reading| reading.is_finite()) {
        let dropped = sensor.report.describe_dropped();
        let why = if dropped.is_empty() { "it is empty".to_owned() } else { format!("it holds only {dropped}") };
        report.unused.push((meaning.header.clone(), why));
        return None;
    }
    report.mapping_errors.extend(mapping_error);
    Some(sensor)
}
