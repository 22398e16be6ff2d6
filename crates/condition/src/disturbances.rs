//! What moves several responses together, and has no sensor. Each is given as the changes of one standard deviation.

use subcool_hvac::Metering;
use subcool_hvac::Role::*;

use crate::layout::{FAN, LOAD, Layout, OUTER, Sink};

/// Fan switches cut out at about 27 °C of condensing and back in at about 40, so a fan may be off at outdoor
/// temperatures up to the first of these, and may as well be off as on below the second.
const FAN_CYCLING: (f64, f64) = (26.0, 19.0);

/// How likely it is that a fan with no signal has been switched off to hold the head pressure, from 0 to 1.
///
/// Machines with a variable compressor vary their fans smoothly, which a model can learn.
pub(crate) fn fan_cycling(layout: &Layout, outdoors: f64) -> f64 {
    let has_hidden_fans = layout.sink == Sink::Air
        && !layout.heats
        && layout.driver(OUTER) == Some(OutdoorTemp)
        && layout.drivers[FAN].is_none();
    let is_staged = matches!(layout.driver(LOAD), None | Some(CompressorsRunning));
    if has_hidden_fans && is_staged {
        ((FAN_CYCLING.0 - outdoors) / (FAN_CYCLING.0 - FAN_CYCLING.1)).clamp(0.0, 1.0)
    } else {
        0.0
    }
}

/// One fan of two adds about 7 K to the head, and it is off for half of the time.
pub(crate) fn of_fans(layout: &Layout, metering: Option<Metering>, cycling: f64) -> Vec<f64> {
    // More head pushes more liquid through an orifice.
    let superheat = if metering == Some(Metering::Valve) { 0.0 } else { -4.5 };
    let change = |role| match role {
        Some(CondensingTemp) => 3.5,
        Some(Subcooling) => 1.6,
        Some(LiquidLineTemp) => 1.9,
        Some(EvaporatingTemp) => 0.3 - 0.1 * superheat,
        Some(SuctionSuperheat) => superheat,
        Some(SuctionTemp) => 0.3 + 0.9 * superheat,
        Some(DischargeSuperheat) => 1.0 + 1.2 * superheat,
        Some(DischargeTemp) => 4.5 + 1.2 * superheat,
        Some(Power) => 0.05,
        _ => 0.0,
    };
    layout.roles().map(|role| cycling * change(role)).collect()
}

/// A wet coil evaporates some 3 K warmer on a muggy day than on a dry one.
pub(crate) fn of_humidity(layout: &Layout, metering: Option<Metering>, share: f64) -> Vec<f64> {
    // More load boils the liquid sooner, and an orifice lets in no more.
    let superheat = if metering == Some(Metering::Valve) { 0.0 } else { 2.0 };
    let change = |role| match role {
        Some(EvaporatingTemp) => 0.8,
        Some(SuctionSuperheat) => superheat,
        Some(SuctionTemp) => 0.8 + superheat,
        Some(SupplyAirTemp) if layout.heats => 0.3,
        Some(SupplyAirTemp) => 0.8,
        Some(CondensingTemp | LiquidLineTemp) => 0.3,
        Some(DischargeSuperheat) => superheat - 0.6,
        Some(DischargeTemp) => superheat - 0.3,
        Some(EevPosition) => 0.025,
        _ => 0.0,
    };
    // Cold air holds little water, and frost works against it.
    let share = if layout.heats { 0.4 * share } else { share };
    layout.roles().map(|role| share * change(role)).collect()
}
