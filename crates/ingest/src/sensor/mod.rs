//! From columns' headers and cells to sensors' roles and readings.

mod aliases;
mod convert;
mod header;
mod meaning;
mod measure;
mod states;

use std::collections::HashMap;

use itertools::Itertools;
use subcool_core::{Error, Result};

pub(crate) use self::convert::FAILED;
pub(crate) use self::header::Header;
pub(crate) use self::meaning::Meaning;
pub(crate) use self::measure::{Datum, Measure};
pub(crate) use self::states::{state_code, state_names};
use crate::frame::Frame;
use crate::grid::Cells;
use crate::{Profile, ReadOptions, Report, SensorReport, limits};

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
    let columns = by_header(frames).into_iter().map(|(header, parts)| (Meaning::of(&header, profile), parts));
    let is_blank = |parts: &Parts| {
        parts.iter().all(|(_, cells)| cells.words.names().is_empty() && cells.numbers.iter().all(|it| it.is_nan()))
    };
    let (blank, filled): (Vec<_>, Vec<_>) =
        columns.filter(|(meaning, _)| meaning.is_wanted(options)).partition(|(_, parts)| is_blank(parts));
    report.unused.extend(blank.into_iter().map(|(meaning, _)| (meaning.header, "it is empty".to_owned())));
    limits::check(filled.len(), limits::COLUMNS, "points for one unit")?;
    let (mut meanings, parts): (Vec<_>, Vec<_>) = filled.into_iter().unzip();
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
fn by_header(frames: &mut [Frame]) -> Vec<(String, Parts)> {
    let (mut places, mut columns) = (HashMap::new(), Vec::<(String, Parts)>::new());
    for (index, frame) in frames.iter_mut().enumerate() {
        for (header, cells) in &mut frame.sensors {
            let (mut name, mut copy) = (header.clone(), 1);
            while places
                .get(&name)
                .is_some_and(|&place: &usize| columns[place].1.last().is_some_and(|part| part.0 == index))
            {
                copy += 1;
                name = format!("{header} ({copy})");
            }
            let place = *places.entry(name).or_insert_with_key(|name| {
                columns.push((name.clone(), Vec::new()));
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
    let (mut strange_cells, mut mapping_error) = (0, None);
    for (frame, cells) in parts {
        let converted = convert::convert(cells, meaning, profile, &mut sensor.report);
        strange_cells += converted.strange_cells;
        mapping_error = mapping_error.or(converted.mapping_error);
        sensor.unit = converted.unit;
        sensor.parts.push((frame, converted.readings));
    }
    // A column of remarks may hold a stray number, and a column of states a stray Off.
    let needed = if meaning.quantity().is_some_and(|it| it != subcool_core::Quantity::Unitless) {
        1
    } else {
        strange_cells.max(1)
    };
    let mut readings = sensor.parts.iter().flat_map(|(_, readings)| readings).filter(|reading| reading.is_finite());
    if readings.nth(needed - 1).is_none() {
        let commonest = sensor.report.dropped.iter().max_by_key(|(_, count)| **count);
        let why = commonest.map_or("it is empty".to_owned(), |(word, _)| format!("it holds `{word}` and not readings"));
        report.unused.push((meaning.header.clone(), why));
        return None;
    }
    report.mapping_errors.extend(mapping_error);
    Some(sensor)
}
