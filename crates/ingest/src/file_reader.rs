//! A file's rows, with their times read, split by unit and point.

use std::sync::Arc;

use itertools::Itertools;
use subcool_core::{Error, Millis, Result};
use subcool_table::NO_TIME;

use crate::files::InputFile;
use crate::format::Source;
use crate::frame::Frame;
use crate::grid::{Cells, Grid, Words};
use crate::keys::{Keys, apply_flags};
use crate::meaning::{Heading, Meaning};
use crate::options::ReadOptions;
use crate::report::{EXAMPLES, Report, no_rows};
use crate::rules::Rules;
use crate::time::Clock;
use crate::{limits, naming};

/// Reads one file, whole or a part at a time.
pub(crate) struct FileReader {
    name: String,
    source: Source,
    clock: Clock,
    keys: Keys,
    /// The first rows that are read settle the keys for all.
    has_settled_keys: bool,
    /// The block after the rows that were last given.
    ahead: Option<Grid>,
}

impl FileReader {
    pub(crate) fn open(file: &InputFile, rules: &Rules) -> Result<Self> {
        if rules.options.interval == Some(0) {
            return Err(Error::invalid("the interval must be at least 1ms"));
        }
        let open = || {
            let mut source = Source::open(file, rules)?;
            let layout = &source.layout;
            let clock =
                Clock::new(layout.time_of_day.or(layout.time).map_or("", |it| layout.header(it)), &rules.options);
            let (name, keys) = (file.name.clone(), Keys::of_layout(layout));
            Ok(Self { name, ahead: source.next_block()?, source, clock, keys, has_settled_keys: false })
        };
        open().map_err(|error: Error| error.about(&file.name))
    }

    pub(crate) fn is_done(&self) -> bool {
        self.ahead.is_none()
    }

    /// The next rows, of about `cells` cells or all that are left. `rows_read` counts the rows of all the input.
    pub(crate) fn read(&mut self, cells: usize, rows_read: &mut usize, rules: &Rules) -> Result<Vec<Frame>> {
        let frames = self.next_grid(cells).and_then(|mut grid| {
            let times = self.times_and_keys(&mut grid, rules)?;
            self.split(grid, times, rows_read, rules)
        });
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
            return Err(no_rows("the file has no rows of readings"));
        }
        Ok(Grid::concat(blocks, self.source.layout.uses.len()))
    }

    /// The times show which columns are keys, and the keys which rows of a repeated hour go together.
    fn times_and_keys(&mut self, grid: &mut Grid, rules: &Rules) -> Result<Option<Vec<Millis>>> {
        let mut times = None;
        if !std::mem::replace(&mut self.has_settled_keys, true) {
            times = self.times(grid, &rules.options)?;
            self.keys.settle(grid, times.as_deref().unwrap_or_default(), &self.source.layout, rules)?;
        }
        self.keys.qualify_points(grid);
        if times.is_none() || (self.keys.point.is_some() && self.clock.has_repeated_hour) {
            times = self.times(grid, &rules.options)?;
        }
        Ok(times)
    }

    fn times(&mut self, grid: &Grid, options: &ReadOptions) -> Result<Option<Vec<Millis>>> {
        let Some(column) = self.source.layout.time else { return Ok(None) };
        let times = self.clock.instants(grid, |row| self.keys.source_of(grid, row));
        if options.interval.is_some() {
            return Ok(times.ok());
        }
        let times = times?;
        if 2 * times.iter().filter(|&&time| time == NO_TIME).count() > grid.rows {
            let line = grid.line(times.iter().position(|&time| time == NO_TIME).unwrap_or(0));
            return Err(Error::invalid(format!(
                "most times in `{}` cannot be read, first on line {line}; check --date-order, or give --interval if the \
                 rows are evenly spaced",
                self.source.layout.header(column)
            )));
        }
        Ok(Some(times))
    }

    fn split(
        &self,
        mut grid: Grid,
        times: Option<Vec<Millis>>,
        rows_read: &mut usize,
        rules: &Rules,
    ) -> Result<Vec<Frame>> {
        let (layout, keys) = (&self.source.layout, &self.keys);
        apply_flags(&mut grid, layout);
        let first_origin = std::mem::replace(rows_read, *rows_read + grid.rows);
        let lines = Arc::new(grid.lines.after_rows(first_origin));
        let mut report = self.report();
        let sensors = self.sensor_columns(&grid, &mut report);
        let groups = keys.groups(&grid, &mut report)?;
        let is_whole = matches!(&groups[..], [rows] if rows.len() == grid.rows);
        let lone_value = layout.long.as_ref().filter(|long| sensors == [long.value]);
        let mut frames = Vec::with_capacity(groups.len());
        for rows in groups {
            let word = |at: Option<usize>| Some(grid.columns[at?].words.get(rows[0])?.split_whitespace().join(" "));
            let (unit, point) = (word(keys.unit), word(keys.point));
            let measures = lone_value.and_then(|long| long.measure).map(|at| grid.columns[at].words.take(&rows));
            let mut cells = |column: usize| {
                if is_whole { std::mem::take(&mut grid.columns[column]) } else { grid.columns[column].take(&rows) }
            };
            let sensors = match lone_value.map(|long| long.value) {
                Some(value) => vec![self.lone_sensor(value, cells(value), point, measures.unwrap_or_default(), rules)],
                None => sensors.iter().map(|&column| (Arc::clone(&layout.meanings[column]), cells(column))).collect(),
            };
            let mut frame = Frame {
                file: self.name.clone(),
                unit,
                times: times.as_ref().map(|times| rows.iter().map(|&row| times[row]).collect()),
                origins: rows.iter().map(|row| first_origin + row).collect(),
                lines: Arc::clone(&lines),
                sensors,
                texts: layout.texts.iter().map(|(column, name)| (name.clone(), cells(*column).words)).collect(),
                is_long: keys.point.is_some(),
                equipment: self.source.equipment,
                report: Report { input_rows: rows.len(), ..report.clone() },
            };
            if let Some(times) = times.as_ref().filter(|_| rules.options.interval.is_none()) {
                let garbled = rows.iter().filter(|&&row| times[row] == NO_TIME);
                frame.report.garbled_times = garbled.clone().count();
                let examples = garbled.take(frame.report.garbled_times.min(EXAMPLES));
                frame.report.garbled_lines = examples.map(|&row| grid.line(row)).collect();
            }
            frames.push(frame);
        }
        Ok(frames)
    }

    /// Beside the values of a long table or of one point's export, other columns are remarks.
    fn sensor_columns(&self, grid: &Grid, report: &mut Report) -> Vec<usize> {
        let layout = &self.source.layout;
        let Some(long) = &layout.long else { return layout.sensors().collect() };
        if self.keys.point.is_some() {
            return vec![long.value];
        }
        let remark = |&column: &usize| {
            let word: String = grid.columns[column].words.names().first()?.chars().take(20).collect();
            Some((layout.header(column).to_owned(), format!("it holds text, such as `{word}`")))
        };
        report.unused.extend(long.names.iter().filter_map(remark));
        let is_alone = layout.sensors().all(|column| column == long.value || grid.columns[column].is_empty());
        if is_alone && layout.meanings[long.value].is_nameless() {
            vec![long.value]
        } else {
            layout.sensors().collect()
        }
    }

    /// A row's one value takes the name of its point, or else a telling name from the title or the file.
    fn lone_sensor(
        &self,
        column: usize,
        mut cells: Cells,
        point: Option<String>,
        measures: Words,
        rules: &Rules,
    ) -> (Arc<Meaning>, Cells) {
        let own = &self.source.layout.meanings[column];
        let titles = self.source.titles.iter().cloned().chain([naming::undated_stem(&self.name)]);
        let title = || titles.filter(|_| own.is_nameless()).find(|name| rules.meaning(name.as_str()).is_known());
        // Where the unit changes from row to row, each reading takes its own, as if its cell stated it.
        for row in (0..cells.numbers.len()).take_while(|_| measures.names().len() > 1) {
            if let Some(measure) = measures.get(row).filter(|_| cells.words.get(row).is_none()) {
                cells.words.set(row, measure);
            }
        }
        let unit = measures.names().first().cloned().or_else(|| own.stated_unit());
        let meaning = match point.or_else(title) {
            None if measures.names().is_empty() => Arc::clone(own),
            name => rules.meaning(Heading::with_unit(name.as_ref().unwrap_or(&own.header), unit.as_deref())),
        };
        (meaning, cells)
    }

    fn report(&self) -> Report {
        let layout = &self.source.layout;
        let unit_column = self.keys.unit.map(|column| layout.header(column).to_owned());
        let by_shape = unit_column.as_ref().filter(|_| layout.unit.is_none());
        let by_shape = by_shape.map(|header| format!("`{header}` is taken to name the unit; --unit-column sets this"));
        Report {
            files: vec![self.name.clone()],
            notes: self.source.notes.iter().chain(&self.clock.assumptions).cloned().chain(by_shape).collect(),
            unit_column,
            ..Report::default()
        }
    }
}
