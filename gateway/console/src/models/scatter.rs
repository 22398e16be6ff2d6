//! Rows as points that can be identified.

use std::collections::HashSet;

use chrono::DateTime;
use itertools::Itertools;
use subcool_table::{Column, Table};

use crate::document::Series;

/// Thinning keeps a row in every cell that has one, of a grid with this many cells each way.
const GRID: f64 = 60.0;

pub(super) struct Scatter<'a> {
    pub table: &'a Table,
    pub x: &'a [f64],
    pub y: &'a [f64],
}

impl Scatter<'_> {
    /// Draws `rows`. Of more than `enough`, it draws that many evenly spaced, and all that stand apart.
    pub(super) fn series(&self, name: &str, rows: &[usize], enough: usize) -> Series {
        let placed =
            rows.iter().copied().filter(|&row| self.x[row].is_finite() && self.y[row].is_finite()).collect_vec();
        let cell_along = |values: &[f64]| {
            let (least, most) = placed.iter().map(|&row| values[row]).minmax().into_option().unwrap_or_default();
            move |value: f64| (GRID * (value - least) / (most - least)) as u8
        };
        let (across, up) = (cell_along(self.x), cell_along(self.y));
        let (stride, mut taken) = (placed.len().div_ceil(enough).max(1), HashSet::new());
        let is_drawn = |&(index, &row): &(usize, &usize)| {
            taken.insert((across(self.x[row]), up(self.y[row]))) || index % stride == 0
        };
        let drawn = placed.iter().enumerate().filter(is_drawn).map(|(_, &row)| row).collect_vec();
        Series {
            name: name.to_owned(),
            faint: false,
            x: drawn.iter().map(|&row| self.x[row]).collect(),
            y: drawn.iter().map(|&row| self.y[row]).collect(),
            about: drawn.iter().map(|&row| self.identify(row, name)).collect(),
        }
    }

    /// The row's number and time, and each of its texts that the name of its series does not give.
    fn identify(&self, row: usize, series: &str) -> String {
        let number =
            self.table.column("row").and_then(Column::as_numbers).map_or(row as f64 + 1.0, |numbers| numbers[row]);
        let time = self.table.time().and_then(|times| DateTime::from_timestamp_millis(times[row]));
        let texts = self.table.columns().iter().filter_map(|column| Some((&column.name, column.as_texts()?.get(row)?)));
        let texts =
            texts.filter(|(_, text)| text.replace('_', " ") != series).map(|(name, text)| format!("{name} {text}"));
        let time = time.map(|time| time.format("%-d %b %Y, %H:%M:%S UTC").to_string());
        [format!("row {number}")].into_iter().chain(time).chain(texts).join(" · ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_a_row_that_stands_apart() {
        let mut x = (0..20_000).map(|row| f64::from(row).sin()).collect_vec();
        x[12_345] = 1.2;
        let y = (0..20_000).map(|row| f64::from(row).cos()).collect_vec();
        let series = Scatter { table: &Table::default(), x: &x, y: &y }.series("all", &(0..20_000).collect_vec(), 100);
        assert!(series.about.len() < 500 && series.about.contains(&"row 12346".to_owned()));
    }
}
