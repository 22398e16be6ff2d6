//! Learns each sensor's healthy reading, and how far a healthy unit strays from it.

use std::collections::BTreeMap;

use subcool_core::{Millis, Result, Work};
use subcool_hvac::Role;
use subcool_proto::{DriverRange, Regime, SensorResponse};
use subcool_table::Numbers;

use super::lift;
use super::regression::Regression;
use super::smoother::gain;
use super::surface::Terms;
use crate::drivers::{exposure, slack};
use crate::readings::Readings;
use crate::sensor::{self, Exposure};
use crate::statistics::{changes, mean, median, quantile, quantiles, root_mean_square, take};
use crate::tuning::{
    CONSTANT_DRIFT, JITTER_MEMORY, LASTING_DRIFT, LONGEST_SLOW_MEMORY, MAX_REGIMES, MIN_ROWS, NOISE_SHARE, PLAIN_DRIFT,
    RANGE_MARGIN, SLOW_MEMORIES, SPIKE, TAIL,
};

/// What one sensor's fit found, beyond what the model keeps.
#[derive(Clone, Debug)]
pub(crate) struct Learnt {
    /// The held-out residuals, smoothed and in standard deviations, for the rows of all regimes.
    pub scores: Vec<f64>,
    /// 1 if the residual kept to one level, and near 0 if it wandered from one block of time to the next.
    pub steadiness: f64,
}

/// A unit's readings, and the `rows` of them to learn from.
pub(crate) struct Healthy<'a> {
    pub readings: &'a Readings,
    pub warm_up: &'a [f64],
    pub circuits: &'a [u8],
    pub rows: &'a [usize],
}

/// Fits the healthy rows, once for each mode and set of running circuits that has enough of them.
pub(crate) fn learn(
    healthy @ &Healthy { readings, warm_up, .. }: &Healthy,
    sensors: &[String],
    drivers: &[String],
    interval: Option<Millis>,
    work: &Work,
) -> Result<(Vec<Regime>, Vec<Learnt>)> {
    let mut all = vec![Learnt { scores: Vec::new(), steadiness: 1.0 }; sensors.len()];
    let mut regimes = Vec::new();
    for (mode, circuits, rows) in by_regime(healthy) {
        let column = |name: &String| take(&readings.get_or_empty(name), &rows);
        let conditions: Vec<Numbers> = drivers.iter().map(|driver| column(driver).into()).collect();
        let ranges: Vec<_> = drivers.iter().zip(&conditions).map(|(driver, values)| range(driver, values)).collect();
        let mut terms = Terms::new(&conditions, &take(warm_up, &rows), &ranges);
        let precision = Regression::new(&terms).precision()?;
        terms.widen_where_rare(&precision);
        let slow_memory =
            (interval.unwrap_or(0).saturating_mul(rows.len() as Millis) / SLOW_MEMORIES).min(LONGEST_SLOW_MEMORY);
        let regression = Regression::new(&terms);
        let learner = Learner { terms: &terms, regression, exposure: exposure(drivers), interval, slow_memory };

        let mut responses = Vec::new();
        for (index, (name, total)) in sensors.iter().zip(&mut all).enumerate() {
            work.advance("Learning healthy readings", index, sensors.len())?;
            let found = if drivers.contains(name) { None } else { learner.learn(name, column(name))? };
            let unmodelled = || (SensorResponse::default(), Learnt { scores: vec![0.0; rows.len()], steadiness: 1.0 });
            let (response, learnt) = found.unwrap_or_else(unmodelled);
            responses.push(response);
            total.scores.extend(learnt.scores);
            total.steadiness = total.steadiness.min(learnt.steadiness);
        }
        let least_lift = (learner.exposure == Exposure::Air).then(|| lift::least(readings, &rows)).flatten();
        regimes.push(Regime { mode, ranges, responses, precision, slow_memory, least_lift, circuits });
    }
    Ok((regimes, all))
}

/// The mode, the circuits and the rows of each of the commonest regimes, or all rows as one if none has enough.
fn by_regime(&Healthy { readings, circuits, rows, .. }: &Healthy) -> Vec<(Option<f64>, u32, Vec<usize>)> {
    let modes = readings.role(Role::Mode).filter(|modes| rows.iter().any(|&row| !modes[row].is_nan()));
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for &row in rows.iter().filter(|&&row| modes.is_none_or(|modes| !modes[row].is_nan())) {
        groups.entry((modes.map(|modes| modes[row].to_bits()), circuits[row])).or_default().push(row);
    }
    let groups = groups.into_iter().filter(|(_, rows)| rows.len() >= MIN_ROWS);
    let mut groups: Vec<_> =
        groups.map(|((mode, circuits), rows)| (mode.map(f64::from_bits), circuits.into(), rows)).collect();
    groups.sort_by_key(|(.., rows)| std::cmp::Reverse(rows.len()));
    groups.truncate(MAX_REGIMES);
    if groups.is_empty() { vec![(None, 0, rows.to_vec())] } else { groups }
}

fn range(driver: &str, values: &[f64]) -> DriverRange {
    let [low, high] = quantiles(values.iter().copied(), [0.002, 0.998]).unwrap_or_default();
    DriverRange { low, high, margin: (RANGE_MARGIN * (high - low)).max(slack(driver, high)) }
}

struct Learner<'a> {
    terms: &'a Terms,
    regression: Regression<'a>,
    exposure: Exposure,
    interval: Option<Millis>,
    slow_memory: Millis,
}

impl Learner<'_> {
    /// `None` for a sensor with too few readings, or with no scale to judge a change by.
    fn learn(&self, name: &str, mut values: Vec<f64>) -> Result<Option<(SensorResponse, Learnt)>> {
        if values.iter().filter(|value| !value.is_nan()).count() < MIN_ROWS {
            return Ok(None);
        }
        let level = median(values.iter().copied()).unwrap_or(0.0);
        let known_drift = sensor::drift(name, level, self.exposure);
        let resolution = changes(&values).filter(|&change| change > 0.0).min_by(f64::total_cmp);
        let drift = match (known_drift, resolution) {
            (Some(drift), None) => CONSTANT_DRIFT.0 * drift,
            (None, None) => CONSTANT_DRIFT.1 * PLAIN_DRIFT * level.abs(),
            // Rounding alone moves a reading by this much.
            (drift, Some(step)) => drift.unwrap_or(PLAIN_DRIFT * level.abs()).hypot(step / 12f64.sqrt()),
        };
        if drift < f64::MIN_POSITIVE.sqrt() {
            return Ok(None);
        }

        let mut fit = self.regression.fit(&values)?;
        if drop_spikes(&self.regression.residuals(&values, &fit.coefficients), &mut values, drift) {
            fit = self.regression.fit(&values)?;
        }
        let mut residuals = fit.held_out;
        residuals.iter_mut().zip(self.terms.deviations(name, 1.0)).for_each(|(residual, wider)| *residual /= wider);
        let smoothed = self.interval.map_or_else(|| residuals.clone(), |it| running_mean(&residuals, gain(it)));
        let spread = root_mean_square(residuals.iter().copied());
        let wander = self.wander(&residuals, spread.hypot(known_drift.unwrap_or(0.0)));
        // With no physics to bound it, a sensor that wandered has shown only a part of its healthy range.
        let unseen = if known_drift.is_some() { 1.0 } else { 1.0 + 2.0 * wander };
        let tail = quantile(smoothed.iter().map(|residual| residual.abs()), TAIL.0).unwrap_or(0.0) / TAIL.1;
        let lasting = unseen * root_mean_square(smoothed.iter().copied()).max(tail);
        let deviation = lasting.hypot(drift).hypot(NOISE_SHARE * spread);

        // Nearly all of the slow deviation is drift, so it is evidence only where that is known.
        let slow_deviation = known_drift.and(self.interval).map_or(0.0, |interval| {
            let slow = running_mean(&residuals, (interval as f64 / self.slow_memory as f64).min(gain(interval)));
            root_mean_square(slow).hypot(LASTING_DRIFT * drift).min(deviation)
        });
        let (jitter, jitter_limit) = self.jitter(&residuals, drift);
        let (coefficients, row_deviation) = (fit.coefficients, deviation.max(spread.hypot(drift)));
        let response = SensorResponse { coefficients, deviation, row_deviation, jitter, jitter_limit, slow_deviation };
        let scores = smoothed.iter().map(|residual| residual / deviation).collect();
        Ok(Some((response, Learnt { scores, steadiness: 1.0 - wander * wander })))
    }

    /// The share of the variance `spread`² that lies between blocks of time.
    fn wander(&self, residuals: &[f64], spread: f64) -> f64 {
        let between = root_mean_square(self.regression.blocks().map(|rows| mean(residuals[rows].iter().copied())));
        if spread > 0.0 { (between / spread).powi(2).min(0.95) } else { 0.0 }
    }

    /// The usual change from row to row, and the mean change that is too much.
    fn jitter(&self, residuals: &[f64], drift: f64) -> (f64, f64) {
        let Some(interval) = self.interval else { return (0.0, 0.0) };
        let changes: Vec<_> = changes(residuals).collect();
        let usual = mean(changes.iter().copied());
        let busiest = quantile(running_mean(&changes, gain(interval) / JITTER_MEMORY), 0.999).unwrap_or(0.0);
        (usual, (3.0 * usual).max(1.5 * busiest).max(usual + drift))
    }
}

/// Empties the values whose residuals are spikes, and says whether there were any.
fn drop_spikes(residuals: &[f64], values: &mut [f64], drift: f64) -> bool {
    /// The 90th percentile of a normal variable's size, in deviations.
    const P90: f64 = 1.645;
    let spread = quantile(residuals.iter().map(|residual| residual.abs()), 0.9).unwrap_or(0.0) / P90;
    let limit = SPIKE * spread.hypot(drift);
    let spike = values.iter_mut().zip(residuals).filter(|(_, residual)| residual.abs() > limit);
    spike.map(|(value, _)| *value = f64::NAN).count() > 0
}

/// An exponential mean that starts from 0 and steps over empty cells.
fn running_mean(values: &[f64], gain: f64) -> Vec<f64> {
    let mut level = 0.0;
    let follow = |&value: &f64| {
        level += if value.is_nan() { 0.0 } else { gain * (value - level) };
        level
    };
    values.iter().map(follow).collect()
}
