//! Ridge regression of many sensors on the same terms, tested on held-out blocks of time.

use std::ops::Range;

use subcool_core::Result;
use subcool_numerics::{Matrix, add_scaled, dot, product, solve_positive_definite};

use super::surface::Terms;
use crate::tuning::BLOCKS;

pub(super) struct Regression<'a> {
    terms: &'a Terms,
    /// The terms again, one row for each row.
    design: Matrix,
    /// Each block's rows, and the products of its terms.
    blocks: Vec<(Range<usize>, Matrix)>,
}

pub(super) struct Fit {
    pub coefficients: Vec<f64>,
    /// Each row's residual from a fit that left its block out.
    pub held_out: Vec<f64>,
}

/// The normal equations of some rows.
#[derive(Clone)]
struct Sums {
    gram: Matrix,
    moments: Vec<f64>,
}

impl<'a> Regression<'a> {
    pub(super) fn new(terms: &'a Terms) -> Self {
        let design = Matrix::from_columns(&terms.columns);
        let block = |index: usize| {
            let rows = index * terms.rows() / BLOCKS..(index + 1) * terms.rows() / BLOCKS;
            (rows.clone(), product(design.view_rows(rows.clone()).t(), design.view_rows(rows)))
        };
        Self { terms, blocks: (0..BLOCKS).map(block).collect(), design }
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = Range<usize>> {
        self.blocks.iter().map(|(rows, _)| rows.clone())
    }

    /// The inverse of the terms' mean products, row by row.
    pub(super) fn precision(&self) -> Result<Vec<f64>> {
        /// Keeps a term that never moved from making its first small move infinitely rare.
        const FLOOR: f64 = 3e-4;
        let size = self.design.columns();
        let identity = Matrix::from_fn(size, size, |row, column| f64::from(row == column));
        let mut products = identity.map(|one| FLOOR * one);
        for (_, gram) in &self.blocks {
            add_scaled(products.values_mut(), gram.values(), 1.0 / self.design.rows() as f64);
        }
        Ok(solve_positive_definite(&products, &identity)?.into_values())
    }

    /// Fits the rows in which `values` has a reading, of which there must be some.
    pub(super) fn fit(&self, values: &[f64]) -> Result<Fit> {
        let parts: Vec<_> = self.blocks.iter().map(|(rows, gram)| self.sums(values, rows.clone(), gram)).collect();
        let mut whole = parts[0].clone();
        parts[1..].iter().for_each(|part| whole.add(part, 1.0));
        let coefficients = self.solve(whole.clone())?;

        let mut held_out = vec![0.0; values.len()];
        for (rows, part) in self.blocks().zip(&parts) {
            let mut rest = whole.clone();
            rest.add(part, -1.0);
            let without = if rest.count() >= 1.0 { self.solve(rest)? } else { coefficients.clone() };
            self.terms.predict_into(&mut held_out[rows.clone()], rows.start, &without);
        }
        held_out.iter_mut().zip(values).for_each(|(predicted, value)| *predicted = value - *predicted);
        Ok(Fit { coefficients, held_out })
    }

    fn sums(&self, values: &[f64], rows: Range<usize>, gram: &Matrix) -> Sums {
        let mut sums = Sums { gram: gram.clone(), moments: vec![0.0; gram.rows()] };
        for row in rows {
            let terms = self.design.row(row);
            if values[row].is_nan() {
                sums.gram.iter_rows_mut().zip(terms).for_each(|(products, &term)| add_scaled(products, terms, -term));
            } else {
                add_scaled(&mut sums.moments, terms, values[row]);
            }
        }
        sums
    }

    fn solve(&self, mut sums: Sums) -> Result<Vec<f64>> {
        let (count, size) = (sums.count(), sums.moments.len());
        (0..size).for_each(|term| sums.gram[(term, term)] += count * self.terms.penalty(term));
        Ok(solve_positive_definite(&sums.gram, &Matrix::new(size, 1, sums.moments))?.into_values())
    }

    /// Each row's residual from `coefficients`.
    pub(super) fn residuals(&self, values: &[f64], coefficients: &[f64]) -> Vec<f64> {
        self.design.iter_rows().zip(values).map(|(terms, value)| value - dot(terms, coefficients)).collect()
    }
}

impl Sums {
    /// The first term is 1 in every row.
    fn count(&self) -> f64 {
        self.gram[(0, 0)].round()
    }

    fn add(&mut self, other: &Self, sign: f64) {
        add_scaled(self.gram.values_mut(), other.gram.values(), sign);
        add_scaled(&mut self.moments, &other.moments, sign);
    }
}
