//! Scores each pattern against a unit's residuals.
//!
//! A pattern allows each sensor a range of change, in proportion to one severity. Its misfit is the sum of the squared
//! distances from the residuals to those ranges, in deviations, at the severity that makes that least. The patterns
//! then share the probability as `prior × exp(−misfit / 2)`, together with a cause that none of them describes.

use crate::library::{Circumstances, Move, Pattern};

/// Residuals come averaged over hours, which makes them surer than one healthy deviation.
const AVERAGED: f64 = 0.7;
/// No pattern is exact, so a large residual is uncertain by this share of itself.
const LOOSENESS: f64 = 0.15;
/// The misfit of an unknown cause: this share of the misfit of no fault at all, and a fixed price.
const UNKNOWN_SHARE: f64 = 0.3;
const UNKNOWN_PRICE: f64 = 6.0;
/// A pattern that lowers the misfit by less than this is only another word for no fault.
const MIN_EXPLAINED: f64 = 5.0;
/// A fault that is not this likely is not named.
const MIN_CONFIDENCE: f64 = 0.6;

/// One sensor against what was expected of it.
#[derive(Clone, Copy, Debug)]
pub struct Residual {
    pub change: f64,
    pub expected: f64,
    pub deviation: f64,
}

#[derive(Clone, Copy, Debug)]
pub enum Cause<'a> {
    Pattern(&'a Pattern),
    Unknown,
}

#[derive(Debug)]
pub struct Naming<'a> {
    pub cause: Cause<'a>,
    /// 0 for an unknown cause.
    pub confidence: f64,
    pub runner_up: Option<(&'a str, f64)>,
}

/// Patterns laid over the sensors that a unit has.
#[derive(Debug)]
pub struct Matcher<'a> {
    /// Those that the patterns name. Residuals come in this order.
    pub sensors: Vec<&'a str>,
    pub(crate) patterns: Vec<(&'a Pattern, Vec<Move>)>,
}

/// A residual and the range allowed for it at a severity of 1, all in deviations.
#[derive(Clone, Copy)]
pub(crate) struct Term {
    pub residual: f64,
    pub least: f64,
    pub most: f64,
}

impl<'a> Matcher<'a> {
    pub fn new(patterns: &[&'a Pattern], is_fitted: impl Fn(&str) -> bool) -> Self {
        // Some twenty names come hundreds of times, and most that differ do so in length, which is quick to see.
        let mut sensors = Vec::with_capacity(32);
        for (sensor, _) in patterns.iter().flat_map(|it| it.moves()) {
            if !sensors.contains(&sensor) {
                sensors.push(sensor);
            }
        }
        sensors.retain(|sensor| is_fitted(sensor));
        sensors.sort_unstable();
        let lay = |&pattern: &&'a Pattern| {
            let mut moves = vec![Move::default(); sensors.len()];
            for (sensor, change) in pattern.moves() {
                sensors.iter().position(|it| *it == sensor).into_iter().for_each(|index| moves[index] = change);
            }
            (pattern, moves)
        };
        Self { patterns: patterns.iter().map(lay).collect(), sensors }
    }

    /// A residual with NaN in it counts as missing.
    pub fn name(&self, residuals: &[Residual], circumstances: Circumstances) -> Naming<'a> {
        // The mean of a swinging reading is less sure, and a curved response shifts it.
        let doubt = if circumstances.fluctuates { 2.0 } else { AVERAGED };
        let scale = |it: &Residual| 1.0 / ((doubt * it.deviation).powi(2) + (LOOSENESS * it.change).powi(2)).sqrt();
        let scales: Vec<_> = residuals.iter().map(scale).collect();
        let present: Vec<_> = (0..residuals.len()).filter(|&index| scales[index].is_finite()).collect();
        let no_fault: f64 = present.iter().map(|&index| (residuals[index].change * scales[index]).powi(2)).sum();

        let mut terms = Vec::with_capacity(present.len());
        let mut scores: Vec<(&Pattern, f64)> = Vec::new();
        for (pattern, moves) in self.patterns.iter().filter(|(it, _)| it.holds(circumstances)) {
            let mut misfit_with = |sign: f64| {
                terms.clear();
                terms.extend(present.iter().map(|&index| term(residuals[index], moves[index], scales[index], sign)));
                least_misfit(&terms).0
            };
            let misfit = misfit_with(1.0).min(if pattern.either_way { misfit_with(-1.0) } else { f64::INFINITY });
            if no_fault - misfit >= MIN_EXPLAINED {
                scores.push((pattern, pattern.prior.unwrap_or(1.0).ln() - misfit / 2.0));
            }
        }
        decide(scores, -(UNKNOWN_SHARE * no_fault + UNKNOWN_PRICE) / 2.0)
    }
}

pub(crate) fn term(residual: Residual, allowed: Move, scale: f64, sign: f64) -> Term {
    let unit = scale * if allowed.in_percent { residual.expected.abs() / 100.0 } else { 1.0 };
    Term { residual: sign * residual.change * scale, least: allowed.least * unit, most: allowed.most * unit }
}

/// The least misfit, and its severity.
///
/// The misfit is convex and piecewise quadratic in the severity, so Newton's method ends in a few steps.
pub(crate) fn least_misfit(terms: &[Term]) -> (f64, f64) {
    const MAX_STEPS: usize = 8;
    let (mut severity, mut best) = (0.0, (f64::INFINITY, 0.0));
    for _ in 0..MAX_STEPS {
        let (mut misfit, mut moment, mut square) = (0.0, 0.0, 0.0);
        for &Term { residual, least, most } in terms {
            let edge = match residual {
                above if above > severity * most => most,
                below if below < severity * least => least,
                _ => continue,
            };
            misfit += (residual - severity * edge).powi(2);
            moment += residual * edge;
            square += edge * edge;
        }
        if misfit < best.0 {
            best = (misfit, severity);
        }
        let next = if square > 0.0 { f64::max(moment / square, 0.0) } else { severity };
        if next == severity {
            break;
        }
        severity = next;
    }
    best
}

/// Shares out the probability by the log `scores`. A fault counts once, by its best pattern.
fn decide(mut scores: Vec<(&Pattern, f64)>, unknown: f64) -> Naming<'_> {
    scores.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut faults: Vec<(&Pattern, f64)> = Vec::new();
    for (pattern, score) in scores {
        if faults.iter().all(|(known, _)| known.fault != pattern.fault) {
            faults.push((pattern, score));
        }
    }
    let top = faults.first().map_or(unknown, |(_, score)| score.max(unknown));
    let total = (unknown - top).exp() + faults.iter().map(|(_, score)| (score - top).exp()).sum::<f64>();
    let mut ranked = faults.into_iter().map(|(pattern, score)| (pattern, (score - top).exp() / total)).peekable();
    let (cause, confidence) = match ranked.next_if(|(_, probability)| *probability >= MIN_CONFIDENCE) {
        Some((pattern, probability)) => (Cause::Pattern(pattern), probability),
        None => (Cause::Unknown, 0.0),
    };
    Naming { cause, confidence, runner_up: ranked.next().map(|(pattern, it)| (pattern.fault.as_str(), it)) }
}

#[cfg(test)]
mod tests {
    use subcool_hvac::EquipmentKind;

    use super::*;
    use subcool_core::UNKNOWN;

    use crate::library::{parse, select_for};

    /// The name for `changes`, each against an expected 10 and a deviation of 0.3, and its runner-up.
    fn name(own: &str, changes: &[(&str, f64)], circumstances: Circumstances) -> (String, Option<String>) {
        let own = parse(own).unwrap();
        let change = |sensor: &str| changes.iter().find(|(name, _)| *name == sensor).map(|(_, change)| *change);
        let matcher =
            Matcher::new(&select_for(&own, Some(EquipmentKind::Chiller), crate::Condenser::Water), |sensor| {
                change(sensor).is_some()
            });
        let residual = |sensor: &&str| Residual { change: change(sensor).unwrap(), expected: 10.0, deviation: 0.3 };
        let naming = matcher.name(&matcher.sensors.iter().map(residual).collect::<Vec<_>>(), circumstances);
        let fault = match naming.cause {
            Cause::Pattern(pattern) => &pattern.fault,
            Cause::Unknown => UNKNOWN,
        };
        (fault.to_owned(), naming.runner_up.map(|(fault, _)| fault.to_owned()))
    }

    fn condenser(approach: f64, subcooling: f64, discharge: f64) -> [(&'static str, f64); 6] {
        [
            ("cw_flow", 0.0),
            ("cond_approach", approach),
            ("subcooling", subcooling),
            ("liquid_line_temp", approach - subcooling),
            ("discharge_temp", discharge),
            ("discharge_superheat", discharge - approach),
        ]
    }

    #[test]
    fn proportions_tell_faults_of_the_condenser_apart_at_any_severity() {
        for severity in [1.0, 4.0] {
            for (approach, subcooling, discharge, fault) in [
                (-1.5, -3.0, -1.5, "refrigerant_leak"),
                (1.5, 3.0, 2.0, "refrigerant_overcharge"),
                (3.0, 2.7, 4.0, "non_condensables"),
                (2.0, 0.0, 3.0, "condenser_fouling"),
                (3.0, 3.0, 0.0, "sensor_fault"),
            ] {
                let changes = condenser(severity * approach, severity * subcooling, severity * discharge);
                assert_eq!(name("", &changes, Circumstances::default()).0, fault);
            }
        }
    }

    #[test]
    fn two_patterns_that_fit_alike_give_unknown() {
        let (fault, runner_up) = name("", &[("cond_approach", 3.0)], Circumstances::default());
        assert_eq!((fault.as_str(), runner_up.is_some()), (UNKNOWN, true));
    }

    #[test]
    fn a_users_pattern_names_a_new_fault() {
        let own = "[[pattern]]\nfault = 'bearing'\npercent.vibration = [20, 40]";
        assert_eq!(name(own, &[("vibration", 4.0), ("power", 0.1)], Circumstances::default()).0, "bearing");
    }
}
