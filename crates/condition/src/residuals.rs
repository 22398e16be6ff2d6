//! How far a circuit's responses are from what one source of normal expects.

use serde::{Deserialize, Serialize};
use subcool_core::{DAY, Millis};
use subcool_hvac::Role;
use subcool_numerics::add_scaled;

use crate::layout::Layout;
use crate::model::dot;
use crate::statistics::{Few, centre_and_spread};
use crate::tuning::MEMORY_HOURS;

/// After this long with no verdict, what was seen before says nothing of today.
const FORGOTTEN: Millis = 14 * DAY;

const MIN_SAMPLES_FOR_SPREAD: usize = 6;

/// One day's, for each response. A proportional response's figures are logarithms.
#[derive(Clone, Debug, Default)]
pub(crate) struct Residuals {
    /// NaN where there is no reading.
    pub changes: Vec<f64>,
    pub expected: Vec<f64>,
    /// The standard deviation of a change on a healthy machine.
    pub deviations: Vec<f64>,
    /// What moves several of them together on a healthy machine, besides that.
    pub disturbances: Vec<Vec<f64>>,
    /// Each sample's change, and their spread.
    pub hourly: Vec<Vec<f64>>,
    pub spreads: Vec<f64>,
    /// The variance of the expectation, in hourly scatters.
    pub novelty: f64,
}

impl Residuals {
    /// Sets the same day against other expectations.
    pub(crate) fn expect(&mut self, expected: Vec<f64>) {
        for (response, own) in std::mem::replace(&mut self.expected, expected).into_iter().enumerate() {
            let shift = own - self.expected[response];
            self.changes[response] += shift;
            self.hourly[response].iter_mut().for_each(|change| *change += shift);
        }
    }

    /// How much of `signature` the changes show, as a share, and how plain the signature itself would be today.
    pub(crate) fn along(&self, layout: &Layout, signature: &[f64], change: impl Fn(usize) -> f64) -> (f64, f64) {
        let is_there = |response: usize| !(signature[response] * change(response) * self.deviations[response]).is_nan();
        let scale = |(response, weight): (usize, f64)| {
            if is_there(response) { weight / self.deviations[response] } else { 0.0 }
        };
        let scales: Few = independence(layout).enumerate().map(scale).collect();
        let scaled = |value: &dyn Fn(usize) -> f64| -> Few {
            scales
                .iter()
                .enumerate()
                .map(|(response, &scale)| if scale > 0.0 { scale * value(response) } else { 0.0 })
                .collect()
        };
        // Each disturbance in turn is whitened out of the two, and out of the disturbances that are left.
        let mut vectors = Vec::with_capacity(2 + self.disturbances.len());
        vectors.extend([scaled(&|it| signature[it]), scaled(&change)]);
        vectors.extend(self.disturbances.iter().map(|disturbance| scaled(&|it| disturbance[it])));
        while let Some(disturbance) = (vectors.len() > 2).then(|| vectors.pop()).flatten() {
            let root = (1.0 + dot(&disturbance, &disturbance)).sqrt();
            for vector in &mut vectors {
                let part = dot(vector, &disturbance) / (root * (1.0 + root));
                add_scaled(vector, &disturbance, -part);
            }
        }
        let whole = dot(&vectors[0], &vectors[0]);
        (dot(&vectors[0], &vectors[1]) / whole, whole.sqrt())
    }

    /// The changes without what the disturbances could have done, and their spreads in the samples that are `calm`.
    /// A spread of too few samples is NaN.
    pub(crate) fn calm(&self, calm: impl Iterator<Item = bool> + Clone) -> (Vec<f64>, Vec<f64>) {
        let scaled = |values: &[f64]| -> Few {
            values
                .iter()
                .zip(&self.deviations)
                .zip(&self.changes)
                .map(|((it, deviation), change)| if change.is_nan() { 0.0 } else { it / deviation })
                .collect()
        };
        let mut changes = self.changes.clone();
        for disturbance in &self.disturbances {
            let direction = scaled(disturbance);
            let size = dot(&scaled(&changes), &direction) / (1.0 + dot(&direction, &direction));
            add_scaled(&mut changes, disturbance, -size);
        }
        let spread = |(hourly, &spread): (&Vec<f64>, &f64)| match calm.clone().filter(|&it| it).count() {
            ..MIN_SAMPLES_FOR_SPREAD => f64::NAN,
            count if count == hourly.len() => spread,
            _ => centre_and_spread(hourly.iter().zip(calm.clone()).filter(|(_, calm)| *calm).map(|(it, _)| *it))
                .map_or(f64::NAN, |it| it.1),
        };
        (changes, self.hourly.iter().zip(&self.spreads).map(spread).collect())
    }

    /// The standard deviation of one response, with all that disturbs it.
    pub(crate) fn whole_deviation(&self, response: usize) -> f64 {
        self.disturbances.iter().fold(self.deviations[response], |sum, disturbance| sum.hypot(disturbance[response]))
    }

    /// The size of `changes` in standard deviations.
    pub(crate) fn distance(&self, layout: &Layout, changes: &[f64]) -> f64 {
        self.along(layout, changes, |response| changes[response]).1
    }
}

/// The weight of each response's change. Two that share a sensor say little more than one.
fn independence(layout: &Layout) -> impl Iterator<Item = f64> {
    use Role::*;
    const TWINS: [(Role, Role); 4] = [
        (Subcooling, LiquidLineTemp),
        (SuctionSuperheat, SuctionTemp),
        (DischargeSuperheat, DischargeTemp),
        (CondApproach, CondensingTemp),
    ];
    layout.roles().map(|role| {
        let twins = TWINS.iter().find(|(first, second)| role == Some(*first) || role == Some(*second));
        let has_both =
            twins.is_some_and(|&(first, second)| layout.position(first).and(layout.position(second)).is_some());
        if has_both { 0.8 } else { 1.0 }
    })
}

/// The changes of the last hours that were judged, in which the older fade.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Recent {
    pub changes: Vec<f64>,
    variances: Vec<f64>,
    disturbances: Vec<Vec<f64>>,
    last_day: Millis,
}

impl Recent {
    /// Takes in a day, and gives its residuals with the recent changes in place of its own.
    pub(crate) fn follow(&mut self, today: &Residuals, day: Millis, hours: f64) -> Residuals {
        if self.changes.is_empty() || day - self.last_day > FORGOTTEN {
            (self.changes, self.variances) = (vec![f64::NAN; today.changes.len()], vec![0.0; today.changes.len()]);
        }
        self.last_day = day;
        // What disturbed the recent hours still disturbs their mean.
        let gain = hours / (hours + MEMORY_HOURS);
        self.disturbances.resize(today.disturbances.len(), vec![0.0; today.changes.len()]);
        for (recent, new) in self.disturbances.iter_mut().flatten().zip(today.disturbances.iter().flatten()) {
            *recent = if new.abs() > recent.abs() { *new } else { *recent + gain * (new - *recent) };
        }
        let known = self.changes.iter_mut().zip(&mut self.variances);
        for ((recent, variance), (change, deviation)) in known.zip(today.changes.iter().zip(&today.deviations)) {
            let new = deviation * deviation;
            if recent.is_nan() || change.is_nan() {
                (*recent, *variance) = (*change, new);
            } else {
                let gain = hours / new / (hours / new + MEMORY_HOURS / *variance);
                (*recent, *variance) = (*recent + gain * (change - *recent), *variance + gain * (new - *variance));
            }
        }
        let deviations = self.variances.iter().map(|variance| variance.sqrt()).collect();
        Residuals {
            changes: self.changes.clone(),
            expected: today.expected.clone(),
            deviations,
            disturbances: self.disturbances.clone(),
            ..Residuals::default()
        }
    }
}
