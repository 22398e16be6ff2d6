//! Puts rows in time order, each time once.

use subcool_core::{Error, Millis, Result};
use subcool_table::{NO_TIME, Table};

/// The rows later than `last`, rising, with the first of any that share a time. `None` if that is `table` as it is.
pub(super) fn after(table: &Table, last: Option<Millis>) -> Result<Option<Table>> {
    let Some(times) = table.time() else { return Ok(None) };
    if let Some(row) = times.iter().position(|&time| time == NO_TIME) {
        return Err(Error::invalid(format!("the time of row {} is empty", row + 1)).on_field("rows"));
    }
    if times.is_sorted_by(|a, b| a < b) && times.first().is_none_or(|&first| Some(first) > last) {
        return Ok(None);
    }
    let mut rows: Vec<_> = (0..times.len()).filter(|&row| Some(times[row]) > last).collect();
    rows.sort_by_key(|&row| times[row]);
    rows.dedup_by_key(|row| times[*row]);
    Ok(Some(table.take(&rows)))
}
