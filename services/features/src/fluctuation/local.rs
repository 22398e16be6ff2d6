//! The prediction error K and its local smoothing G.

use subcool_numerics::vectorised;

/// Rows are worked in blocks that stay in the fastest cache.
const BLOCK: usize = 512;

/// K for each value that has `window` values before it.
///
/// `K[i] = V[i] − Σ (1−λ)^(j−1) V[i−j] / Σ (1−λ)^(j−1)`, for j from 1 to s.
#[inline(always)]
fn prediction_errors(values: &[f64], window: usize, smoothing: f64) -> Vec<f64> {
    let weights: Vec<_> = (0..window).map(|age| (1.0 - smoothing).powi(age as i32)).collect();
    let total: f64 = weights.iter().sum();
    let present = &values[window.min(values.len())..];
    let mut errors = vec![0.0; present.len()];
    for (block, errors) in errors.chunks_mut(BLOCK).enumerate() {
        for (age, weight) in weights.iter().enumerate() {
            let (earlier, weight) = (&values[block * BLOCK + window - 1 - age..], weight / total);
            // Differences make a constant series give exactly 0.
            for ((error, now), then) in errors.iter_mut().zip(&present[block * BLOCK..]).zip(earlier) {
                *error += weight * (now - then);
            }
        }
    }
    errors
}

/// G for each value that has two windows before it: how much its K widens the deviation of the `window` before.
///
/// Every window is summed afresh. Sliding sums would be cheaper, but their rounding depends on where a series is cut.
pub(super) fn local_fluctuation(values: &[f64], window: usize, smoothing: f64) -> Vec<f64> {
    vectorised(
        #[inline(always)]
        || {
            let errors = prediction_errors(values, window, smoothing);
            let mut widening = vec![0.0; errors.len().saturating_sub(window)];
            let (per_before, per_after) = (1.0 / window as f64, 1.0 / (window + 1) as f64);
            for (block, widening) in widening.chunks_mut(BLOCK).enumerate() {
                let errors = &errors[block * BLOCK..];
                // Counting from the newest error leaves it out of both sums.
                let newest = &errors[window..window + widening.len()];
                let (mut sums, mut squares) = ([0.0; BLOCK], [0.0; BLOCK]);
                for age in 0..window {
                    for (((sum, square), new), old) in sums.iter_mut().zip(&mut squares).zip(newest).zip(&errors[age..])
                    {
                        *sum += old - new;
                        *square += (old - new) * (old - new);
                    }
                }
                for ((widening, sum), square) in widening.iter_mut().zip(sums).zip(squares) {
                    let deviation = |per_row: f64| ((square - sum * sum * per_row) * per_row).max(0.0).sqrt();
                    *widening = (deviation(per_after) - deviation(per_before)).max(0.0);
                }
            }
            widening
        },
    )
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::fluctuation::tests::Vector;

    #[test]
    fn k_and_g_match_the_worked_numbers() {
        let vector = Vector::load();
        let (window, smoothing) = (vector.model.window as usize, vector.model.smoothing);
        let values = vector.series("V");
        let errors = prediction_errors(&values, window, smoothing);
        assert_abs_diff_eq!(errors[..], vector.series("K")[window..], epsilon = 1e-9);
        let widening = local_fluctuation(&values, window, smoothing);
        assert_abs_diff_eq!(widening[..], vector.series("G")[2 * window..], epsilon = 1e-9);
    }
}
