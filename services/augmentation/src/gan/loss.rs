//! The losses of CLCGAN, each with its slopes.

use subcool_numerics::{Matrix, exp_f32};

use super::network::Pass;

/// α: the weight of telling real from fake. Naming the class has the rest.
const ADVERSARIAL_WEIGHT: f32 = 0.3;

/// The mean of `α (σ(score) − target)² + (1 − α) cross-entropy(logits, class)` over the discriminator's outputs, each a
/// score and then the class logits. The target is 1 for the first `real_rows` and 0 for the others.
pub(super) fn adversarial(pass: &mut Pass, real_rows: usize) -> f64 {
    let each = 1.0 / pass.classes.len() as f32;
    let (adversarial, naming) = (each * ADVERSARIAL_WEIGHT, each * (1.0 - ADVERSARIAL_WEIGHT));
    let mut loss = 0.0;
    for (row, (class, output, slopes)) in pass.output_rows().enumerate() {
        // Past this the sigmoid is flat to the last digit, and its slope would become a slow, subnormal float.
        let belief = 1.0 / (1.0 + (-output[0].clamp(-15.0, 15.0)).exp());
        let error = belief - f32::from(row < real_rows);
        slopes[0] = adversarial * 2.0 * error * belief * (1.0 - belief);

        let (logits, slopes) = (&output[1..], &mut slopes[1..]);
        let highest = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        slopes.iter_mut().zip(logits).for_each(|(odds, logit)| *odds = exp_f32((logit - highest).max(-30.0)));
        let total: f32 = slopes.iter().sum();
        slopes.iter_mut().for_each(|odds| *odds *= naming / total);
        slopes[class] -= naming;
        loss += f64::from(adversarial * error * error + naming * (total.ln() + highest - logits[class]));
    }
    loss
}

/// The mean squared offset of the generator's outputs from their classes' `centres`.
///
/// Sets the slopes at those outputs to `weight` times this loss's, plus those `from_discriminator`.
pub(super) fn centre(pass: &mut Pass, centres: &Matrix<f32>, weight: f32, from_discriminator: &Matrix<f32>) -> f64 {
    let each = 1.0 / pass.output().values().len() as f32;
    let mut loss = 0.0;
    for ((class, output, slopes), others) in pass.output_rows().zip(from_discriminator.iter_rows()) {
        let offsets = output.iter().zip(centres.row(class)).map(|(value, centre)| value - centre);
        for ((slope, other), offset) in slopes.iter_mut().zip(others).zip(offsets) {
            *slope = other + weight * each * 2.0 * offset;
            loss += f64::from(each * offset * offset);
        }
    }
    loss
}
