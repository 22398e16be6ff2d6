//! A map: a projection and, for t-SNE, a layout of landmark rows.

use std::collections::HashSet;

use rand::seq::index;
use subcool_core::{Error, Result, Work};
use subcool_numerics::{Matrix, NeighbourSearch, seeded};

use crate::projection::{Metric, Projection};
use crate::tsne::{self, Layout};

pub(crate) const MIN_ROWS: usize = 3;

/// Bounds the size of a stored map, and the time to search it.
const MAX_LANDMARK_CELLS: usize = 1 << 23;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Method {
    Pca,
    Tsne(tsne::Settings),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub method: Method,
    pub dimensions: usize,
    pub seed: u64,
}

#[derive(Debug)]
pub(crate) struct Map {
    pub projection: Projection,
    pub layout: Option<Layout>,
}

/// A new map, with the places of the rows that it was fitted on.
#[derive(Debug)]
pub(crate) struct Fitted {
    pub map: Map,
    pub points: Matrix<f32>,
    pub divergence: Option<f64>,
    pub explained_variance: Vec<f64>,
    pub neighbours_kept: f64,
}

impl Map {
    /// Fits a map to finite `rows`, whose columns all vary.
    pub(crate) fn fit(rows: &Matrix, metric: Metric, settings: &Settings, work: &Work) -> Result<Fitted> {
        let (projection, mut explained_variance) = Projection::fit(rows, metric)?;
        let projected = projection.apply(rows);
        let (map, points, divergence) = match &settings.method {
            Method::Pca => {
                explained_variance.resize(settings.dimensions, 0.0);
                let projection = projection.leading(settings.dimensions);
                let points = projection.apply(rows);
                (Self { projection, layout: None }, points, None)
            }
            Method::Tsne(tsne) => {
                explained_variance.clear();
                let (layout, points, divergence) = lay_out(&projected, tsne, settings, work)?;
                (Self { projection, layout: Some(layout) }, points, Some(divergence))
            }
        };
        let neighbours_kept = neighbours_kept(projected, points.clone(), settings.seed);
        Ok(Fitted { map, points, divergence, explained_variance, neighbours_kept })
    }

    /// The place of each of the finite `rows`, which does not depend on the others.
    pub(crate) fn place(&self, rows: &Matrix, work: &Work) -> Result<Matrix<f32>> {
        let projected = self.projection.apply(rows);
        match &self.layout {
            Some(layout) => layout.place(&projected, work),
            None => Ok(projected),
        }
    }
}

/// Lays out the landmarks, and places the other rows among them.
fn lay_out(
    rows: &Matrix<f32>,
    tsne: &tsne::Settings,
    settings: &Settings,
    work: &Work,
) -> Result<(Layout, Matrix<f32>, f64)> {
    let landmarks = choose_landmarks(rows, settings)?;
    let (layout, divergence) = Layout::fit(rows.take_rows(&landmarks), settings.dimensions, tsne, settings.seed, work)?;
    let others: Vec<_> = (0..rows.rows()).filter(|row| landmarks.binary_search(row).is_err()).collect();
    let placed = layout.place(&rows.take_rows(&others), work)?;
    let mut points = Matrix::zeros(rows.rows(), settings.dimensions);
    for (&row, point) in landmarks.iter().zip(layout.points.iter_rows()).chain(others.iter().zip(placed.iter_rows())) {
        points.row_mut(row).copy_from_slice(point);
    }
    Ok((layout, points, divergence))
}

/// The distinct rows, or a sample of them, in rising order. Copies of a row would use up its whole neighbourhood.
fn choose_landmarks(rows: &Matrix<f32>, settings: &Settings) -> Result<Vec<usize>> {
    let mut seen = HashSet::new();
    let is_new = |&row: &usize| seen.insert(rows.row(row).iter().map(|value| value.to_bits()).collect::<Vec<_>>());
    let distinct: Vec<_> = (0..rows.rows()).filter(is_new).collect();
    if distinct.len() < MIN_ROWS {
        return Err(Error::invalid(format!("t-SNE needs at least {MIN_ROWS} rows that differ")).on_field("rows"));
    }
    // The tree saves less in each further dimension.
    let affordable = if settings.dimensions <= 3 { 100_000 } else { 20_000 };
    let count = distinct.len().min(affordable).min(MAX_LANDMARK_CELLS / rows.columns());
    let sample = index::sample(&mut seeded(settings.seed, 1), distinct.len(), count);
    let mut chosen: Vec<_> = sample.iter().map(|index| distinct[index]).collect();
    chosen.sort_unstable();
    Ok(chosen)
}

/// The share of a row's nearest neighbours among `rows` that are its nearest among `points` too.
fn neighbours_kept(rows: Matrix<f32>, points: Matrix<f32>, seed: u64) -> f64 {
    const NEIGHBOURS: usize = 10;
    const SAMPLE: usize = 960;
    let sample = index::sample(&mut seeded(seed, 2), rows.rows(), SAMPLE.min(rows.rows())).into_vec();
    let count = NEIGHBOURS.min(rows.rows() - 1);
    let [before, after] = [rows, points].map(|rows| {
        let queries = rows.take_rows(&sample);
        NeighbourSearch::new(rows).nearest(queries.values(), count + 1)
    });
    let shared = before.iter().zip(&after).map(|(before, after)| {
        before.iter().filter(|neighbour| after.iter().any(|other| other.row == neighbour.row)).count()
    });
    // Each row is its own nearest neighbour.
    shared.map(|shared| shared.saturating_sub(1)).sum::<usize>() as f64 / (count * sample.len()) as f64
}
