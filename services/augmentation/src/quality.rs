//! Measures generated rows against real ones, in standardised units.

use subcool_core::{Error, Result};
use subcool_numerics::{Matrix, NeighbourSearch, Standardiser, column_means, squared_distance};

use crate::examples::{Examples, thinned};

/// Rows of each kind that are measured, over all faults.
const SAMPLE_ROWS: usize = 2000;
const MIN_ROWS_PER_FAULT: usize = 50;

/// A fault has collapsed if its generated rows have less than this share of the real spread.
const COLLAPSED: f64 = 0.2;
/// It has diverged if they lie this many times further from the real mean than the widest fault's real rows.
const DIVERGED: f64 = 4.0;

/// One fault's measures, which `GeneratedClass` defines.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quality {
    pub spread_ratio: f64,
    pub generated: Closeness,
    pub real: Closeness,
    /// The generated rows' distance from the real mean, over the widest real spread.
    stray: f64,
}

/// How some rows of a fault lie among the real rows of all faults.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Closeness {
    pub overlap: f64,
    pub median_distance: f64,
}

/// How many generated rows of each fault [`measure`] wants.
pub(crate) fn sample_size(faults: usize) -> usize {
    (SAMPLE_ROWS / faults).max(MIN_ROWS_PER_FAULT)
}

pub(crate) fn measure(examples: &Examples, generated: &[Matrix]) -> Result<Vec<Quality>> {
    let standardiser = Standardiser::fit(&examples.rows);
    let sample = |rows: &Vec<usize>| examples.rows.take_rows(&thinned(rows, sample_size(generated.len())));
    let real: Vec<_> = examples.faults.iter().map(|rows| standardiser.apply(&sample(rows))).collect();
    let generated: Vec<_> = generated.iter().map(|rows| standardiser.apply(rows)).collect();
    if !generated.iter().flat_map(Matrix::values).all(|value| value.abs() < 1e15) {
        return Err(Error::precondition("the generated readings diverged; lower the learning rate"));
    }
    let searches: Vec<_> = real.iter().map(|rows| NeighbourSearch::new(rows.map(|value| value as f32))).collect();
    let widest = real.iter().map(|rows| spread(rows, rows)).fold(0.0, f64::max);
    let quality = |(fault, (real, generated)): (usize, (&Matrix, &Matrix))| {
        let real_spread = spread(real, real);
        Quality {
            spread_ratio: if real_spread > 0.0 { spread(generated, generated) / real_spread } else { 0.0 },
            generated: closeness(generated, fault, &searches, 0),
            // A real row is its own nearest.
            real: closeness(real, fault, &searches, 1),
            stray: spread(generated, real) / widest,
        }
    };
    Ok(real.iter().zip(&generated).enumerate().map(quality).collect())
}

impl Quality {
    /// Fails if a GAN's rows of the fault `label` are of no use.
    pub(crate) fn expect_trained(&self, label: &str) -> Result<()> {
        let problem = if self.stray > DIVERGED {
            format!("diverged: its rows of `{label}` lie {:.1} times as far out as real ones", self.stray)
        } else if self.spread_ratio < COLLAPSED {
            format!("collapsed: its rows of `{label}` have {:.0}% of the real spread", 100.0 * self.spread_ratio)
        } else {
            return Ok(());
        };
        Err(Error::precondition(format!("the training {problem}; lower the learning rate or the centre weight")))
    }
}

/// The root mean square distance of `rows` from the mean of `around`.
fn spread(rows: &Matrix, around: &Matrix) -> f64 {
    let mean = column_means(around);
    (rows.iter_rows().map(|row| squared_distance(row, &mean)).sum::<f64>() / rows.rows() as f64).sqrt()
}

/// The `skipped` nearest rows of their own fault do not count.
fn closeness(rows: &Matrix, fault: usize, real: &[NeighbourSearch], skipped: usize) -> Closeness {
    let queries = rows.map(|value| value as f32);
    let distances = |search: &NeighbourSearch, skipped: usize| -> Vec<f32> {
        let found = search.nearest(queries.values(), skipped + 1);
        found.iter().map(|nearest| nearest.last().map_or(0.0, |it| it.squared_distance.sqrt())).collect()
    };
    let mut own = distances(&real[fault], skipped);
    let mut overlaps = vec![false; own.len()];
    for (_, other) in real.iter().enumerate().filter(|&(other, _)| other != fault) {
        for ((overlaps, own), other) in overlaps.iter_mut().zip(&own).zip(distances(other, 0)) {
            *overlaps |= other < *own;
        }
    }
    own.sort_unstable_by(f32::total_cmp);
    let overlap = overlaps.iter().filter(|&&overlaps| overlaps).count() as f64 / own.len() as f64;
    Closeness { overlap, median_distance: own[own.len() / 2].into() }
}
