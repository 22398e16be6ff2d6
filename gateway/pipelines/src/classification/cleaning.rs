//! Leaves out the columns and rows that would mislead a training.

use std::collections::HashSet;

use subcool_core::{Error, Progress, Result};
use subcool_proto::Labelling;
use subcool_table::{Column, Table};

use super::giveaways::{ROWS_PER_CODE, is_code, is_setting, separates_too_well, usual_range};
use super::healthy::OwnBaseline;
use super::labelled::{Labelled, Remarks};
use super::{Classifiers, leave_out, listed};

const MAX_CLASSES: usize = 64;
const MAX_SENSORS: usize = 512;
/// A reading is an outlier if it lies this many times the width of the classes' usual range beyond that range: far past
/// any fault, so that only a logger's spikes are dropped.
const OUTLYING: f64 = 30.0;
/// A class's usual range leaves out this share of its rows at each end, which is more than spikes ever take.
const SPIKES: f64 = 0.02;
/// The fewest rows that the feature service learns a healthy model from.
const MIN_HEALTHY_ROWS: usize = 40;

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
        baseline: OwnBaseline,
    ) -> Result<(Labelled, Remarks)> {
        let (labelled, mut remarks) = self.labelled(table, labelling, None).await?;
        self.pool
            .fit(&Progress::default(), move |_| Ok((clean(labelled, suspects, baseline, &mut remarks)?, remarks)))
            .await
    }
}

fn clean(mut labelled: Labelled, suspects: Suspects, baseline: OwnBaseline, remarks: &mut Remarks) -> Result<Labelled> {
    let sensors = labelled.readings.columns().len();
    if sensors > MAX_SENSORS {
        let message = format!("there are {sensors} columns of numbers, and a classifier takes at most {MAX_SENSORS}");
        return Err(Error::invalid(message).on_field("rows"));
    }
    check_classes(&mut labelled, remarks)?;
    let by_class = labelled.rows_by_class();
    let is_sparse = |_: &Column, values: &[f64]| {
        by_class.iter().any(|rows| 2 * rows.iter().filter(|&&row| values[row].is_nan()).count() > rows.len())
    };
    drop_columns(&mut labelled, is_sparse, "Left out for being empty in most rows of some class", remarks)?;

    let (mut incomplete, mut outlying) = (vec![false; labelled.rows.len()], vec![false; labelled.rows.len()]);
    for (_, values) in labelled.readings.sensors() {
        let (low, high) = believable_range(values, &by_class);
        for (row, &value) in values.iter().enumerate() {
            incomplete[row] |= value.is_nan();
            outlying[row] |= value < low || value > high;
        }
    }
    let (kept, incomplete_count) =
        (labelled.rows_where(|row| !incomplete[row] && !outlying[row]), incomplete.iter().filter(|&&it| it).count());
    leave_out(&mut remarks.row_use, "bad_data", incomplete_count);
    leave_out(&mut remarks.row_use, "outlier", labelled.rows.len() - kept.len() - incomplete_count);
    let mut labelled = without_units_that_lack_health(labelled.take(&kept), baseline, remarks);
    check_classes(&mut labelled, remarks)?;

    drop_columns(&mut labelled, is_constant, "Left out for being constant", remarks)?;
    check_for_giveaways(&mut labelled, suspects, remarks)?;
    if labelled.healthy().is_none() {
        let label = &labelled.healthy_label;
        remarks.notes.push(format!(
            "No row is labelled `{label}`, so every class counts as a fault. Name the healthy label if there is one."
        ));
    }
    remarks.row_use.used = labelled.rows.len() as u64;
    Ok(labelled)
}

/// Where no unit has healthy rows enough, all stay, to be refused with the reason.
pub(super) fn without_units_that_lack_health(
    labelled: Labelled,
    baseline: OwnBaseline,
    remarks: &mut Remarks,
) -> Labelled {
    let least = if baseline == OwnBaseline::EarlierHalf { 2 * MIN_HEALTHY_ROWS } else { MIN_HEALTHY_ROWS };
    let healthy = labelled.healthy();
    let healthy_rows = |rows: &[usize]| rows.iter().filter(|&&row| Some(labelled.rows[row].class) == healthy).count();
    let (kept, lacking): (Vec<_>, Vec<_>) =
        labelled.rows_by_unit().into_iter().partition(|rows| healthy_rows(rows) >= least);
    if kept.is_empty() || kept.len() == labelled.units.len() {
        return labelled;
    }
    let kept_units: HashSet<usize> = kept.iter().map(|rows| labelled.rows[rows[0]].unit).collect();
    let names = labelled.units.iter().enumerate().filter(|(unit, _)| !kept_units.contains(unit));
    let names: Vec<&String> = names.map(|(_, name)| name).collect();
    remarks
        .notes
        .push(format!("Left out for having under {least} settled healthy rows with every sensor: {}.", listed(&names)));
    leave_out(&mut remarks.row_use, "no_baseline", lacking.iter().map(Vec::len).sum());
    let mut kept = kept.concat();
    kept.sort_unstable();
    labelled.take(&kept)
}

fn check_for_giveaways(labelled: &mut Labelled, suspects: Suspects, remarks: &mut Remarks) -> Result<()> {
    let classes: Vec<usize> = labelled.rows.iter().map(|row| row.class).collect();
    let by_class = labelled.rows_by_class();
    let gives_away =
        |column: &Column, values: &[f64]| is_code(values, &classes) || is_setting(column, values, &by_class);
    if suspects == Suspects::Drop {
        drop_columns(labelled, is_logical, "Left out for being only on or off", remarks)?;
        drop_columns(labelled, gives_away, "Left out for giving the label away", remarks)?;
    }
    let drifted =
        |column: &Column, values: &[f64]| !gives_away(column, values) && separates_too_well(column, values, &by_class);
    let warnings = [
        (columns_where(labelled, gives_away), "a few fixed values tell the class, as a code or a setting does"),
        (
            columns_where(labelled, drifted),
            "alone it tells classes apart suspiciously well, as one does that drifts between runs",
        ),
    ];
    for (names, why) in warnings.into_iter().filter(|(names, _)| !names.is_empty()) {
        remarks.notes.push(format!(
            "May give the label away: {} ({why}). Unless the faults are the cause, the scores are too high: leave it out \
             with --ignore.",
            listed(&names)
        ));
    }
    Ok(())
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

fn columns_where(labelled: &Labelled, holds: impl Fn(&Column, &[f64]) -> bool) -> Vec<String> {
    labelled
        .readings
        .sensors()
        .filter(|(column, values)| holds(column, values))
        .map(|(column, _)| column.name.clone())
        .collect()
}

fn drop_columns(
    labelled: &mut Labelled,
    holds: impl Fn(&Column, &[f64]) -> bool,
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

/// The range is taken class by class, so that a rare fault's readings are no outliers for being far from the rest.
fn believable_range(values: &[f64], by_class: &[Vec<usize>]) -> (f64, f64) {
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    for rows in by_class {
        let usual = usual_range(values, rows, SPIKES);
        (low, high) = (low.min(usual.0), high.max(usual.1));
    }
    // A column that rests at one value, such as a valve's position, has no width to go by.
    let width = if high > low { high - low } else { high.abs().max(100.0) };
    (low - OUTLYING * width, high + OUTLYING * width)
}

/// To single precision, in which loggers write zero as 1e-45.
fn is_constant(_: &Column, values: &[f64]) -> bool {
    values.iter().all(|value| (value - values[0]).abs() <= 1e-9 * values[0].abs().max(1e-9))
}

fn is_logical(_: &Column, values: &[f64]) -> bool {
    let other = values.iter().find(|&&value| value != values[0]);
    values.len() >= 2 * ROWS_PER_CODE && values.iter().all(|value| *value == values[0] || Some(value) == other)
}
