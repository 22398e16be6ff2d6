//! Trains one two-class machine.
//!
//! With signs y and signed weights β, the dual problem is to maximise `y·β − ½ βᵀKβ`, where `Σβ = 0` and each β lies
//! between 0 and `y · cost`. Its gradient is `g = y − Kβ`. At the optimum no row whose weight can rise has a larger
//! gradient than a row whose weight can fall.
//!
//! Each round takes the free rows and the worst violators, solves that small problem by SMO, and brings the gradient up
//! to date with one matrix product. No kernel rows are kept, so memory grows only with the number of rows.

use subcool_core::{Result, Work};
use subcool_numerics::{Matrix, vectorised};

use super::kernel::Kernel;
use super::smo::{self, Smo};

/// The gap between gradients at which to stop, as in LIBSVM.
const TOLERANCE: f64 = 1e-3;
/// A round ends when it has cut the gap to this share, since rows outside it may then matter more.
const ROUND_GAIN: f64 = 0.1;
/// How many violators of each side may join a round.
const VIOLATORS: (usize, usize) = (24, 160);
const MAX_FREE: usize = smo::MAX_ROWS - 2 * VIOLATORS.1;
/// Classes that overlap, under a large cost, converge without end. The weights are sound whenever the solver stops.
const MAX_STEPS_PER_ROW: usize = 100;
const MIN_STEPS: usize = 100_000;

pub(super) struct Solver {
    points: Matrix<f32>,
    kernel: Kernel,
    gamma: f64,
    /// Each row's sign times its share of the cost.
    limits: Vec<f64>,
    cost: f64,
    weights: Vec<f64>,
    gradient: Vec<f64>,
    scratch: Vec<f32>,
}

/// The decision for x is `bias + Σ weight · kernel(row, x)`.
pub(super) struct Machine {
    /// The rows whose weights are not zero.
    pub support: Vec<(usize, f64)>,
    pub bias: f64,
}

impl Solver {
    /// Each of `limits` is a row's sign times its share of the cost. Both signs must occur.
    pub(super) fn new(points: Matrix<f32>, limits: Vec<f64>, gamma: f64) -> Self {
        let (weights, gradient) = (vec![0.0; limits.len()], limits.iter().map(|limit| limit.signum()).collect());
        Self {
            kernel: Kernel::new(&points, gamma),
            points,
            gamma,
            limits,
            cost: 0.0,
            weights,
            gradient,
            scratch: Vec::new(),
        }
    }

    /// Starts from the solution of the call before, so `cost` must not fall from call to call.
    pub(super) fn solve(&mut self, cost: f64, work: &Work) -> Result<Machine> {
        self.cost = cost;
        let mut steps_left = MIN_STEPS.max(MAX_STEPS_PER_ROW * self.weights.len());
        for round in 0.. {
            work.check()?;
            let (highest, lowest) = self.extremes();
            if highest - lowest < TOLERANCE || steps_left == 0 {
                break;
            }
            let rows = self.working_set(round, highest, lowest);
            let steps = self.improve(&rows, highest, lowest, steps_left);
            steps_left = if steps == 0 { 0 } else { steps_left.saturating_sub(steps.max(rows.len())) };
        }
        let support = self.weights.iter().copied().enumerate().filter(|(_, weight)| *weight != 0.0).collect();
        Ok(Machine { support, bias: self.bias() })
    }

    fn bounds(&self, row: usize) -> (f64, f64) {
        let limit = self.cost * self.limits[row];
        (limit.min(0.0), limit.max(0.0))
    }

    /// Whether a row's weight can rise, and whether it can fall.
    fn freedom(&self, row: usize) -> (bool, bool) {
        let (low, high) = self.bounds(row);
        (self.weights[row] < high, self.weights[row] > low)
    }

    /// The highest gradient of a row that can rise, and the lowest of one that can fall.
    fn extremes(&self) -> (f64, f64) {
        let (mut highest, mut lowest) = (f64::NEG_INFINITY, f64::INFINITY);
        for (row, &gradient) in self.gradient.iter().enumerate() {
            let (rises, falls) = self.freedom(row);
            if rises && gradient > highest {
                highest = gradient;
            }
            if falls && gradient < lowest {
                lowest = gradient;
            }
        }
        (highest, lowest)
    }

    fn working_set(&self, round: usize, highest: f64, lowest: f64) -> Vec<usize> {
        let (mut rows, mut rising, mut falling, mut support) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for (row, &gradient) in self.gradient.iter().enumerate() {
            let (rises, falls) = self.freedom(row);
            support += usize::from(self.weights[row] != 0.0);
            if rises && falls {
                rows.push(row);
            }
            if rises && gradient > lowest {
                rising.push((-gradient, row));
            }
            if falls && gradient < highest {
                falling.push((gradient, row));
            }
        }
        if rows.len() > MAX_FREE {
            let turn = round * MAX_FREE % rows.len();
            rows.rotate_left(turn);
            rows.truncate(MAX_FREE);
        }
        let count = (VIOLATORS.0 + support / 4).min(VIOLATORS.1);
        for mut side in [rising, falling] {
            if side.len() > count {
                side.select_nth_unstable_by(count, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            }
            rows.extend(side.iter().take(count).map(|(_, row)| row));
        }
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    /// Optimises the weights of `rows`, and gives the number of steps taken.
    fn improve(&mut self, rows: &[usize], highest: f64, lowest: f64, max_steps: usize) -> usize {
        let (points, middle) = (self.points.take_rows(rows), highest.midpoint(lowest));
        let variables = rows.iter().map(|&row| (self.weights[row], self.bounds(row), self.gradient[row] - middle));
        let mut small = Smo::new(&points, self.gamma, variables);
        let steps = small.solve((ROUND_GAIN * (highest - lowest)).max(TOLERANCE / 2.0), max_steps);

        let (mut moved, mut changes) = (Vec::new(), Vec::new());
        for (&row, &weight) in rows.iter().zip(small.weights()) {
            let change = weight - std::mem::replace(&mut self.weights[row], weight);
            if change != 0.0 {
                moved.push(row);
                changes.push(change);
            }
        }
        let gradient = &mut self.gradient;
        self.kernel.for_each_block(&self.points.take_rows(&moved), &mut self.scratch, |first, block| {
            vectorised(
                #[inline(always)]
                || {
                    for (kernel, change) in block.chunks_exact(gradient.len()).zip(&changes[first..]) {
                        gradient.iter_mut().zip(kernel).for_each(|(sum, &cell)| *sum -= change * f64::from(cell));
                    }
                },
            );
        });
        steps
    }

    /// A free row lies on the margin, so its gradient is the bias.
    fn bias(&self) -> f64 {
        let free = (0..self.weights.len()).filter(|&row| self.freedom(row) == (true, true));
        let (sum, count) = free.fold((0.0, 0.0), |(sum, count), row| (sum + self.gradient[row], count + 1.0));
        let (highest, lowest) = self.extremes();
        if count > 0.0 { sum / count } else { highest.midpoint(lowest) }
    }
}
