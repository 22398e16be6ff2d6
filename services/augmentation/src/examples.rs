//! The labelled rows to learn from.

use std::collections::BTreeMap;

use subcool_core::{Error, Result};
use subcool_numerics::{Matrix, complete_rows};
use subcool_table::Table;

const MAX_SENSORS: usize = 1024;
const MAX_FAULTS: usize = 256;
const MAX_READING: f64 = 1e100;

#[derive(Debug)]
pub(crate) struct Examples {
    /// Finite readings.
    pub rows: Matrix,
    /// The number of each row in the table that it came from.
    pub table_rows: Vec<usize>,
    /// Each row's class. The healthy one comes after the faults.
    pub classes: Vec<usize>,
    /// The faults' labels, sorted.
    pub labels: Vec<String>,
    /// The rows of each fault.
    pub faults: Vec<Vec<usize>>,
    pub healthy: Vec<usize>,
}

impl Examples {
    /// The rows of `table` that have a label and every reading.
    pub(crate) fn of(table: &Table, label_column: &str, healthy_label: &str) -> Result<Self> {
        let refuse = |message: String| Err(Error::invalid(message).on_field("rows"));
        let cells = table.texts(label_column).map_err(|error| error.on_field("settings.label_column"))?;
        let columns: Vec<_> = table.sensors().map(|(_, readings)| readings).collect();
        if !(1..=MAX_SENSORS).contains(&columns.len()) {
            return refuse(format!("there must be 1 to {MAX_SENSORS} columns of numbers, not {}", columns.len()));
        }
        let (complete, rows) = complete_rows(&columns);
        if rows.values().iter().any(|reading| reading.abs() > MAX_READING) {
            return refuse(format!("some readings are beyond ±{MAX_READING:e}, too large to compute with"));
        }
        let label = |index: usize| cells.get(complete[index]).filter(|label| !label.is_empty());
        let (labelled, row_labels): (Vec<_>, Vec<_>) =
            (0..complete.len()).filter_map(|index| Some((index, label(index)?))).unzip();

        let mut members = BTreeMap::<_, Vec<_>>::new();
        row_labels.iter().enumerate().for_each(|(row, &label)| members.entry(label).or_default().push(row));
        let healthy = members.remove(healthy_label).unwrap_or_default();
        if members.is_empty() {
            return refuse(format!(
                "no row has both a reading of every sensor and a label other than `{healthy_label}`"
            ));
        }
        if members.len() > MAX_FAULTS {
            return refuse(format!("`{label_column}` names {} faults; the limit is {MAX_FAULTS}", members.len()));
        }
        let (labels, faults): (Vec<_>, Vec<_>) =
            members.into_iter().map(|(label, rows)| (label.to_owned(), rows)).unzip();
        let mut classes = vec![faults.len(); labelled.len()];
        for (fault, rows) in faults.iter().enumerate() {
            rows.iter().for_each(|&row| classes[row] = fault);
        }
        let table_rows = labelled.iter().map(|&index| complete[index]).collect();
        Ok(Self { rows: rows.take_rows(&labelled), table_rows, classes, labels, faults, healthy })
    }

    /// Fails unless each fault has two rows that differ.
    pub(crate) fn expect_variety(&self) -> Result<()> {
        let is_uniform = |rows: &Vec<usize>| rows.iter().all(|&row| self.rows.row(row) == self.rows.row(rows[0]));
        let Some(fault) = self.faults.iter().position(is_uniform) else { return Ok(()) };
        let label = &self.labels[fault];
        Err(Error::invalid(format!("`{label}` has only one distinct row, and a GAN needs at least two"))
            .on_field("rows"))
    }
}

/// At most `count` of `rows`, evenly spaced.
pub(crate) fn thinned(rows: &[usize], count: usize) -> Vec<usize> {
    let count = count.min(rows.len());
    (0..count).map(|index| rows[index * rows.len() / count]).collect()
}
