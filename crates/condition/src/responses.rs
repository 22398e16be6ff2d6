//! How far each response of a healthy machine strays, and which way is harmful.

use subcool_hvac::Role;

use crate::layout::Layout;

/// Figures are in K, or in shares of the reading for a response that is `proportional`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tolerance {
    /// The standard deviation over months, from sensors that creep, filters that load and coils that gather dust.
    pub drift: f64,
    /// The least scatter of hourly means about the model.
    pub scatter: f64,
    /// The standard deviation among new machines of one make, with their sensors' errors.
    pub make: f64,
    /// It is modelled by its logarithm.
    pub proportional: bool,
    /// 1 if only a rise does harm, -1 if only a fall, and 0 if both can.
    pub harm: f64,
}

/// A pipe sensor is good to about 0.2 K over a year, a transducer to 0.5% or 0.2 K, and a meter to 1%. An air coil's
/// ordinary dirt between services moves its saturation temperature by about 0.5 K, and a water tube's by 0.2 K.
pub(crate) fn tolerance(role: Option<Role>, layout: &Layout) -> Tolerance {
    use Role::*;
    let on_water = layout.condenses_on_water();
    let high_side = if on_water { 0.25 } else { 0.5 };
    let (drift, scatter, make, harm) = match role {
        Some(Subcooling) if on_water => (0.25, 0.2, 0.5, 0.0),
        Some(Subcooling) => (0.35, 0.3, 0.7, 0.0),
        Some(SuctionSuperheat) => (0.55, 0.5, 1.0, 1.0),
        Some(CondApproach) => (0.2, 0.1, 0.3, 1.0),
        Some(CondensingTemp) => (high_side, high_side, 1.3 * high_side, 1.0),
        Some(LiquidLineTemp) => (high_side + 0.05, high_side, 1.6 * high_side, 0.0),
        Some(EvaporatingTemp) => (0.35, 0.35, 0.55, -1.0),
        Some(EvapApproach) => (0.45, 0.25, 0.5, 1.0),
        Some(SuctionTemp) => (0.55, 0.5, 1.0, 0.0),
        Some(SupplyAirTemp) => (0.45, 0.4, 0.7, 0.0),
        Some(DischargeSuperheat) => (0.8, 0.9, 1.6, 1.0),
        Some(DischargeTemp) => (1.0, 1.0, 1.8, 0.0),
        Some(OilSumpTemp | OilFeedTemp) => (0.8, 0.5, 2.0, 1.0),
        Some(Power) => (0.03, 0.025, 0.04, 1.0),
        Some(CwDeltaT) => (0.05, 0.03, 0.06, 1.0),
        Some(CwFlow | ChwFlow | HwFlow) => (0.035, 0.02, 0.08, -1.0),
        Some(EevPosition) => (0.04, 0.04, 0.07, 1.0),
        _ => (0.03, 0.02, f64::INFINITY, 0.0),
    };
    let proportional = matches!(role, Some(Power | CwDeltaT | CwFlow | ChwFlow | HwFlow | EevPosition) | None);
    Tolerance { drift, scatter, make, proportional, harm }
}

/// How a response follows the sink, the source and the load before anything is learnt: for each K, and for each
/// factor of e in load.
pub(crate) fn first_slopes(role: Option<Role>, layout: &Layout) -> [f64; 3] {
    use Role::*;
    let head = if layout.condenses_on_water() { 4.0 } else { 6.0 };
    match role {
        Some(CondensingTemp) => [0.9, 0.1, head],
        Some(LiquidLineTemp) => [0.9, 0.1, 0.6 * head],
        Some(CondApproach | EvapApproach) => [0.0, 0.0, 0.7],
        Some(Subcooling) => [0.0, 0.0, 0.4 * head],
        Some(EvaporatingTemp | SuctionTemp) => [0.1, 0.8, -2.5],
        Some(SupplyAirTemp) if layout.heats => [0.9, 0.1, 4.0],
        Some(SupplyAirTemp) => [0.1, 0.8, -2.5],
        Some(DischargeTemp) => [1.3, -0.3, head],
        Some(DischargeSuperheat) => [0.4, -0.4, 0.0],
        Some(OilSumpTemp | OilFeedTemp) => [0.4, 0.0, 0.0],
        Some(Power) => [0.025, -0.01, 0.9],
        Some(CwDeltaT) => [0.0, 0.0, 0.9],
        Some(EevPosition) => [-0.015, 0.02, 0.8],
        _ => [0.0; 3],
    }
}
