//! A file's rows, with their times read, split by unit and point.

use itertools::Itertools;
use subcool_core::{Error, Millis, Result};
use subcool_table::NO_TIME;

use crate::format::Source;
use crate::frame::Frame;
use crate::grid::{EXAMPLES, Grid};
use crate::key_columns::{apply_flags, groups, qualify_points, source_of};
use crate::layout::names_value;
use crate::naming::with_measure;
use crate::sensor::{Header, Meaning, Measure};
use crate::time::Clock;
use crate::{InputFile, Profile, ReadOptions, Report, limits, naming};

/// Reads one file, whole or a part at a time.
pub(crate) struct FileReader {
    name: String,
    source: Source,
    clock: Clock,
    /// The block after the rows that were last given.
    ahead: Option<Grid>,
}

impl FileReader {
    pub(crate) fn open(file: &InputFile, options: &ReadOptions) -> Result<Self> {
        let open = || {
            let mut source = Source::open(file, options)?;
            let header =
                source.layout.time_of_day.or(source.layout.time).map_or("", |time| &source.layout.headers[time]);
            let clock = Clock::new(header, options);
            Ok(Self { name: file.name.clone(), ahead: source.next_block()?, source, clock })
        };
        open().map_err(|error: Error| error.about(&file.name))
    }

    pub(crate) fn is_done(&self) -> bool {
        self.ahead.is_none()
    }

    /// The next rows, of about `cells` cells or all that are left. `rows_read` counts the rows of all the input.
    pub(crate) fn read(
        &mut self,
        cells: usize,
        rows_read: &mut usize,
        profile: &Profile,
        options: &ReadOptions,
    ) -> Result<Vec<Frame>> {
        let frames = self.next_grid(cells).and_then(|grid| self.split(grid, rows_read, profile, options));
        frames.map_err(|error| error.about(&self.name))
    }

    fn next_grid(&mut self, wanted_cells: usize) -> Result<Grid> {
        let (mut blocks, mut cells): (Vec<Grid>, _) = (Vec::new(), 0);
        while let Some(block) = self.ahead.take() {
            // Rows that share a time, and the two passes of a repeated hour, can only be read together.
            let last = blocks.last().and_then(|block| block.stamps.last());
            if cells >= wanted_cells && !last.is_some_and(|&stamp| self.clock.may_be_repeated(stamp)) {
                let sharing = block.stamps.iter().take_while(|&stamp| Some(stamp) == last).count();
                if sharing < block.rows {
                    self.ahead = Some(block.slice(sharing..block.rows));
                    blocks.push(block.slice(0..sharing));
                    break;
                }
            }
            cells += block.cells();
            limits::check(cells, limits::CELLS, "cells read at once; split the file, or sort it by time")?;
            blocks.push(block);
            self.ahead = self.source.next_block()?;
        }
        if blocks.is_empty() {
            return Err(Error::invalid("the file has no rows of readings"));
        }
        Ok(Grid::concat(blocks, self.source.layout.uses.len()))
    }

    fn split(
        &mut self,
        mut grid: Grid,
        rows_read: &mut usize,
        profile: &Profile,
        options: &ReadOptions,
    ) -> Result<Vec<Frame>> {
        qualify_points(&mut grid, &self.source.layout);
        let times = self.times(&grid, options)?;
        let layout = &self.source.layout;
        apply_flags(&mut grid, layout);
        let first_origin = std::mem::replace(rows_read, *rows_read + grid.rows);
        let mut report = self.report();
        let groups = groups(&grid, layout, &mut report)?;
        let is_whole = matches!(&groups[..], [rows] if rows.len() == grid.rows);
        let mut frames = Vec::with_capacity(groups.len());
        for rows in groups {
            let word =
                |column: Option<usize>| Some(grid.columns[column?].words.get(rows[0])?.split_whitespace().join(" "));
            let (unit, point) = (word(layout.unit), word(layout.point));
            let measure =
                layout.measure.and_then(|column| rows.iter().find_map(|&row| grid.columns[column].words.get(row)));
            let measure = measure.and_then(Measure::parse);
            let mut cells = |column: usize| {
                if is_whole { std::mem::take(&mut grid.columns[column]) } else { grid.columns[column].take(&rows) }
            };
            let header = |column: usize| self.header(&layout.headers[column], point.as_deref(), measure, profile);
            let mut frame = Frame {
                file: self.name.clone(),
                unit,
                times: times.as_ref().map(|times| rows.iter().map(|&row| times[row]).collect()),
                origins: rows.iter().map(|row| first_origin + row).collect(),
                sensors: layout.sensors().map(|column| (header(column), cells(column))).collect(),
                texts: layout.texts.iter().map(|(column, name)| (name.clone(), cells(*column).words)).collect(),
                is_long: layout.point.is_some(),
                equipment: self.source.equipment,
                report: Report { input_rows: rows.len(), ..report.clone() },
            };
            if let Some(times) = times.as_ref().filter(|_| options.interval.is_none()) {
                let garbled = rows.iter().filter(|&&row| times[row] == NO_TIME);
                frame.report.garbled_lines = garbled.clone().take(EXAMPLES).map(|&row| grid.line(row)).collect();
                frame.report.garbled_times = garbled.count();
            }
            frames.push(frame);
        }
        Ok(frames)
    }

    fn times(&mut self, grid: &Grid, options: &ReadOptions) -> Result<Option<Vec<Millis>>> {
        let layout = &self.source.layout;
        let Some(column) = layout.time else { return Ok(None) };
        let times = self.clock.instants(grid, |row| source_of(grid, layout, row));
        if options.interval.is_some() {
            return Ok(times.ok());
        }
        let times = times?;
        if 2 * times.iter().filter(|&&time| time == NO_TIME).count() > grid.rows {
            let line = grid.line(times.iter().position(|&time| time == NO_TIME).unwrap_or(0));
            return Err(Error::invalid(format!(
                "most times in `{}` cannot be read, first on line {line}; check --date-order, or give --interval if the \
                 rows are evenly spaced",
                layout.headers[column]
            )));
        }
        Ok(Some(times))
    }

    fn report(&self) -> Report {
        let layout = &self.source.layout;
        let time_headers = layout.time.iter().chain(&layout.time_of_day).map(|&column| &layout.headers[column]);
        Report {
            files: vec![self.name.clone()],
            time_column: layout.time.map(|_| time_headers.into_iter().join(" + ")),
            unit_column: layout.unit.map(|column| layout.headers[column].clone()),
            notes: self.source.notes.iter().cloned().chain(self.clock.assumption.map(str::to_owned)).collect(),
            ..Report::default()
        }
    }

    /// A column that is only called "Value" takes the name of its point, or a telling name from the title or the file.
    fn header(&self, header: &str, point: Option<&str>, measure: Option<Measure>, profile: &Profile) -> String {
        if point.is_none() && (self.source.layout.sensors().nth(1).is_some() || !names_value(header)) {
            return header.to_owned();
        }
        let is_telling = |name: &&str| profile.column(name).is_some() || Meaning::of(name, profile).role.is_some();
        let mut names = self.source.titles.iter().map(String::as_str).chain([naming::stem(&self.name)]);
        let name = point.or_else(|| names.find(is_telling)).unwrap_or(header);
        with_measure(name, measure.or(Header::parse(header).measure))
    }
}
