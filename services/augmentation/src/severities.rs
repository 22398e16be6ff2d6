//! Synthetic severities: each fault's effect, weaker and stronger, on healthy rows.

use std::ops::Range;

use rand::RngExt;
use subcool_core::{Error, Result, Work};
use subcool_numerics::{Generator, Matrix, NeighbourSearch, Standardiser, class_means, column_means, product, ridge};

use crate::examples::{Examples, thinned};

/// Multiples of the labelled effect. Mild cases are the hard ones to name, but milder than this they are health.
const SEVERITY: Range<f64> = 0.3..1.3;

/// Bounds the size of a stored generator.
const MAX_KEPT_ROWS: usize = 20_000;

/// For each healthy row. It keeps a driver that hardly varies while healthy from being extrapolated.
const RIDGE_PENALTY: f64 = 1e-4;

#[derive(Debug)]
pub(crate) struct Severities {
    pub healthy: Matrix,
    /// Each fault's mean residual or, if there are pairs, the residual that belongs to each healthy row.
    pub residuals: Matrix,
    /// How many pairs each fault has in turn. Empty where any healthy row goes with any fault.
    pub pair_counts: Vec<usize>,
}

impl Severities {
    /// From mean residuals. `drivers` are the columns that state the operating conditions.
    ///
    /// Gives the number among `examples` of each healthy row that it keeps, too.
    pub(crate) fn fit(examples: &Examples, drivers: &[usize]) -> Result<(Self, Vec<usize>)> {
        let kept = healthy_rows(examples)?;
        let means = class_means(&residuals(examples, drivers)?, &examples.classes);
        let residual = |fault, column| if drivers.contains(&column) { 0.0 } else { means[(fault, column)] };
        let residuals = Matrix::from_fn(examples.faults.len(), examples.rows.columns(), residual);
        Ok((Self { healthy: examples.rows.take_rows(&kept), residuals, pair_counts: Vec::new() }, kept))
    }

    /// As [`fit`](Self::fit), but from each faulty row's own difference from the healthy row nearest in `drivers`.
    pub(crate) fn fit_pairs(examples: &Examples, drivers: &[usize], work: &Work) -> Result<(Self, Vec<usize>)> {
        let (rows, candidates) = (&examples.rows, healthy_rows(examples)?);
        let conditions = if drivers.is_empty() { rows.clone() } else { rows.take_columns(drivers) };
        let conditions = Standardiser::fit(&conditions).apply(&conditions).map(|value| value as f32);
        let search = NeighbourSearch::new(conditions.take_rows(&candidates));
        let (mut faulty, mut kept, mut pair_counts) = (Vec::new(), Vec::new(), Vec::new());
        for members in &examples.faults {
            work.check()?;
            let members = thinned(members, MAX_KEPT_ROWS / examples.faults.len());
            let nearest = search.nearest(conditions.take_rows(&members).values(), 1);
            kept.extend(nearest.iter().map(|found| candidates[found[0].row]));
            pair_counts.push(members.len());
            faulty.extend(members);
        }
        let residual = |pair: usize, column| rows[(faulty[pair], column)] - rows[(kept[pair], column)];
        let residuals = Matrix::from_fn(kept.len(), rows.columns(), residual);
        Ok((Self { healthy: rows.take_rows(&kept), residuals, pair_counts }, kept))
    }

    /// Gives the rows, and the healthy row behind each.
    pub(crate) fn sample(&self, fault: usize, count: usize, random: &mut Generator) -> (Matrix, Vec<usize>) {
        let pairs = self.pair_counts.get(fault).map(|count| {
            let first: usize = self.pair_counts[..fault].iter().sum();
            first..first + count
        });
        let choice = pairs.clone().unwrap_or(0..self.healthy.rows());
        let draw = |_| (random.random_range(choice.clone()), random.random_range(SEVERITY));
        let (sources, severities): (Vec<_>, Vec<_>) = (0..count).map(draw).unzip();
        let cell = |row: usize, column| {
            let residual = if pairs.is_some() { sources[row] } else { fault };
            self.healthy[(sources[row], column)] + severities[row] * self.residuals[(residual, column)]
        };
        (Matrix::from_fn(count, self.healthy.columns(), cell), sources)
    }
}

fn healthy_rows(examples: &Examples) -> Result<Vec<usize>> {
    if examples.healthy.is_empty() {
        let message = "synthetic severities are made from healthy rows, and no row has the healthy label";
        return Err(Error::invalid(message).on_field("settings.healthy_label"));
    }
    Ok(thinned(&examples.healthy, MAX_KEPT_ROWS))
}

/// Each row less what healthy rows read at its conditions. Only means are taken of these, so a linear fit is enough.
fn residuals(Examples { rows, healthy, .. }: &Examples, drivers: &[usize]) -> Result<Matrix> {
    let offsets = from_mean_of(rows, healthy);
    if drivers.is_empty() {
        return Ok(offsets);
    }
    let conditions = rows.take_columns(drivers);
    let conditions = from_mean_of(&Standardiser::fit(&conditions).apply(&conditions), healthy);
    let slopes =
        ridge(&conditions.take_rows(healthy), &offsets.take_rows(healthy), RIDGE_PENALTY * healthy.len() as f64)?;
    let expected = product(conditions.view(), slopes.view());
    Ok(Matrix::from_fn(rows.rows(), rows.columns(), |row, column| offsets[(row, column)] - expected[(row, column)]))
}

fn from_mean_of(rows: &Matrix, reference: &[usize]) -> Matrix {
    let mean = column_means(&rows.take_rows(reference));
    Matrix::from_fn(rows.rows(), rows.columns(), |row, column| rows[(row, column)] - mean[column])
}
