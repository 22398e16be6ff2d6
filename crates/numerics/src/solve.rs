use faer::Side;
use faer::linalg::solvers::Solve;
use subcool_core::{Error, Result};

use crate::{Matrix, product};

/// The eigenvalues of a symmetric matrix, largest first, and their vectors.
#[derive(Clone, Debug)]
pub struct Eigen {
    pub values: Vec<f64>,
    /// One unit vector in each column, signed so that its largest entry is positive.
    pub vectors: Matrix,
}

pub fn symmetric_eigen(matrix: &Matrix) -> Result<Eigen> {
    expect_finite(matrix)?;
    let failed = |_| Error::invalid("the readings' covariance has no eigenvalues that can be computed");
    let found = matrix.view().0.self_adjoint_eigen(Side::Lower).map_err(failed)?;
    let size = matrix.rows();
    let mut vectors = Matrix::from_fn(size, size, |rank, entry| found.U()[(entry, size - 1 - rank)]);
    for vector in vectors.iter_rows_mut() {
        let largest = vector.iter().fold(0.0, |best: f64, &entry| if entry.abs() > best.abs() { entry } else { best });
        vector.iter_mut().for_each(|entry| *entry *= largest.signum());
    }
    Ok(Eigen { values: (0..size).rev().map(|index| found.S()[index]).collect(), vectors: vectors.transposed() })
}

/// The X of `matrix · X = right`, for a symmetric, positive definite matrix.
pub fn solve_positive_definite(matrix: &Matrix, right: &Matrix) -> Result<Matrix> {
    expect_finite(matrix)?;
    let singular = |_| Error::invalid("the readings vary too little to fit a model to them");
    let solution = matrix.view().0.llt(Side::Lower).map_err(singular)?.solve(right.view().0);
    Ok(Matrix::from_fn(right.rows(), right.columns(), |row, column| solution[(row, column)]))
}

/// The W that minimises `‖inputs · W − targets‖² + penalty · ‖W‖²`. There is no intercept: centre both first.
pub fn ridge(inputs: &Matrix, targets: &Matrix, penalty: f64) -> Result<Matrix> {
    let mut gram = product(inputs.view().t(), inputs.view());
    (0..gram.rows()).for_each(|index| gram[(index, index)] += penalty);
    solve_positive_definite(&gram, &product(inputs.view().t(), targets.view()))
}

fn expect_finite(matrix: &Matrix) -> Result<()> {
    if matrix.values().iter().all(|value| value.is_finite()) {
        return Ok(());
    }
    Err(Error::invalid("some readings are missing or too large to compute with"))
}
