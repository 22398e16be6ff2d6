//! Long series made small enough for a page.

use std::ops::Range;

use serde::{Serialize, Serializer};
use subcool_core::Millis;

/// Equal spans of time, each with the rows that fall into it.
#[derive(Clone, Debug)]
pub struct Buckets {
    pub start: Millis,
    pub width: Millis,
    /// The median time between rows.
    pub usual_interval: Millis,
    /// Empty for a span with no rows.
    pub rows: Vec<Range<usize>>,
}

impl Buckets {
    /// Cuts rising `times` into at most `most` spans, none shorter than the usual time between rows.
    pub fn over(times: &[Millis], most: usize) -> Self {
        let (Some(&start), Some(&last)) = (times.first(), times.last()) else {
            return Self { start: 0, width: 1, usual_interval: 1, rows: Vec::new() };
        };
        let mut steps: Vec<_> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let middle = steps.len() / 2;
        let usual = if steps.is_empty() { 1 } else { *steps.select_nth_unstable(middle).1 };
        let width = ((last - start) / most as Millis + 1).max(usual);
        let first_from = |bucket: Millis| times.partition_point(|&time| time - start < bucket * width);
        let rows = (0..=(last - start) / width).map(|bucket| first_from(bucket)..first_from(bucket + 1)).collect();
        Self { start, width, usual_interval: usual, rows }
    }
}

/// Those of `rows` with the lowest and highest `value` and the greatest `urgency`, in order. NaN is never chosen.
pub fn peaks(rows: Range<usize>, value: impl Fn(usize) -> f64, urgency: impl Fn(usize) -> f64) -> Vec<usize> {
    let greatest = |score: &dyn Fn(usize) -> f64| {
        let scored = rows.clone().filter(|&row| !value(row).is_nan()).map(|row| (row, score(row)));
        scored.filter(|(_, score)| !score.is_nan()).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(row, _)| row)
    };
    let mut kept: Vec<_> =
        [greatest(&|row| -value(row)), greatest(&value), greatest(&urgency)].into_iter().flatten().collect();
    kept.sort_unstable();
    kept.dedup();
    kept
}

/// Numbers that are written with no more digits than a chart of them can show. NaN is a gap.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rounded(pub Vec<f64>);

impl FromIterator<f64> for Rounded {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        Self(values.into_iter().collect())
    }
}

impl Serialize for Rounded {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let finite = || self.0.iter().copied().filter(|value| value.is_finite());
        let (least, most) = (finite().fold(f64::INFINITY, f64::min), finite().fold(f64::NEG_INFINITY, f64::max));
        // The smaller scale, so that one wild value does not flatten the rest.
        let typical = finite().map(f64::abs).filter(|&size| size > 0.0).map(f64::log10);
        let typical = typical.clone().sum::<f64>() / typical.count().max(1) as f64;
        let magnitude = if most > least { typical.min((most - least).log10()) } else { typical };
        let scale = 10f64.powi((3 - magnitude.floor() as i32).clamp(0, 15));
        serializer.collect_seq(self.0.iter().map(|value| (value * scale).round() / scale))
    }
}
