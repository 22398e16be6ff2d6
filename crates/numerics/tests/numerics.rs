#![cfg(test)]

use approx::assert_relative_eq;
use proptest::prelude::*;
use rand::RngExt;
use subcool_numerics::*;

fn random(rows: usize, columns: usize, seed: u64) -> Matrix {
    let mut generator = seeded(seed, 0);
    Matrix::from_fn(rows, columns, |_, _| generator.random_range(-3.0..3.0))
}

#[track_caller]
fn assert_close(found: &Matrix, expected: &Matrix) {
    assert_relative_eq!(found.values(), expected.values(), epsilon = 1e-8);
}

fn identity(size: usize) -> Matrix {
    Matrix::from_fn(size, size, |row, column| f64::from(row == column))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: prop::test_runner::RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn products_and_distances_match_plain_loops(n in 0..40_usize, m in 0..40_usize, width in 0..9_usize, seed: u64) {
        let (a, b) = (random(n, width, seed), random(m, width, !seed));
        let pairs = |of: fn(&[f64], &[f64]) -> f64| Matrix::from_fn(n, m, |i, j| of(a.row(i), b.row(j)));
        assert_close(&product(a.view(), b.view().t()), &pairs(dot));
        assert_close(&squared_distances(&a, &b), &pairs(squared_distance));
    }

    #[test]
    fn whitened_rows_have_unit_covariance(width in 1..6_usize, seed: u64) {
        let rows = random(60, width, seed);
        let classes: Vec<usize> = (0..60).map(|row| row % 3).collect();
        assert_close(&covariance(&Whitener::fit(&rows, 1e-9).unwrap().apply(&rows)), &identity(width));
        let within = Whitener::fit_within_classes(&rows, &classes, 1e-9).unwrap().apply(&rows);
        assert_close(&within_class_covariance(&within, &classes), &identity(width));
    }
}

#[test]
fn constant_and_duplicate_columns_add_no_distance() {
    let rows = Matrix::from_columns(&[[1.0, 2.0, 6.0], [0.1; 3], [10.0, 20.0, 60.0]]);
    let white = Whitener::fit(&rows, 1e-6).unwrap().apply(&rows);
    assert_relative_eq!(squared_distance(white.row(0), white.row(1)), 3.0 / 14.0, epsilon = 1e-9);
}

#[test]
fn eigenvalues_fall_and_ridge_shrinks() {
    let eigen = symmetric_eigen(&Matrix::new(2, 2, vec![2.0, 1.0, 1.0, 2.0])).unwrap();
    assert_relative_eq!(eigen.values[..], [3.0, 1.0], epsilon = 1e-12);
    assert_relative_eq!(eigen.vectors[(1, 0)], 0.5_f64.sqrt(), epsilon = 1e-12);
    let weights = ridge(&Matrix::from_columns(&[[1.0, 2.0]]), &Matrix::from_columns(&[[2.0, 4.0]]), 5.0).unwrap();
    assert_relative_eq!(weights[(0, 0)], 1.0, epsilon = 1e-12);
    assert!(symmetric_eigen(&Matrix::new(1, 1, vec![f64::NAN])).is_err());
}

#[test]
fn exp_matches_the_standard_library() {
    let inputs: Vec<f32> = (-6000..8800).map(|step| step as f32 / 100.0).collect();
    let mut outputs = inputs.clone();
    exp_scaled(&mut outputs, 1.0);
    for (input, output) in inputs.into_iter().zip(outputs) {
        assert_relative_eq!(f64::from(output), f64::from(input).exp(), epsilon = 0.0, max_relative = 3e-7);
        assert_relative_eq!(exp_m1_f32(input / 100.0), (input / 100.0).exp_m1(), epsilon = 0.0, max_relative = 1e-6);
    }
    assert_eq!([exp_f32(0.0), exp_f32(f32::NEG_INFINITY)], [1.0, 0.0]);
}
