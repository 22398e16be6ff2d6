//! From a circuit's residuals to the one or two faults that explain them.

use subcool_core::{SENSOR_FAULT, UNKNOWN};
use subcool_hvac::Role;
use subcool_patterns::{Circumstances, Matcher, Outlook, Pattern, Residual};

use crate::class::Class;
use crate::layout::{FAN, LOAD, Layout};
use crate::residuals::Residuals;
use crate::responses::Tolerance;
use crate::tuning::*;

/// A fault that today's evidence points to.
#[derive(Clone, Debug)]
pub(crate) struct Cause<'a> {
    /// `None` for an unknown fault.
    pub pattern: Option<&'a Pattern>,
    /// The likeliest names, with their probabilities.
    pub odds: Vec<(&'a Pattern, f64)>,
    /// The part of each response's change that it accounts for.
    pub signature: Vec<f64>,
    /// 1 at the threshold.
    pub strength: f64,
    /// Whether the fault has gone, not come.
    pub is_mended: bool,
}

impl Cause<'_> {
    pub(crate) fn fault(&self) -> &str {
        self.pattern.map_or(UNKNOWN, |pattern| &pattern.fault)
    }

    pub(crate) fn point(&self) -> &str {
        self.pattern.map_or("", |pattern| &pattern.point)
    }

    pub(crate) fn is_sensor(&self) -> bool {
        self.fault() == SENSOR_FAULT
    }
}

/// `is_open` tells the faults that the circuit is known to have, beside which a second is no coincidence.
pub(crate) fn explain<'a>(
    class: &Class,
    residuals: &Residuals,
    (patterns, circumstances): (&[&'a Pattern], Circumstances),
    is_open: &dyn Fn(&Pattern) -> bool,
    threshold: f64,
) -> Vec<Cause<'a>> {
    let (layout, tolerances) = (&class.layout, class.tolerances());
    if residuals.distance(layout, &residuals.changes) < HOLD * threshold {
        return Vec::new();
    }
    // Patterns speak of the evaporating temperature, which falls as that approach widens.
    let approach = layout.position(Role::EvapApproach);
    let names: Vec<_> = layout.names().collect();
    let find = |sensor: &str| match names.iter().position(|name| *name == sensor) {
        Some(response) => Some((response, 1.0)),
        None => approach.filter(|_| sensor == Role::EvaporatingTemp.name()).map(|response| (response, -1.0)),
    };
    let matcher = Matcher::new(patterns, |sensor| find(sensor).is_some());
    let places: Vec<_> = matcher.sensors.iter().filter_map(|sensor| find(sensor)).collect();
    // A change of a logarithm is a share of an expected 1.
    let residual = |&(response, sign): &(usize, f64)| Residual {
        change: sign * residuals.changes[response],
        expected: if tolerances[response].proportional { 1.0 } else { residuals.expected[response] },
        deviation: residuals.deviations[response],
    };
    let outlook =
        |pattern: &Pattern| Outlook { is_open: is_open(pattern), odds: plausibility(pattern, layout, residuals) };
    let laid = |changes: &Vec<f64>| places.iter().map(|&(response, sign)| sign * changes[response]).collect();
    let disturbances: Vec<_> =
        residuals.disturbances.iter().filter(|it| it.iter().any(|&change| change != 0.0)).map(laid).collect();
    let explained =
        matcher.explain(&places.iter().map(residual).collect::<Vec<_>>(), &disturbances, circumstances, &outlook);
    let cause = |part: subcool_patterns::Part<'a>| {
        let mut signature = vec![0.0; names.len()];
        places.iter().zip(part.changes).for_each(|(&(response, sign), change)| signature[response] = sign * change);
        let strength = residuals.distance(layout, &signature) / threshold;
        Cause { pattern: Some(part.pattern), odds: part.odds, signature, strength, is_mended: part.is_mended }
    };
    let harm = |(&change, tolerance): (&f64, &Tolerance)| if change * tolerance.harm >= 0.0 { change } else { 0.0 };
    let harmful = |changes: &[f64]| changes.iter().zip(&tolerances).map(harm).collect::<Vec<_>>();
    if !explained.is_empty() {
        let does_harm = |cause: &Cause| {
            residuals.distance(layout, &harmful(&cause.signature)) >= 0.4 * threshold * cause.strength.min(1.5)
        };
        return explained.into_iter().map(cause).filter(|it| it.is_mended || does_harm(it)).collect();
    }
    let signature = harmful(&residuals.changes);
    let is_harmful =
        (0..names.len()).any(|it| signature[it] * tolerances[it].harm > 3.0 * residuals.whole_deviation(it));
    let strength = residuals.distance(layout, &signature) / (UNKNOWN_MARGIN * threshold);
    Vec::from_iter(is_harmful.then_some(Cause {
        pattern: None,
        odds: Vec::new(),
        signature,
        strength,
        is_mended: false,
    }))
}

/// What the readings' own levels say of a fault, which its proportions cannot: the factor on its prior.
fn plausibility(pattern: &Pattern, layout: &Layout, residuals: &Residuals) -> f64 {
    /// Over months, each sensor is far less likely to go kelvins wrong than a machine is to leak or foul.
    const SENSOR: f64 = 0.25;
    const UNLIKELY: f64 = 0.1;
    /// Subcooling stops at 0, give or take this many K of the sensors' error.
    const NO_SUBCOOLING: f64 = 1.3;
    /// Air that has got in at all soon adds more than this many K.
    const TRACE_OF_AIR: f64 = 2.0;
    let change =
        |role| layout.position(role).map(|it| (residuals.expected[it] + residuals.changes[it], residuals.changes[it]));
    let subcooling = change(Role::Subcooling).map_or(f64::NAN, |(measured, _)| measured);
    let moves_subcooling = pattern.moves().any(|(sensor, _)| sensor == Role::Subcooling.name());
    match pattern.fault.as_str() {
        // It would be chance if a wrong reading came to rest just there.
        SENSOR_FAULT if moves_subcooling && subcooling.abs() < NO_SUBCOOLING => SENSOR * UNLIKELY,
        SENSOR_FAULT => SENSOR,
        "refrigerant_leak" if subcooling < -2.0 * NO_SUBCOOLING => UNLIKELY * UNLIKELY,
        // With a meter, only the meter shows it.
        "low_evaporator_flow"
            if layout.driver(LOAD) == Some(Role::Load)
                && !pattern.moves().any(|(it, _)| it == Role::ChwFlow.name() || it == Role::HwFlow.name()) =>
        {
            UNLIKELY * UNLIKELY
        }
        "low_condenser_flow" if layout.driver(FAN) == Some(Role::CwFlow) => UNLIKELY * UNLIKELY,
        "non_condensables" if change(Role::CondApproach).is_some_and(|(_, change)| change < TRACE_OF_AIR) => UNLIKELY,
        _ => 1.0,
    }
}
