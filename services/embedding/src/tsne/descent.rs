//! Minimises the Kullback-Leibler divergence of the map's Student-t similarities from the rows' affinities.
//!
//! With `w = 1 / (1 + ‖yᵢ − yⱼ‖²)` and `Z` its sum over all pairs, the gradient at `yᵢ` is
//! `4 Σⱼ (p w − w² / Z) (yᵢ − yⱼ)`: attraction along the edges, less repulsion from every point.

use std::array;

use rayon::prelude::*;
use subcool_core::{Result, Work};
use subcool_numerics::{dot, squared_distance};

use super::Settings;
use super::affinity::Graph;
use super::forces::{Edge, Force, Point, Sources};
use super::tree::{RUN, Tree};

/// Attraction is this much stronger at first, which lets clusters form while they can still pass each other.
const EXAGGERATION: f32 = 12.0;
/// As in openTSNE, like the exaggeration itself.
const MAX_EXAGGERATED_STEPS: usize = 250;
/// Points move little in one step, so the tree keeps its groups for a few.
const STEPS_PER_REGROUPING: usize = 4;

/// A row with very many edges would otherwise be flung off the map.
const MAX_STEP_LENGTH: f32 = 5.0;
/// As in openTSNE: a coordinate that keeps turning back slows down, but never stops.
const MIN_GAIN: f32 = 0.01;

/// Moves `points` from their start to the finished map, and gives its divergence.
pub(crate) fn descend<const D: usize>(
    points: &mut [Point<D>],
    graph: &Graph,
    settings: &Settings,
    work: &Work,
) -> Result<f64> {
    let mut field = Field::new(points);
    let mut motions = vec![Motion::AT_REST; points.len()];
    let exaggerated_steps = MAX_EXAGGERATED_STEPS.min(settings.iterations / 3);
    for step in 0..settings.iterations {
        work.advance("Laying out the map", step, settings.iterations)?;
        if step == exaggerated_steps {
            motions.fill(Motion::AT_REST);
        }
        let exaggeration = if step < exaggerated_steps { EXAGGERATION } else { 1.0 };
        // The largest rate at which exaggerated attraction does not overshoot (Belkina et al., 2019).
        let rate = settings.learning_rate.unwrap_or(points.len() as f32 / (4.0 * exaggeration));
        field.measure(points, graph, step.is_multiple_of(STEPS_PER_REGROUPING));
        for (row, gradient) in field.gradients(exaggeration) {
            motions[row].advance(&mut points[row], &gradient, rate, settings.momentum);
        }
    }
    field.measure(points, graph, true);
    Ok(divergence(points, graph, field.normaliser))
}

/// The forces on every point.
struct Field<const D: usize> {
    tree: Tree<D>,
    /// In the rows' order.
    attractions: Vec<Force<D>>,
    /// In the tree's order.
    repulsions: Vec<Force<D>>,
    /// `Z`.
    normaliser: f64,
}

impl<const D: usize> Field<D> {
    fn new(points: &[Point<D>]) -> Self {
        let none = vec![Force::NONE; points.len()];
        Self { tree: Tree::new(points), attractions: none.clone(), repulsions: none, normaliser: 1.0 }
    }

    fn measure(&mut self, points: &[Point<D>], graph: &Graph, regroup: bool) {
        /// Fewer rows are not worth handing to another thread.
        const SHARE: usize = 8 * RUN;
        let attract = || {
            let rows = self.attractions.par_iter_mut().enumerate().with_min_len(SHARE);
            rows.for_each_init(Sources::default, |neighbours, (row, attraction)| {
                neighbours.set_neighbours(graph.edges(row), points);
                *attraction = neighbours.attraction(&points[row]);
            });
        };
        let repel = || {
            self.tree.update(points, regroup);
            let runs = self.tree.members().par_chunks(RUN).zip(self.repulsions.par_chunks_mut(RUN));
            runs.with_min_len(SHARE / RUN).for_each_init(Sources::default, |everyone, (members, repulsions)| {
                self.tree.summarise(members.iter().map(|(point, _)| point), everyone);
                repulsions.iter_mut().zip(members).for_each(|(force, (point, _))| *force = everyone.repulsion(point));
            });
        };
        rayon::join(repel, attract);
        // Each point met itself, at a kernel of 1.
        let pairs = self.repulsions.iter().map(|repulsion| f64::from(repulsion.kernel) - 1.0);
        self.normaliser = pairs.sum::<f64>().max(f32::EPSILON.into());
    }

    fn gradients(&self, exaggeration: f32) -> impl Iterator<Item = (usize, Point<D>)> {
        let share = self.normaliser.recip() as f32;
        self.tree.members().iter().zip(&self.repulsions).map(move |((_, row), repulsion)| {
            let attraction = &self.attractions[*row as usize];
            let along = |axis: usize| 4.0 * (exaggeration * attraction.vector[axis] - share * repulsion.vector[axis]);
            (*row as usize, array::from_fn(along))
        })
    }
}

/// Momentum, and a gain for each axis that grows while the gradient keeps its sign.
#[derive(Clone, Copy)]
struct Motion<const D: usize> {
    velocity: Point<D>,
    gains: Point<D>,
}

impl<const D: usize> Motion<D> {
    const AT_REST: Self = Self { velocity: [0.0; D], gains: [1.0; D] };

    fn advance(&mut self, point: &mut Point<D>, gradient: &Point<D>, rate: f32, momentum: f32) {
        for ((velocity, gain), slope) in self.velocity.iter_mut().zip(&mut self.gains).zip(gradient) {
            *gain = std::hint::select_unpredictable(*velocity * slope < 0.0, *gain + 0.2, *gain * 0.8 + MIN_GAIN);
            *velocity = momentum * *velocity - rate * *gain * slope;
        }
        let squared_length = dot(&self.velocity, &self.velocity);
        if squared_length > MAX_STEP_LENGTH.powi(2) {
            self.velocity = self.velocity.map(|part| part * MAX_STEP_LENGTH / squared_length.sqrt());
        }
        *point = array::from_fn(|axis| point[axis] + self.velocity[axis]);
    }
}

fn divergence<const D: usize>(points: &[Point<D>], graph: &Graph, normaliser: f64) -> f64 {
    let term = |point: &Point<D>, edge: &Edge| {
        let inverse_kernel = 1.0 + squared_distance(point, &points[edge.to as usize]);
        f64::from(edge.affinity * (edge.affinity * inverse_kernel).ln())
    };
    let terms =
        points.iter().enumerate().flat_map(|(row, point)| graph.edges(row).iter().map(move |edge| term(point, edge)));
    terms.sum::<f64>() + normaliser.ln()
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use subcool_numerics::{Matrix, NeighbourSearch, seeded};

    use super::*;
    use crate::tsne::affinity;

    /// The divergence as it is defined, over all pairs.
    fn exact_divergence<const D: usize>(points: &[[f64; D]], graph: &Graph) -> f64 {
        let kernel = |a: &[f64; D], b: &[f64; D]| 1.0 / (1.0 + squared_distance(a, b));
        let all: f64 = points.iter().flat_map(|a| points.iter().map(move |b| kernel(a, b))).sum();
        let term = |point, edge: &Edge| {
            let similarity = kernel(point, &points[edge.to as usize]) / (all - points.len() as f64);
            f64::from(edge.affinity) * (f64::from(edge.affinity) / similarity).ln()
        };
        points
            .iter()
            .enumerate()
            .flat_map(|(row, point)| graph.edges(row).iter().map(move |edge| term(point, edge)))
            .sum()
    }

    fn check_against_finite_differences<const D: usize>() {
        let mut random = seeded(1, 0);
        let mut points: Vec<Point<D>> = (0..500).map(|_| array::from_fn(|_| random.random_range(-9.0..9.0))).collect();
        let rows = Matrix::new(points.len(), D, points.as_flattened().to_vec());
        let graph = affinity::joint(&NeighbourSearch::new(rows), 10.0, &Work::default()).unwrap();
        points.iter_mut().for_each(|point| point[0] += random.random_range(-2.0..2.0));
        let mut field = Field::new(&points);
        field.measure(&points, &graph, true);

        let exact: Vec<_> = points.iter().map(|point| point.map(f64::from)).collect();
        let found = divergence(&points, &graph, field.normaliser);
        approx::assert_abs_diff_eq!(found, exact_divergence(&exact, &graph), epsilon = 0.02);
        let (mut error, mut size) = (0.0, 0.0);
        for ((row, gradient), axis) in field.gradients(1.0).step_by(16).zip((0..D).cycle()) {
            let moved = |by: f64| {
                let mut points = exact.clone();
                points[row][axis] += by;
                exact_divergence(&points, &graph)
            };
            let slope = (moved(1e-4) - moved(-1e-4)) / 2e-4;
            error += (f64::from(gradient[axis]) - slope).powi(2);
            size += slope.powi(2);
        }
        assert!((error / size).sqrt() < 0.03, "the gradient is off by {}", (error / size).sqrt());
    }

    #[test]
    fn the_gradient_is_the_slope_of_the_exact_divergence() {
        check_against_finite_differences::<2>();
        check_against_finite_differences::<8>();
    }
}
