//! What a finding says of its fault: the name, the symptoms, the next step and the cost.

use crate::causes::Cause;
use crate::energy;
use crate::episode::{Episode, Signature};
use crate::evidence::Evidence;
use crate::layout::Layout;
use crate::levels::levels;
use crate::residuals::Residuals;
use crate::statistics::weighted_mean;
use crate::tuning::*;
use subcool_hvac::{Point, Role};
use subcool_patterns::Pattern;

/// A level is a symptom from this many deviations on.
const SYMPTOM: f32 = 1.5;
const MAX_SYMPTOMS: usize = 6;
const CLOSE_RUNNER_UP: f64 = 0.05;

/// Renews the episode's name, symptoms, signature and cost from a cause, which is one of `causes` today.
pub(crate) fn describe(episode: &mut Episode, cause: &Cause, evidence: &Evidence, today: &Residuals, causes: usize) {
    let (Evidence { view, recent, .. }, (number, class)) = (evidence, evidence.class);
    let day = (view.observation.hours / FULL_DAY_HOURS).min(1.0);
    episode.vote(&cause.odds, day * cause.strength.min(2.0).powi(2));
    if let Ok(role) = episode.finding.point.parse::<Role>() {
        // A log may hold only what its controller works out from the sensor.
        let moved = class
            .layout
            .roles()
            .zip(&cause.signature)
            .filter(|(_, change)| **change != 0.0)
            .filter_map(|(role, _)| role);
        let mut points =
            [role].into_iter().chain(moved).flat_map(|role| [Point { circuit: view.circuit, role }, role.into()]);
        let measured = points.find(|point| evidence.viewed.hours.measured_points().any(|it| it == *point));
        episode.finding.point = measured.unwrap_or(role.into()).to_string();
    }
    if let Some(sensor) = deciding_sensor(episode, cause, &class.layout) {
        let (rival, sensor) = (episode.finding.runner_up.replace('_', " "), sensor.words());
        episode.finding.check_first +=
            &format!(" These sensors cannot rule out {rival}; measuring the {sensor} would.");
    }
    let shown_by_past =
        evidence.past.map_or(0.0, |past| past.along(&class.layout, &cause.signature, |it| past.changes[it]).0);
    let by_siblings = evidence.prefers_siblings && shown_by_past < 0.6;
    let (changes, seen) = (cause.signature.clone(), recent.changes.clone());
    // What a fault looked like when it was plain is what must go before it can end.
    if cause.strength >= 1.0 || episode.signature(number).is_none() {
        episode.remember(Signature { class: number, changes, seen, effort: evidence.effort(), by_siblings });
    }

    let mut symptoms: Vec<_> = levels(class, view.circuit, recent)
        .zip(&cause.signature)
        .filter(|(_, part)| **part != 0.0)
        .map(|(level, _)| level)
        .collect();
    let size = |level: &crate::Level| ((level.measured - level.expected) / level.deviation).abs();
    symptoms.retain(|level| size(level) >= SYMPTOM);
    symptoms.sort_by(|a, b| size(b).total_cmp(&size(a)));
    symptoms.truncate(MAX_SYMPTOMS);
    episode.finding.symptoms = symptoms;

    let hours = &evidence.viewed.hours;
    let mean = |values: &[f64], per: &dyn Fn(usize) -> f64| {
        weighted_mean(view.samples.iter().map(|&it| (values[it] / per(it), hours.weight(it))))
    };
    // Circuits that share a meter are taken to share its power equally.
    let is_shared = hours.exactly(Point { circuit: view.circuit, role: Role::Power }).is_none();
    let sharers = |sample: usize| if is_shared { f64::from(hours.samples.circuits[sample].count_ones()) } else { 1.0 };
    let power = hours.get(view.circuit, Role::Power).map(|power| mean(power, &sharers)).filter(|it| !it.is_nan());
    let return_air = hours.get(view.circuit, Role::ReturnAirTemp).map(|air| mean(air, &|_| 1.0));
    let wasted = energy::wasted_share(&class.layout, today, return_air, !episode.finding.fault.contains("airflow"));
    let (share, basis) = wasted.map_or((0.0, ""), |(share, basis)| (share / causes as f64, basis));
    if let Some(power) = power.filter(|_| wasted.is_some()) {
        episode.set_waste(share * power, basis);
    }
    episode.grade(share);
}

/// A reading that the unit lacks, in which the episode's fault and a close runner-up differ.
fn deciding_sensor(episode: &Episode, cause: &Cause, layout: &Layout) -> Option<Role> {
    let pattern = |fault: &str| cause.odds.iter().map(|(pattern, _)| *pattern).find(|pattern| pattern.fault == fault);
    let finding = Some(&episode.finding).filter(|it| it.runner_up_confidence >= CLOSE_RUNNER_UP)?;
    let (named, rival) = (pattern(&finding.fault)?, pattern(&finding.runner_up)?);
    let middle = |pattern: &Pattern, role: Role| {
        pattern.moves().find(|(it, _)| *it == role.name()).map_or(0.0, |(_, it)| it.least + it.most)
    };
    let gap = |role: Role| (middle(named, role) - middle(rival, role)).abs();
    let mut by_hand = [Role::SuctionSuperheat, Role::DischargeTemp, Role::Subcooling]
        .into_iter()
        .filter(|&it| layout.position(it).is_none());
    // Subcooling tells the faults of the high side apart, and any technician can take it.
    by_hand.rfind(|&role| gap(role) > 0.0)
}
