//! Matrix products. faer stays behind functions that are not generic, so that it is compiled once.

use std::iter::Sum;
use std::ops::{Add, Mul, Range, Sub};

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use crate::Matrix;

/// Borrowed rows of a matrix, or their transpose.
#[derive(Clone, Copy, Debug)]
pub struct View<'a, T = f64>(pub(crate) MatRef<'a, T>);

impl<'a, T> View<'a, T> {
    /// Over `values` that are stored row after row.
    pub fn new(rows: usize, columns: usize, values: &'a [T]) -> Self {
        Self(MatRef::from_row_major_slice(values, rows, columns))
    }

    /// The transpose, which copies nothing.
    #[must_use]
    pub fn t(self) -> Self {
        Self(self.0.transpose())
    }

    pub fn rows(&self) -> usize {
        self.0.nrows()
    }

    pub fn columns(&self) -> usize {
        self.0.ncols()
    }
}

impl<T: Copy + Default> Matrix<T> {
    pub fn view(&self) -> View<'_, T> {
        self.view_rows(0..self.rows())
    }

    pub fn view_rows(&self, rows: Range<usize>) -> View<'_, T> {
        View::new(rows.len(), self.columns(), &self.values()[rows.start * self.columns()..rows.end * self.columns()])
    }
}

/// `f32` or `f64`.
pub trait Real:
    Copy + Default + PartialOrd + Send + Sync + Sum + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    fn from_f64(value: f64) -> Self;

    #[doc(hidden)]
    fn multiply(out: &mut [Self], left: View<Self>, right: View<Self>, scale: Self, add: bool);
}

macro_rules! real {
    ($float:ty) => {
        impl Real for $float {
            #[inline]
            fn from_f64(value: f64) -> Self {
                value as Self
            }

            #[inline(never)]
            fn multiply(out: &mut [Self], left: View<Self>, right: View<Self>, scale: Self, add: bool) {
                let out = MatMut::from_row_major_slice_mut(out, left.rows(), right.columns());
                let old = if add { Accum::Add } else { Accum::Replace };
                // faer's kernels write columns, so it is asked for the transposed product.
                matmul(out.transpose_mut(), old, right.t().0, left.t().0, scale, Par::Seq);
            }
        }
    };
}

real!(f32);
real!(f64);

pub fn product<T: Real>(left: View<T>, right: View<T>) -> Matrix<T> {
    let mut out = Matrix::zeros(left.rows(), right.columns());
    product_into(out.values_mut(), left, right);
    out
}

/// `out = left · right`, row after row.
pub fn product_into<T: Real>(out: &mut [T], left: View<T>, right: View<T>) {
    T::multiply(out, left, right, T::from_f64(1.0), false);
}

/// `out += scale · left · right`, row after row.
pub fn add_product<T: Real>(out: &mut [T], scale: T, left: View<T>, right: View<T>) {
    T::multiply(out, left, right, scale, true);
}

#[inline]
pub fn dot<T: Real>(left: &[T], right: &[T]) -> T {
    left.iter().zip(right).map(|(&a, &b)| a * b).sum()
}

/// `sums += scale · values`, over the shorter of the two.
#[inline(always)]
pub fn add_scaled(sums: &mut [f64], values: &[f64], scale: f64) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += scale * value);
}
