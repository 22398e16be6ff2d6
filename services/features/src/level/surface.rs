//! The terms of the quadratic surface that healthy readings lie on.

use subcool_numerics::vectorised;
use subcool_proto::DriverRange;
use subcool_table::Numbers;

/// The constant and the warm-up come before the drivers' terms.
const FIRST_DRIVER_TERM: usize = 2;

/// Ridge penalties for each row. Slopes are nearly free; curvature, which extrapolates badly, must earn its place.
const SLOPE_PENALTY: f64 = 1e-4;
const CURVE_PENALTY: f64 = 3e-3;

pub(crate) fn term_count(drivers: usize) -> usize {
    FIRST_DRIVER_TERM + drivers + drivers * (drivers + 1) / 2
}

pub(super) struct Terms {
    /// One for each term.
    pub columns: Vec<Vec<f64>>,
    /// How far the furthest driver is outside its range, as a share of its margin. NaN where one is missing.
    pub overshoot: Vec<f64>,
    drivers: usize,
}

impl Terms {
    pub(super) fn new(drivers: &[Numbers], warm_up: &[f64], ranges: &[DriverRange]) -> Self {
        let mut overshoot = vec![0.0; warm_up.len()];
        let mut columns = vec![vec![1.0; warm_up.len()], warm_up.to_vec()];
        for (values, range) in drivers.iter().zip(ranges) {
            let (centre, half_span) = ((range.low + range.high) / 2.0, (range.high - range.low) / 2.0);
            // The margin keeps a driver that barely moved from having its noise magnified.
            let (scale, per_margin) = (1.0 / (half_span + range.margin), 1.0 / range.margin);
            columns.push(values.iter().map(|value| (value - centre) * scale).collect());
            for (furthest, value) in overshoot.iter_mut().zip(values) {
                let beyond = ((value - centre).abs() - half_span) * per_margin;
                *furthest = if beyond > *furthest || beyond.is_nan() { beyond } else { *furthest };
            }
        }
        let linear = FIRST_DRIVER_TERM..columns.len();
        for first in linear.clone() {
            for second in first..linear.end {
                columns.push(columns[first].iter().zip(&columns[second]).map(|(a, b)| a * b).collect());
            }
        }
        Self { columns, overshoot, drivers: drivers.len() }
    }

    pub(super) fn rows(&self) -> usize {
        self.overshoot.len()
    }

    pub(super) fn penalty(&self, term: usize) -> f64 {
        match term {
            0 => 0.0,
            _ if term < FIRST_DRIVER_TERM + self.drivers => SLOPE_PENALTY,
            _ => CURVE_PENALTY,
        }
    }

    /// The surface's height in each row. With no coefficients it is empty throughout.
    pub(super) fn predict(&self, coefficients: &[f64]) -> Vec<f64> {
        let mut heights = vec![0.0; self.rows()];
        self.predict_into(&mut heights, 0, coefficients);
        heights
    }

    /// As [`predict`](Self::predict), for the rows from `first` on.
    pub(super) fn predict_into(&self, heights: &mut [f64], first: usize, coefficients: &[f64]) {
        heights.fill(coefficients.first().copied().unwrap_or(f64::NAN));
        vectorised(
            #[inline(always)]
            || {
                for (column, coefficient) in self.columns.iter().zip(coefficients).skip(1) {
                    heights.iter_mut().zip(&column[first..]).for_each(|(height, term)| *height += coefficient * term);
                }
            },
        );
    }
}
