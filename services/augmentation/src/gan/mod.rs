//! CLCGAN: a conditional GAN whose generator is also drawn towards a moving centre for each class.

mod architecture;
mod frame;
mod loss;
mod network;
mod training;

use subcool_core::{Result, Work};
use subcool_numerics::{Generator, Matrix};

use self::architecture::{draw_noise, generate};
pub(crate) use self::frame::Frame;
use self::network::Pass;
pub(crate) use self::network::{Layer, Network};
use crate::examples::Examples;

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

/// Generates `noise + network(noise, fault)`, and takes it out of that fault's frame.
#[derive(Debug)]
pub(crate) struct Gan {
    pub network: Network,
    pub frames: Vec<Frame>,
}

impl Gan {
    /// Learns the faults of `examples`. Healthy rows serve only to estimate the covariance.
    pub(crate) fn fit(examples: &Examples, settings: &Settings, work: &Work) -> Result<(Self, Vec<Losses>)> {
        let (frames, whitened): (Vec<_>, Vec<_>) = frame::fit(examples, work)?.into_iter().unzip();
        let (network, losses) = training::train(&whitened, settings, work)?;
        Ok((Self { network, frames }, losses))
    }

    pub(crate) fn sample(&self, fault: usize, count: usize, random: &mut Generator) -> Matrix {
        let mut pass = Pass::new(&self.network, count);
        pass.classes.fill(fault);
        draw_noise(&mut pass, random);
        generate(&self.network, &mut pass);
        self.frames[fault].readings(pass.output())
    }
}
