//! The coordinates in which the networks see a fault's rows: whitened offsets from its mean.
//!
//! Sensors follow each other closely, and a fault shows in the small ways that they part. A GAN on readings that are
//! merely standardised drowns those in its own noise.

use subcool_core::{Error, Result, Work};
use subcool_numerics::{
    Eigen, Matrix, Standardiser, column_means, covariance, product, symmetric_eigen, within_class_covariance,
};

use crate::examples::Examples;

/// In standardised units. Narrower directions hold only the rounding of constant, duplicate and derived columns.
const MIN_VARIANCE: f64 = 1e-9;

/// A fault has too few rows for a covariance of its own, so the pooled one is added as this many rows per direction.
const POOLED_ROWS_PER_DIRECTION: f64 = 0.25;

/// Bounds the size of a stored generator.
const MAX_CELLS: usize = 1 << 23;

/// A row of readings is `mean + coordinates · colouring`.
#[derive(Debug)]
pub(crate) struct Frame {
    pub mean: Vec<f64>,
    pub colouring: Matrix,
}

impl Frame {
    pub(super) fn readings(&self, coordinates: &Matrix<f32>) -> Matrix {
        let offsets = product(coordinates.map(f64::from).view(), self.colouring.view());
        Matrix::from_fn(offsets.rows(), offsets.columns(), |row, sensor| self.mean[sensor] + offsets[(row, sensor)])
    }
}

/// Each fault's frame, and the coordinates of its rows there.
pub(super) fn fit(examples: &Examples, work: &Work) -> Result<Vec<(Frame, Matrix<f32>)>> {
    let (faults, sensors) = (examples.faults.len(), examples.rows.columns());
    if faults * sensors * sensors > MAX_CELLS {
        let message = format!("a GAN of {faults} faults takes at most {} sensors", (MAX_CELLS / faults).isqrt());
        return Err(Error::invalid(message).on_field("rows"));
    }
    let pooled = Whitening::pooled(examples)?;
    let of_fault = |members: &Vec<usize>| {
        work.check()?;
        let rows = examples.rows.take_rows(members);
        let mean = column_means(&rows);
        let offsets = Matrix::from_fn(rows.rows(), sensors, |row, sensor| rows[(row, sensor)] - mean[sensor]);
        let offsets = product(offsets.view(), pooled.forth.view());
        let own = Whitening::shrunk(&offsets)?;
        let frame = Frame { mean, colouring: product(own.back.view(), pooled.back.view()) };
        Ok((frame, product(offsets.view(), own.forth.view()).map(|value| value as f32)))
    };
    examples.faults.iter().map(of_fault).collect()
}

/// The matrices that take offsets to unit covariance, and back.
struct Whitening {
    forth: Matrix,
    back: Matrix,
}

impl Whitening {
    /// By the covariance within all classes.
    fn pooled(Examples { rows, classes, .. }: &Examples) -> Result<Self> {
        let standardiser = Standardiser::fit(rows);
        let covariance = within_class_covariance(&standardiser.apply(rows), classes);
        let Self { mut forth, mut back } = Self::along(&symmetric_eigen(&covariance)?);
        for (sensor, &scale) in standardiser.scale.iter().enumerate() {
            forth.row_mut(sensor).iter_mut().for_each(|weight| *weight /= scale);
            // Rounding must not stir a sensor that is constant in every class.
            let scale = if covariance[(sensor, sensor)] > f64::EPSILON { scale } else { 0.0 };
            back.iter_rows_mut().for_each(|weights| weights[sensor] *= scale);
        }
        Ok(Self { forth, back })
    }

    /// By the covariance of `offsets`, drawn towards the identity.
    fn shrunk(offsets: &Matrix) -> Result<Self> {
        let mut eigen = symmetric_eigen(&covariance(offsets))?;
        let (own, pooled) = (offsets.rows() as f64, POOLED_ROWS_PER_DIRECTION * offsets.columns() as f64);
        eigen.values.iter_mut().for_each(|variance| *variance = (own * *variance + pooled) / (own - 1.0 + pooled));
        Ok(Self::along(&eigen))
    }

    fn along(Eigen { values, vectors }: &Eigen) -> Self {
        let rank = values.iter().take_while(|&&variance| variance > MIN_VARIANCE).count().max(1);
        let deviation = |direction: usize| values[direction].max(MIN_VARIANCE).sqrt();
        Self {
            forth: Matrix::from_fn(vectors.rows(), rank, |row, direction| {
                vectors[(row, direction)] / deviation(direction)
            }),
            back: Matrix::from_fn(rank, vectors.rows(), |direction, row| {
                vectors[(row, direction)] * deviation(direction)
            }),
        }
    }
}
