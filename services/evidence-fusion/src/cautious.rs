//! Fusion for the method `auto`, in which one trustworthy sensor can raise a fault.
//!
//! Of n sensors, a quiet one gives only 1/n of its belief to normal, since most faults show in few sensors. Its h is
//! its reliability times its dependence. A sensor is discounted only for what more reliable ones are saying in the same
//! row: with the published d, twenty quiet neighbours would silence the one sensor that sees the fault.

use std::iter::repeat;

use subcool_numerics::Matrix;

use crate::combination::{Beliefs, Combination};
use crate::parameters::order;

/// `beliefs` holds each sensor's belief in a fault, for each of `rows`.
pub(crate) fn fuse(beliefs: &[Vec<f64>], rows: usize, reliabilities: &[f64], correlations: &Matrix) -> Beliefs {
    let (mut combination, normal_share) = (Combination::new(rows), 1.0 / beliefs.len() as f64);
    let mut speaking: Vec<usize> = Vec::new();
    for sensor in order(reliabilities) {
        let (own, reliability) = (&beliefs[sensor], reliabilities[sensor]);
        if !own.iter().fold(false, |any, &belief| any | (belief > 0.0)) {
            combination.add(0..rows, own.iter().copied().zip(repeat(reliability)), normal_share);
            continue;
        }
        let mut repeated = vec![0.0; rows];
        for &earlier in &speaking {
            let shared = correlations[(sensor, earlier)];
            for (repeated, &said) in repeated.iter_mut().zip(&beliefs[earlier]) {
                *repeated += if said > 0.0 { shared * said } else { 0.0 };
            }
        }
        let discount = |(&belief, repeated): (&f64, &f64)| {
            (belief, if belief > 0.0 { reliability / (1.0 + repeated) } else { reliability })
        };
        combination.add(0..rows, own.iter().zip(&repeated).map(discount), normal_share);
        speaking.push(sensor);
    }
    combination.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The fault's lead over normal, when the last of 20 equally correlated sensors say `beliefs`.
    fn lead(beliefs: &[f64], correlation: f64) -> f64 {
        let all: Vec<_> = (0..20).rev().map(|sensor| vec![beliefs.get(sensor).copied().unwrap_or(0.0)]).collect();
        let fused = fuse(&all, 1, &[0.9; 20], &Matrix::from_fn(20, 20, |_, _| correlation));
        fused.fault[0] - fused.normal[0]
    }

    #[test]
    fn one_sure_sensor_outweighs_its_quiet_neighbours() {
        assert!(lead(&[], 0.8) < 0.0 && lead(&[0.8], 0.8) > 0.0);
    }

    #[test]
    fn agreement_raises_a_fault_sooner_unless_it_is_an_echo() {
        assert!(lead(&[0.32], 0.0) < 0.0);
        assert!(lead(&[0.32; 3], 0.0) > 0.0);
        assert!(lead(&[0.32; 3], 1.0) < 0.0);
    }
}
