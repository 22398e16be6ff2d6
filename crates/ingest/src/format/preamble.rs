//! Finding the header among title rows, key blocks and rows of units.

use itertools::Itertools;
use subcool_core::{Error, Result};

use super::dialect::{Row, is_date};
use crate::layout::names_time;
use crate::meaning::Heading;
use crate::report::no_rows;
use crate::spelling::number::is_number;
use crate::spelling::{Header, Measure};

/// The last of the first rows are the surest to belong to the table's body.
const BODY_SAMPLE: usize = 40;

pub(super) struct Preamble {
    pub headings: Vec<Heading>,
    /// The header as it is written.
    pub header: Vec<String>,
    /// The cells above the header.
    pub titles: Vec<String>,
    /// How many rows stand before the first row of readings.
    pub rows: usize,
}

impl Preamble {
    pub(super) fn find(rows: &[Row]) -> Result<Self> {
        let at = header_row(rows)?;
        let mut headers = rows[at].cells.iter().map(|cell| cell.split_whitespace().join(" ")).collect_vec();
        // A key block gives the names of columns that the header only numbers.
        for key in rows[..at].iter().filter(|row| row.cells.len() > 1 && !is_value(&row.cells[1])) {
            let tag = key.cells[0].trim_end_matches([':', '=', ' ']);
            if let Some(header) = headers.iter_mut().find(|header| *header == tag && tag.contains(char::is_numeric)) {
                header.clone_from(&key.cells[1]);
            }
        }
        let units = rows.get(at + 1).filter(|row| states_units(row));
        let mut headings = headers.iter().map(|header| Heading::from(header.as_str())).collect_vec();
        for (Heading { text: header, unit: unknown, .. }, unit) in
            headings.iter_mut().zip(units.iter().flat_map(|row| &row.cells))
        {
            let is_zone = unit.starts_with("UTC") || unit.starts_with("GMT");
            let bare = unit.strip_prefix(['(', '[']).and_then(|rest| rest.strip_suffix([')', ']'])).unwrap_or(unit);
            match (Measure::parse(unit).is_some() || is_zone, Header::parse(header).measure) {
                (true, None) => *header = format!("{header} ({bare})"),
                (false, None) => *unknown = Some(bare.to_owned()),
                (_, Some(_)) => {}
            }
        }
        let titles = rows[..at].iter().flat_map(|row| &row.cells).filter(|cell| !cell.is_empty()).cloned().collect();
        Ok(Self { headings, header: rows[at].cells.clone(), titles, rows: at + 1 + usize::from(units.is_some()) })
    }
}

fn is_value(cell: &str) -> bool {
    is_number(cell) || is_date(cell)
}

fn states_units(row: &Row) -> bool {
    let filled = row.cells.iter().filter(|cell| cell.contains(|letter: char| letter.is_alphabetic() || letter == '%'));
    let units = filled.clone().filter(|cell| Measure::parse(cell).is_some()).count();
    // A scale such as 0.1°C reads as a number too.
    let is_reading = |cell: &String| is_date(cell) || (is_number(cell) && !cell.ends_with(char::is_alphabetic));
    units > 0 && 3 * units >= filled.count() && !row.cells.iter().any(is_reading)
}

/// The header is a row of names, as wide as the body, with nothing but the body's rows after it.
fn header_row(rows: &[Row]) -> Result<usize> {
    if rows.is_empty() {
        return Err(no_rows("the file is empty"));
    }
    let has_time = |row: &Row| row.cells.iter().any(|cell| names_time(cell));
    let sample = &rows[rows.len().saturating_sub(BODY_SAMPLE)..];
    if rows.len() == 1 && rows[0].cells.len() == 1 {
        return Err(Error::invalid("the file holds one cell, and no table"));
    }
    let Some((anchor, holds)) = anchor(sample) else { return Ok(rows.iter().position(has_time).unwrap_or(0)) };
    let is_body = |row: &Row| row.cells.get(anchor).is_some_and(|cell| holds(cell));
    let widths = sample.iter().filter(|row| is_body(row)).map(|row| row.cells.len()).sorted().collect_vec();
    let width = widths[(widths.len() - 1) / 2];

    let names = |row: &Row| row.cells.iter().filter(|cell| !cell.is_empty() && !is_value(cell)).count();
    let may_be_header = |row: &Row| {
        let is_named = has_time(row)
            || 2 * names(row) > row.cells.len()
            || names(row) + 1 == row.cells.len() && row.cells[0].is_empty();
        !is_body(row) && row.cells.len() >= width && is_named
    };
    let Some(first) = rows.iter().position(may_be_header) else {
        let first = &rows[0];
        let is_header = names(first) > 0 && first.cells.len() >= width && !first.cells.iter().any(|cell| is_date(cell));
        let refusal = || Error::invalid(format!("no header row names the {width} columns; add one above the readings"));
        return is_header.then_some(0).ok_or_else(refusal);
    };
    let starts_body =
        |at: &usize| is_body(&rows[*at]) && !rows[*at..].iter().take(4).any(|row| has_time(row) && may_be_header(row));
    let body = (first..rows.len()).find(starts_body).unwrap_or(rows.len());
    let candidates = (first..body).filter(|&at| may_be_header(&rows[at]));
    Ok(candidates.max_by_key(|&at| (has_time(&rows[at]), !states_units(&rows[at]), names(&rows[at]))).unwrap_or(first))
}

type CellTest = fn(&str) -> bool;

/// The column that best tells the body's rows from others, and the test for its cells.
fn anchor(rows: &[Row]) -> Option<(usize, CellTest)> {
    let best = |holds: CellTest| {
        let columns = rows.iter().flat_map(|row| row.cells.iter().take(64).positions(move |cell| holds(cell)));
        columns.counts().into_iter().max_by_key(|&(column, count)| (count, std::cmp::Reverse(column)))
    };
    match (best(is_date), best(is_number)) {
        (Some((column, dates)), numbers) if numbers.is_none_or(|(_, numbers)| 2 * dates >= numbers) => {
            Some((column, is_date))
        }
        (_, numbers) => numbers.map(|(column, _)| (column, is_number as CellTest)),
    }
}
