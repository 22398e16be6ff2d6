//! Gaussian affinities between rows and their nearest neighbours.

use rayon::prelude::*;
use subcool_core::{Result, Work};
use subcool_numerics::{Neighbour, NeighbourSearch, exp_f32, vectorised};

use super::forces::Edge;
use crate::blocks::map_blocks;

/// Each row's edges, in one block of memory, since every step of the descent reads through them all.
#[derive(Debug)]
pub(crate) struct Graph {
    edges: Vec<Edge>,
    /// Where each row's edges start, and where the last one's end.
    starts: Vec<usize>,
}

impl Graph {
    fn new(rows: Vec<Vec<Edge>>) -> Self {
        let mut graph = Self { edges: Vec::with_capacity(rows.iter().map(Vec::len).sum()), starts: vec![0] };
        for edges in rows {
            graph.edges.extend(edges);
            graph.starts.push(graph.edges.len());
        }
        graph
    }

    pub(crate) fn edges(&self, row: usize) -> &[Edge] {
        &self.edges[self.starts[row]..self.starts[row + 1]]
    }
}

/// Rows past three times the perplexity hold next to none of the affinity.
pub(crate) fn neighbour_count(perplexity: f32) -> usize {
    (3.0 * perplexity).ceil() as usize
}

/// Each row's edges under the joint distribution `p(i, j) = (p(j | i) + p(i | j)) / 2n`.
pub(crate) fn joint(search: &NeighbourSearch, perplexity: f32, work: &Work) -> Result<Graph> {
    let count = neighbour_count(perplexity);
    let mut edges = map_blocks(search.rows(), "Finding neighbours", work, |first, block| {
        let of_row = |(mut neighbours, row): (Vec<Neighbour>, usize)| {
            neighbours.retain(|neighbour| neighbour.row != row);
            neighbours.truncate(count);
            conditional(&neighbours, perplexity)
        };
        search.nearest(block, count + 1).into_iter().zip(first..).map(of_row).collect()
    })?;
    let own = edges[0].len();
    for row in 0..edges.len() {
        for index in 0..own {
            let Edge { to, affinity } = edges[row][index];
            edges[to as usize].push(Edge { to: row as u32, affinity });
        }
    }
    let scale = 0.5 / edges.len() as f32;
    edges.par_iter_mut().for_each(|edges| {
        edges.sort_unstable_by_key(|edge| edge.to);
        let merge =
            |ends: &[Edge]| Edge { to: ends[0].to, affinity: scale * ends.iter().map(|end| end.affinity).sum::<f32>() };
        *edges = edges.chunk_by(|a, b| a.to == b.to).map(merge).filter(|edge| edge.affinity.is_normal()).collect();
        edges.shrink_to_fit();
    });
    Ok(Graph::new(edges))
}

/// `p(j | i) ∝ exp(−β d²)` over `neighbours`, the nearest first, with the β whose entropy is `ln perplexity`.
pub(crate) fn conditional(neighbours: &[Neighbour], perplexity: f32) -> Vec<Edge> {
    /// Each halves the range of a bandwidth, so these leave a millionth of it.
    const BISECTIONS: usize = 20;
    /// Smaller weights are of no account, and their products would be subnormal floats, which are slow.
    const LOWEST_EXPONENT: f32 = -30.0;

    let mut gaps: Vec<f32> = neighbours.iter().map(|it| it.squared_distance - neighbours[0].squared_distance).collect();
    let widest = gaps.last().map_or(0.0, |&gap| gap).max(f32::MIN_POSITIVE);
    gaps.iter_mut().for_each(|gap| *gap /= widest);

    let (mut weights, mut total) = (vec![0.0; gaps.len()], 0.0);
    let (mut low, mut high) = (-6.0_f32, 30.0);
    for _ in 0..BISECTIONS {
        let log_beta = low.midpoint(high);
        let beta = log_beta.exp();
        vectorised(
            #[inline(always)]
            || {
                for (weight, gap) in weights.iter_mut().zip(&gaps) {
                    *weight = exp_f32((-beta * gap).max(LOWEST_EXPONENT));
                }
            },
        );
        total = weights.iter().sum::<f32>();
        let energy: f32 =
            weights.iter().zip(&gaps).map(|(weight, gap)| weight * (beta * gap).min(-LOWEST_EXPONENT)).sum();
        *(if total.ln() + energy / total > perplexity.ln() { &mut low } else { &mut high }) = log_beta;
    }
    neighbours.iter().zip(weights).map(|(it, weight)| Edge { to: it.row as u32, affinity: weight / total }).collect()
}
