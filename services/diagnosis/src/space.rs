//! Views of the inputs as points, between which distance means something.

use subcool_core::Result;
use subcool_numerics::{Matrix, Standardiser, Whitener, add_product, class_means, dot, product, symmetric_eigen};

use crate::examples::{Examples, Inputs, Source, balanced_weights};

/// Standardised readings beyond this are glitches, and their squares would overflow the kernels' 32-bit floats.
const FARTHEST: f64 = 1e6;

/// `(source − centre) · basis`, compressed, and then the scaled drivers.
#[derive(Clone, Debug)]
pub(crate) struct Space {
    pub source: Source,
    pub linear: Whitener,
    pub compression: Compression,
    /// One for each driver, or none.
    pub drivers: Vec<DriverScale>,
}

/// Draws far points in, so that a severe fault stays near the milder cases that were learnt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Compression {
    None,
    /// Into a ball of this radius, keeping each point's direction.
    Radial(f64),
    /// Each coordinate by its inverse hyperbolic sine.
    Asinh,
}

/// A driver is held to the learnt range: another unit's residuals are sound at conditions that the training lacked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DriverScale {
    pub lowest: f64,
    pub highest: f64,
    pub centre: f64,
    pub scale: f64,
}

impl Space {
    /// Each column at unit variance. A map keeps its shape, and is scaled as a whole.
    pub(crate) fn standardised(examples: &Examples, source: Source) -> Self {
        let Standardiser { mean, mut scale } = Standardiser::fit(&examples.inputs[source]);
        if source == Source::Map {
            let typical = (dot(&scale, &scale) / scale.len() as f64).sqrt();
            scale.fill(typical);
        }
        Self::scaled(source, mean, &scale)
    }

    pub(crate) fn scaled(source: Source, centre: Vec<f64>, scale: &[f64]) -> Self {
        let basis = Matrix::from_fn(scale.len(), scale.len(), |row, column| f64::from(row == column) / scale[row]);
        Self::linear(source, Whitener { mean: centre, basis })
    }

    /// Whitened by the covariance within the classes, about the healthy mean or else the mean of the classes.
    pub(crate) fn whitened(examples: &Examples, source: Source, healthy: Option<usize>, floor: f64) -> Result<Self> {
        let (rows, classes) = (&examples.inputs[source], &examples.classes);
        let whitener =
            Whitener::by(rows, floor, |scaled| balanced_covariance(&class_offsets(scaled, classes), classes))?;
        let means = class_means(rows, classes);
        let mean = healthy.map_or_else(|| subcool_numerics::column_means(&means), |class| means.row(class).to_vec());
        Ok(Self::linear(source, Whitener { mean, ..whitener }))
    }

    pub(crate) fn linear(source: Source, linear: Whitener) -> Self {
        Self { source, linear, compression: Compression::None, drivers: Vec::new() }
    }

    pub(crate) fn compressed(self, compression: Compression) -> Self {
        Self { compression, ..self }
    }

    /// Appends the drivers, each with a deviation of `weight`.
    pub(crate) fn with_drivers(self, examples: &Examples, weight: f64) -> Self {
        let values = &examples.inputs[Source::Drivers];
        let standard = Standardiser::fit(values);
        let scale = |driver| DriverScale {
            lowest: values.column(driver).fold(f64::INFINITY, f64::min),
            highest: values.column(driver).fold(f64::NEG_INFINITY, f64::max),
            centre: standard.mean[driver],
            scale: standard.scale[driver] / weight,
        };
        Self { drivers: (0..values.columns()).map(scale).collect(), ..self }
    }

    /// The dimensions that come from the source.
    pub(crate) fn source_width(&self) -> usize {
        self.linear.mean.len()
    }

    pub(crate) fn width(&self) -> usize {
        self.source_width() + self.drivers.len()
    }

    pub(crate) fn points(&self, inputs: &Inputs) -> Matrix {
        let points = self.source_points(inputs);
        if self.drivers.is_empty() {
            return points;
        }
        let (drivers, width) = (self.driver_points(inputs), self.source_width());
        Matrix::from_fn(points.rows(), self.width(), |row, column| match column.checked_sub(width) {
            None => points[(row, column)],
            Some(driver) => drivers[(row, driver)],
        })
    }

    pub(crate) fn source_points(&self, inputs: &Inputs) -> Matrix {
        let mut points = self.linear.apply(&inputs[self.source]);
        points.values_mut().iter_mut().for_each(|value| *value = value.clamp(-FARTHEST, FARTHEST));
        match self.compression {
            Compression::None => {}
            Compression::Asinh => points.values_mut().iter_mut().for_each(|value| *value = value.asinh()),
            Compression::Radial(radius) => points.iter_rows_mut().for_each(|point| {
                let shrink = (1.0 + dot(point, point) / (radius * radius)).sqrt().recip();
                point.iter_mut().for_each(|value| *value *= shrink);
            }),
        }
        points
    }

    pub(crate) fn driver_points(&self, inputs: &Inputs) -> Matrix {
        Matrix::from_fn(inputs.rows(), self.drivers.len(), |row, column| {
            let driver = self.drivers[column];
            (inputs[Source::Drivers][(row, column)].min(driver.highest).max(driver.lowest) - driver.centre)
                / driver.scale
        })
    }

    /// Whether a row's drivers lie within the learnt range, or beyond it by at most this share of it.
    pub(crate) fn has_seen(&self, drivers: &[f64], margin: f64) -> bool {
        self.drivers.iter().zip(drivers).all(|(driver, value)| {
            let room = margin * (driver.highest - driver.lowest);
            (driver.lowest - room..=driver.highest + room).contains(value)
        })
    }

    /// Whitens the source's points further.
    pub(crate) fn then(mut self, basis: &Matrix) -> Self {
        self.linear.basis = product(self.linear.basis.view(), basis.view());
        self
    }
}

/// Each row less the mean of its class.
pub(crate) fn class_offsets(rows: &Matrix, classes: &[usize]) -> Matrix {
    let means = class_means(rows, classes);
    Matrix::from_fn(rows.rows(), rows.columns(), |row, column| rows[(row, column)] - means[(classes[row], column)])
}

/// The covariance of `offsets` about zero, with every class counting equally. Pooling by rows would let the plentiful
/// healthy rows hide how the faults vary.
pub(crate) fn balanced_covariance(offsets: &Matrix, classes: &[usize]) -> Matrix {
    let weights = balanced_weights(classes);
    let weighted =
        Matrix::from_fn(offsets.rows(), offsets.columns(), |row, column| weights[row] * offsets[(row, column)]);
    let mut covariance = Matrix::zeros(offsets.columns(), offsets.columns());
    add_product(covariance.values_mut(), 1.0 / offsets.rows() as f64, weighted.view().t(), offsets.view());
    covariance
}

/// The matrix that whitens a positive definite covariance, and the log of its absolute determinant.
pub(crate) fn whiten(covariance: &Matrix) -> Result<(Matrix, f64)> {
    let eigen = symmetric_eigen(covariance)?;
    let scales: Vec<f64> = eigen.values.iter().map(|value| value.max(f64::EPSILON).sqrt().recip()).collect();
    let whitener =
        Matrix::from_fn(scales.len(), scales.len(), |row, column| eigen.vectors[(row, column)] * scales[column]);
    Ok((whitener, scales.iter().map(|scale| scale.ln()).sum()))
}

pub(crate) fn identity(size: usize) -> Matrix {
    Matrix::from_fn(size, size, |row, column| f64::from(row == column))
}

/// The projection that removes whatever the independent `rows` span, and the log of the volume that a density gains by it.
pub(crate) fn ignoring(rows: &Matrix) -> Result<(Matrix, f64)> {
    if rows.rows() == 0 {
        return Ok((identity(rows.columns()), 0.0));
    }
    let (whitener, log_volume) = whiten(&product(rows.view(), rows.view().t()))?;
    let span = product(whitener.view().t(), rows.view());
    let mut projection = identity(rows.columns());
    add_product(projection.values_mut(), -1.0, span.view().t(), span.view());
    Ok((projection, log_volume))
}
