//! Székely's distance correlation of two series, in O(n log n).
//!
//! With `a = |x_i − x_j|` and `b = |y_i − y_j|`, and `a_i`, `b_i` their row sums, the squared covariance is
//! `Σ a b / n² − 2 Σ a_i b_i / n³ + Σ a Σ b / n⁴`. Sorting gives the row sums. `Σ a b` is the sum of the signed products,
//! which has a closed form, with the sign of the discordant pairs turned; a binary tree sums those.

use subcool_numerics::{Matrix, dot, vectorised};

/// A series, with all that does not depend on the one that it is paired with.
pub(crate) struct Ranked {
    /// Centred. An empty cell is 0.
    values: Vec<f64>,
    /// The rows from the least value to the greatest, and each row's place among them.
    order: Vec<u32>,
    ranks: Vec<u32>,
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
        for (rank, &row) in (0_u32..).zip(&order) {
            let value = values[row as usize];
            ranks[row as usize] = rank;
            distances[row as usize] = (2.0 * f64::from(rank) - count) * value + total - 2.0 * below;
            below += value;
        }
        let total_distance = distances.iter().sum();
        let mut ranked = Self { values, order, ranks, distances, total_distance, variance: 0.0, mean: origin + shift };
        ranked.variance = ranked.covariance(&ranked, 0.0);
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
        let covariance = self.covariance(other, self.discordant_products(other));
        let squared = covariance / (self.variance.sqrt() * other.variance.sqrt());
        // Values near the largest number overflow.
        if squared.is_nan() { 0.0 } else { squared.clamp(0.0, 1.0).sqrt() }
    }

    fn covariance(&self, other: &Self, discordant_products: f64) -> f64 {
        let count = self.values.len() as f64;
        let products = 2.0 * (count * dot(&self.values, &other.values) - 2.0 * discordant_products);
        let rows = dot(&self.distances, &other.distances);
        (products - 2.0 * rows / count + self.total_distance * other.total_distance / (count * count)) / (count * count)
    }

    /// `Σ (x_i − x_j)(y_i − y_j)` over the pairs in which x rises and y falls.
    fn discordant_products(&self, other: &Self) -> f64 {
        let leaves = self.values.len().next_power_of_two();
        // The leaves are the ranks of y. Each node sums 1, x, y and xy over the rows seen so far in its upper half.
        let mut tree = vec![[0.0; 4]; leaves];
        let points = self.order.iter().map(|&row| row as usize);
        vectorised(
            #[inline(always)]
            || {
                let mut total = 0.0;
                for (x, y, rank) in points.map(|row| (self.values[row], other.values[row], other.ranks[row])) {
                    let (own, mut above, mut node) = ([1.0, x, y, x * y], [0.0; 4], leaves + rank as usize);
                    while node > 1 {
                        // Every walk is equally long and has no branch to mispredict, unlike a Fenwick tree's.
                        let (upper, lower) = [(0.0, 1.0), (1.0, 0.0)][node & 1];
                        node /= 2;
                        above = add_scaled(above, tree[node], lower);
                        tree[node] = add_scaled(tree[node], own, upper);
                    }
                    total += above[0] * x * y - above[1] * y - above[2] * x + above[3];
                }
                total
            },
        )
    }
}

#[inline(always)]
fn add_scaled(sums: [f64; 4], more: [f64; 4], scale: f64) -> [f64; 4] {
    [sums[0] + scale * more[0], sums[1] + scale * more[1], sums[2] + scale * more[2], sums[3] + scale * more[3]]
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
        fn it_matches_the_definition_even_with_ties(points in prop::collection::vec((-3..3, -50.0..50.0), 1..60)) {
            let (xs, ys): (Vec<_>, Vec<_>) = points.into_iter().map(|(x, y)| (f64::from(x) + 300.1, y)).unzip();
            let found = Ranked::new(&xs).correlation(&Ranked::new(&ys));
            assert_abs_diff_eq!(found * found, by_definition(&xs, &ys), epsilon = 1e-9);
        }
    }
}
