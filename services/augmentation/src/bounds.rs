//! Keeps generated readings within what a sensor can read.

use subcool_hvac::{Point, Quantity, Role};
use subcool_numerics::Matrix;

/// What one sensor can read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub lowest: f64,
    pub highest: f64,
    is_whole: bool,
}

impl Bounds {
    /// What the sensor's role and unit say. Subcooling, superheat, approaches, flows and power are never negative.
    pub(crate) fn of(name: &str, unit: &str) -> Self {
        let role = name.parse().ok().map(|point: Point| point.role);
        let (lowest, highest) = match role.map(Role::quantity) {
            _ if unit == "%" || role == Some(Role::LoadPercent) => (0.0, 100.0),
            Some(quantity @ (Quantity::Temperature | Quantity::Pressure)) => quantity.possible().into_inner(),
            Some(quantity) => (0.0, *quantity.possible().end()),
            None => (f64::NEG_INFINITY, f64::INFINITY),
        };
        let is_whole =
            matches!(role, Some(Role::Mode | Role::RunStatus | Role::CompressorsRunning | Role::FansRunning));
        Self { lowest, highest, is_whole }
    }

    /// Allows whatever the sensor did read. One with no role that never read below zero is taken to be unable to.
    pub(crate) fn allowing(self, real: impl Iterator<Item = f64> + Clone) -> Self {
        let (least, most) =
            (real.clone().fold(f64::INFINITY, f64::min), real.clone().fold(f64::NEG_INFINITY, f64::max));
        let lowest = if self.lowest.is_infinite() && least >= 0.0 { 0.0 } else { self.lowest.min(least) };
        // A code is no more than the codes that were seen.
        let (lowest, highest) = if self.is_whole { (least, most) } else { (lowest, self.highest.max(most)) };
        self.between(lowest, highest)
    }

    pub(crate) fn between(self, lowest: f64, highest: f64) -> Self {
        Self { lowest, highest, ..self }
    }
}

/// Rounds the readings of codes, and tells whether the row is then possible.
pub(crate) fn is_possible(row: &mut [f64], bounds: &[Bounds]) -> bool {
    /// A constant at its limit is generated to within rounding.
    const ROUNDING: f64 = 1e-6;
    row.iter_mut().zip(bounds).fold(true, |is_possible, (reading, bounds)| {
        *reading = if bounds.is_whole { reading.round() } else { *reading };
        is_possible && (bounds.lowest - ROUNDING..=bounds.highest + ROUNDING).contains(reading)
    })
}

/// Moves each impossible reading to the nearest possible one.
pub(crate) fn clamp(rows: &mut Matrix, bounds: &[Bounds]) {
    for row in rows.iter_rows_mut() {
        row.iter_mut()
            .zip(bounds)
            .for_each(|(reading, bounds)| *reading = reading.max(bounds.lowest).min(bounds.highest));
    }
}
