//! From rows of text to a grid.

use std::sync::Arc;

use csv::ByteRecord;
use memchr::{memchr, memchr_iter};
use subcool_core::{Error, Result};

use super::dialect::csv_reader;
use crate::grid::{Cells, Grid};
use crate::layout::{Layout, Use};
use crate::limits;
use crate::options::DecimalMark;
use crate::spelling::number::{self, is_number};
use crate::spelling::{Stamp, VOCABULARY, phrase};

/// Stands for each reading of a row whose cells cannot be matched to the header.
const TOO_MANY_CELLS: &[u8] = b"row with too many cells";

pub(super) struct RowParser {
    pub layout: Arc<Layout>,
    /// The header as it is written.
    pub header: Vec<String>,
    pub separator: u8,
    pub decimal: Option<DecimalMark>,
}

impl RowParser {
    pub(super) fn parse(&self, text: &[u8], first_line: usize) -> Result<Grid> {
        let uses = &self.layout.uses;
        let mut grid = Grid::new(uses.len());
        let lines = memchr_iter(b'\n', text).count() + 1;
        // Short rows are filled up with empty cells, so a few bytes can stand for many.
        limits::check(lines * uses.len(), 16 * limits::LINE_BYTES, "cells in one megabyte of text")?;
        for (cells, _) in grid.columns.iter_mut().zip(uses).filter(|(_, used)| **used == Use::Sensor) {
            cells.numbers.reserve(lines);
        }
        if memchr(b'"', text).is_some() {
            self.push_quoted_rows(&mut grid, text, first_line)?;
            return Ok(grid);
        }
        let mut start = 0;
        for (line, end) in (first_line..).zip(memchr_iter(b'\n', text).chain([text.len()])) {
            let row = &text[std::mem::replace(&mut start, end + 1)..end];
            let row = row.strip_suffix(b"\r").unwrap_or(row);
            if self.push_usual_row(&mut grid, row, line).is_none() && !row.is_empty() {
                self.push_row(&mut grid, &row.split(|&byte| byte == self.separator).collect(), line)?;
            }
        }
        Ok(grid)
    }

    fn push_quoted_rows(&self, grid: &mut Grid, text: &[u8], first_line: usize) -> Result<()> {
        let (mut reader, mut record) = (csv_reader(text, self.separator), ByteRecord::new());
        while reader.read_byte_record(&mut record).map_err(Error::invalid)? {
            // A record's position lies before the empty lines that the reader skipped.
            let start = record.position().expect("the reader gives each record its position");
            let line_ends = text[start.byte() as usize..].iter().take_while(|byte| b"\r\n".contains(byte));
            let lines_before = start.line() as usize - 1 + line_ends.filter(|&&byte| byte == b'\n').count();
            self.push_row(grid, &record, first_line + lines_before)?;
        }
        Ok(())
    }

    /// Takes a row with no quotes if it has a time and the right count of cells. Numbers are parsed where they stand,
    /// which is about twice as fast as finding the cells first.
    fn push_usual_row(&self, grid: &mut Grid, row: &[u8], line: usize) -> Option<()> {
        let uses = &self.layout.uses;
        if row.len() > limits::CELL_BYTES || memchr_iter(self.separator, row).count() + 1 != uses.len() {
            return None;
        }
        let cell_length = |rest: &[u8]| memchr(self.separator, rest).unwrap_or(rest.len());
        let cell = |column| {
            let rest = (0..column).fold(row, |rest, _| &rest[cell_length(rest) + 1..]);
            &rest[..cell_length(rest)]
        };
        grid.stamps.push(self.stamp(cell).filter(|stamp| *stamp != Stamp::Unreadable)?);
        let mut rest = row;
        for (column, &used) in grid.columns.iter_mut().zip(uses) {
            let is_plain = used == Use::Sensor && self.decimal != Some(DecimalMark::Comma);
            let length = match is_plain.then(|| fast_float2::parse_partial(rest)) {
                Some(Ok((number, length))) if rest.get(length).is_none_or(|&next| next == self.separator) => {
                    column.numbers.push(number);
                    length
                }
                _ => {
                    let cell = &rest[..cell_length(rest)];
                    self.push_cell(column, used, grid.rows, cell);
                    cell.len()
                }
            };
            rest = rest.get(length + 1..).unwrap_or_default();
        }
        grid.end_row(line);
        Some(())
    }

    fn push_row(&self, grid: &mut Grid, record: &ByteRecord, line: usize) -> Result<()> {
        self.check_cells(record).map_err(|error| error.about(format_args!("line {line}")))?;
        let stamp = self.stamp(|column| record.get(column).unwrap_or_default());
        if stamp.is_none_or(|stamp| stamp == Stamp::Unreadable) && self.is_decoration(record) {
            return self.check_same_table(record).map_err(|error| error.about(format_args!("line {line}")));
        }
        let uses = &self.layout.uses;
        let is_ragged = (uses.len()..record.len()).any(|column| !record[column].trim_ascii().is_empty());
        let cells = record.iter().chain(std::iter::repeat(&[][..]));
        for ((column, &used), cell) in grid.columns.iter_mut().zip(uses).zip(cells) {
            self.push_cell(
                column,
                used,
                grid.rows,
                if is_ragged && used == Use::Sensor { TOO_MANY_CELLS } else { cell },
            );
        }
        grid.stamps.extend(stamp);
        grid.end_row(line);
        Ok(())
    }

    fn push_cell(&self, column: &mut Cells, used: Use, row: usize, cell: &[u8]) {
        match used {
            Use::Sensor => push_reading(column, cell, self.decimal),
            Use::Text => push_text(column, row, &String::from_utf8_lossy(cell)),
            Use::Unread => {}
        }
    }

    /// Exports that are joined end to end repeat their header, and the columns may have changed in between.
    fn check_same_table(&self, record: &ByteRecord) -> Result<()> {
        let cell = |column: usize| {
            number::unwrapped(&String::from_utf8_lossy(record.get(column).unwrap_or_default())).to_owned()
        };
        let is_header =
            self.layout.time.is_some_and(|time| !self.header[time].is_empty() && cell(time) == self.header[time]);
        let differs = |&column: &usize| !cell(column).is_empty() && self.header.get(column) != Some(&cell(column));
        let is_footer = || record.len() < 3 && record.len() < self.header.len();
        (0..record.len()).find(differs).filter(|_| is_header && !is_footer()).map_or(Ok(()), |column| {
            Err(Error::invalid(format!(
                "another table starts here, with the column `{}`; split the file",
                cell(column)
            )))
        })
    }

    fn check_cells(&self, record: &ByteRecord) -> Result<()> {
        if record.as_slice().len() <= limits::CELL_BYTES && memchr(b'\n', record.as_slice()).is_none() {
            return Ok(());
        }
        let is_row = |line: &[u8]| memchr_iter(self.separator, line).count() + 1 >= self.layout.uses.len().max(2);
        if record.iter().any(|cell| cell.split(|&byte| byte == b'\n').skip(1).any(is_row)) {
            return Err(Error::invalid("a quote is opened and not closed"));
        }
        limits::check(record.iter().map(<[u8]>::len).max().unwrap_or(0), limits::CELL_BYTES, "bytes in a cell")
    }

    fn stamp<'a>(&self, cell: impl Fn(usize) -> &'a [u8]) -> Option<Stamp> {
        let date = cell(self.layout.time?);
        Some(self.layout.time_of_day.map_or_else(|| Stamp::parse(date), |column| Stamp::parse_pair(date, cell(column))))
    }

    /// Whether a row with no time is an empty row, a footer, a sum or the header again, rather than readings.
    fn is_decoration(&self, record: &ByteRecord) -> bool {
        let (Layout { uses, time, .. }, headers) = (&*self.layout, &self.header);
        let text = |column: usize| String::from_utf8_lossy(record.get(column).unwrap_or_default());
        if time.is_none() && uses[0] == Use::Sensor && number::plain_number(&record[0], self.decimal).is_some() {
            return false;
        }
        let filled = record.iter().filter(|cell| !cell.trim_ascii().is_empty()).count();
        let is_sum = || VOCABULARY.headers.summary.contains(&phrase(&text(time.unwrap_or(0))));
        let is_header = || {
            (0..headers.len()).any(|column| {
                !headers[column].is_empty() && !is_number(&headers[column]) && text(column).trim() == headers[column]
            })
        };
        let has_reading = (0..uses.len()).any(|column| uses[column] == Use::Sensor && is_number(&text(column)));
        match (has_reading, time) {
            (true, _) => uses[0] != Use::Text && is_sum(),
            (false, Some(_)) => true,
            (false, None) => {
                filled == 0
                    || is_header()
                    || (filled == 1 && uses.len() > 1 && uses[0] != Use::Text && !record[0].is_empty())
            }
        }
    }
}

#[inline]
pub(crate) fn push_reading(column: &mut Cells, cell: &[u8], decimal: Option<DecimalMark>) {
    let number = number::plain_number(cell, decimal).unwrap_or_else(|| {
        if cell.is_empty() {
            return f64::NAN;
        }
        // A state mostly repeats the row before.
        let before = column.numbers.len().wrapping_sub(1);
        if column.words.get(before).is_some_and(|word| word.as_bytes() == cell) && column.numbers[before].is_nan() {
            column.words.repeat(before);
            return f64::NAN;
        }
        let text = String::from_utf8_lossy(cell);
        let (number, word) = number::split(&text, decimal);
        if !word.is_empty() {
            column.words.set(column.numbers.len(), word);
        }
        number
    });
    column.numbers.push(number);
}

pub(super) fn push_text(column: &mut Cells, row: usize, cell: &str) {
    let text = number::unwrapped(cell);
    if !text.is_empty() {
        column.words.set(row, text);
    }
}
