use crate::{Matrix, Real, View, dot, product_into, vectorised};

/// Rows prepared for measuring distances to them by one matrix product: `‖a‖² + ‖b‖² − 2 a·b`.
///
/// The rounding error grows with the rows' distance from the origin, so centre them first.
#[derive(Clone, Debug)]
pub struct Points<T = f64> {
    /// One column for each point b: `−2b`, then `‖b‖²`, then 1.
    extended: Matrix<T>,
}

impl<T: Real> Points<T> {
    pub fn new(points: &Matrix<T>) -> Self {
        let width = points.columns();
        let cell = |row: usize, point: usize| match row.checked_sub(width) {
            None => T::from_f64(-2.0) * points[(point, row)],
            Some(0) => dot(points.row(point), points.row(point)),
            Some(_) => T::from_f64(1.0),
        };
        Self { extended: Matrix::from_fn(width + 2, points.rows(), cell) }
    }

    pub fn count(&self) -> usize {
        self.extended.columns()
    }

    /// Fills `out` with one row for each row of `queries`: its squared distance to every point.
    ///
    /// Blocks of queries whose `out` fits the processor's cache are fastest.
    pub fn squared_distances_into(&self, queries: &[T], out: &mut [T]) {
        let (width, rows) = (self.extended.rows() - 2, out.len() / self.count().max(1));
        let mut extended = Vec::with_capacity(rows * (width + 2));
        for query in (0..rows).map(|row| &queries[row * width..][..width]) {
            extended.extend_from_slice(query);
            extended.extend([T::from_f64(1.0), dot(query, query)]);
        }
        product_into(out, View::new(rows, width + 2, &extended), self.extended.view());
        let zero = T::default();
        vectorised(
            #[inline(always)]
            || out.iter_mut().for_each(|cell| *cell = if *cell < zero { zero } else { *cell }),
        );
    }
}

/// The squared Euclidean distance from each row of `queries` to each row of `points`.
pub fn squared_distances<T: Real>(queries: &Matrix<T>, points: &Matrix<T>) -> Matrix<T> {
    let mut out = Matrix::zeros(queries.rows(), points.rows());
    Points::new(points).squared_distances_into(queries.values(), out.values_mut());
    out
}

#[inline]
pub fn squared_distance<T: Real>(left: &[T], right: &[T]) -> T {
    left.iter().zip(right).map(|(&a, &b)| (a - b) * (a - b)).sum()
}
