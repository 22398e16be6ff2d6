//! Turns class scores into probabilities: the softmax of the scores times one number, the sharpness.
//!
//! One number cannot change which class wins, and can be learnt from few rows. Every class counts equally, since the
//! share of each fault among labelled rows says nothing of its share in the field.

use subcool_numerics::{Matrix, dot, exp_scaled};

use crate::examples::{balanced_weights, class_sizes};

/// From scores that say nothing to scores that are always right.
const SHARPNESS: (f64, f64) = (1e-3, 1e3);
/// Enough to find the sharpness within a thousandth of itself.
const BISECTIONS: usize = 14;
/// A probability counts as at least this in a logarithm, so that one mislabelled row cannot decide a search.
pub(crate) const LEAST_PROBABILITY: f64 = 1e-4;

/// Scores of held-out rows, calibrated on those rows.
#[derive(Clone, Debug)]
pub(crate) struct Calibrated {
    pub sharpness: f64,
    pub probabilities: Matrix,
    pub log_loss: f64,
    pub mean_recall: f64,
}

impl Calibrated {
    pub(crate) fn fit(scores: &Matrix, classes: &[usize]) -> Self {
        let weights = balanced_weights(classes);
        let sharpness = likeliest_sharpness(scores, classes, &weights);
        let probabilities = softmax(scores, sharpness);
        let surprise = |(row, &class): (&[f64], &usize)| -row[class].max(LEAST_PROBABILITY).ln();
        let surprises: Vec<f64> = probabilities.iter_rows().zip(classes).map(surprise).collect();
        let log_loss = dot(&surprises, &weights) / classes.len() as f64;
        Self { sharpness, probabilities, log_loss, mean_recall: mean_recall(&winners(scores), classes) }
    }
}

/// The loss is convex in the sharpness, and lowest where the expected score equals that of the targets.
fn likeliest_sharpness(scores: &Matrix, classes: &[usize], weights: &[f64]) -> f64 {
    let (gaps, sizes) = (gaps_to_best(scores), class_sizes(classes));
    // As in Platt's method, each row gives a little of its target to its closest rival. Otherwise folds without an
    // error would claim certainty.
    let target = |(row, &class): (&[f32], &usize)| {
        let rivals = row.iter().enumerate().filter(|(other, _)| *other != class);
        let rival = rivals.fold(f32::MIN, |best, (_, &gap)| best.max(gap));
        let doubt = 1.0 / (sizes[class] * sizes.len() + 2) as f64;
        (1.0 - doubt) * f64::from(row[class]) + doubt * f64::from(rival)
    };
    let target = dot(&gaps.iter_rows().zip(classes).map(target).collect::<Vec<_>>(), weights);
    let (mut low, mut high) = SHARPNESS;
    for _ in 0..BISECTIONS {
        let (middle, mut odds) = ((low * high).sqrt(), gaps.clone());
        exp_scaled(odds.values_mut(), middle as f32);
        let rows = odds.iter_rows().zip(gaps.iter_rows()).zip(weights);
        let expected =
            rows.map(|((odds, gaps), weight)| weight * f64::from(dot(odds, gaps) / odds.iter().sum::<f32>()));
        if expected.sum::<f64>() < target { low = middle } else { high = middle }
    }
    (low * high).sqrt()
}

pub(crate) fn softmax(scores: &Matrix, sharpness: f64) -> Matrix {
    let mut odds = gaps_to_best(scores);
    exp_scaled(odds.values_mut(), sharpness as f32);
    let mut probabilities = odds.map(f64::from);
    for row in probabilities.iter_rows_mut() {
        let total: f64 = row.iter().sum();
        row.iter_mut().for_each(|odds| *odds /= total);
    }
    probabilities
}

fn gaps_to_best(scores: &Matrix) -> Matrix<f32> {
    let mut gaps = Matrix::zeros(scores.rows(), scores.columns());
    for (gaps, scores) in gaps.iter_rows_mut().zip(scores.iter_rows()) {
        let best = scores[winner(scores)];
        gaps.iter_mut().zip(scores).for_each(|(gap, score)| *gap = (score - best) as f32);
    }
    gaps
}

/// The place of the highest score; the first of equals.
pub(crate) fn winner(scores: &[f64]) -> usize {
    (1..scores.len()).fold(0, |best, class| if scores[class] > scores[best] { class } else { best })
}

pub(crate) fn winners(scores: &Matrix) -> Vec<usize> {
    scores.iter_rows().map(winner).collect()
}

/// Over the classes that have rows.
pub(crate) fn mean_recall(named: &[usize], classes: &[usize]) -> f64 {
    let rows = named.iter().zip(classes).zip(balanced_weights(classes));
    let right: f64 = rows.map(|((named, class), weight)| if named == class { weight } else { 0.0 }).sum();
    (right / classes.len() as f64).min(1.0)
}
