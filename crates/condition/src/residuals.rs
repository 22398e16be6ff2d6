//! How far a circuit's responses are from what one source of normal expects.

use serde::{Deserialize, Serialize};
use subcool_core::{DAY, Millis};
use subcool_hvac::Role;

use crate::layout::Layout;
use crate::tuning::MEMORY_HOURS;

/// After this long with no verdict, what was seen before says nothing of today.
const FORGOTTEN: Millis = 14 * DAY;

/// One day's, for each response. A proportional response's figures are logarithms.
#[derive(Clone, Debug, Default)]
pub(crate) struct Residuals {
    /// NaN where there is no reading.
    pub changes: Vec<f64>,
    pub expected: Vec<f64>,
    /// The standard deviation of a change on a healthy machine.
    pub deviations: Vec<f64>,
    /// Each sample's change, and their spread.
    pub hourly: Vec<Vec<f64>>,
    pub spreads: Vec<f64>,
    /// The variance of the expectation, in hourly scatters.
    pub novelty: f64,
}

impl Residuals {
    /// The same day against other expectations.
    pub(crate) fn against(&self, expected: Vec<f64>, deviations: Vec<f64>) -> Self {
        let mut moved = Self { expected, deviations, ..self.clone() };
        for (response, own) in self.expected.iter().enumerate() {
            let shift = own - moved.expected[response];
            moved.changes[response] += shift;
            moved.hourly[response].iter_mut().for_each(|change| *change += shift);
        }
        moved
    }

    /// How much of `signature` the changes show, as a share, and how plain the signature itself would be today.
    pub(crate) fn along(&self, layout: &Layout, signature: &[f64], change: impl Fn(usize) -> f64) -> (f64, f64) {
        let (mut shown, mut whole) = (0.0, 0.0);
        for (response, (weight, part)) in independence(layout).zip(signature).enumerate() {
            let scaled = weight * part / self.deviations[response].powi(2);
            if !(scaled * change(response)).is_nan() {
                (shown, whole) = (shown + scaled * change(response), whole + scaled * part);
            }
        }
        (shown / whole, whole.sqrt())
    }

    /// The size of `changes` in standard deviations.
    pub(crate) fn distance(&self, layout: &Layout, changes: &[f64]) -> f64 {
        self.along(layout, changes, |response| changes[response]).1
    }
}

/// How much each response says that no other does. Two that share a sensor count a half each.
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
        if has_both { 0.6 } else { 1.0 }
    })
}

/// The changes of the last hours that were judged, in which the older fade.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Recent {
    pub changes: Vec<f64>,
    variances: Vec<f64>,
    last_day: Millis,
}

impl Recent {
    /// Takes in a day, and gives its residuals with the recent changes in place of its own.
    pub(crate) fn follow(&mut self, today: &Residuals, day: Millis, hours: f64) -> Residuals {
        if self.changes.is_empty() || day - self.last_day > FORGOTTEN {
            (self.changes, self.variances) = (vec![f64::NAN; today.changes.len()], vec![0.0; today.changes.len()]);
        }
        self.last_day = day;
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
            ..Residuals::default()
        }
    }
}
