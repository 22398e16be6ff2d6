//! What a column's first cells look like.

use itertools::Itertools;

use crate::options::DecimalMark;
use crate::spelling::number::{is_number, split};
use crate::spelling::{Measure, Stamp, is_state};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Look {
    DateAndTime,
    Date,
    TimeOfDay,
    Empty,
    Numbers,
    /// Numbers that could be seconds since 1970, or parts of seconds.
    EpochNumbers,
    /// Numbers that could be a spreadsheet's dates.
    DayNumbers,
    /// Words such as On and Cool.
    States,
    /// Units of measure.
    Measures,
    Words,
    /// Cells of a type that has no text.
    Nothing,
}

impl Look {
    /// `cells` are not empty strings.
    pub(crate) fn of(cells: &[&str]) -> Self {
        // A fleet has thousands of files, and a column of words mostly repeats one.
        let runs = cells.iter().dedup_with_count().collect_vec();
        let mostly = |holds: &dyn Fn(&str) -> bool| {
            2 * runs.iter().filter(|(_, cell)| holds(cell)).map(|(count, _)| count).sum::<usize>() > cells.len()
        };
        let millis = |cell: &str| match Stamp::parse(cell.as_bytes()) {
            Stamp::Calendar { millis, .. } => Some(millis),
            _ => None,
        };
        let Some(middle) = cells.get(cells.len() / 2) else { return Self::Empty };
        if mostly(&is_number) {
            let looks =
                [DecimalMark::Point, DecimalMark::Comma].map(|mark| Self::of_number(split(middle, Some(mark)).0));
            if looks[0] == Self::Numbers { looks[1] } else { looks[0] }
        } else if mostly(&|cell| millis(cell).is_some()) {
            if cells.iter().all(|cell| millis(cell).unwrap_or(0) == 0) { Self::Date } else { Self::DateAndTime }
        } else if mostly(&|cell| Stamp::parse_time_of_day(cell.as_bytes()).is_some()) {
            Self::TimeOfDay
        } else if mostly(&is_state) {
            Self::States
        } else if mostly(&|cell| cell.len() > 1 && Measure::parse(cell).is_some())
            || cells.iter().all(|cell| ["C", "F", "K"].contains(cell))
        {
            Self::Measures
        } else {
            Self::Words
        }
    }

    /// The look of a column that holds `number`. Times are expected from 2001 to 2049.
    pub(crate) fn of_number(number: f64) -> Self {
        if [1.0, 1e3, 1e6, 1e9].iter().any(|parts| (1e9..2.5e9).contains(&(number / parts))) {
            Self::EpochNumbers
        } else if (36_892.0..54_789.0).contains(&number) {
            Self::DayNumbers
        } else {
            Self::Numbers
        }
    }

    pub(crate) fn is_numbers(self) -> bool {
        matches!(self, Self::Numbers | Self::EpochNumbers | Self::DayNumbers)
    }
}
