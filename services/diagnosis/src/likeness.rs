//! What the rows of each class look like, whatever the method: it tells the rows that are unlike every class, and the
//! sensors that speak for a diagnosis.
//!
//! A row's distance is measured to the ray from health through each fault, not to the fault's mean, so a worse case of
//! a known fault is still known.

use rayon::prelude::*;
use subcool_core::Result;
use subcool_numerics::{Matrix, Standardiser, class_means, dot, product};

use crate::examples::{Examples, Inputs, Source, Trial, Trials};
use crate::space::{Space, balanced_covariance, class_offsets};

/// The least variance of any direction, where each column has a variance of 1. It is high, since a relation that held
/// exactly in the training, as between a pressure and its saturation temperature, holds only roughly on another unit.
const FLOOR: f64 = 0.03;
/// The limit is this far beyond the farthest held-out row...
const MARGIN: f64 = 1.25;
/// ...but within these multiples of the distance that 99% of the held-out rows stay within.
const LIMIT_RANGE: (f64, f64) = (2.0, 5.0);
/// A fault's scatter grows with its severity, up to this multiple of the labelled mean.
const MAX_WIDENING_SEVERITY: f64 = 4.0;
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
    /// Without a healthy class, rays have no start, and distances are to the classes' means.
    pub has_rays: bool,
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
    pub(crate) fn fit(trials: &Trials) -> Result<Self> {
        let held_out = |fold: &Trial| Ok(Self::unlimited(&fold.real, trials.healthy)?.nearest(&fold.held_out.inputs));
        let nearest: Vec<Vec<Nearest>> = trials.folds.par_iter().map(held_out).collect::<Result<_>>()?;
        let mut distances: Vec<f64> = nearest.iter().flatten().map(|nearest| nearest.distance).collect();
        distances.sort_unstable_by(f64::total_cmp);
        // Classes with no scatter at all would leave no room for rounding.
        let usual = distances[distances.len() * 99 / 100].max(1.0);
        let limit = (MARGIN * distances[distances.len() - 1]).clamp(LIMIT_RANGE.0 * usual, LIMIT_RANGE.1 * usual);
        Ok(Self { limit, ..Self::unlimited(&trials.last.real, trials.healthy)? })
    }

    fn unlimited(examples: &Examples, healthy: Option<usize>) -> Result<Self> {
        let source = examples.inputs.or_readings(Source::Residuals);
        let (rows, classes) = (&examples.inputs[source], &examples.classes);
        let (space, means) = (Space::whitened(examples, source, healthy, FLOOR)?, class_means(rows, classes));
        let shifts = Matrix::from_fn(means.rows(), means.columns(), |class, column| {
            means[(class, column)] - space.linear.mean[column]
        });
        let (within, overall) = (balanced_covariance(&class_offsets(rows, classes), classes), Standardiser::fit(rows));
        let spread = |(column, scale): (usize, &f64)| within[(column, column)].max(FLOOR * scale * scale).sqrt();
        let spreads = overall.scale.iter().enumerate().map(spread).collect();
        Ok(Self { space, shifts, spreads, limit: f64::INFINITY, has_rays: healthy.is_some() })
    }

    pub(crate) fn nearest(&self, inputs: &Inputs) -> Vec<Nearest> {
        let points = self.space.source_points(inputs);
        let directions = product(self.shifts.view(), self.space.linear.basis.view());
        let reaches: Vec<f64> = directions.iter_rows().map(|direction| dot(direction, direction)).collect();
        let nearest = |(point, overlaps): (&[f64], &[f64])| {
            let length = dot(point, point);
            let to_class = |(class, (&overlap, &reach)): (usize, (&f64, &f64))| {
                let severity = if self.has_rays && reach > 0.0 { (overlap / reach).max(0.0) } else { 1.0 };
                let squared = (length + severity * (severity * reach - 2.0 * overlap)).max(0.0);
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
