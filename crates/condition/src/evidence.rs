//! What one channel's day has to say of a fault.

use crate::class::Class;
use crate::layout::{LOAD, OUTER};
use crate::residuals::Residuals;
use crate::unit::{View, Viewed};
use subcool_core::Millis;

/// One channel's day, against each source of normal that could judge it.
pub(crate) struct Evidence<'a> {
    pub viewed: &'a Viewed<'a>,
    pub view: &'a View,
    pub class: (usize, &'a Class),
    pub past: Option<&'a Residuals>,
    pub siblings: Option<&'a Residuals>,
    /// The last hours against the source that the causes come from.
    pub recent: &'a Residuals,
    pub prefers_siblings: bool,
}

impl Evidence<'_> {
    pub(crate) fn today(&self, by_siblings: bool) -> Option<&Residuals> {
        if by_siblings { self.siblings } else { self.past.or(self.siblings) }
    }

    /// The first and the last sample that show over half of `signature`.
    pub(crate) fn showing(&self, today: &Residuals, signature: &[f64]) -> (usize, usize) {
        let shows =
            |sample: &usize| today.along(&self.class.1.layout, signature, |it| today.hourly[it][*sample]).0 > 0.5;
        let samples = 0..self.view.samples.len();
        (samples.clone().find(shows).unwrap_or(0), samples.clone().rfind(shows).unwrap_or(samples.end - 1))
    }

    pub(crate) fn start_of(&self, sample: usize) -> Millis {
        self.view.observation.times[sample].max(self.viewed.hours.day.first_time)
    }

    /// How hard the machine works, in K of head: more in warm weather, and at more load.
    pub(crate) fn effort(&self) -> f64 {
        let drivers = self.view.observation.drivers;
        (if self.class.1.layout.heats { -drivers[OUTER] } else { drivers[OUTER] }) + 8.0 * drivers[LOAD]
    }
}
