//! Measures generated rows against real ones, in standardised units.

use subcool_core::{Error, Result};
use subcool_numerics::{Matrix, NeighbourSearch, Standardiser, column_means, squared_distance};

use crate::examples::{Examples, thinned};
use crate::generator::Sample;

/// Rows of each kind that are measured, over all faults.
const SAMPLE_ROWS: usize = 2000;
/// With fewer, a share of them is mostly chance.
const MIN_ROWS_PER_FAULT: usize = 50;

/// A fault has collapsed if its generated rows have less than this share of the real spread.
const COLLAPSED: f64 = 0.2;
/// It has diverged if they lie this many times further from the real mean than the widest fault's real rows.
const DIVERGED: f64 = 4.0;

/// Generated rows are flagged where this share more of them than of the real rows lie nearest another class. It is some
/// three standard errors of the difference between two samples of the sizes measured...
const EXCESS_OVERLAP: f64 = 0.15;
/// ...or where most of them do, since a classifier then learns the wrong class from them, whatever the real rows do.
const MOST: f64 = 0.5;
/// They are flagged too where their spread is under half or over twice the real one...
const SOUND_SPREAD: std::ops::RangeInclusive<f64> = 0.5..=2.0;
/// ...and where so many had an impossible reading that the generator has not learnt a sensor's limit.
const MANY_CORRECTED: f64 = 0.1;

/// One fault's measures, which `GeneratedClass` defines.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quality {
    pub spread_ratio: f64,
    pub generated: Closeness,
    pub real: Closeness,
    pub corrected: f64,
    /// Whether the rows should be like the real ones. Severities are meant to be milder and worse.
    imitates: bool,
}

/// How some rows of a fault lie among the real rows of all classes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Closeness {
    pub overlap: f64,
    /// The other class that most of the overlap is with. The healthy one comes after the faults.
    pub rival: usize,
    pub median_distance: f64,
}

/// How many generated rows of each fault [`measure`] wants.
pub(crate) fn sample_size(faults: usize) -> usize {
    (SAMPLE_ROWS / faults).max(MIN_ROWS_PER_FAULT)
}

/// A sample of each fault's real rows, and the scaling of all.
fn real_rows(examples: &Examples) -> (Vec<Matrix>, Standardiser) {
    let (standardiser, size) = (Standardiser::fit(&examples.rows), sample_size(examples.faults.len()));
    let sample = |rows: &Vec<usize>| standardiser.apply(&examples.rows.take_rows(&thinned(rows, size)));
    (examples.faults.iter().map(sample).collect(), standardiser)
}

/// Fails if a GAN's rows of some fault are of no use.
pub(crate) fn expect_trained(examples: &Examples, generated: &[Matrix]) -> Result<()> {
    let (real, standardiser) = real_rows(examples);
    let widest = real.iter().map(|rows| spread(rows, rows)).fold(0.0, f64::max);
    for ((real, generated), label) in real.iter().zip(generated).zip(&examples.labels) {
        let generated = standardiser.apply(generated);
        let (stray, spread_ratio) = (spread(&generated, real) / widest, spread_ratio(&generated, real));
        let problem = if stray.is_nan() || stray > DIVERGED {
            format!("diverged: its rows of `{label}` lie {stray:.1} times as far out as real ones")
        } else if spread_ratio < COLLAPSED {
            format!("collapsed: its rows of `{label}` have {:.0}% of the real spread", 100.0 * spread_ratio)
        } else {
            continue;
        };
        return Err(Error::precondition(format!(
            "the training {problem}; lower the learning rate or the centre weight"
        )));
    }
    Ok(())
}

pub(crate) fn measure(examples: &Examples, samples: &[Sample], imitates: bool) -> Vec<Quality> {
    let (real, standardiser) = real_rows(examples);
    // No more healthy rows than a fault has, or they would be the nearest by their number alone.
    let usual_size = real.iter().map(Matrix::rows).sum::<usize>() / real.len();
    let healthy = standardiser.apply(&examples.rows.take_rows(&thinned(&examples.healthy, usual_size)));
    let classes = real.iter().chain(Some(&healthy).filter(|rows| rows.rows() > 0));
    let searches: Vec<_> = classes.map(|rows| NeighbourSearch::new(rows.map(|value| value as f32))).collect();
    let quality = |(fault, (real, sample)): (usize, (&Matrix, &Sample))| {
        let generated = standardiser.apply(&sample.rows);
        Quality {
            spread_ratio: spread_ratio(&generated, real),
            generated: closeness(&generated, fault, &searches, 0),
            // A real row is its own nearest.
            real: closeness(real, fault, &searches, 1),
            corrected: sample.corrected,
            imitates,
        }
    };
    real.iter().zip(samples).enumerate().map(quality).collect()
}

fn spread_ratio(generated: &Matrix, real: &Matrix) -> f64 {
    let real_spread = spread(real, real);
    if real_spread > 0.0 { spread(generated, generated) / real_spread } else { 0.0 }
}

impl Quality {
    /// Why the rows are not to be trusted, or nothing. `rival` names the class that they overlap most.
    pub(crate) fn warning(&self, rival: &str) -> String {
        let [overlap, real, spread, corrected] =
            [self.generated.overlap, self.real.overlap, self.spread_ratio, self.corrected].map(|share| 100.0 * share);
        let warnings = [
            (self.generated.overlap > if self.imitates { MOST.min(self.real.overlap + EXCESS_OVERLAP) } else { MOST }).then(|| {
                format!(
                    "{overlap:.0}% lie nearest another class, mostly `{rival}`, against {real:.0}% of the real rows."
                )
            }),
            (self.imitates && !SOUND_SPREAD.contains(&self.spread_ratio))
                .then(|| format!("They have {spread:.0}% of the real rows' spread.")),
            (self.corrected > MANY_CORRECTED)
                .then(|| format!("{corrected:.0}% had an impossible reading when first drawn.")),
        ];
        warnings.into_iter().flatten().collect::<Vec<_>>().join(" ")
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
    let mut nearest: Vec<(f32, usize)> = own.iter().map(|&distance| (distance, fault)).collect();
    for (class, other) in real.iter().enumerate().filter(|&(class, _)| class != fault) {
        for (nearest, distance) in nearest.iter_mut().zip(distances(other, 0)).filter(|(nearest, it)| *it < nearest.0) {
            *nearest = (distance, class);
        }
    }
    let rows_nearest = |wanted: usize| nearest.iter().filter(|(_, class)| *class == wanted).count();
    let rival = (0..real.len()).filter(|&class| class != fault).max_by_key(|&class| rows_nearest(class));
    own.sort_unstable_by(f32::total_cmp);
    Closeness {
        overlap: (own.len() - rows_nearest(fault)) as f64 / own.len() as f64,
        rival: rival.unwrap_or(fault),
        median_distance: own[own.len() / 2].into(),
    }
}
