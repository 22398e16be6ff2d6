//! Standardising and whitening. All rows must be finite. Variances divide by the number of rows.

use subcool_core::Result;

use crate::{Matrix, product, symmetric_eigen};

/// A column whose deviation is below this share of its mean differs only by rounding.
const CONSTANT: f64 = 1e-12;

/// `(x − mean) / scale`, column by column.
#[derive(Clone, Debug, PartialEq)]
pub struct Standardiser {
    pub mean: Vec<f64>,
    /// The deviation, or 1 for a constant column.
    pub scale: Vec<f64>,
}

impl Standardiser {
    pub fn fit(rows: &Matrix) -> Self {
        let mean = column_means(rows);
        let variance = column_means(&centred(rows, |_| &mean).map(|offset| offset * offset));
        let scale = |(variance, mean): (&f64, &f64)| {
            if variance.sqrt() > CONSTANT * mean.abs().max(CONSTANT) { variance.sqrt() } else { 1.0 }
        };
        Self { scale: variance.iter().zip(&mean).map(scale).collect(), mean }
    }

    pub fn apply(&self, rows: &Matrix) -> Matrix {
        let standardised = |row, column| (rows[(row, column)] - self.mean[column]) / self.scale[column];
        Matrix::from_fn(rows.rows(), rows.columns(), standardised)
    }
}

/// `(x − mean) · basis`, after which Euclidean distance is Mahalanobis distance.
///
/// Columns are standardised first, so their units do not matter. Constant and duplicate columns have eigenvalues of
/// zero, so each is raised to at least `floor`, a variance in standardised units such as 1e-6.
#[derive(Clone, Debug, PartialEq)]
pub struct Whitener {
    pub mean: Vec<f64>,
    /// Square; its columns are the directions of the covariance, the widest first.
    pub basis: Matrix,
}

impl Whitener {
    /// By the covariance of all rows.
    pub fn fit(rows: &Matrix, floor: f64) -> Result<Self> {
        Self::by(rows, floor, covariance)
    }

    /// By the covariance pooled within classes, which are numbered from 0.
    pub fn fit_within_classes(rows: &Matrix, classes: &[usize], floor: f64) -> Result<Self> {
        Self::by(rows, floor, |scaled| within_class_covariance(scaled, classes))
    }

    /// By whatever covariance `estimate` finds in the standardised rows.
    pub fn by(rows: &Matrix, floor: f64, estimate: impl FnOnce(&Matrix) -> Matrix) -> Result<Self> {
        let standardiser = Standardiser::fit(rows);
        let eigen = symmetric_eigen(&estimate(&standardiser.apply(rows)))?;
        let basis = Matrix::from_fn(rows.columns(), rows.columns(), |column, direction| {
            eigen.vectors[(column, direction)]
                / (standardiser.scale[column] * eigen.values[direction].max(floor).sqrt())
        });
        Ok(Self { mean: standardiser.mean, basis })
    }

    pub fn apply(&self, rows: &Matrix) -> Matrix {
        product(centred(rows, |_| &self.mean).view(), self.basis.view())
    }
}

pub fn column_means(rows: &Matrix) -> Vec<f64> {
    let mut sums = vec![0.0; rows.columns()];
    rows.iter_rows().for_each(|row| add(&mut sums, row));
    sums.iter().map(|sum| sum / rows.rows().max(1) as f64).collect()
}

/// One row for each class up to the highest in `classes`; zeros for a class with no rows.
pub fn class_means(rows: &Matrix, classes: &[usize]) -> Matrix {
    let mut counts = vec![0_usize; classes.iter().max().map_or(0, |highest| highest + 1)];
    let mut sums = Matrix::zeros(counts.len(), rows.columns());
    for (row, &class) in rows.iter_rows().zip(classes) {
        counts[class] += 1;
        add(sums.row_mut(class), row);
    }
    Matrix::from_fn(counts.len(), rows.columns(), |class, column| sums[(class, column)] / counts[class].max(1) as f64)
}

pub fn covariance(rows: &Matrix) -> Matrix {
    let mean = column_means(rows);
    mean_outer_product(&centred(rows, |_| &mean))
}

/// The covariance of each row's offset from the mean of its class.
pub fn within_class_covariance(rows: &Matrix, classes: &[usize]) -> Matrix {
    let means = class_means(rows, classes);
    mean_outer_product(&centred(rows, |row| means.row(classes[row])))
}

fn mean_outer_product(offsets: &Matrix) -> Matrix {
    product(offsets.view().t(), offsets.view()).map(|sum| sum / offsets.rows().max(1) as f64)
}

fn centred<'a>(rows: &Matrix, centre: impl Fn(usize) -> &'a [f64]) -> Matrix {
    let mut offsets = rows.clone();
    for (index, row) in offsets.iter_rows_mut().enumerate() {
        row.iter_mut().zip(centre(index)).for_each(|(value, centre)| *value -= centre);
    }
    offsets
}

fn add(sums: &mut [f64], row: &[f64]) {
    sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
}
