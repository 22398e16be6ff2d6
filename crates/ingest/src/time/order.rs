//! The order of day, month and year, which only the whole column can show.

use chrono::NaiveDate;
use itertools::Itertools;
use subcool_core::{DAY, Error, Millis, Result};

use crate::grid::Grid;
use crate::options::DateOrder;
use crate::spelling::{Date, DateForm, Stamp};

/// Controllers with no set clock write dates such as 1970-01-01 and 1900-01-00.
const YEARS: std::ops::Range<i32> = 1980..2200;

/// The start of `date`, as if its zone were UTC.
pub(super) fn midnight(date: Date, order: DateOrder) -> Option<Millis> {
    let [year, month, day] = arrange(date, order)?;
    let year = i32::from(year)
        + if year >= 100 {
            0
        } else if year < 69 {
            2000
        } else {
            1900
        };
    let date = NaiveDate::from_ymd_opt(year, month.into(), day.into()).filter(|_| YEARS.contains(&year))?;
    Some(Millis::from(date.to_epoch_days()) * DAY)
}

fn arrange(Date { parts: [a, b, c], form }: Date, order: DateOrder) -> Option<[u16; 3]> {
    match (form, order) {
        (DateForm::Settled, _) | (DateForm::Open, DateOrder::Ymd) => Some([a, b, c]),
        (DateForm::YearLast, DateOrder::Ymd) => None,
        (_, DateOrder::Mdy) => Some([c, a, b]),
        (_, DateOrder::Dmy) => Some([c, b, a]),
    }
}

/// The one order that fits the column, or `None` if the order makes no difference.
pub(super) fn decide(grid: &Grid) -> Result<Option<DateOrder>> {
    let unsettled = grid.stamps.iter().enumerate().filter_map(|(row, stamp)| match stamp {
        Stamp::Calendar { date, .. } if date.form != DateForm::Settled => Some((row, *date)),
        _ => None,
    });
    // Each run of one date, as its count of rows, its first row and the date.
    let runs: Vec<_> =
        unsettled.dedup_by_with_count(|a, b| a.1 == b.1).map(|(rows, (row, date))| (rows, row, date)).collect();
    let fitting = |order| runs.iter().filter(move |run| midnight(run.2, order).is_some());
    let is_sensible = |&order: &DateOrder| {
        let distinct =
            |part: usize| fitting(order).filter_map(|run| Some(arrange(run.2, order)?[part])).unique().count();
        distinct(0) <= distinct(2).max(distinct(1))
    };
    let orders = [DateOrder::Mdy, DateOrder::Dmy, DateOrder::Ymd].into_iter().filter(is_sensible);
    let best = orders.max_set_by_key(|&order| fitting(order).map(|run| run.0).sum::<usize>());
    let Some(&order) = best.first() else { return Ok(None) };
    let quote = |&(_, row, date): &(usize, usize, Date)| {
        format!("{:02}/{:02}/{:02} on line {}", date.parts[0], date.parts[1], date.parts[2], grid.line(row))
    };
    if let Some(run) = runs.iter().find(|run| !best.iter().map(|&order| midnight(run.2, order)).all_equal()) {
        return Err(Error::invalid(format!(
            "the dates do not show the order of day and month, as in {}; give --date-order {}",
            quote(run),
            best.iter().join(" or ")
        )));
    }
    let other = if order == DateOrder::Mdy { DateOrder::Dmy } else { DateOrder::Mdy };
    let only = |order, other| fitting(order).filter(move |run| midnight(run.2, other).is_none());
    let rows_only = |order, other| only(order, other).map(|run| run.0).sum::<usize>();
    // A stray date that fits only the other order is garbled, but many of them mean that the orders are mixed.
    if let Some(run) = only(other, order).next().filter(|_| 10 * rows_only(other, order) > rows_only(order, other)) {
        return Err(Error::invalid(format!(
            "the dates mix two orders of day and month: most are {order}, but not {}; --date-order picks one",
            quote(run)
        )));
    }
    Ok((best.len() == 1).then_some(order))
}

/// Whether a spreadsheet has read the dates that it could in the wrong order, and left the others as text.
///
/// It makes 07/09 of 09/07 but cannot take 13/07. The rows then jump by months, and run on once that is undone.
pub(super) fn is_half_converted(grid: &Grid, order: DateOrder) -> bool {
    let dates =
        grid.stamps.iter().filter_map(|it| if let Stamp::Calendar { date, .. } = it { Some(*date) } else { None });
    let dates = dates.dedup().collect_vec();
    let travel = |change: fn(Date) -> Date| {
        let days = dates.iter().filter_map(|&date| midnight(change(date), order));
        days.tuple_windows().map(|(before, after)| (after - before).abs()).sum::<Millis>()
    };
    let (converted, texts): (Vec<Date>, Vec<Date>) = dates.iter().partition(|date| date.form == DateForm::Settled);
    !texts.is_empty() && converted.iter().all(|date| date.parts[2] <= 12) && travel(swapped) < travel(|date| date)
}

/// A converted date with its day and month put back.
pub(super) fn swapped(date: Date) -> Date {
    match date {
        Date { parts: [year, month, day @ ..=12], form: form @ DateForm::Settled } => {
            Date { parts: [year, day, month], form }
        }
        _ => date,
    }
}
