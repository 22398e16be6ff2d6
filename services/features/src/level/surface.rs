//! The terms of the surface that healthy readings lie on, and how far it can be trusted at each row's conditions.

use subcool_numerics::vectorised;
use subcool_proto::DriverRange;
use subcool_table::Numbers;

use crate::sensor;
use crate::tuning::{COLD_WIDENING, CURVE_PENALTY, MAX_WIDENING, SLOPE_PENALTY, SURFACE_SHARE};

/// The constant and the warm-up come before the drivers' terms.
const WARM_UP_TERM: usize = 1;
const FIRST_DRIVER_TERM: usize = 2;

pub(crate) fn term_count(drivers: usize) -> usize {
    FIRST_DRIVER_TERM + drivers + drivers * (drivers + 1) / 2 + drivers.min(1)
}

pub(super) struct Terms {
    /// One for each term.
    pub columns: Vec<Vec<f64>>,
    /// How far the furthest driver is outside its range, as a share of its margin. NaN where one is missing.
    pub overshoot: Vec<f64>,
    /// The factor on a standard deviation in each row, from 1 up.
    widening: Vec<f64>,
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
        if let Some(load) = columns.get(FIRST_DRIVER_TERM) {
            columns.push(load.iter().map(|load| load * load * load).collect());
        }
        let widening = overshoot.iter().map(|overshoot| 1.0 + overshoot).collect();
        Self { columns, overshoot, widening, drivers: drivers.len() }
    }

    /// Widens the tolerance at conditions that the baseline seldom saw, though each driver may be within its range.
    pub(super) fn widen_where_rare(&mut self, precision: &[f64]) {
        let size = self.columns.len();
        let (mut leverages, mut sums) = (vec![0.0; self.rows()], vec![0.0; self.rows()]);
        for (term, (column, row)) in self.columns.iter().zip(precision.chunks(size)).enumerate() {
            // The matrix is symmetric, so each pair of terms is taken once and counts twice.
            let half: Vec<_> = row[..term].iter().map(|it| 2.0 * it).chain([row[term]]).collect();
            self.predict_into(&mut sums, 0, &half);
            leverages.iter_mut().zip(column).zip(&sums).for_each(|((leverage, term), sum)| *leverage += term * sum);
        }
        for (widening, leverage) in self.widening.iter_mut().zip(leverages) {
            // The healthy rows' mean leverage is the number of terms.
            let variance = 1.0 + SURFACE_SHARE * (leverage / size as f64 - 1.0);
            *widening = widening.max(variance.clamp(1.0, MAX_WIDENING * MAX_WIDENING).sqrt());
        }
    }

    /// `deviation`, widened for each row's conditions.
    pub(super) fn deviations(&self, sensor: &str, deviation: f64) -> Vec<f64> {
        let mut deviations: Vec<_> = self.widening.iter().map(|widening| deviation * widening).collect();
        if sensor::warms_slowly(sensor) {
            let cold = deviations.iter_mut().zip(&self.columns[WARM_UP_TERM]).filter(|(_, warm_up)| **warm_up > 0.0);
            cold.for_each(|(deviation, warm_up)| *deviation *= 1.0 + COLD_WIDENING * warm_up.sqrt().sqrt());
        }
        deviations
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
