//! From rows of text to a grid.

use csv::ByteRecord;
use memchr::memchr_iter;
use subcool_core::{Error, Result};

use super::cell::{self, is_number};
use super::dialect::csv_reader;
use crate::grid::{Cells, Grid};
use crate::layout::{Layout, Use};
use crate::time::Stamp;
use crate::vocabulary::{VOCABULARY, phrase};
use crate::{DecimalMark, limits};

/// Stands for each reading of a row whose cells cannot be matched to the header.
const TOO_MANY_CELLS: &[u8] = b"row with too many cells";

pub(super) struct RowParser {
    pub layout: Layout,
    pub separator: u8,
    pub decimal: Option<DecimalMark>,
}

impl RowParser {
    pub(super) fn parse(&self, text: &[u8], first_line: usize) -> Result<Grid> {
        let Layout { uses, .. } = &self.layout;
        let mut grid = Grid::new(uses.len());
        let lines = memchr_iter(b'\n', text).count() + 1;
        // Short rows are filled up with empty cells, so a few bytes can stand for many.
        limits::check(lines * uses.len(), 16 * limits::LINE_BYTES, "cells in one megabyte of text")?;
        for (cells, _) in grid.columns.iter_mut().zip(uses).filter(|(_, used)| **used == Use::Sensor) {
            cells.numbers.reserve(lines);
        }
        let (mut reader, mut record, mut joined) = (csv_reader(text, self.separator), ByteRecord::new(), Vec::new());
        loop {
            let start = reader.position().clone();
            if !reader.read_byte_record(&mut record).map_err(Error::invalid)? {
                return Ok(grid);
            }
            let line_ends = text[start.byte() as usize..].iter().take_while(|byte| b"\r\n".contains(byte));
            let line = start.line() as usize + line_ends.filter(|&&byte| byte == b'\n').count();
            let spans_lines = reader.position().line() as usize > line + 1;
            let line = first_line + line - 1;
            if spans_lines || record.as_slice().len() > limits::CELL_BYTES {
                self.check_long_row(&record).map_err(|error| error.about(format_args!("line {line}")))?;
            }
            let stamp = self.stamp(&record, &mut joined);
            if !matches!(stamp, Some(Stamp::Calendar { .. } | Stamp::Number(_))) && self.is_decoration(&record) {
                continue;
            }
            grid.set_line(grid.rows, line);
            grid.stamps.extend(stamp);
            self.push_cells(&mut grid, &record);
        }
    }

    fn check_long_row(&self, record: &ByteRecord) -> Result<()> {
        let is_row = |line: &[u8]| memchr_iter(self.separator, line).count() + 1 >= self.layout.uses.len().max(2);
        if record.iter().any(|cell| cell.split(|&byte| byte == b'\n').skip(1).any(is_row)) {
            return Err(Error::invalid("a quote is opened and not closed"));
        }
        limits::check(record.iter().map(<[u8]>::len).max().unwrap_or(0), limits::CELL_BYTES, "bytes in a cell")
    }

    fn stamp(&self, record: &ByteRecord, joined: &mut Vec<u8>) -> Option<Stamp> {
        let cell = |column| record.get(column).unwrap_or_default();
        let date = cell(self.layout.time?);
        Some(
            self.layout
                .time_of_day
                .map_or_else(|| Stamp::parse(date), |column| Stamp::parse_pair(date, cell(column), joined)),
        )
    }

    /// Whether a row with no time is an empty row, a footer, a sum or the header again, rather than readings.
    fn is_decoration(&self, record: &ByteRecord) -> bool {
        let Layout { uses, headers, time, .. } = &self.layout;
        let text = |column: usize| String::from_utf8_lossy(record.get(column).unwrap_or_default());
        if time.is_none() && uses[0] == Use::Sensor && cell::plain_number(&record[0], self.decimal).is_some() {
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

    fn push_cells(&self, grid: &mut Grid, record: &ByteRecord) {
        let uses = &self.layout.uses;
        let is_ragged = (uses.len()..record.len()).any(|column| !record[column].trim_ascii().is_empty());
        let cells = record.iter().chain(std::iter::repeat(&[][..]));
        for ((column, used), cell) in grid.columns.iter_mut().zip(uses).zip(cells) {
            match used {
                Use::Sensor => push_reading(column, if is_ragged { TOO_MANY_CELLS } else { cell }, self.decimal),
                Use::Text => push_text(column, grid.rows, &String::from_utf8_lossy(cell)),
                Use::Unread => {}
            }
        }
        grid.rows += 1;
    }
}

#[inline]
pub(super) fn push_reading(column: &mut Cells, cell: &[u8], decimal: Option<DecimalMark>) {
    let number = cell::plain_number(cell, decimal).unwrap_or_else(|| {
        if cell.is_empty() {
            return f64::NAN;
        }
        let text = String::from_utf8_lossy(cell);
        let (number, word) = cell::split(&text, decimal);
        if !word.is_empty() {
            column.words.set(column.numbers.len(), word);
        }
        number
    });
    column.numbers.push(number);
}

pub(super) fn push_text(column: &mut Cells, row: usize, cell: &str) {
    let text = cell::unwrapped(cell);
    if !text.is_empty() {
        column.words.set(row, text);
    }
}
