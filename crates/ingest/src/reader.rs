use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use subcool_core::{Error, Result};
use subcool_table::Table;

use crate::assembly::{self, Carry};
use crate::file_reader::FileReader;
use crate::files::InputFile;
use crate::frame::Frame;
use crate::held::Held;
use crate::options::ReadOptions;
use crate::profile::Profile;
use crate::readings::{Readings, UnitReadings};
use crate::report::is_empty_input;
use crate::rules::Rules;
use crate::zone::Zone;
use crate::{align, machines, naming};

/// Reads files with one profile and one set of options. It is cheap to clone, and to use from many threads.
///
/// It remembers what headers mean, so use one for many files. Reading blocks. It stays on the caller's thread, except
/// that text files over a megabyte are parsed on rayon's.
#[derive(Clone, Debug)]
pub struct Reader {
    pub(crate) rules: Arc<Rules>,
}

impl Default for Reader {
    fn default() -> Self {
        Self::new(Profile::default(), ReadOptions::default())
    }
}

impl Reader {
    pub fn new(profile: Profile, options: ReadOptions) -> Self {
        Self { rules: Arc::new(Rules::new(profile, options)) }
    }

    /// The options in force, the profile's included.
    pub fn options(&self) -> &ReadOptions {
        &self.rules.options
    }

    /// The zone of times that name none.
    pub fn zone(&self) -> Zone {
        self.options().timezone.clone().unwrap_or_default()
    }

    /// The site's air pressure, which gauge pressures are measured from, if the profile gives it.
    pub fn atmosphere_kpa(&self) -> Option<f64> {
        self.rules.profile.0.atmosphere_kpa
    }

    /// Reads every unit in `files`.
    ///
    /// A unit column says which rows are one unit, and headers such as `CH-1 Power` which columns. Otherwise each file
    /// is a unit, except that files in one folder are joined if their names differ only by a date, or if each holds
    /// one point.
    pub fn read(&self, files: &[InputFile]) -> Result<Readings> {
        let (frames, rows) = self.frames(files)?;
        self.assemble(frames, rows, &mut HashMap::new())
    }

    /// Reads `files` as the unit `name`. If they hold several units, only that one's readings are taken.
    pub fn read_unit(&self, name: &str, files: &[InputFile]) -> Result<UnitReadings> {
        self.read_unit_after(name, files, &mut Held::default())
    }

    /// As [`read_unit`](Self::read_unit), going on from what earlier files left in `held`. A failure leaves it as it is.
    pub fn read_unit_after(&self, name: &str, files: &[InputFile], held: &mut Held) -> Result<UnitReadings> {
        let (mut frames, _) = self.frames(files)?;
        if !frames.iter().filter_map(|frame| frame.unit.as_ref()).all_equal() {
            frames.retain(|frame| frame.unit.as_ref().is_none_or(|unit| unit == name));
        }
        if frames.is_empty() {
            return Err(Error::invalid(format!("the files hold several units, and none is `{name}`")));
        }
        if files.len() > 1 {
            naming::name_points(&mut frames, &self.rules);
        }
        let only_file = frames.iter().map(|frame| &frame.file).all_equal_value().ok().cloned();
        self.build_named(name, frames, held).map_err(|error| only_file.into_iter().fold(error, Error::about))
    }

    pub(crate) fn build_named(&self, name: &str, mut frames: Vec<Frame>, held: &mut Held) -> Result<UnitReadings> {
        let all = machines::side_by_side(&frames, self.options());
        if let Some(machine) = all.iter().find(|machine| machine.is_called(name)) {
            frames = machines::frames_of(machine, &all, &frames);
        } else if !all.is_empty() {
            let names = all.iter().map(|machine| &machine.name).join(", ");
            return Err(Error::invalid(format!(
                "the files hold several units ({names}), and none is `{name}`; in a manifest, set `several_units = true`"
            )));
        }
        let mut carry = Carry::after(held.clone());
        let (unit, _) = assembly::build(name.to_owned(), frames, &mut carry, &self.rules)?;
        *held = carry.held;
        Ok(unit)
    }

    /// The frames of all files, and their count of rows. Files with no rows are passed over, unless all are such.
    fn frames(&self, files: &[InputFile]) -> Result<(Vec<Frame>, usize)> {
        let (mut frames, mut rows, mut empty) = (Vec::new(), 0, Vec::new());
        for file in files {
            match FileReader::open(file, &self.rules).and_then(|mut it| it.read(usize::MAX, &mut rows, &self.rules)) {
                Ok(mut more) => frames.append(&mut more),
                Err(error) if is_empty_input(&error) => empty.push((&file.name, error)),
                Err(error) => return Err(error),
            }
        }
        let more = if empty.len() > 1 { format!(" and {} more", empty.len() - 1) } else { String::new() };
        match (frames.first_mut(), empty.into_iter().next()) {
            (None, None) => return Err(Error::invalid("there is no file to read")),
            (None, Some((_, error))) => return Err(error),
            (Some(frame), Some((name, _))) => {
                frame.report.notes.push(format!("passed over {name}{more}, with no rows"))
            }
            (Some(_), None) => {}
        }
        Ok((frames, rows))
    }

    pub(crate) fn assemble(
        &self,
        frames: Vec<Frame>,
        rows: usize,
        carries: &mut HashMap<String, Carry>,
    ) -> Result<Readings> {
        let tables = naming::units(frames, &self.rules);
        let count = tables.len();
        let mut units = self.split_machines(tables);
        let is_wide = units.len() == count && !units.iter().any(|(_, frames)| holds_points(frames));
        if self.options().stacked_runs && self.options().interval.is_none() {
            units = units.into_iter().flat_map(|(name, frames)| split_runs(name, frames)).collect();
        }
        let (mut all, mut order, mut rows_before) =
            (Vec::new(), vec![Table::NO_ROW; if is_wide { rows } else { 0 }], 0);
        for (name, frames) in units {
            let subject = match frames.iter().map(|frame| &frame.file).all_equal_value() {
                Ok(file) if naming::stem(file) == name => file.clone(),
                Ok(file) => format!("{file}, unit {name}"),
                Err(_) => name.clone(),
            };
            let carry = carries.entry(name.clone()).or_default();
            let (unit, places) =
                assembly::build(name, frames, carry, &self.rules).map_err(|error| error.about(subject))?;
            for (origins, places) in places.into_iter().filter(|_| is_wide) {
                for (origin, place) in origins.into_iter().zip(places) {
                    order[origin] = place.saturating_add(rows_before);
                }
            }
            rows_before += unit.table.rows();
            all.push(unit);
        }
        Ok(Readings { series: all, order: is_wide.then_some(order), shape: None })
    }

    /// Makes a unit of each machine in a table. Where there are several tables, its name starts with the table's.
    fn split_machines(&self, tables: Vec<(String, Vec<Frame>)>) -> Vec<(String, Vec<Frame>)> {
        let is_one = tables.len() == 1;
        let split = |(table, frames): (String, Vec<Frame>)| {
            let all = machines::side_by_side(&frames, self.options());
            if all.is_empty() {
                return vec![(table, frames)];
            }
            let name = |own: &String| if is_one { own.clone() } else { format!("{table} {own}") };
            all.iter().map(|machine| (name(&machine.name), machines::frames_of(machine, &all, &frames))).collect()
        };
        tables.into_iter().flat_map(split).collect()
    }
}

/// Whether a unit's input rows are single points' readings, rather than whole rows of its table.
fn holds_points(frames: &[Frame]) -> bool {
    let first_headers = frames.iter().map(|frame| frame.sensors.first().map(|(meaning, _)| &meaning.header));
    frames.iter().any(|frame| frame.is_long)
        || (frames.iter().all(|frame| frame.sensors.len() == 1) && !first_headers.into_iter().all_equal())
}

/// Makes a series of each run in a unit's frames, so that no row is merged with another.
fn split_runs(name: String, frames: Vec<Frame>) -> Vec<(String, Vec<Frame>)> {
    if holds_points(&frames) {
        return vec![(name, frames)];
    }
    let split = |mut frame: Frame| match frame.times.as_deref().map(align::runs) {
        Some(Some(runs)) if runs.len() > 1 => runs.iter().map(|rows| frame.take(rows)).collect(),
        Some(None) => {
            frame.times = None;
            frame
                .report
                .notes
                .push("times repeat in no order, so the rows are taken as independent samples".to_owned());
            vec![frame]
        }
        _ => vec![frame],
    };
    let runs = frames.into_iter().flat_map(split).collect_vec();
    let is_one = runs.len() == 1;
    let named = |(index, run)| (if is_one { name.clone() } else { format!("{name} run {}", index + 1) }, vec![run]);
    runs.into_iter().enumerate().map(named).collect()
}
