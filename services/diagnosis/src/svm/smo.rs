//! Sequential minimal optimisation of a problem that is small enough to hold its whole kernel.
//!
//! Pairs are chosen by the second-order rule of Fan, Chen and Lin (2005). Each search is one pass with no branch.

use subcool_numerics::{Matrix, vectorised};

use super::kernel::Kernel;

/// A search keeps a row's number in the lowest bits of its key.
pub(super) const MAX_ROWS: usize = 1 << 10;
/// Arrays are padded to whole vectors with rows that cannot move.
const LANES: usize = 16;
/// Stands for the curvature between identical rows.
const LEAST_CURVATURE: f32 = 1e-12;

pub(super) struct Smo {
    kernel: Matrix<f32>,
    weights: Vec<f64>,
    bounds: Vec<(f64, f64)>,
    gradient: Vec<f32>,
    /// 0 for a row whose weight can rise, and otherwise −∞: added to the gradient, it hides the row from a search.
    rise_mask: Vec<f32>,
    /// 0 for a row whose weight can fall, and otherwise +∞.
    fall_mask: Vec<f32>,
}

impl Smo {
    /// `variables` gives each point's weight, bounds and gradient. The gradients should be centred on zero.
    pub(super) fn new(
        points: &Matrix<f32>,
        gamma: f64,
        variables: impl Iterator<Item = (f64, (f64, f64), f64)>,
    ) -> Self {
        let (rows, width) = (points.rows(), points.rows().next_multiple_of(LANES));
        let mut padded = points.clone();
        padded.push_rows(&vec![0.0; (width - rows) * points.columns()]);
        let mut smo = Self {
            kernel: Matrix::zeros(rows, width),
            weights: vec![0.0; rows],
            bounds: Vec::with_capacity(rows),
            gradient: vec![0.0; width],
            rise_mask: vec![f32::NEG_INFINITY; width],
            fall_mask: vec![f32::INFINITY; width],
        };
        Kernel::new(&padded, gamma).fill(points.values(), smo.kernel.values_mut());
        for (row, (weight, bounds, gradient)) in variables.enumerate() {
            smo.bounds.push(bounds);
            smo.gradient[row] = gradient as f32;
            smo.set_weight(row, weight);
        }
        smo
    }

    pub(super) fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// Steps until the gap between gradients is below `tolerance`, and gives the number of steps.
    pub(super) fn solve(&mut self, tolerance: f64, max_steps: usize) -> usize {
        vectorised(
            #[inline(always)]
            || {
                let mut rising = self.shift(0, 0, 0.0);
                for step in 0..max_steps {
                    let (falling, gap) = self.partner(rising);
                    if gap < tolerance as f32 {
                        return step;
                    }
                    let change = self.step(rising, falling);
                    rising = self.shift(rising, falling, change);
                }
                max_steps
            },
        )
    }

    /// The row whose fall gains most with the rise of `rising`, and the widest gap to any row that can fall.
    #[inline(always)]
    fn partner(&self, rising: usize) -> (usize, f32) {
        let top = self.gradient[rising] + self.rise_mask[rising];
        let (mut best, mut widest) = (0, 0);
        let rows = self.gradient.iter().zip(&self.fall_mask).zip(self.kernel.row(rising));
        for (row, ((gradient, mask), &kernel)) in rows.enumerate() {
            let gap = at_least(top - (gradient + mask), 0.0);
            widest = widest.max(gap.to_bits());
            best = best.max(key(gap * gap / curvature(kernel), row));
        }
        (row_of(best), f32::from_bits(widest))
    }

    /// Moves weight from `falling` to `rising`, as far as gains or until one meets its bound.
    #[inline(always)]
    fn step(&mut self, rising: usize, falling: usize) -> f32 {
        let unbounded = (self.gradient[rising] - self.gradient[falling]) / curvature(self.kernel[(rising, falling)]);
        let (high, low) = (self.bounds[rising].1, self.bounds[falling].0);
        let (room_above, room_below) = (high - self.weights[rising], self.weights[falling] - low);
        let change = f64::from(unbounded).min(room_above).min(room_below);
        self.set_weight(rising, if change == room_above { high } else { self.weights[rising] + change });
        self.set_weight(falling, if change == room_below { low } else { self.weights[falling] - change });
        change as f32
    }

    /// Updates the gradient after a step, and gives the row with the highest one among those that can rise.
    #[inline(always)]
    fn shift(&mut self, rising: usize, falling: usize, change: f32) -> usize {
        let mut best = i32::MIN;
        let kernels = self.kernel.row(rising).iter().zip(self.kernel.row(falling));
        for (row, ((gradient, mask), (up, down))) in
            self.gradient.iter_mut().zip(&self.rise_mask).zip(kernels).enumerate()
        {
            *gradient -= change * (up - down);
            best = best.max(key(*gradient + mask, row));
        }
        row_of(best)
    }

    #[inline(always)]
    fn set_weight(&mut self, row: usize, weight: f64) {
        let (low, high) = self.bounds[row];
        self.weights[row] = weight;
        self.rise_mask[row] = if weight < high { 0.0 } else { f32::NEG_INFINITY };
        self.fall_mask[row] = if weight > low { 0.0 } else { f32::INFINITY };
    }
}

/// `K(a, a) + K(b, b) − 2 K(a, b)`, from the kernel less one.
#[inline(always)]
fn curvature(kernel: f32) -> f32 {
    at_least(-2.0 * kernel, LEAST_CURVATURE)
}

/// One instruction, where `f32::max` takes three to deal with NaN.
#[inline(always)]
fn at_least(value: f32, floor: f32) -> f32 {
    if value > floor { value } else { floor }
}

/// An integer that sorts as `value` does, to four digits, and holds `row`. The compiler vectorises a search for the
/// largest integer, but not one for the place of the largest float. Ties go to the first row, and so never to padding.
#[inline(always)]
fn key(value: f32, row: usize) -> i32 {
    let bits = value.to_bits() as i32;
    let ordered = bits ^ ((bits >> 31) & i32::MAX);
    (ordered | (MAX_ROWS as i32 - 1)) ^ row as i32
}

#[inline(always)]
fn row_of(key: i32) -> usize {
    !key as usize % MAX_ROWS
}
