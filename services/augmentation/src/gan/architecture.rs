//! The shapes of the two networks.

use rand::RngExt;
use rand_distr::StandardNormal;
use subcool_numerics::Generator;

use super::network::{Layer, Network, Pass};

/// Noise → 256 → 128 → `width`, with the class fed to every layer.
pub(super) fn generator(width: usize, classes: usize, random: &mut Generator) -> Network {
    let noise = width.max(128);
    let mut first = Layer::random(noise, 256, classes, 1.0, random);
    // The noise that is passed on is what the network has to bend, so it starts with as much say as all the rest.
    let emphasis = (noise as f32 / width as f32).sqrt();
    first.weights.iter_rows_mut().take(width).flatten().for_each(|weight| *weight *= emphasis);
    let hidden = Layer::random(256, 128, classes, 1.0, random);
    Network { layers: vec![first, hidden, Layer::random(128, width, classes, 0.1, random)] }
}

/// A row and its class → 256 → 64 → 32 → a score for being real, and a logit for each class.
pub(super) fn discriminator(width: usize, classes: usize, random: &mut Generator) -> Network {
    let shapes = [(width, 256, classes), (256, 64, 1), (64, 32, 1), (32, 1 + classes, 1)];
    Network { layers: shapes.map(|(inputs, outputs, fed)| Layer::random(inputs, outputs, fed, 1.0, random)).into() }
}

pub(super) fn draw_noise(pass: &mut Pass, random: &mut Generator) {
    pass.input().values_mut().fill_with(|| random.sample(StandardNormal));
}

/// Adds the generator's output, which is small at first, to its noise. It thus starts as a Gaussian with each fault's
/// mean and covariance, and the few real rows have only to teach it how the fault departs from that.
pub(super) fn generate(generator: &Network, pass: &mut Pass) {
    generator.forward(pass);
    pass.add_input_to_output();
}
