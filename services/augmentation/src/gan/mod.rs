//! CLCGAN: a conditional GAN whose generator is also drawn towards a moving centre for each class.
//!
//! The networks see each row as its offset from its class's mean, whitened by the covariance within the classes.
//! Sensors follow each other closely, and a fault shows in the small ways that they part. A GAN on readings that are
//! merely standardised drowns those in its own noise.

mod architecture;
mod loss;
mod network;
mod training;

use subcool_core::{Result, Work};
use subcool_numerics::{
    Generator, Matrix, Standardiser, class_means, product, symmetric_eigen, within_class_covariance,
};

use self::architecture::{draw_noise, generate};
use self::network::Pass;
pub(crate) use self::network::{Layer, Network};
use crate::examples::Examples;

/// In standardised units. Narrower directions hold only the rounding of constant, duplicate and derived columns.
const MIN_VARIANCE: f64 = 1e-9;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub iterations: usize,
    pub learning_rate: f32,
    /// γ. At 0 this is a plain conditional GAN.
    pub centre_weight: f32,
    /// β. At 0 the centres stay at the real means.
    pub centre_rate: f32,
    pub seed: u64,
}

/// The mean losses of the iterations that led up to `iteration`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Losses {
    pub iteration: usize,
    pub discriminator: f64,
    pub generator: f64,
    pub centre: f64,
}

/// Generates `means[fault] + (scales[fault] ∘ (noise + network(noise, fault))) · colouring`.
#[derive(Debug)]
pub(crate) struct Gan {
    pub network: Network,
    pub means: Matrix,
    pub scales: Matrix,
    pub colouring: Matrix,
}

impl Gan {
    /// Learns the faults of `examples`, whose rows must vary. Healthy rows serve only to estimate the covariance.
    pub(crate) fn fit(examples: &Examples, settings: &Settings, work: &Work) -> Result<(Self, Vec<Losses>)> {
        let Examples { rows, classes, faults, .. } = examples;
        let (whitening, colouring) = whitening_and_colouring(rows, classes)?;
        let fault_numbers: Vec<_> = (0..faults.len()).collect();
        let means = class_means(rows, classes);
        let offsets = Matrix::from_fn(rows.rows(), rows.columns(), |row, column| {
            rows[(row, column)] - means[(classes[row], column)]
        });
        let whitened = product(offsets.view(), whitening.view());
        let scales = class_deviations(&whitened, classes);
        let scaled = Matrix::from_fn(rows.rows(), whitened.columns(), |row, column| {
            (whitened[(row, column)] / scales[(classes[row], column)]) as f32
        });
        let (network, losses) = training::train(&scaled, faults, settings, work)?;
        let [means, scales] = [means, scales].map(|of_classes| of_classes.take_rows(&fault_numbers));
        Ok((Self { network, means, scales, colouring }, losses))
    }

    pub(crate) fn sample(&self, fault: usize, count: usize, random: &mut Generator) -> Matrix {
        let mut pass = Pass::new(&self.network, count);
        pass.classes.fill(fault);
        draw_noise(&mut pass, random);
        generate(&self.network, &mut pass);
        let whitened = Matrix::from_fn(count, self.scales.columns(), |row, column| {
            f64::from(pass.output()[(row, column)]) * self.scales[(fault, column)]
        });
        let offsets = product(whitened.view(), self.colouring.view());
        Matrix::from_fn(count, offsets.columns(), |row, column| self.means[(fault, column)] + offsets[(row, column)])
    }
}

/// The matrices that take offsets into the networks' space and back.
fn whitening_and_colouring(rows: &Matrix, classes: &[usize]) -> Result<(Matrix, Matrix)> {
    let standardiser = Standardiser::fit(rows);
    let covariance = within_class_covariance(&standardiser.apply(rows), classes);
    let eigen = symmetric_eigen(&covariance)?;
    let rank = eigen.values.iter().take_while(|&&variance| variance > MIN_VARIANCE).count().max(1);
    let deviation =
        |sensor: usize, direction: usize| standardiser.scale[sensor] * eigen.values[direction].max(MIN_VARIANCE).sqrt();
    let whitening = Matrix::from_fn(rows.columns(), rank, |sensor, direction| {
        eigen.vectors[(sensor, direction)] / deviation(sensor, direction)
    });
    let colouring = Matrix::from_fn(rank, rows.columns(), |direction, sensor| {
        let varies = covariance[(sensor, sensor)] > f64::EPSILON;
        if varies { eigen.vectors[(sensor, direction)] * deviation(sensor, direction) } else { 0.0 }
    });
    Ok((whitening, colouring))
}

/// Each class's deviation in each column, counting one more row at the pooled deviation of 1 so that none is zero.
fn class_deviations(whitened: &Matrix, classes: &[usize]) -> Matrix {
    let mut variances = class_means(&whitened.map(|offset| offset * offset), classes);
    for (class, variances) in variances.iter_rows_mut().enumerate() {
        let count = classes.iter().filter(|&&of_row| of_row == class).count() as f64;
        variances.iter_mut().for_each(|variance| *variance += count.recip());
    }
    variances.map(f64::sqrt)
}
