//! Székely's distance correlation of two series of a few hundred rows.
//!
//! With `a = |x_i − x_j|` and `b = |y_i − y_j|`, and `a_i`, `b_i` their row sums, the squared covariance is
//! `Σ a b / n² − 2 Σ a_i b_i / n³ + Σ a Σ b / n⁴`. Sorting gives the row sums. With the rows in the order of x,
//! `Σ a b = 2 Σ x_i (2 e_i − b_i)`, where `e_i` is the part of `b_i` that is to earlier rows.

use subcool_numerics::{Matrix, add_scaled, dot, vectorised};

/// Ranks are taken in bands of about the square root of a window's rows. At that size this beats a tree's O(n log n).
const BAND: usize = 16;

/// A series, with all that does not depend on the one that it is paired with.
pub(crate) struct Ranked {
    /// Centred. An empty cell is 0.
    values: Vec<f64>,
    /// The rows from the least value to the greatest, and each row's place among them.
    order: Vec<u32>,
    ranks: Vec<u32>,
    /// The values in that order, filled up to whole bands.
    bands: Vec<[f64; BAND]>,
    /// Each row's distances to all rows, summed.
    distances: Vec<f64>,
    total_distance: f64,
    /// The squared distance variance; 0 for a constant series.
    variance: f64,
    /// Of the values that are there.
    pub mean: f64,
}

impl Ranked {
    pub(crate) fn new(series: &[f64]) -> Self {
        let present = || series.iter().filter(|value| value.is_finite());
        // Counting from one of the values keeps a constant series exactly constant.
        let origin = present().next().copied().unwrap_or(0.0);
        let shift = present().map(|value| value - origin).sum::<f64>() / present().count().max(1) as f64;
        let values: Vec<_> = series.iter().map(|it| if it.is_finite() { it - origin - shift } else { 0.0 }).collect();

        let order = rising_order(&values);
        let (count, total) = (values.len() as f64, values.iter().sum::<f64>());
        let (mut ranks, mut distances, mut below) = (vec![0; values.len()], vec![0.0; values.len()], 0.0);
        let mut bands = vec![[0.0; BAND]; values.len().div_ceil(BAND)];
        for ((rank, &row), sorted) in (0_u32..).zip(&order).zip(bands.as_flattened_mut()) {
            let value = values[row as usize];
            *sorted = value;
            ranks[row as usize] = rank;
            distances[row as usize] = (2.0 * f64::from(rank) - count) * value + total - 2.0 * below;
            below += value;
        }
        let total_distance = distances.iter().sum();
        let mut ranked =
            Self { values, order, ranks, bands, distances, total_distance, variance: 0.0, mean: origin + shift };
        ranked.variance = ranked.covariance(&ranked, 2.0 * count * dot(&ranked.values, &ranked.values));
        ranked
    }

    /// The population deviation.
    pub(crate) fn deviation(&self) -> f64 {
        (dot(&self.values, &self.values) / self.values.len() as f64).sqrt()
    }

    /// The mean of the rows' summed distances as a share of the greatest; 1 for a constant series.
    pub(crate) fn evenness(&self) -> f64 {
        let greatest = self.distances.iter().fold(0.0, |greatest: f64, &distance| greatest.max(distance));
        if greatest > 0.0 { self.total_distance / self.values.len() as f64 / greatest } else { 1.0 }
    }

    /// From 0 for independent series to 1; 0 if either is constant.
    pub(crate) fn correlation(&self, other: &Self) -> f64 {
        if !(self.variance > 0.0 && other.variance > 0.0) {
            return 0.0;
        }
        let covariance = self.covariance(other, self.products(other));
        let squared = covariance / (self.variance.sqrt() * other.variance.sqrt());
        // Values near the largest number overflow.
        if squared.is_nan() { 0.0 } else { squared.clamp(0.0, 1.0).sqrt() }
    }

    fn covariance(&self, other: &Self, products: f64) -> f64 {
        let count = self.values.len() as f64;
        let rows = dot(&self.distances, &other.distances);
        (products - 2.0 * rows / count + self.total_distance * other.total_distance / (count * count)) / (count * count)
    }

    /// `Σ a b`.
    fn products(&self, other: &Self) -> f64 {
        let groups = other.bands.len().div_ceil(BAND);
        // Of the rows so far: their count and sum in lower bands, and how far each rank lies above those in its own.
        let (mut counts, mut sums) = (vec![[0.0; BAND]; groups], vec![[0.0; BAND]; groups]);
        let mut within = vec![[0.0; BAND]; other.bands.len()];
        let step = [vec![0.0; groups * BAND], vec![1.0; groups * BAND]].concat();
        // As plain slices, these stay in registers.
        let (counts, sums, within, step) = (&mut counts[..], &mut sums[..], &mut within[..], &step[..]);
        let (xs, ys, ranks, bands) = (&self.values[..], &other.values[..], &other.ranks[..], &other.bands[..]);
        let to_earlier_rows = vectorised(
            #[inline(always)]
            move || {
                let (mut total, mut earlier, mut earlier_sum) = (0.0, 0.0, 0.0);
                for row in self.order.iter().map(|&row| row as usize) {
                    let (y, rank) = (ys[row], ranks[row] as usize);
                    let band = rank / BAND;
                    let above = counts.as_flattened()[band] * y - sums.as_flattened()[band] + within[band][rank % BAND];
                    total += xs[row] * (2.0 * above - (earlier * y - earlier_sum));

                    (earlier, earlier_sum) = (earlier + 1.0, earlier_sum + y);
                    let gaps = bands[band].map(|value| value - y);
                    add_scaled(&mut within[band], &gaps.map(|gap| if gap > 0.0 { gap } else { 0.0 }), 1.0);
                    // A mask costs less than a loop of varying length, whose end would be mispredicted.
                    let is_higher = step[groups * BAND - 1 - band..].as_chunks::<BAND>().0;
                    for ((counts, sums), is_higher) in counts.iter_mut().zip(&mut *sums).zip(is_higher) {
                        add_scaled(counts, is_higher, 1.0);
                        add_scaled(sums, is_higher, y);
                    }
                }
                total
            },
        );
        2.0 * (2.0 * to_earlier_rows - dot(xs, &other.distances))
    }
}

/// The rows from the least value to the greatest.
///
/// Plain integers sort over twice as fast as pairs, so each row's number takes the place of its value's last bits. Two
/// values that differ only there may swap, and their distance is too small to matter.
fn rising_order(values: &[f64]) -> Vec<u32> {
    let row_bits = values.len().next_power_of_two() as i64 - 1;
    let key = |(value, row): (&f64, i64)| {
        let bits = value.to_bits().cast_signed();
        (bits ^ ((bits >> 63) & i64::MAX)) & !row_bits | row
    };
    let mut keys: Vec<_> = values.iter().zip(0..).map(key).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| (key & row_bits) as u32).collect()
}

/// The correlation of each pair. `proceed` is asked before each row, and may stop the work.
pub(crate) fn correlations<E>(series: &[Ranked], proceed: impl Fn() -> Result<(), E>) -> Result<Matrix, E> {
    let mut matrix = Matrix::zeros(series.len(), series.len());
    for (row, one) in series.iter().enumerate() {
        proceed()?;
        matrix[(row, row)] = f64::from(one.variance > 0.0);
        for (column, other) in series[..row].iter().enumerate() {
            matrix[(row, column)] = one.correlation(other);
            matrix[(column, row)] = matrix[(row, column)];
        }
    }
    Ok(matrix)
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use proptest::prelude::*;

    use super::*;
    use crate::vectors::{load, numbers};

    /// The definition, by doubly centred distance matrices.
    fn by_definition(xs: &[f64], ys: &[f64]) -> f64 {
        let centred = |values: &[f64]| {
            let count = values.len() as f64;
            let means: Vec<_> =
                values.iter().map(|a| values.iter().map(|b| (a - b).abs()).sum::<f64>() / count).collect();
            let mean = means.iter().sum::<f64>() / count;
            let cell = |i: usize, j: usize| (values[i] - values[j]).abs() - means[i] - means[j] + mean;
            Matrix::from_fn(values.len(), values.len(), cell).into_values()
        };
        let (a, b) = (centred(xs), centred(ys));
        let scale = (dot(&a, &a) * dot(&b, &b)).sqrt();
        if scale > 0.0 { dot(&a, &b) / scale } else { 0.0 }
    }

    #[test]
    fn it_matches_the_worked_numbers() {
        let vector = &load()["parameters"];
        let series: Vec<_> = vector["sensors"].as_array().unwrap().iter().map(|it| Ranked::new(&numbers(it))).collect();
        let expected: Vec<_> = vector["distance_correlation"].as_array().unwrap().iter().flat_map(numbers).collect();
        let found = correlations(&series, || Ok::<_, ()>(())).unwrap();
        assert_abs_diff_eq!(found.values(), &expected[..], epsilon = 1e-9);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn it_matches_the_definition_even_with_ties(points in prop::collection::vec((-3..3, -50.0..50.0), 1..300)) {
            let (xs, ys): (Vec<_>, Vec<_>) = points.into_iter().map(|(x, y)| (f64::from(x) + 300.1, y)).unzip();
            let found = Ranked::new(&xs).correlation(&Ranked::new(&ys));
            assert_abs_diff_eq!(found * found, by_definition(&xs, &ys), epsilon = 1e-9);
        }
    }
}
