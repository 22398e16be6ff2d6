//! Which rows and columns a call uses.

use subcool_core::{Error, Result, State};
use subcool_proto::RowUse;
use subcool_table::{NO_TIME, Table, Texts, Values};

use super::{leave_out, listed};

/// Counts the rows whose state is no verdict as left out.
pub(super) fn row_use(states: &[State]) -> RowUse {
    let mut row_use = RowUse::default();
    for state in [State::Off, State::Transient, State::OutOfRange, State::BadData] {
        leave_out(&mut row_use, state.into(), states.iter().filter(|&&found| found == state).count());
    }
    row_use
}

/// A column that names things, or `None` if `name` is empty. Numbers become their text.
pub(super) fn naming_column(rows: &Table, name: &str, field: &str) -> Result<Option<Texts>> {
    if name.is_empty() {
        return Ok(None);
    }
    match rows.column(name).map(|column| &column.values) {
        Some(Values::Texts(texts)) => Ok(Some(texts.iter().collect())),
        Some(Values::Numbers(numbers)) => {
            Ok(Some(numbers.iter().map(|number| (!number.is_nan()).then(|| number.to_string())).collect()))
        }
        Some(Values::Times(times)) => {
            Ok(Some(times.iter().map(|&time| (time != NO_TIME).then(|| time.to_string())).collect()))
        }
        None => {
            let names: Vec<&str> = rows.columns().iter().map(|column| column.name.as_str()).collect();
            Err(Error::invalid(format!("there is no column `{name:.80}` among {}", listed(&names))).on_field(field))
        }
    }
}
