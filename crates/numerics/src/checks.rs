//! Turns what callers send into numbers that are safe to compute with.

use std::fmt::Display;
use std::ops::RangeInclusive;

use subcool_core::{Error, Result};

use crate::Matrix;

/// The field `name` of a request's `settings`: `default` if it is zero, and otherwise a `value` that is `allowed`.
pub fn setting<T: Default + Display + PartialOrd>(
    name: &str,
    value: T,
    default: T,
    allowed: RangeInclusive<T>,
) -> Result<T> {
    if value == T::default() {
        return Ok(default);
    }
    if allowed.contains(&value) {
        return Ok(value);
    }
    let (words, low, high) = (name.replace('_', " "), allowed.start(), allowed.end());
    Err(Error::invalid(format!("the {words} must be from {low} to {high}, not {value}"))
        .on_field(format!("settings.{name}")))
}

/// The numbers of the rows that are finite in every one of `columns`, and those rows.
pub fn complete_rows(columns: &[impl AsRef<[f64]>]) -> (Vec<usize>, Matrix) {
    let columns: Vec<&[f64]> = columns.iter().map(AsRef::as_ref).collect();
    let rows = 0..columns.first().map_or(0, |first| first.len());
    let kept: Vec<_> = rows.filter(|&row| columns.iter().all(|column| column[row].is_finite())).collect();
    let matrix = Matrix::from_fn(kept.len(), columns.len(), |row, column| columns[column][kept[row]]);
    (kept, matrix)
}
