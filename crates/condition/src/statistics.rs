//! Summaries that a few wrong values cannot move far. They skip NaN.

use smallvec::SmallVec;

/// A day's samples, or a circuit's responses, with no trip to the allocator.
pub(crate) type Few<T = f64> = SmallVec<[T; 32]>;

/// Turns the median distance from the median into a normal variable's standard deviation.
const MAD_TO_DEVIATION: f64 = 1.4826;

pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    median_in_place(&mut values.into_iter().filter(|value| !value.is_nan()).collect::<Few>())
}

/// The median, and the standard deviation that the distances from it suggest.
pub(crate) fn centre_and_spread(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    let mut values: Few = values.into_iter().filter(|value| !value.is_nan()).collect();
    let centre = median_in_place(&mut values)?;
    values.iter_mut().for_each(|value| *value = (*value - centre).abs());
    Some((centre, MAD_TO_DEVIATION * median_in_place(&mut values)?))
}

fn median_in_place(values: &mut [f64]) -> Option<f64> {
    let count = values.len();
    let (_, &mut lower, above) = values.select_nth_unstable_by(count.checked_sub(1)? / 2, f64::total_cmp);
    Some(if count % 2 == 1 { lower } else { (lower + above.iter().copied().fold(f64::INFINITY, f64::min)) / 2.0 })
}

/// Adds in four lanes, which the processor works at once.
#[inline(always)]
pub(crate) fn sum_and_count(values: &[f64]) -> (f64, f64) {
    let present = |value: f64| if value.is_nan() { 0.0 } else { value };
    let ((lanes, rest), mut sums) = (values.as_chunks::<4>(), [0.0; 4]);
    for lane in lanes {
        sums = std::array::from_fn(|it| sums[it] + present(lane[it]));
    }
    let sum = sums.iter().sum::<f64>() + rest.iter().copied().map(present).sum::<f64>();
    (sum, values.iter().filter(|value| !value.is_nan()).count() as f64)
}

/// The mean of `(value, weight)` pairs; NaN if they weigh nothing.
pub(crate) fn weighted_mean(pairs: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    let present = pairs.into_iter().filter(|(value, _)| !value.is_nan());
    let (sum, total) = present.fold((0.0, 0.0), |(sum, total), (value, weight)| (sum + value * weight, total + weight));
    sum / total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_match_numbers_worked_by_hand() {
        assert_eq!((median([4.0, f64::NAN, 1.0, 9.0, 2.0]), median([])), (Some(3.0), None));
        assert_eq!(centre_and_spread([1.0, 2.0, 4.0, 6.0, 1000.0]), Some((4.0, 2.0 * MAD_TO_DEVIATION)));
        assert_eq!(sum_and_count(&[1.0, f64::NAN, 2.0, 4.0, 8.0, f64::NAN]), (15.0, 4.0));
        assert_eq!(weighted_mean([(1.0, 3.0), (f64::NAN, 9.0), (5.0, 1.0)]), 2.0);
    }
}
