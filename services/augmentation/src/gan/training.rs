//! The contest between generator and discriminator.

use rand::RngExt;
use subcool_core::{Error, Result, Work};
use subcool_numerics::{Generator, Matrix, seeded};

use super::architecture::{discriminator, draw_noise, generate, generator};
use super::network::{Learner, Network, Pass};
use super::{Losses, Settings, loss};

/// About as many rows as a fault has.
const BATCH: usize = 64;
/// For each step of the generator. The method asks for more than one, and each costs time.
const DISCRIMINATOR_STEPS: usize = 2;
const MAX_LOSS_POINTS: usize = 200;
/// Iterations. A discriminator that has only begun to learn drives the generator far off its good start.
const WARM_UP: f32 = 600.0;

/// The discriminator sees every row through uniform noise of up to this size (Sønderby et al., 2017). Otherwise it
/// learns a few real rows by heart, or chases the generator from one group of them to the next.
const BLUR: f32 = 0.75;

/// Trains a generator of the `real` rows of each class, whose means are zero.
pub(super) fn train(real: &[Matrix<f32>], settings: &Settings, work: &Work) -> Result<(Network, Vec<Losses>)> {
    let mut contest = Contest::new(real, settings);
    let stride = settings.iterations.div_ceil(MAX_LOSS_POINTS);
    let mut history = Vec::new();
    for first in (0..settings.iterations).step_by(stride) {
        let mut mean = Losses { iteration: settings.iterations.min(first + stride), ..Losses::default() };
        let each = 1.0 / (mean.iteration - first) as f64;
        for iteration in first..mean.iteration {
            work.check()?;
            mean.discriminator += each * contest.train_discriminator();
            let (generator, centre) = contest.train_generator(pace(iteration, settings.iterations));
            mean.generator += each * generator;
            mean.centre += each * centre;
        }
        if !(mean.discriminator + mean.generator).is_finite() {
            let message = format!("the training diverged by iteration {}; lower the learning rate", mean.iteration);
            return Err(Error::precondition(message));
        }
        work.advance("Training the generator", mean.iteration, settings.iterations)?;
        history.push(mean);
    }
    Ok((contest.generator.network, history))
}

/// The share of its learning rate that the generator has: rising to all of it, and falling to none in the second half.
fn pace(iteration: usize, iterations: usize) -> f32 {
    ((iteration + 1) as f32 / WARM_UP).powi(2).min(2.0 * (1.0 - iteration as f32 / iterations as f32)).min(1.0)
}

struct Contest<'a> {
    real: &'a [Matrix<f32>],
    settings: &'a Settings,
    random: Generator,
    generator: Learner,
    discriminator: Learner,
    centres: Matrix<f32>,
    /// The generator's passes: for all of an iteration's discriminator steps, and for its own step.
    fakes: Pass,
    attempt: Pass,
    /// The discriminator's passes: over real and then fake rows, and over the generator's attempt.
    comparison: Pass,
    verdict: Pass,
}

impl<'a> Contest<'a> {
    fn new(real: &'a [Matrix<f32>], settings: &'a Settings) -> Self {
        let (width, classes) = (real[0].columns(), real.len());
        let mut random = seeded(settings.seed, 0);
        let (generator, discriminator) =
            (generator(width, classes, &mut random), discriminator(width, classes, &mut random));
        Self {
            real,
            settings,
            random,
            centres: Matrix::zeros(classes, width),
            fakes: Pass::new(&generator, DISCRIMINATOR_STEPS * BATCH),
            attempt: Pass::new(&generator, BATCH),
            comparison: Pass::new(&discriminator, 2 * BATCH),
            verdict: Pass::new(&discriminator, BATCH),
            generator: Learner::new(generator),
            discriminator: Learner::new(discriminator),
        }
    }

    fn train_discriminator(&mut self) -> f64 {
        prepare(&mut self.fakes, self.real.len(), &mut self.random);
        generate(&self.generator.network, &mut self.fakes);
        let mut total = 0.0;
        for step in 0..DISCRIMINATOR_STEPS {
            self.pair_with_real_rows(step * BATCH);
            total += self.discriminator_gradient();
            self.discriminator.step(self.settings.learning_rate);
        }
        total / DISCRIMINATOR_STEPS as f64
    }

    /// Gives the generator's whole loss, and its centre loss.
    fn train_generator(&mut self, pace: f32) -> (f64, f64) {
        prepare(&mut self.attempt, self.real.len(), &mut self.random);
        let losses = self.generator_gradient();
        self.generator.step(pace * self.settings.learning_rate);
        self.move_centres();
        losses
    }

    fn pair_with_real_rows(&mut self, first_fake: usize) {
        for row in 0..BATCH {
            let class = self.fakes.classes[first_fake + row];
            let real = self.real[class].row(self.random.random_range(0..self.real[class].rows()));
            for (slot, values) in [(row, real), (BATCH + row, self.fakes.output().row(first_fake + row))] {
                self.comparison.classes[slot] = class;
                self.comparison.input().row_mut(slot).copy_from_slice(values);
            }
        }
        blur(self.comparison.input(), &mut self.random);
    }

    fn discriminator_gradient(&mut self) -> f64 {
        let Learner { network, gradient, .. } = &mut self.discriminator;
        network.forward(&mut self.comparison);
        let loss = loss::adversarial(&mut self.comparison, BATCH);
        network.backward_to_parameters(&mut self.comparison, gradient);
        loss
    }

    fn generator_gradient(&mut self) -> (f64, f64) {
        let Learner { network, gradient, .. } = &mut self.generator;
        generate(network, &mut self.attempt);
        self.verdict.classes.copy_from_slice(&self.attempt.classes);
        self.verdict.input().values_mut().copy_from_slice(self.attempt.output().values());
        blur(self.verdict.input(), &mut self.random);
        self.discriminator.network.forward(&mut self.verdict);
        let adversarial_loss = loss::adversarial(&mut self.verdict, BATCH);
        self.discriminator.network.backward_to_input(&mut self.verdict);
        let weight = self.settings.centre_weight;
        let centre = loss::centre(&mut self.attempt, &self.centres, weight, self.verdict.input_slopes());
        network.backward_to_parameters(&mut self.attempt, gradient);
        (adversarial_loss + f64::from(weight) * centre, centre)
    }

    /// `centre += β (mean of the class's generated rows − centre)`.
    fn move_centres(&mut self) {
        let rate = self.settings.centre_rate;
        let outputs = self.attempt.output().iter_rows().zip(&self.attempt.classes);
        for (class, centre) in self.centres.iter_rows_mut().enumerate() {
            let rows = outputs.clone().filter(|&(_, &of_row)| of_row == class);
            let count = rows.clone().count();
            if count > 0 {
                centre.iter_mut().for_each(|value| *value *= 1.0 - rate);
            }
            for (row, _) in rows {
                centre.iter_mut().zip(row).for_each(|(value, generated)| *value += rate / count as f32 * generated);
            }
        }
    }
}

fn blur(rows: &mut Matrix<f32>, random: &mut Generator) {
    rows.values_mut().iter_mut().for_each(|value| *value += BLUR * (2.0 * random.random::<f32>() - 1.0));
}

/// Draws classes evenly, whatever their number of real rows, and noise.
fn prepare(pass: &mut Pass, classes: usize, random: &mut Generator) {
    pass.classes.fill_with(|| random.random_range(0..classes));
    draw_noise(pass, random);
}

#[cfg(test)]
mod tests;
