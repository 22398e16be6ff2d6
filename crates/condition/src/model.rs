//! What a healthy circuit reads at any conditions, learnt as it goes by a Kalman filter.
//!
//! Each response is a weighted sum of terms, plus a drift that walks at random from 0 on the first day, plus an error
//! that lasts one day. Weather and load move faster than any wear, so the weights learn a new season from its overlap
//! with the days before, while a slow fault goes into the drift. The weights alone are the healthy model.
//!
//! All responses share one covariance, in units of each one's own scatter from hour to hour.

use serde::{Deserialize, Serialize};
use subcool_numerics::{add_scaled, vectorised};

/// The variance that the drift gains in a day: about one hourly scatter in a month.
const DRIFT_PER_DAY: f64 = 0.03;
/// The variance of what lasts a day and is not measured, such as sun and humidity.
const DAILY_ERROR: f64 = 0.5;
/// An hour that is further than this many deviations from its forecast counts as if it were that far.
const SURPRISE: f64 = 3.0;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Model {
    /// The terms, the drift and the day's error.
    states: usize,
    /// The states of one response after another.
    means: Vec<f64>,
    /// The lower triangle, row by row.
    covariance: Vec<f64>,
}

/// One sample to learn from.
pub(crate) struct Lesson<'a> {
    pub terms: &'a [f64],
    /// NaN for a response with no reading.
    pub readings: &'a [f64],
    /// The variance of its noise, which is 1 for a whole hour.
    pub noise: f64,
}

impl Model {
    /// `spreads` are the weights' standard deviations before anything is learnt, around `means` for each response.
    pub(crate) fn new(spreads: &[f64], means: impl Iterator<Item = Vec<f64>>) -> Self {
        let states = spreads.len() + 2;
        let mut covariance = vec![0.0; start_of(states)];
        spreads.iter().enumerate().for_each(|(term, spread)| covariance[start_of(term) + term] = spread * spread);
        Self { states, means: means.flat_map(|weights| weights.into_iter().chain([0.0; 2])).collect(), covariance }
    }

    pub(crate) fn predict(&self, response: usize, terms: &[f64]) -> f64 {
        dot(&self.means[response * self.states..], terms)
    }

    pub(crate) fn weight(&self, response: usize, term: usize) -> f64 {
        self.means[response * self.states + term]
    }

    /// The variance of a prediction at `terms`.
    pub(crate) fn uncertainty(&self, terms: &[f64]) -> f64 {
        let row = |(index, term): (usize, &f64)| {
            let row = &self.covariance[start_of(index)..start_of(index + 1)];
            term * (2.0 * dot(&row[..index], terms) + row[index] * term)
        };
        terms.iter().enumerate().map(row).sum::<f64>().max(0.0)
    }

    /// Moves one response's healthy level by `change`, which the drift then no longer holds.
    pub(crate) fn shift(&mut self, response: usize, change: f64) {
        let states = &mut self.means[response * self.states..][..self.states];
        states[0] += change;
        states[self.states - 2] -= change;
    }

    /// Learns one day's `lessons`, which come `days` after the last. `scatters` are the responses' units.
    pub(crate) fn learn<'a>(&mut self, days: f64, scatters: &[f64], lessons: impl Iterator<Item = Lesson<'a>>) {
        let (size, drift, error) = (self.states, self.states - 2, self.states - 1);
        self.covariance[start_of(drift) + drift] += DRIFT_PER_DAY * days;
        self.covariance[start_of(error)..].fill(0.0);
        self.covariance[start_of(error) + error] = DAILY_ERROR;
        self.means.chunks_mut(size).for_each(|states| states[error] = 0.0);

        // Whole rows let the loops below share vector instructions.
        let mut square = vec![0.0; size * size];
        for row in 0..size {
            for (column, &cell) in self.covariance[start_of(row)..=start_of(row) + row].iter().enumerate() {
                (square[row * size + column], square[column * size + row]) = (cell, cell);
            }
        }
        let (mut terms, mut gain) = (vec![1.0; size], vec![0.0; size]);
        vectorised(
            #[inline(always)]
            || {
                for lesson in lessons {
                    terms[..drift].copy_from_slice(lesson.terms);
                    gain.fill(0.0);
                    for (row, &term) in square.chunks(size).zip(&terms) {
                        if term != 0.0 {
                            add_scaled(&mut gain, row, term);
                        }
                    }
                    let variance = dot(&gain, &terms) + lesson.noise;
                    let responses = self.means.chunks_mut(size).zip(lesson.readings).zip(scatters);
                    for ((states, reading), scatter) in responses.filter(|((_, reading), _)| !reading.is_nan()) {
                        let limit = SURPRISE * scatter * variance.sqrt();
                        add_scaled(states, &gain, (reading - dot(states, &terms)).clamp(-limit, limit) / variance);
                    }
                    for (row, own) in square.chunks_mut(size).zip(&gain) {
                        add_scaled(row, &gain, -own / variance);
                    }
                }
            },
        );
        for row in 0..size {
            self.covariance[start_of(row)..=start_of(row) + row].copy_from_slice(&square[row * size..][..=row]);
        }
    }
}

fn start_of(row: usize) -> usize {
    row * (row + 1) / 2
}

/// Over the shorter of the two. Four sums let it share vector instructions, and give the same on every processor.
#[inline(always)]
pub(crate) fn dot(left: &[f64], right: &[f64]) -> f64 {
    let length = left.len().min(right.len());
    let ((left, left_rest), (right, right_rest)) = (left[..length].as_chunks::<4>(), right[..length].as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (left, right) in left.iter().zip(right) {
        sums = std::array::from_fn(|lane| sums[lane] + left[lane] * right[lane]);
    }
    sums.iter().sum::<f64>() + left_rest.iter().zip(right_rest).map(|(a, b)| a * b).sum::<f64>()
}
