//! Leaves out the columns and rows that would mislead a training.

use std::collections::HashMap;

use subcool_core::{Error, Progress, Result};
use subcool_proto::Labelling;
use subcool_table::Table;

use super::labelled::{Labelled, Remarks};
use super::{Classifiers, leave_out, listed};

const MAX_CLASSES: usize = 64;
/// A reading is wild if it lies this many times the width of the classes' usual range beyond that range.
const WILD: f64 = 30.0;
/// A column with more distinct values than this is a measurement, however well it tells the classes apart.
const MAX_CODES: usize = 64;
/// With fewer rows for each distinct value, values keep to one class by chance.
const ROWS_PER_CODE: usize = 10;

/// What to do with columns that look like settings or labels rather than measurements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Suspects {
    /// The user chose the columns, and is told.
    Keep,
    /// A search for the best few sensors would pick them first.
    Drop,
}

impl Classifiers {
    /// Complete rows of at least two classes, with sensors that vary.
    pub(super) async fn training_rows(
        &self,
        table: &Table,
        labelling: &Labelling,
        suspects: Suspects,
    ) -> Result<(Labelled, Remarks)> {
        let (labelled, mut remarks) = self.labelled(table, labelling, &[]).await?;
        self.pool.fit(&Progress::default(), move |_| Ok((clean(labelled, suspects, &mut remarks)?, remarks))).await
    }
}

fn clean(mut labelled: Labelled, suspects: Suspects, remarks: &mut Remarks) -> Result<Labelled> {
    check_classes(&mut labelled, remarks)?;
    let by_class = labelled.rows_by_class();
    let is_sparse = |values: &[f64]| {
        by_class.iter().any(|rows| 2 * rows.iter().filter(|&&row| values[row].is_nan()).count() > rows.len())
    };
    drop_columns(&mut labelled, is_sparse, "Left out for being empty in most rows of some class", remarks)?;

    let (mut incomplete, mut wild) = (vec![false; labelled.rows.len()], vec![false; labelled.rows.len()]);
    for (_, values) in labelled.readings.sensors() {
        let (low, high) = believable_range(values, &by_class);
        for (row, &value) in values.iter().enumerate() {
            incomplete[row] |= value.is_nan();
            wild[row] |= value < low || value > high;
        }
    }
    let (kept, incomplete_count) =
        (labelled.rows_where(|row| !incomplete[row] && !wild[row]), incomplete.iter().filter(|&&it| it).count());
    leave_out(&mut remarks.row_use, "bad_data", incomplete_count);
    leave_out(&mut remarks.row_use, "outlier", labelled.rows.len() - kept.len() - incomplete_count);
    let mut labelled = labelled.take(&kept);
    check_classes(&mut labelled, remarks)?;

    drop_columns(&mut labelled, is_constant, "Left out for being constant", remarks)?;
    let classes: Vec<usize> = labelled.rows.iter().map(|row| row.class).collect();
    if suspects == Suspects::Drop {
        drop_columns(&mut labelled, is_logical, "Left out for being only on or off", remarks)?;
        drop_columns(
            &mut labelled,
            |values| gives_away(values, &classes),
            "Left out for giving the label away",
            remarks,
        )?;
    } else if let names @ [_, ..] = &columns_where(&labelled, |values| gives_away(values, &classes))[..] {
        remarks
            .notes
            .push(format!("Each value of {} belongs to one class. If that is no sensor, leave it out.", listed(names)));
    }
    if labelled.healthy().is_none() {
        let label = &labelled.healthy_label;
        remarks.notes.push(format!(
            "No row is labelled `{label}`, so every class counts as a fault. Name the healthy label if there is one."
        ));
    }
    remarks.row_use.used = labelled.rows.len() as u64;
    Ok(labelled)
}

fn check_classes(labelled: &mut Labelled, remarks: &mut Remarks) -> Result<()> {
    let emptied = labelled.drop_empty_classes();
    if !emptied.is_empty() {
        remarks
            .notes
            .push(format!("Not learnt, for want of running, settled and complete rows: {}.", listed(&emptied)));
    }
    let problem = match &labelled.classes[..] {
        [] => "no row is running, settled, complete and labelled".to_owned(),
        [only] => format!("every usable row is labelled `{only:.80}`, and a classifier needs at least two classes"),
        many if many.len() > MAX_CLASSES => {
            format!("there are {} labels, and at most {MAX_CLASSES} can be learnt", many.len())
        }
        _ => return Ok(()),
    };
    Err(too_few_rows(&problem, remarks))
}

/// An error that says what became of the rows.
pub(super) fn too_few_rows(problem: &str, remarks: &Remarks) -> Error {
    let left_out = &remarks.row_use.left_out;
    let counts: Vec<String> = left_out.iter().map(|(reason, rows)| format!("{rows} {reason}")).collect();
    let counts = if counts.is_empty() { String::new() } else { format!(" (rows left out: {})", counts.join(", ")) };
    let hint = if left_out.contains_key("transient") {
        "; if the rows are samples known to be settled, say so with --settled"
    } else {
        ""
    };
    Error::invalid(format!("{problem}{counts}{hint}")).on_field("rows")
}

fn columns_where(labelled: &Labelled, holds: impl Fn(&[f64]) -> bool) -> Vec<String> {
    labelled.readings.sensors().filter(|(_, values)| holds(values)).map(|(column, _)| column.name.clone()).collect()
}

fn drop_columns(
    labelled: &mut Labelled,
    holds: impl Fn(&[f64]) -> bool,
    why: &str,
    remarks: &mut Remarks,
) -> Result<()> {
    let names = columns_where(labelled, holds);
    let note = format!("{why}: {}.", listed(&names));
    if names.len() == labelled.readings.columns().len() {
        return Err(Error::invalid(format!("no sensor is left to learn from. {note}")).on_field("rows"));
    }
    labelled.readings = labelled.readings.select(|column| !names.contains(&column.name));
    remarks.notes.extend((!names.is_empty()).then_some(note));
    Ok(())
}

/// The range is taken class by class, so that a rare fault's readings are not wild for being far from the rest.
fn believable_range(values: &[f64], by_class: &[Vec<usize>]) -> (f64, f64) {
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    for rows in by_class {
        let mut found: Vec<f64> = rows.iter().map(|&row| values[row]).filter(|value| !value.is_nan()).collect();
        let (tail, last) = (found.len().div_ceil(50).min((found.len() - 1) / 2), found.len() - 1);
        low = low.min(*found.select_nth_unstable_by(tail, f64::total_cmp).1);
        high = high.max(*found.select_nth_unstable_by(last - tail, f64::total_cmp).1);
    }
    // A column that rests at one value, such as a valve's position, has no width to go by.
    let width = if high > low { high - low } else { high.abs().max(100.0) };
    (low - WILD * width, high + WILD * width)
}

/// To single precision, in which loggers write zero as 1e-45.
fn is_constant(values: &[f64]) -> bool {
    values.iter().all(|value| (value - values[0]).abs() <= 1e-9 * values[0].abs().max(1e-9))
}

fn is_logical(values: &[f64]) -> bool {
    let other = values.iter().find(|&&value| value != values[0]);
    values.len() >= 2 * ROWS_PER_CODE && values.iter().all(|value| *value == values[0] || Some(value) == other)
}

/// Whether the column is a code from which the class can be looked up.
fn gives_away(values: &[f64], classes: &[usize]) -> bool {
    let (mut class_of_code, most) = (HashMap::new(), MAX_CODES.min(values.len() / ROWS_PER_CODE));
    let mut rows = values.iter().zip(classes);
    rows.all(|(value, class)| {
        *class_of_code.entry(value.to_bits()).or_insert(class) == class && class_of_code.len() <= most
    })
}
