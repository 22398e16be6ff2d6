//! Compares Mt-SNE with openTSNE, whose figures come from `tests/reference/open_tsne.py`.

use serde::Deserialize;

use super::*;
use crate::projection::{Metric, Projection};

#[derive(Deserialize)]
struct Reference {
    rows: Vec<Vec<f64>>,
    perplexity: f32,
    first_rows_affinities: Vec<Vec<f32>>,
    divergences: Vec<(usize, f64)>,
}

fn reference() -> (Reference, Matrix<f32>) {
    let reference: Reference = serde_json::from_str(include_str!("../../tests/reference/open_tsne.json")).unwrap();
    let rows = Matrix::from_columns(&reference.rows).transposed();
    (reference, Projection::fit(&rows, Metric::Mahalanobis).unwrap().0.apply(&rows))
}

#[test]
fn the_affinities_are_those_of_open_tsne() {
    let (reference, rows) = reference();
    let graph = affinity::joint(&NeighbourSearch::new(rows), reference.perplexity, &Work::default()).unwrap();
    for (row, expected) in reference.first_rows_affinities.iter().enumerate() {
        let mut found = vec![0.0; expected.len()];
        graph.edges(row).iter().for_each(|edge| found[edge.to as usize] = edge.affinity);
        approx::assert_relative_eq!(&found[..], &expected[..], epsilon = 1e-9, max_relative = 1e-3);
    }
}

#[test]
fn the_map_diverges_as_little_as_open_tsnes_exact_one() {
    let (Reference { perplexity, divergences, .. }, rows) = reference();
    let settings = Settings { iterations: 750, perplexity, learning_rate: None, momentum: 0.8 };
    for (dimensions, expected) in divergences {
        let (_, found) = Layout::fit(rows.clone(), dimensions, &settings, 0, &Work::default()).unwrap();
        approx::assert_relative_eq!(found, expected, max_relative = 0.05);
    }
}
