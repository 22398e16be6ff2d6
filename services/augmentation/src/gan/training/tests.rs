//! Checks the gradients against finite differences of the losses, written out plainly in `f64`.

use subcool_numerics::{class_means, squared_distance};

use super::*;

const SETTINGS: Settings =
    Settings { iterations: 1, learning_rate: 3e-3, centre_weight: 0.5, centre_rate: 0.25, seed: 1 };

/// Each layer's weights and then its biases.
type Parameters = Vec<Matrix>;

fn with_contest(check: impl FnOnce(&mut Contest)) {
    let mut random = seeded(2, 0);
    let real = [3, 2, 4].map(|rows| Matrix::from_fn(rows, 5, |_, _| random.random_range(-2.0..2.0)));
    let mut contest = Contest::new(&real, &SETTINGS);
    contest.train_discriminator();
    contest.train_generator(1.0);
    check(&mut contest);
}

fn parameters(network: &Network) -> Parameters {
    network.layers.iter().flat_map(|layer| [layer.weights.map(f64::from), layer.biases.map(f64::from)]).collect()
}

fn forward(parameters: &Parameters, input: &[f64], class: usize) -> Vec<f64> {
    let mut values = input.to_vec();
    for (index, [weights, biases]) in parameters.as_chunks().0.iter().enumerate() {
        let mut sums = biases.row(class % biases.rows()).to_vec();
        for (&value, weights) in values.iter().zip(weights.iter_rows()) {
            let value = if index > 0 { value.max(0.0) } else { value };
            sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += value * weight);
        }
        values = sums;
    }
    values
}

fn adversarial_loss(discriminator: &Parameters, row: &[f64], class: usize, target: f64) -> f64 {
    let output = forward(discriminator, row, class);
    let cross_entropy = output[1..].iter().map(|logit| logit.exp()).sum::<f64>().ln() - output[1 + class];
    0.3 * (1.0 / (1.0 + (-output[0]).exp()) - target).powi(2) + 0.7 * cross_entropy
}

fn check(learner: &Learner, found_loss: f64, loss: impl Fn(&Parameters) -> f64) {
    const STEP: f64 = 1e-7;
    let (mut parameters, gradient) = (parameters(&learner.network), parameters(&learner.gradient));
    approx::assert_relative_eq!(found_loss, loss(&parameters), max_relative = 1e-5);
    for (matrix, slopes) in gradient.iter().map(Matrix::values).enumerate() {
        let steepest = slopes.iter().fold(0.0, |steepest, slope| slope.abs().max(steepest));
        assert!(steepest > 1e-5);
        for index in (0..slopes.len()).step_by(slopes.len() / 12 + 1) {
            let [above, below, _] = [STEP, -2.0 * STEP, STEP].map(|shift| {
                parameters[matrix].values_mut()[index] += shift;
                loss(&parameters)
            });
            approx::assert_abs_diff_eq!(slopes[index], (above - below) / (2.0 * STEP), epsilon = 1e-3 * steepest);
        }
    }
}

#[test]
fn the_discriminators_gradient_matches_finite_differences() {
    with_contest(|contest| {
        let found = contest.discriminator_gradient();
        let rows = contest.comparison.input().map(f64::from);
        check(&contest.discriminator, found, |discriminator| {
            let class = |row: usize| contest.comparison.classes[row];
            let loss = |row| adversarial_loss(discriminator, rows.row(row), class(row), f64::from(row < BATCH));
            (0..rows.rows()).map(loss).sum::<f64>() / rows.rows() as f64
        });
    });
}

#[test]
fn the_generators_gradient_matches_finite_differences() {
    with_contest(|contest| {
        let (found, _) = contest.generator_gradient();
        let [noise, blurred] = [&mut contest.attempt, &mut contest.verdict].map(|pass| pass.input().map(f64::from));
        let (discriminator, centres) = (parameters(&contest.discriminator.network), contest.centres.map(f64::from));
        let loss = |generator: &Parameters, row: usize| {
            let class = contest.attempt.classes[row];
            let output = forward(generator, noise.row(row), class);
            let generated: Vec<_> = output.iter().zip(noise.row(row)).map(|(output, noise)| output + noise).collect();
            let blur = |column| blurred[(row, column)] - f64::from(contest.attempt.output()[(row, column)]);
            let seen: Vec<_> = generated.iter().enumerate().map(|(column, value)| value + blur(column)).collect();
            adversarial_loss(&discriminator, &seen, class, 1.0)
                + 0.5 * squared_distance(&generated, centres.row(class)) / 5.0
        };
        check(&contest.generator, found, |generator| {
            (0..BATCH).map(|row| loss(generator, row)).sum::<f64>() / BATCH as f64
        });
    });
}

#[test]
fn a_centre_moves_towards_the_mean_of_its_generated_rows() {
    with_contest(|contest| {
        let before = contest.centres.clone();
        contest.train_generator(1.0);
        let means = class_means(&contest.attempt.output().map(f64::from), &contest.attempt.classes);
        for ((after, before), &mean) in contest.centres.values().iter().zip(before.values()).zip(means.values()) {
            approx::assert_abs_diff_eq!(*after, before + 0.25 * (mean as f32 - before), epsilon = 1e-5);
        }
    });
}
