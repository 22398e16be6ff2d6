//! Places a row on a finished map, by minimising the divergence of that row's similarities alone.

use std::array;

use subcool_core::{Result, Work};
use subcool_numerics::{Matrix, Neighbour, NeighbourSearch};

use super::affinity::{conditional, neighbour_count};
use super::forces::{Point, Sources};
use super::tree::Tree;
use crate::blocks::map_blocks;

/// A lone row has no edges coming in to hold it, so a narrow neighbourhood places it best.
const MAX_PERPLEXITY: f32 = 10.0;

/// Steps of attraction alone, which take a row from between two clusters into the likelier one.
const SETTLING_STEPS: usize = 10;
const ROUNDS: usize = 2;
const STEPS_PER_ROUND: usize = 12;

/// The place of each of `rows`, given the `points` at which the rows in `landmarks` lie.
pub(crate) fn place<const D: usize>(
    landmarks: &NeighbourSearch,
    points: &[Point<D>],
    perplexity: f32,
    rows: &Matrix<f32>,
    work: &Work,
) -> Result<Vec<Point<D>>> {
    let (tree, perplexity) = (Tree::new(points), perplexity.min(MAX_PERPLEXITY));
    map_blocks(rows, "Placing rows", work, |_, block| {
        let [mut neighbours, mut everyone] = <[Sources<D>; 2]>::default();
        let place_row = |nearest: Vec<Neighbour>| {
            if nearest[0].squared_distance == 0.0 {
                return points[nearest[0].row];
            }
            let edges = conditional(&nearest, perplexity);
            neighbours.set_neighbours(&edges, points);
            let mean = |axis: usize| edges.iter().map(|edge| edge.affinity * points[edge.to as usize][axis]).sum();
            refine(array::from_fn(mean), &tree, &neighbours, &mut everyone)
        };
        landmarks.nearest(block, neighbour_count(perplexity)).into_iter().map(place_row).collect()
    })
}

/// Each step is the gradient over `Σ p w`, the attraction's greatest curvature, so there is no rate to choose.
fn refine<const D: usize>(
    mut point: Point<D>,
    tree: &Tree<D>,
    neighbours: &Sources<D>,
    everyone: &mut Sources<D>,
) -> Point<D> {
    for _ in 0..SETTLING_STEPS {
        let pull = neighbours.attraction(&point);
        point = array::from_fn(|axis| point[axis] - pull.vector[axis] / pull.kernel);
    }
    for _ in 0..ROUNDS {
        tree.summarise([&point].into_iter(), everyone);
        for _ in 0..STEPS_PER_ROUND {
            let (pull, push) = (neighbours.attraction(&point), everyone.repulsion(&point));
            let step = |axis: usize| (pull.vector[axis] - push.vector[axis] / push.kernel) / pull.kernel;
            point = array::from_fn(|axis| point[axis] - step(axis));
        }
    }
    point
}
