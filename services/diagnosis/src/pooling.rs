//! Weighs each row with the hours around it.
//!
//! A fault lasts days, while a row's doubt comes and goes with the load. So the classes' shares among a row's neighbours
//! serve as its prior, and are found by expectation-maximisation. A row that is sure of itself keeps its diagnosis, so the
//! start of a fault stays sharp, and rows whose neighbours are of every class are left as they were.

use subcool_core::HOUR;
use subcool_numerics::Matrix;

/// To each side. Errors last as long as one load does, so the window must span several.
const REACH: f64 = 6.0 * HOUR as f64;
/// The least prior of any class: odds of a hundred to one overrule the neighbours.
const LEAST_PRIOR: f64 = 0.01;
/// The shares have all but settled after this many rounds.
const ROUNDS: usize = 5;

/// When a row was read.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct Moment {
    pub run: f64,
    pub millis: f64,
}

/// A row with no finite moment stays as it is.
pub(crate) fn pool(probabilities: &mut Matrix, moments: &[Moment]) {
    let mut order: Vec<usize> =
        (0..moments.len()).filter(|&row| (moments[row].run + moments[row].millis).is_finite()).collect();
    order.sort_by(|&a, &b| moments[a].partial_cmp(&moments[b]).expect("the moments are finite"));
    for run in order.chunk_by(|&a, &b| moments[a].run == moments[b].run) {
        let times: Vec<f64> = run.iter().map(|&row| moments[row].millis).collect();
        let own = probabilities.take_rows(run);
        let pooled = (0..ROUNDS).fold(own.clone(), |pooled, _| with_neighbours_as_prior(&own, &pooled, &times));
        run.iter()
            .zip(pooled.iter_rows())
            .for_each(|(&row, pooled)| probabilities.row_mut(row).copy_from_slice(pooled));
    }
}

fn with_neighbours_as_prior(own: &Matrix, pooled: &Matrix, times: &[f64]) -> Matrix {
    let (mut posterior, mut sums) = (own.clone(), vec![0.0; own.columns()]);
    let (mut first, mut end) = (0, 0);
    for (row, odds) in posterior.iter_rows_mut().enumerate() {
        while end < times.len() && times[end] <= times[row] + REACH {
            sums.iter_mut().zip(pooled.row(end)).for_each(|(sum, share)| *sum += share);
            end += 1;
        }
        while times[first] < times[row] - REACH {
            sums.iter_mut().zip(pooled.row(first)).for_each(|(sum, share)| *sum -= share);
            first += 1;
        }
        // One more row of each class keeps a few neighbours from counting for much.
        let floor = 1.0 + LEAST_PRIOR * (end - first - 1) as f64;
        let priors = sums.iter().zip(pooled.row(row)).map(|(sum, itself)| sum - itself + floor);
        odds.iter_mut().zip(priors).for_each(|(odds, prior)| *odds *= prior);
        let total: f64 = odds.iter().sum();
        odds.iter_mut().for_each(|odds| *odds /= total);
    }
    posterior
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::calibration::winners;

    /// From each row's probability of the second class, its run and its minute.
    fn pooled(rows: impl Iterator<Item = (f64, usize, usize)>) -> Matrix {
        let moment = |run: usize, minute: usize| Moment { run: run as f64, millis: minute as f64 * 60e3 };
        let (shares, moments): (Vec<_>, Vec<_>) =
            rows.map(|(share, run, minute)| ([1.0 - share, share], moment(run, minute))).unzip();
        let mut probabilities = Matrix::new(shares.len(), 2, shares.concat());
        pool(&mut probabilities, &moments);
        probabilities
    }

    #[test]
    fn an_hour_of_doubt_is_overruled_but_a_sure_row_and_the_start_of_a_fault_are_not() {
        let share = |minute| match minute {
            100..160 => 0.8,
            300 => 0.9999,
            1000.. => 0.95,
            _ => 0.1,
        };
        let named = winners(&pooled((0..2000).map(|minute| (share(minute), 0, minute))));
        assert_eq!(named, (0..2000).map(|minute| usize::from(minute == 300 || minute >= 1000)).collect::<Vec<_>>());
    }

    #[test]
    fn other_runs_and_other_days_have_no_say() {
        let probabilities = pooled([(0.7, 0, 0), (0.7, 1, 2000)].into_iter().chain((0..100).map(|it| (0.01, 1, it))));
        assert_abs_diff_eq!([probabilities[(0, 1)], probabilities[(1, 1)]][..], [0.7, 0.7][..], epsilon = 1e-9);
    }
}
