use std::ops::{Index, IndexMut};

/// A dense matrix, stored row after row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matrix<T = f64> {
    values: Vec<T>,
    rows: usize,
    columns: usize,
}

impl<T: Copy + Default> Matrix<T> {
    pub fn new(rows: usize, columns: usize, values: Vec<T>) -> Self {
        Self::checked(rows, columns, values).expect("the values fill the matrix")
    }

    /// As [`new`](Self::new), for shapes that come from outside.
    pub fn checked(rows: usize, columns: usize, values: Vec<T>) -> Option<Self> {
        (rows.checked_mul(columns) == Some(values.len())).then_some(Self { values, rows, columns })
    }

    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self::new(rows, columns, vec![T::default(); rows * columns])
    }

    /// Calls `cell(row, column)` for each cell, row after row.
    pub fn from_fn(rows: usize, columns: usize, mut cell: impl FnMut(usize, usize) -> T) -> Self {
        let mut values = Vec::with_capacity(rows * columns);
        for row in 0..rows {
            values.extend((0..columns).map(|column| cell(row, column)));
        }
        Self::new(rows, columns, values)
    }

    /// From columns of equal length, such as a table's.
    pub fn from_columns(columns: &[impl AsRef<[T]>]) -> Self {
        let columns: Vec<&[T]> = columns.iter().map(AsRef::as_ref).collect();
        Self::from_fn(columns.first().map_or(0, |first| first.len()), columns.len(), |row, column| columns[column][row])
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    pub fn values(&self) -> &[T] {
        &self.values
    }

    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    pub fn into_values(self) -> Vec<T> {
        self.values
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[T] {
        &self.values[row * self.columns..][..self.columns]
    }

    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.values[row * self.columns..][..self.columns]
    }

    pub fn iter_rows(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        (0..self.rows).map(|row| self.row(row))
    }

    /// Gives nothing for a matrix with no columns.
    pub fn iter_rows_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [T]> {
        self.values.chunks_exact_mut(self.columns.max(1))
    }

    pub fn column(&self, column: usize) -> impl ExactSizeIterator<Item = T> + Clone {
        self.iter_rows().map(move |row| row[column])
    }

    /// Appends whole rows.
    pub fn push_rows(&mut self, values: &[T]) {
        assert!(values.len().is_multiple_of(self.columns), "the values fill whole rows");
        self.values.extend_from_slice(values);
        self.rows += values.len() / self.columns.max(1);
    }

    #[must_use]
    pub fn take_rows(&self, rows: &[usize]) -> Self {
        let mut values = Vec::with_capacity(rows.len() * self.columns);
        rows.iter().for_each(|&row| values.extend_from_slice(self.row(row)));
        Self::new(rows.len(), self.columns, values)
    }

    #[must_use]
    pub fn take_columns(&self, columns: &[usize]) -> Self {
        Self::from_fn(self.rows, columns.len(), |row, column| self[(row, columns[column])])
    }

    #[must_use]
    pub fn transposed(&self) -> Self {
        Self::from_fn(self.columns, self.rows, |row, column| self[(column, row)])
    }

    pub fn map<U: Copy + Default>(&self, convert: impl FnMut(T) -> U) -> Matrix<U> {
        Matrix::new(self.rows, self.columns, self.values.iter().copied().map(convert).collect())
    }
}

impl<T: Copy + Default> Index<(usize, usize)> for Matrix<T> {
    type Output = T;

    #[inline]
    fn index(&self, (row, column): (usize, usize)) -> &T {
        &self.row(row)[column]
    }
}

impl<T: Copy + Default> IndexMut<(usize, usize)> for Matrix<T> {
    #[inline]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut T {
        &mut self.row_mut(row)[column]
    }
}
