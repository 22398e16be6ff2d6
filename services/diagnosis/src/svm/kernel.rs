use subcool_numerics::{Matrix, Points, exp_m1_f32, vectorised};

/// Cells of a kernel block, chosen to stay in the processor's second-level cache.
const BLOCK_CELLS: usize = 1 << 16;
/// A matrix product of fewer rows leaves the processor idle.
const MIN_BLOCK_ROWS: usize = 24;

/// The RBF kernel less one, `exp(−γ ‖a − b‖²) − 1`, against a fixed set of points.
///
/// A machine's weights sum to zero, so the constant changes nothing. Without it, the wide kernels and large costs that
/// suit sensor data would need more digits than 32-bit floats have.
#[derive(Clone, Debug)]
pub(super) struct Kernel {
    points: Points<f32>,
    gamma: f32,
}

impl Kernel {
    pub(super) fn new(points: &Matrix<f32>, gamma: f64) -> Self {
        Self { points: Points::new(points), gamma: gamma as f32 }
    }

    /// Fills `out` with one row for each row of `queries`.
    pub(super) fn fill(&self, queries: &[f32], out: &mut [f32]) {
        self.points.squared_distances_into(queries, out);
        let scale = -self.gamma;
        vectorised(
            #[inline(always)]
            || out.iter_mut().for_each(|cell| *cell = exp_m1_f32(scale * *cell)),
        );
    }

    /// Calls `visit` with the number of a block's first query and its kernel rows, until `queries` are used up.
    pub(super) fn for_each_block(
        &self,
        queries: &Matrix<f32>,
        scratch: &mut Vec<f32>,
        mut visit: impl FnMut(usize, &[f32]),
    ) {
        let (count, width) = (self.points.count(), queries.columns());
        let step = (BLOCK_CELLS / count.max(1)).max(MIN_BLOCK_ROWS);
        scratch.resize(scratch.len().max(step.min(queries.rows()) * count), 0.0);
        for first in (0..queries.rows()).step_by(step) {
            let rows = step.min(queries.rows() - first);
            let block = &mut scratch[..rows * count];
            self.fill(&queries.values()[first * width..][..rows * width], block);
            visit(first, block);
        }
    }
}
