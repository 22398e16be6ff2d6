//! What the rows of each class look like, whatever the method: it tells the rows that are unlike every class, and the
//! sensors that speak for a diagnosis.
//!
//! A row's distance is measured to the line from health through each fault, not to the fault's mean, so a worse case of
//! a known fault is still known. The limit is wide enough for another machine; see `shapes` for the finer test.

use rayon::prelude::*;
use subcool_core::Result;
use subcool_numerics::{Matrix, Standardiser, Whitener, class_means, column_means, dot, product};

use crate::directions::Line;
use crate::examples::{Examples, Inputs, Source, Trial, Trials, balanced_quantile, held_out_classes};
use crate::space::{Space, balanced_covariance, class_offsets, ignoring};

/// The least variance of any direction, where each column has a variance of 1.
const FLOOR: f64 = 1e-3;
/// Each column is given this multiple of its scatter as noise of its own, since a relation that held exactly in the
/// training, as between a pressure and its saturation temperature, holds only roughly on another unit.
const OWN_NOISE: f64 = 4.0;
/// The limit is a multiple of the distance that a share of the held-out rows stay within. The farthest rows are no
/// guide: one spike would let every strange fault pass.
const LIMIT: (f64, f64) = (2.5, 0.99);
/// A fault's scatter grows with its severity, up to this multiple of the labelled mean.
const MAX_WIDENING_SEVERITY: f64 = 2.0;
/// In naming sensors, the least variance of a column within a class, as a share of its whole variance.
const LEAST_SPREAD: f64 = 0.03;
/// A sensor is named if it weighs at least this share of the weightiest.
const NOTABLE: f64 = 0.1;

/// The most sensors that are named for one row.
pub(crate) const MAX_SIGNS: usize = 3;

#[derive(Clone, Debug)]
pub(crate) struct Likeness {
    pub space: Space,
    /// Each class's mean, less the space's centre.
    pub shifts: Matrix,
    /// Each column's deviation within a class.
    pub spreads: Vec<f64>,
    pub limit: f64,
    /// Without a healthy class, faults have no direction, and distances are to the classes' means.
    pub has_health: bool,
}

/// The closest point of any class to a row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Nearest {
    class: usize,
    severity: f64,
    pub distance: f64,
}

/// A column that reads high or low.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sign {
    pub column: usize,
    pub is_high: bool,
}

/// The weightiest first.
pub(crate) type Signs = [Option<Sign>; MAX_SIGNS];

impl Likeness {
    /// Also tells which held-out rows of the folds are unlike every class.
    pub(crate) fn fit(trials: &Trials) -> Result<(Self, Vec<bool>)> {
        let held_out = |fold: &Trial| Ok(Self::unlimited(&fold.real, trials.healthy)?.nearest(&fold.held_out.inputs));
        let nearest: Vec<Vec<Nearest>> = trials.folds.par_iter().map(held_out).collect::<Result<_>>()?;
        let distances: Vec<f64> = nearest.iter().flatten().map(|nearest| nearest.distance).collect();
        // Classes with no scatter at all would leave no room for rounding.
        let limit = LIMIT.0 * balanced_quantile(&distances, &held_out_classes(&trials.folds), LIMIT.1).max(1.0);
        let are_strange = distances.iter().map(|&distance| distance > limit).collect();
        Ok((Self { limit, ..Self::unlimited(&trials.last.real, trials.healthy)? }, are_strange))
    }

    /// Measures and names only the other columns.
    pub(crate) fn without(&self, columns: &[usize]) -> Result<Self> {
        let (projection, _) = ignoring(&self.space.linear.basis.take_rows(columns))?;
        let mut narrow = Self { space: self.space.clone().then(&projection), ..self.clone() };
        columns.iter().for_each(|&column| narrow.spreads[column] = f64::INFINITY);
        Ok(narrow)
    }

    fn unlimited(examples: &Examples, healthy: Option<usize>) -> Result<Self> {
        let source = examples.inputs.or_readings(Source::Residuals);
        let (rows, classes) = (&examples.inputs[source], &examples.classes);
        let means = class_means(rows, classes);
        let centre = healthy.map_or_else(|| column_means(&means), |class| means.row(class).to_vec());
        let shifts =
            Matrix::from_fn(means.rows(), means.columns(), |class, column| means[(class, column)] - centre[column]);
        let (overall, mut offsets) = (Standardiser::fit(rows).scale, class_offsets(rows, classes));
        let within = balanced_covariance(&offsets, classes);
        let spread = |(column, scale): (usize, &f64)| within[(column, column)].max(LEAST_SPREAD * scale * scale).sqrt();
        let spreads = overall.iter().enumerate().map(spread).collect();

        let mut basis = whitening(rows, &offsets, classes, &overall)?;
        if healthy.is_some() {
            // Scatter along a fault's direction is severity. Taken for noise, it would blunt that direction for every class.
            remove_severities(&mut offsets, classes, &shifts, &basis);
            basis = whitening(rows, &offsets, classes, &overall)?;
        }
        let space = Space::linear(source, Whitener { mean: centre, basis });
        Ok(Self { space, shifts, spreads, limit: f64::INFINITY, has_health: healthy.is_some() })
    }

    pub(crate) fn nearest(&self, inputs: &Inputs) -> Vec<Nearest> {
        let points = self.space.source_points(inputs);
        let directions = product(self.shifts.view(), self.space.linear.basis.view());
        let reaches: Vec<f64> = directions.iter_rows().map(|direction| dot(direction, direction)).collect();
        let nearest = |(point, overlaps): (&[f64], &[f64])| {
            let length = dot(point, point);
            let to_class = |(class, (&overlap, &reach)): (usize, (&f64, &f64))| {
                let severity = if self.has_health && reach > 0.0 { (overlap / reach).max(0.0) } else { 1.0 };
                let squared = Line { length, overlap, reach }.squared_offset(severity);
                (squared / severity.clamp(1.0, MAX_WIDENING_SEVERITY), class, severity)
            };
            let all = overlaps.iter().zip(&reaches).enumerate().map(to_class);
            let (squared, class, severity) = all.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are classes");
            Nearest { class, severity, distance: squared.sqrt() }
        };
        points.iter_rows().zip(product(points.view(), directions.view().t()).iter_rows()).map(nearest).collect()
    }

    /// The columns of a row that depart most from health in the way that the rows of `class` do.
    pub(crate) fn signs_of(&self, class: usize, inputs: &Inputs, row: usize) -> Signs {
        let columns = self.departures(inputs, row).zip(self.shifts.row(class)).zip(&self.spreads);
        weightiest(columns.map(|((departure, shift), spread)| (departure * shift / (spread * spread), departure)))
    }

    /// The columns of a row that its nearest class explains least.
    pub(crate) fn unexplained(&self, nearest: Nearest, inputs: &Inputs, row: usize) -> Signs {
        let columns = self.departures(inputs, row).zip(self.shifts.row(nearest.class)).zip(&self.spreads);
        let offsets = columns.map(|((departure, shift), spread)| (departure - nearest.severity * shift) / spread);
        weightiest(offsets.map(|offset| (offset * offset, offset)))
    }

    fn departures(&self, inputs: &Inputs, row: usize) -> impl Iterator<Item = f64> {
        inputs[self.space.source].row(row).iter().zip(&self.space.linear.mean).map(|(value, centre)| value - centre)
    }
}

/// The basis in which `offsets` are white. `overall` holds the deviations of `rows`.
fn whitening(rows: &Matrix, offsets: &Matrix, classes: &[usize], overall: &[f64]) -> Result<Matrix> {
    let noise = balanced_covariance(offsets, classes);
    let scaled = |row, column| {
        (1.0 + OWN_NOISE * f64::from(row == column)) * noise[(row, column)] / (overall[row] * overall[column])
    };
    Ok(Whitener::by(rows, FLOOR, |_| Matrix::from_fn(overall.len(), overall.len(), scaled))?.basis)
}

/// Turns each row's offset from its class's mean into its offset from that class's line from health.
fn remove_severities(offsets: &mut Matrix, classes: &[usize], shifts: &Matrix, basis: &Matrix) {
    let (points, directions) = (product(offsets.view(), basis.view()), product(shifts.view(), basis.view()));
    for ((offset, point), &class) in offsets.iter_rows_mut().zip(points.iter_rows()).zip(classes) {
        let direction = directions.row(class);
        let excess = (dot(point, direction) / dot(direction, direction).max(f64::EPSILON)).max(-1.0);
        offset.iter_mut().zip(shifts.row(class)).for_each(|(offset, shift)| *offset -= excess * shift);
    }
}

/// From each column's weight and departure.
fn weightiest(columns: impl Iterator<Item = (f64, f64)>) -> Signs {
    let mut top = [(0.0, None); MAX_SIGNS];
    for (column, (weight, departure)) in columns.enumerate() {
        let mut entry = (weight, Some(Sign { column, is_high: departure > 0.0 }));
        for place in &mut top {
            if entry.0 > place.0 {
                std::mem::swap(place, &mut entry);
            }
        }
    }
    top.map(|(weight, sign)| sign.filter(|_| weight >= NOTABLE * top[0].0))
}
