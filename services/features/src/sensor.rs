//! What is known of each kind of sensor before any reading is seen.

use std::ops::RangeInclusive;

use subcool_hvac::{Point, Quantity, Role};

use crate::tuning::UNSEEN_WEATHER;

/// What a unit's drivers leave unexplained.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exposure {
    /// The condenser's entering water is measured, and says nearly all.
    Water,
    /// The outdoor air or the head pressure is measured, but not sun, wind or humidity.
    Air,
    /// Nothing says how warm the heat sink is.
    Unknown,
}

/// On whichever circuit.
pub(crate) fn role(name: &str) -> Option<Role> {
    name.parse().ok().map(|point: Point| point.role)
}

pub(crate) fn quantity(name: &str) -> Option<Quantity> {
    role(name).map(Role::quantity)
}

/// The readings that physics allows.
pub(crate) fn possible(name: &str) -> RangeInclusive<f64> {
    quantity(name).map_or(-1e15..=1e15, Quantity::possible)
}

/// What a logger's zero becomes in the sensor's unit, from either scale, and the leap to it that no machine makes.
pub(crate) fn zeros(name: &str) -> (&'static [f64], f64) {
    match quantity(name) {
        Some(Quantity::Temperature) => (&[0.0, -160.0 / 9.0], 2.0),
        Some(Quantity::Pressure) => (&[101.325], 50.0),
        _ => (&[], 0.0),
    }
}

/// Whether the column holds codes, which are never evidence.
pub(crate) fn is_code(name: &str) -> bool {
    matches!(role(name), Some(Role::RunStatus | Role::Mode))
}

/// Whether the column may rest at one value for hours with nothing wrong.
pub(crate) fn may_rest(name: &str) -> bool {
    quantity(name) == Some(Quantity::Unitless)
}

/// Whether the reading takes most of an hour to recover from a stop.
pub(crate) fn warms_slowly(name: &str) -> bool {
    matches!(role(name), Some(Role::OilSumpTemp | Role::OilFeedTemp))
}

/// How far a healthy residual moves from one day to the next, as one deviation, for a sensor that reads about `level`.
///
/// A baseline of some hours or days cannot show this, so it is a floor under the deviation that is learnt. The figures
/// are the repeatability of ordinary instruments, and more where the reading also depends on what no sensor sees, such
/// as oil in the evaporator or the warmth of the plant room. `None` for a sensor with no role.
pub(crate) fn drift(name: &str, level: f64, exposure: Exposure) -> Option<f64> {
    use Role::*;
    let percent = level.abs() / 100.0;
    // The second figure is how far the reading follows the heat sink, for each K.
    let (own, per_kelvin) = match role(name)? {
        CondensingTemp | LiquidLineTemp => (0.2, 1.0),
        CondApproach | Subcooling => (0.2, 0.1),
        DischargePressure => (0.6 * percent, 2.6 * percent),
        EvaporatingTemp | SuctionTemp | EvapApproach | SuctionSuperheat => (0.4, 0.2),
        SuctionPressure => (1.4 * percent, 0.7 * percent),
        DischargeTemp => (0.7, 1.3),
        DischargeSuperheat => (0.7, 0.4),
        ChwEnteringTemp | ChwLeavingTemp | HwEnteringTemp | HwLeavingTemp => (0.15, 0.2),
        ReturnAirTemp | SupplyAirTemp => (0.25, 0.2),
        CwEnteringTemp | CwLeavingTemp => (0.15, 1.0),
        // A water-cooled chiller may log the weather, which says nothing of its health.
        OutdoorTemp => (50.0, 0.0),
        OilSumpTemp => (0.3, 0.6),
        OilFeedTemp => (0.4, 0.6),
        ChwFlow | CwFlow | HwFlow => (0.5 * percent, 0.0),
        Power => (1.5 * percent, 2.0 * percent),
        ChwDeltaT | CwDeltaT => (0.03 + 0.8 * percent, 0.5 * percent),
        _ => (2.0 * percent, 2.0 * percent),
    };
    Some(match exposure {
        Exposure::Water => own,
        Exposure::Air => 1.5 * own,
        Exposure::Unknown => f64::hypot(1.5 * own, UNSEEN_WEATHER * per_kelvin),
    })
}

/// What to add to a reading to put its zero at nothing at all.
pub(crate) fn absolute_offset(name: &str) -> f64 {
    if quantity(name) == Some(Quantity::Temperature) { 273.15 } else { 0.0 }
}
