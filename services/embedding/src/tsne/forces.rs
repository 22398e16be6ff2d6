//! The sums over many points of the map that make up t-SNE's gradient, in vector instructions.

use pulp::{Arch, Simd, WithSimd};

/// A place on a map of `D` dimensions.
pub(crate) type Point<const D: usize> = [f32; D];

/// A multiple of every processor's vector width.
const LANES: usize = 16;

/// How strongly a row is tied to the row numbered `to`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub to: u32,
    pub affinity: f32,
}

/// Sums over sources at `s` with weight `m`, seen from `y`, where `w = 1 / (1 + ‖y − s‖²)` is the Student-t kernel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Force<const D: usize> {
    /// `Σ m w (y − s)` for attraction, and `Σ m w² (y − s)` for repulsion.
    pub vector: Point<D>,
    /// `Σ m w`.
    pub kernel: f32,
}

impl<const D: usize> Force<D> {
    pub(crate) const NONE: Self = Self { vector: [0.0; D], kernel: 0.0 };
}

/// Weighted points, laid out axis by axis. Unused lanes have no weight.
#[derive(Debug, Default)]
pub(crate) struct Sources<const D: usize> {
    blocks: Vec<Block<D>>,
    count: usize,
}

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Block<const D: usize> {
    axes: [[f32; LANES]; D],
    weights: [f32; LANES],
}

impl<const D: usize> Block<D> {
    const EMPTY: Self = Self { axes: [[0.0; LANES]; D], weights: [0.0; LANES] };

    #[inline(always)]
    fn set(&mut self, lane: usize, point: &Point<D>, weight: f32) {
        self.axes.iter_mut().zip(point).for_each(|(axis, &coordinate)| axis[lane] = coordinate);
        self.weights[lane] = weight;
    }
}

impl<const D: usize> Sources<D> {
    pub(crate) fn clear(&mut self) {
        self.blocks.clear();
        self.count = 0;
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, point: &Point<D>, weight: f32) {
        if self.count.is_multiple_of(LANES) {
            self.blocks.push(Block::EMPTY);
        }
        self.blocks[self.count / LANES].set(self.count % LANES, point, weight);
        self.count += 1;
    }

    /// Replaces the sources with the far ends of `edges`.
    pub(crate) fn set_neighbours(&mut self, edges: &[Edge], points: &[Point<D>]) {
        let (runs, rest) = edges.as_chunks::<LANES>();
        self.blocks.resize(runs.len(), Block::EMPTY);
        for (block, run) in self.blocks.iter_mut().zip(runs) {
            for (lane, edge) in run.iter().enumerate() {
                block.set(lane, &points[edge.to as usize], edge.affinity);
            }
        }
        self.count = runs.len() * LANES;
        rest.iter().for_each(|edge| self.push(&points[edge.to as usize], edge.affinity));
    }

    pub(crate) fn attraction(&self, target: &Point<D>) -> Force<D> {
        Arch::new().dispatch(Sum::<D, false> { blocks: &self.blocks, target })
    }

    pub(crate) fn repulsion(&self, target: &Point<D>) -> Force<D> {
        Arch::new().dispatch(Sum::<D, true> { blocks: &self.blocks, target })
    }
}

struct Sum<'a, const D: usize, const REPELS: bool> {
    blocks: &'a [Block<D>],
    target: &'a Point<D>,
}

impl<const D: usize, const REPELS: bool> WithSimd for Sum<'_, D, REPELS> {
    type Output = Force<D>;

    // A closure here would not be compiled for the chosen instructions, hence the plain loops.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Force<D> {
        let (zero, one) = (simd.splat_f32s(0.0), simd.splat_f32s(1.0));
        let (mut vector, mut kernel) = ([zero; D], zero);
        for block in self.blocks {
            for (part, &weight) in S::as_simd_f32s(&block.weights).0.iter().enumerate() {
                let (mut offsets, mut denominator) = ([zero; D], one);
                for (axis, offset) in offsets.iter_mut().enumerate() {
                    let source = S::as_simd_f32s(&block.axes[axis]).0[part];
                    *offset = simd.sub_f32s(simd.splat_f32s(self.target[axis]), source);
                    denominator = simd.mul_add_e_f32s(*offset, *offset, denominator);
                }
                let student = simd.div_f32s(one, denominator);
                let weighted = simd.mul_f32s(weight, student);
                let strength = if REPELS { simd.mul_f32s(weighted, student) } else { weighted };
                kernel = simd.add_f32s(kernel, weighted);
                for (sum, &offset) in vector.iter_mut().zip(&offsets) {
                    *sum = simd.mul_add_e_f32s(strength, offset, *sum);
                }
            }
        }
        let mut force = Force { vector: [0.0; D], kernel: simd.reduce_sum_f32s(kernel) };
        for (total, &lanes) in force.vector.iter_mut().zip(&vector) {
            *total = simd.reduce_sum_f32s(lanes);
        }
        force
    }
}
