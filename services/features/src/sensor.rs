//! What is known of each kind of sensor before any reading is seen.

use std::ops::RangeInclusive;

use subcool_hvac::{Quantity, Role};

/// The change of weather, in K, that a baseline with no sensor for it must allow as one deviation.
const UNSEEN_WEATHER: f64 = 3.5;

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

/// The readings that physics allows.
pub(crate) fn possible(name: &str) -> RangeInclusive<f64> {
    match name.parse().map(Role::quantity) {
        Ok(Quantity::Temperature) => -70.0..=200.0,
        Ok(Quantity::TemperatureDifference) => -30.0..=150.0,
        Ok(Quantity::Pressure) => 1.0..=15_000.0,
        Ok(Quantity::Flow) => -5.0..=4_000.0,
        Ok(Quantity::Power) => -5.0..=30_000.0,
        Ok(Quantity::Unitless) => -1.0..=1e6,
        Err(_) => -1e15..=1e15,
    }
}

/// Whether loggers write `value` in place of a reading that failed.
pub(crate) fn is_error_code(value: f64) -> bool {
    [-99_999.0, -32_768.0, -9999.0, -999.0, -127.0, 9999.0, 32_767.0, 65_535.0, 99_999.0].contains(&value)
}

/// Whether the column holds codes, which are never evidence.
pub(crate) fn is_code(name: &str) -> bool {
    matches!(name.parse(), Ok(Role::RunStatus | Role::Mode))
}

/// Whether the column may rest at one value for hours with nothing wrong.
pub(crate) fn may_rest(name: &str) -> bool {
    name.parse().is_ok_and(|role: Role| role.quantity() == Quantity::Unitless)
}

/// Whether the reading takes most of an hour to recover from a stop.
pub(crate) fn warms_slowly(name: &str) -> bool {
    matches!(name.parse(), Ok(Role::OilSumpTemp | Role::OilFeedTemp))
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
    let (own, per_kelvin) = match name.parse() {
        Ok(CondensingTemp | LiquidLineTemp) => (0.2, 1.0),
        Ok(CondApproach | Subcooling) => (0.2, 0.1),
        Ok(DischargePressure) => (0.6 * percent, 2.6 * percent),
        Ok(EvaporatingTemp | SuctionTemp | EvapApproach | SuctionSuperheat) => (0.4, 0.2),
        Ok(SuctionPressure) => (1.4 * percent, 0.7 * percent),
        Ok(DischargeTemp) => (0.7, 1.3),
        Ok(DischargeSuperheat) => (0.7, 0.4),
        Ok(ChwEnteringTemp | ChwLeavingTemp) => (0.15, 0.2),
        Ok(ReturnAirTemp | SupplyAirTemp) => (0.25, 0.2),
        Ok(CwEnteringTemp | CwLeavingTemp) => (0.15, 1.0),
        // A water-cooled chiller may log the weather, which says nothing of its health.
        Ok(OutdoorTemp) => (50.0, 0.0),
        Ok(OilSumpTemp) => (0.3, 0.6),
        Ok(OilFeedTemp) => (0.4, 0.6),
        Ok(ChwFlow | CwFlow) => (0.5 * percent, 0.0),
        Ok(Power) => (1.5 * percent, 2.0 * percent),
        Ok(ChwDeltaT | CwDeltaT) => (0.03 + 0.8 * percent, 0.5 * percent),
        Ok(_) => (2.0 * percent, 2.0 * percent),
        Err(_) => return None,
    };
    Some(match exposure {
        Exposure::Water => own,
        Exposure::Air => 1.5 * own,
        Exposure::Unknown => f64::hypot(1.5 * own, UNSEEN_WEATHER * per_kelvin),
    })
}

/// What to add to a reading to put its zero at nothing at all.
pub(crate) fn absolute_offset(name: &str) -> f64 {
    if name.parse().is_ok_and(|role: Role| role.quantity() == Quantity::Temperature) { 273.15 } else { 0.0 }
}
