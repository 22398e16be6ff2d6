//! The linear step of every map, after which the chosen metric is plain Euclidean distance.

use subcool_core::{Error, Result};
use subcool_numerics::{Matrix, Standardiser, Whitener, column_means, covariance, product, symmetric_eigen};

/// Whitening stretches no direction as if it were narrower than a hundredth of a sensor's deviation. Below that lies
/// the rounding of duplicate and derived columns.
const VARIANCE_FLOOR: f64 = 1e-4;

/// Keeps the squared distances of a logger's spike within `f32`.
const MAX_COORDINATE: f64 = 1e15;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Metric<'a> {
    Euclidean,
    Mahalanobis,
    /// With each row's class, numbered from 0, where it has one.
    WithinClass(&'a [Option<usize>]),
}

/// `(x − mean) · basis`. The columns of the result are principal components, the widest first.
#[derive(Clone, Debug)]
pub(crate) struct Projection {
    pub mean: Vec<f64>,
    pub basis: Matrix,
}

impl Projection {
    /// Gives each component's share of the variance too.
    pub(crate) fn fit(rows: &Matrix, metric: Metric) -> Result<(Self, Vec<f64>)> {
        let width = rows.columns();
        let scaling = match metric {
            Metric::Euclidean => {
                let Standardiser { scale, .. } = Standardiser::fit(rows);
                Matrix::from_fn(width, width, |row, column| if row == column { scale[row].recip() } else { 0.0 })
            }
            Metric::Mahalanobis => {
                expect_enough(rows.rows(), width + 1)?;
                Whitener::fit(rows, VARIANCE_FLOOR)?.basis
            }
            Metric::WithinClass(classes) => {
                let labelled = classes.iter().enumerate().filter_map(|(row, class)| Some((row, (*class)?)));
                let (labelled, classes): (Vec<_>, Vec<_>) = labelled.unzip();
                expect_enough(labelled.len(), width + classes.iter().max().map_or(1, |last| last + 1))?;
                Whitener::fit_within_classes(&rows.take_rows(&labelled), &classes, VARIANCE_FLOOR)?.basis
            }
        };
        let scaled = product(product(scaling.view().t(), covariance(rows).view()).view(), scaling.view());
        let components = symmetric_eigen(&scaled)?;
        let total: f64 = components.values.iter().sum();
        let basis = match metric {
            // All directions are now equally wide, so they keep the order that they had before whitening.
            Metric::Mahalanobis => scaling,
            _ => product(scaling.view(), components.vectors.view()),
        };
        let shares = components.values.iter().map(|variance| variance.max(0.0) / total).collect();
        Ok((Self { mean: column_means(rows), basis }, shares))
    }

    /// The first `count` components, with zeros for any that there are not.
    pub(crate) fn leading(&self, count: usize) -> Self {
        let cell = |row, column| self.basis.row(row).get(column).copied().unwrap_or(0.0);
        Self { mean: self.mean.clone(), basis: Matrix::from_fn(self.basis.rows(), count, cell) }
    }

    /// Works row by row, since the rounding of a matrix product depends on how many rows it has.
    pub(crate) fn apply(&self, rows: &Matrix) -> Matrix<f32> {
        let mut projected = Matrix::zeros(rows.rows(), self.basis.columns());
        let mut sums = vec![0.0; self.basis.columns()];
        for (row, out) in rows.iter_rows().zip(projected.iter_rows_mut()) {
            sums.fill(0.0);
            for ((reading, mean), weights) in row.iter().zip(&self.mean).zip(self.basis.iter_rows()) {
                let offset = reading - mean;
                sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += offset * weight);
            }
            for (out, sum) in out.iter_mut().zip(&sums) {
                *out = sum.abs().min(MAX_COORDINATE).copysign(*sum) as f32;
            }
        }
        projected
    }
}

/// With fewer rows, whitening sets them all equally far apart.
fn expect_enough(rows: usize, floor: usize) -> Result<()> {
    if rows > floor {
        return Ok(());
    }
    let message = format!(
        "this metric needs more than {floor} rows to estimate the sensors' covariance, and has {rows}; \
         use the euclidean metric or fewer sensors"
    );
    Err(Error::invalid(message).on_field("settings.metric"))
}
