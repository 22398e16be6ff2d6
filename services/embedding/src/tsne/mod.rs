//! t-SNE (van der Maaten and Hinton, 2008) in 2 to 8 dimensions.
//!
//! It is written here because the `bhtsne` crate cannot place new rows, repeats only on one thread, and has a tree that
//! suits no more than 3 dimensions.

mod affinity;
mod descent;
mod forces;
mod placing;
#[cfg(test)]
mod tests;
mod tree;

use std::ops::RangeInclusive;

use rand::RngExt;
use subcool_core::{Result, Work};
use subcool_numerics::{Matrix, NeighbourSearch, seeded};

pub(crate) const DIMENSIONS: RangeInclusive<usize> = 2..=8;

/// The map starts far smaller than the kernel's width of 1, so that any two rows can still meet.
const START_DEVIATION: f32 = 1e-4;

/// Evaluates `$body` with the constant `$D` set to `$dimensions`, so that the loops over axes are unrolled.
macro_rules! with_dimensions {
    ($D:ident = $dimensions:expr, $body:expr) => {
        with_dimensions!($D = $dimensions, $body, 2 3 4 5 6 7 8)
    };
    ($D:ident = $dimensions:expr, $body:expr, $($count:literal)*) => {
        match $dimensions {
            $($count => { const $D: usize = $count; $body })*
            other => unreachable!("{other} dimensions passed the check"),
        }
    };
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub iterations: usize,
    pub perplexity: f32,
    /// `None` lets it grow with the number of rows.
    pub learning_rate: Option<f32>,
    pub momentum: f32,
}

/// A finished map of some rows, its landmarks.
#[derive(Debug)]
pub(crate) struct Layout {
    pub landmarks: NeighbourSearch,
    pub points: Matrix<f32>,
    pub perplexity: f32,
}

impl Layout {
    /// Maps at least 3 distinct `rows`, starting from their leading columns. Gives the divergence too.
    pub(crate) fn fit(
        rows: Matrix<f32>,
        dimensions: usize,
        settings: &Settings,
        seed: u64,
        work: &Work,
    ) -> Result<(Self, f64)> {
        let perplexity = settings.perplexity.min((rows.rows() - 1) as f32 / 3.0).max(1.5);
        let mut points = start(&rows, dimensions, seed);
        let landmarks = NeighbourSearch::new(rows);
        let graph = affinity::joint(&landmarks, perplexity, work)?;
        let divergence = with_dimensions!(
            D = dimensions,
            descent::descend(points.values_mut().as_chunks_mut::<D>().0, &graph, settings, work)?
        );
        Ok((Self { landmarks, points, perplexity }, divergence))
    }

    /// Each row's place, which does not depend on the other rows. A landmark gets its own.
    pub(crate) fn place(&self, rows: &Matrix<f32>, work: &Work) -> Result<Matrix<f32>> {
        let Self { landmarks, points, perplexity } = self;
        let values = with_dimensions!(
            D = points.columns(),
            placing::place(landmarks, points.values().as_chunks::<D>().0, *perplexity, rows, work)?.into_flattened()
        );
        Ok(Matrix::new(rows.rows(), points.columns(), values))
    }
}

fn start(rows: &Matrix<f32>, dimensions: usize, seed: u64) -> Matrix<f32> {
    let variance = rows.column(0).map(|value| value * value).sum::<f32>() / rows.rows() as f32;
    let deviation = variance.sqrt().max(f32::EPSILON);
    let mut random = seeded(seed, 0);
    Matrix::from_fn(rows.rows(), dimensions, |row, axis| {
        let leading = rows.row(row).get(axis).map_or(0.0, |value| value / deviation);
        START_DEVIATION * (leading + random.random_range(-0.02..0.02))
    })
}
