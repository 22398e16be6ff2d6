//! From columns' meanings and cells to sensors' readings.

mod convert;
mod effect;
mod rivals;
mod sentinels;

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use subcool_core::{Error, Result};
use subcool_hvac::Role;

use self::rivals::{Column, Part};
pub(crate) use self::sentinels::FAILED;
use crate::frame::Frame;
use crate::limits;
use crate::meaning::{Claim, Meaning};
use crate::profile::Profile;
use crate::report::{Report, SensorReport};
use crate::rules::Rules;
use crate::spelling::state_names;

/// One of a unit's sensors, converted but not yet aligned.
pub(crate) struct Sensor {
    /// Readings, each list with the index of its frame.
    pub parts: Vec<(usize, Vec<f64>)>,
    /// How many of the unit's frames have it.
    pub frames: usize,
    pub unit: String,
    pub report: SensorReport,
}

/// Takes the sensors out of one unit's frames.
pub(crate) fn read_all(
    frames: &mut [Frame],
    rules: &Rules,
    has_circuits: &mut bool,
    report: &mut Report,
) -> Result<Vec<Sensor>> {
    let mut columns = by_header(frames, rules);
    columns.retain_mut(|column| column.meaning().is_wanted(&rules.options) && holds_readings(column, report));
    limits::check(columns.len(), limits::COLUMNS, "points for one unit")?;
    rivals::settle_circuits(&mut columns, has_circuits);
    rivals::settle_points(&mut columns, frames, report);
    if rules.profile.lists_columns() && !columns.iter().any(|column| column.meaning().is_known()) {
        report.notes.push("the profile names none of these columns".to_owned());
    }
    let sensors = columns.into_iter().filter_map(|column| read(column, &rules.profile, report)).collect_vec();
    if sensors.is_empty() {
        let reasons = report.unused.iter().take(5).map(|(header, why)| format!("; `{header}`: {why}")).join("");
        return Err(Error::invalid(format!("no column holds readings{reasons}")));
    }
    Ok(sensors)
}

/// A header means one sensor across frames. Twice in one frame, it means two.
fn by_header(frames: &mut [Frame], rules: &Rules) -> Vec<Column> {
    let cells = frames.iter().map(|frame| frame.sensors.len()).max().unwrap_or(0);
    let (mut places, mut columns) = (HashMap::with_capacity(cells), Vec::<Column>::with_capacity(cells));
    for (frame, sensors) in frames.iter_mut().map(|frame| &mut frame.sensors).enumerate() {
        for (meaning, cells) in sensors {
            let mut part = Part { frame, meaning: Arc::clone(meaning), cells: std::mem::take(cells) };
            for copy in 1.. {
                let place = *places.entry((meaning.header.as_str(), copy)).or_insert(columns.len());
                if place == columns.len() {
                    columns.push(Column(Vec::new()));
                }
                if columns[place].0.last().is_none_or(|last| last.frame != frame) {
                    if copy > 1 {
                        part.meaning = numbered(meaning, copy, rules);
                    }
                    columns[place].0.push(part);
                    break;
                }
            }
        }
    }
    columns
}

/// A profile knows the second column with one header by its numbered name.
fn numbered(meaning: &Meaning, copy: usize, rules: &Rules) -> Arc<Meaning> {
    let header = format!("{} ({copy})", meaning.header);
    match rules.profile.column(&header) {
        Some(_) => rules.meaning(header.as_str()),
        None => Arc::new(Meaning { header, ..meaning.clone() }),
    }
}

fn holds_readings(column: &mut Column, report: &mut Report) -> bool {
    let (meaning, each) = (column.meaning(), || column.0.iter().map(|part| &part.cells));
    let (strange, is_text) = effect::strange_words(each(), meaning);
    let sample = strange.map(|word| word.chars().take(20).collect::<String>());
    let has_states = meaning.role() == Some(Role::Mode) || (meaning.role() == Some(Role::RunStatus) && !is_text);
    if let Some(word) = strange.filter(|word| has_states && word.len() < 80) {
        report.notes.push(format!(
            "`{}` holds `{word}`, which is no known state; map it in a profile's entry for the column, as in \
             states = {{ {word:?} = \"…\" }}, to one of {}",
            meaning.header,
            state_names(meaning.role())
        ));
    }
    if let Some(sample) = sample.filter(|_| is_text) {
        report.unused.push((meaning.header.clone(), format!("it holds text, such as `{sample}`")));
        return false;
    }
    // A "Status" with other numbers than 0 and 1 holds a controller's own codes.
    let holds_codes = || each().flat_map(|cells| &cells.numbers).any(|&it| it > 0.0 && it != 1.0 && it < 999.0);
    if meaning.role() == Some(Role::RunStatus) && meaning.claim == Claim::Alias && holds_codes() {
        column.set_point(None);
    }
    true
}

fn read(column: Column, profile: &Profile, report: &mut Report) -> Option<Sensor> {
    let meaning = column.meaning();
    let about = SensorReport {
        header: meaning.header.clone(),
        name: meaning.name(),
        point: meaning.point,
        ..Default::default()
    };
    let mut sensor = Sensor { frames: column.0.len(), parts: Vec::new(), unit: String::new(), report: about };
    let mut mapping_error = None;
    for Part { frame, meaning, cells } in column.0 {
        let converted = convert::convert(cells, &meaning, profile, &mut sensor.report);
        mapping_error = mapping_error.or(converted.mapping_error);
        sensor.unit = converted.unit;
        sensor.parts.push((frame, converted.readings));
    }
    if !sensor.parts.iter().flat_map(|(_, readings)| readings).any(|reading| reading.is_finite()) {
        let dropped = sensor.report.describe_dropped();
        let why = if dropped.is_empty() { "it is empty".to_owned() } else { format!("it holds only {dropped}") };
        report.unused.push((sensor.report.header, why));
        return None;
    }
    report.mapping_errors.extend(mapping_error);
    Some(sensor)
}
