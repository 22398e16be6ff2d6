use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use subcool_core::{Error, Result};
use subcool_table::Table;

use crate::file_reader::FileReader;
use crate::frame::Frame;
use crate::series::{self, Carry};
use crate::vocabulary::fold;
use crate::{Chunks, InputFile, Profile, ReadOptions, Readings, Series, align, naming};

/// Reads files with one profile and one set of options. It is cheap to clone, and to use from many threads.
///
/// Reading blocks. It stays on the caller's thread, except that text files over a megabyte are parsed on rayon's.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    pub(crate) profile: Arc<Profile>,
    options: Arc<ReadOptions>,
}

impl Reader {
    pub fn new(profile: Profile, options: ReadOptions) -> Self {
        let mut options = options.or(&profile.0.read);
        options.select.iter_mut().chain(&mut options.ignore).for_each(|name| *name = fold(name));
        Self { profile: Arc::new(profile), options: Arc::new(options) }
    }

    /// The options in force, the profile's included.
    pub fn options(&self) -> &ReadOptions {
        &self.options
    }

    /// Reads every unit in `files`.
    ///
    /// A unit column says which rows are one unit. Without one, each file is a unit, except that files in one folder
    /// are joined if their names differ only by a date, or if each holds one point.
    pub fn read(&self, files: &[InputFile]) -> Result<Readings> {
        let (frames, rows) = self.frames(files)?;
        self.assemble(frames, rows, &mut HashMap::new())
    }

    /// As [`read`](Self::read), but a large file in time order comes a part at a time.
    pub fn chunks(&self, files: Vec<InputFile>) -> Chunks {
        Chunks::new(self.clone(), files)
    }

    /// Reads `files` as the unit `name`. If a unit column names several units, only that unit's rows are taken.
    pub fn read_unit(&self, name: &str, files: &[InputFile]) -> Result<Series> {
        let (mut frames, _) = self.frames(files)?;
        if !frames.iter().filter_map(|frame| frame.unit.as_ref()).all_equal() {
            frames.retain(|frame| frame.unit.as_ref().is_none_or(|unit| unit == name));
        }
        if frames.is_empty() {
            return Err(Error::invalid(format!("the files hold several units, and none is `{name}`")));
        }
        if files.len() > 1 {
            naming::name_points(&mut frames);
        }
        Ok(series::build(name.to_owned(), frames, &mut Carry::default(), &self.profile, &self.options)?.0)
    }

    pub(crate) fn open(&self, file: &InputFile) -> Result<FileReader> {
        if self.options.interval == Some(0) {
            return Err(Error::invalid("the interval must be at least 1ms"));
        }
        FileReader::open(file, &self.options)
    }

    pub(crate) fn next_frames(&self, file: &mut FileReader, cells: usize, rows_read: &mut usize) -> Result<Vec<Frame>> {
        file.read(cells, rows_read, &self.profile, &self.options)
    }

    /// The frames of all files, and their count of rows.
    fn frames(&self, files: &[InputFile]) -> Result<(Vec<Frame>, usize)> {
        if files.is_empty() {
            return Err(Error::invalid("there is no file to read"));
        }
        let (mut frames, mut rows) = (Vec::new(), 0);
        for file in files {
            frames.append(&mut self.next_frames(&mut self.open(file)?, usize::MAX, &mut rows)?);
        }
        Ok((frames, rows))
    }

    pub(crate) fn assemble(
        &self,
        frames: Vec<Frame>,
        rows: usize,
        carries: &mut HashMap<String, Carry>,
    ) -> Result<Readings> {
        let mut units = naming::units(frames);
        let is_wide = !units.iter().any(|(_, frames)| holds_points(frames));
        if self.options.stacked_runs && self.options.interval.is_none() {
            units = units.into_iter().flat_map(|(name, frames)| split_runs(name, frames)).collect();
        }
        let (mut all, mut order, mut rows_before) =
            (Vec::new(), vec![Table::NO_ROW; if is_wide { rows } else { 0 }], 0);
        for (name, frames) in units {
            let subject = match (frames.iter().map(|frame| &frame.file).all_equal_value(), &frames[0].unit) {
                (Ok(file), None) => file.clone(),
                (Ok(file), Some(unit)) => format!("{file}, unit {unit}"),
                (Err(_), _) => name.clone(),
            };
            let carry = carries.entry(name.clone()).or_default();
            let (series, places) = series::build(name, frames, carry, &self.profile, &self.options)
                .map_err(|error| error.about(subject))?;
            for (origin, place) in places.into_iter().filter(|_| is_wide) {
                order[origin] = place.saturating_add(rows_before);
            }
            rows_before += series.table.rows();
            all.push(series);
        }
        Ok(Readings { series: all, order: is_wide.then_some(order), shape: None })
    }
}

/// Whether a unit's input rows are single points' readings, rather than whole rows of its table.
fn holds_points(frames: &[Frame]) -> bool {
    let first_headers = frames.iter().map(|frame| frame.sensors.first().map(|(header, _)| header));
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
