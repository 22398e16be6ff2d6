//! Summaries that skip missing values.

/// Quantiles of more values than this are taken from an even sample.
const MAX_SAMPLE: usize = 4096;

/// The values at the given shares of the sorted sample, or `None` if it is empty.
pub(crate) fn quantiles<const N: usize>(values: impl IntoIterator<Item = f64>, shares: [f64; N]) -> Option<[f64; N]> {
    let mut values: Vec<_> = values.into_iter().filter(|value| !value.is_nan()).collect();
    if values.len() > MAX_SAMPLE {
        values = (0..MAX_SAMPLE).map(|index| values[index * values.len() / MAX_SAMPLE]).collect();
    }
    let last = values.len().checked_sub(1)? as f64;
    Some(shares.map(|share| *values.select_nth_unstable_by((share * last).round() as usize, f64::total_cmp).1))
}

pub(crate) fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> Option<f64> {
    quantiles(values, [share]).map(|[value]| value)
}

pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    quantile(values, 0.5)
}

/// 0 if there are no values.
pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let present = values.into_iter().filter(|value| !value.is_nan());
    let (sum, count) = present.fold((0.0, 0_usize), |(sum, count), value| (sum + value, count + 1));
    sum / count.max(1) as f64
}

pub(crate) fn root_mean_square(values: impl IntoIterator<Item = f64>) -> f64 {
    mean(values.into_iter().map(|value| value * value)).sqrt()
}

/// The size of each change from one value to the next.
pub(crate) fn changes(values: &[f64]) -> impl Iterator<Item = f64> {
    values.windows(2).map(|pair| (pair[1] - pair[0]).abs())
}

pub(crate) fn take(values: &[f64], rows: &[usize]) -> Vec<f64> {
    rows.iter().map(|&row| values[row]).collect()
}

/// `f64::max` without its handling of NaN, which costs as much again in an inner loop.
pub(crate) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// As [`greater`], for `f64::min`.
pub(crate) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}
