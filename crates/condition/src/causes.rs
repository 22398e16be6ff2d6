//! From a circuit's residuals to the one or two faults that explain them.

use subcool_hvac::Role;
use subcool_patterns::{Circumstances, Matcher, Pattern, Residual, SENSOR_FAULT, UNKNOWN};

use crate::channel::Class;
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
    let explained = matcher.explain(&places.iter().map(residual).collect::<Vec<_>>(), circumstances, is_open);
    let cause = |part: subcool_patterns::Part<'a>| {
        let mut signature = vec![0.0; names.len()];
        places.iter().zip(part.changes).for_each(|(&(response, sign), change)| signature[response] = sign * change);
        let strength = residuals.distance(layout, &signature) / threshold;
        Cause { pattern: Some(part.pattern), odds: part.odds, signature, strength }
    };
    let harm = |(&change, tolerance): (&f64, &Tolerance)| if change * tolerance.harm >= 0.0 { change } else { 0.0 };
    let harmful = |changes: &[f64]| changes.iter().zip(&tolerances).map(harm).collect::<Vec<_>>();
    if !explained.is_empty() {
        let does_harm = |cause: &Cause| {
            residuals.distance(layout, &harmful(&cause.signature)) >= 0.4 * threshold * cause.strength.min(1.5)
        };
        return explained.into_iter().map(cause).filter(does_harm).collect();
    }
    let signature = harmful(&residuals.changes);
    let is_harmful = signature
        .iter()
        .zip(&tolerances)
        .zip(&residuals.deviations)
        .any(|((change, it), deviation)| change * it.harm > 3.0 * deviation);
    let strength = residuals.distance(layout, &signature) / (UNKNOWN_MARGIN * threshold);
    Vec::from_iter(is_harmful.then_some(Cause { pattern: None, odds: Vec::new(), signature, strength }))
}
