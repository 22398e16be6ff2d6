//! Gives each day's causes and failed checks to the episodes that they continue, and starts and ends episodes.

use subcool_core::{DAY, HOUR, Millis, State};
use subcool_hvac::Circuit;
use subcool_numerics::add_scaled;

use crate::causes::Cause;
use crate::checks::Check;
use crate::describing::describe;
use crate::episode::{Episode, Signature};
use crate::evidence::Evidence;
use crate::residuals::Residuals;
use crate::tuning::*;
use crate::unit::{Unit, Viewed};

/// The confidence that a second fault on one circuit needs.
const SECOND_FAULT: f64 = 0.6;
/// A check that fails again within this time must then pass this many times as long.
const RELAPSE: Millis = 60 * DAY;
const MAX_PATIENCE: f64 = 5.0;
/// A dismissed check is raised again when its evidence is this many times as strong.
const WORSE: f64 = 1.5;

pub(crate) fn letter(circuit: Option<Circuit>) -> String {
    circuit.map(Circuit::letter).into_iter().collect()
}

impl Unit {
    /// Gives the fault that the day shows, if it shows any, and its first sample.
    pub(crate) fn follow_causes(&mut self, evidence: &Evidence, causes: &[Cause]) -> Option<(String, usize)> {
        let (layout, circuit) = (&evidence.class.1.layout, letter(evidence.view.circuit));
        let today = evidence.today(evidence.prefers_siblings)?;
        // The recent hours still show a fault that went this morning.
        let is_present = |cause: &&Cause| {
            let others = |response: usize| {
                causes.iter().map(|it| it.signature[response]).sum::<f64>() - cause.signature[response]
            };
            cause.strength >= HOLD
                && today.along(layout, &cause.signature, |it| today.changes[it] - others(it)).0 >= GONE
        };
        let is_checked = |cause: &&Cause| {
            self.episodes
                .iter()
                .any(|it| !it.check.is_empty() && it.is_raised() && it.finding.circuit == circuit && it.is_named(cause))
        };
        let causes: Vec<_> = causes.iter().filter(is_present).filter(|it| !is_checked(it)).collect();
        let mut waiting: Vec<_> = (0..self.episodes.len())
            .filter(|&it| self.episodes[it].check.is_empty() && self.episodes[it].finding.circuit == circuit)
            .collect();
        let mut take = |fits: &dyn Fn(&Episode) -> bool| {
            waiting.iter().position(|&it| fits(&self.episodes[it])).map(|place| waiting.remove(place))
        };
        let by_name: Vec<_> = causes.iter().map(|cause| take(&|episode| episode.is_named(cause))).collect();
        let by_likeness = |(cause, named): (&&Cause, Option<usize>)| {
            named.or_else(|| take(&|episode| could_be(episode, cause, evidence, today)))
        };
        let matched: Vec<_> = causes.iter().zip(by_name).map(by_likeness).collect();

        let (mut shown, mut explained) = (None, vec![0.0; today.changes.len()]);
        for (cause, known) in causes.iter().zip(matched) {
            let (first, last) = evidence.showing(today, &cause.signature);
            let place = match known {
                Some(place) => place,
                None if cause.strength < 1.0 => continue,
                None => {
                    self.episodes.push(Episode::new(circuit.clone(), String::new(), evidence.start_of(first)));
                    self.episodes.len() - 1
                }
            };
            add_scaled(&mut explained, &cause.signature, 1.0);
            let episode = &mut self.episodes[place];
            support(episode, cause.strength, evidence, (first, last));
            // An instrument never renames a fault of the machine.
            let would_become_an_instrument = cause.is_sensor() && !episode.is_sensor() && episode.is_established();
            if !would_become_an_instrument && !lacks_witnesses(episode, evidence, today) {
                describe(episode, cause, evidence, today, causes.len());
            }
            if episode.is_raised() || cause.strength >= 1.0 {
                shown = shown.or(Some((episode.finding.fault.clone(), first)));
            }
        }
        for place in waiting {
            shown = shown.or(follow_unexplained(&mut self.episodes[place], evidence, &explained));
        }
        self.raise_due();
        shown
    }

    pub(crate) fn follow_checks(&mut self, viewed: &Viewed, checks: &[Check]) {
        let day = viewed.hours.day;
        for Check { name, strength, hours, failure } in checks {
            if *strength < HOLD {
                self.dismissed.remove(name);
            }
            let known = self.episodes.iter().position(|episode| episode.check == *name);
            let (circuit, point) =
                (letter(failure.circuit), failure.point.map(|it| it.to_string()).unwrap_or_default());
            // One failed point is one finding, and a model's account of a machine is fuller than a limit's.
            let is_covered = |it: &Episode| {
                it.check != *name
                    && it.finding.circuit == circuit
                    && if point.is_empty() { it.check.is_empty() } else { it.finding.point == point }
            };
            let is_dismissed = self.dismissed.get(name).is_some_and(|dismissed| *strength < WORSE * dismissed);
            let episode = match known {
                Some(place)
                    if !self.episodes[place].is_raised()
                        && self.episodes.iter().any(|it| it.is_raised() && is_covered(it)) =>
                {
                    self.episodes.remove(place);
                    continue;
                }
                Some(place) => &mut self.episodes[place],
                None if *strength < 1.0 || is_dismissed || self.episodes.iter().any(is_covered) => continue,
                None => {
                    let start = if failure.point.is_some() {
                        day.last_time - (hours * HOUR as f64) as Millis
                    } else {
                        day.first_time
                    };
                    self.episodes.push_mut(Episode::new(circuit, name.clone(), start.max(day.first_time)))
                }
            };
            if *strength < HOLD {
                // What has failed for long, or failed before, may only be resting.
                let days = (episode.finding.last_evidence - episode.finding.start) as f64 / DAY as f64;
                let has_relapsed = self
                    .ended
                    .iter()
                    .any(|it| !point.is_empty() && it.point == point && it.end > Some(episode.finding.start - RELAPSE));
                let patience = if has_relapsed { MAX_PATIENCE } else { (days / 10.0).clamp(1.0, MAX_PATIENCE) };
                episode.contradict(*hours, if episode.expects_repair { 1.0 } else { 1.0 / patience }, day.first_time);
                continue;
            }
            episode.support(*strength, *hours, day.last_time);
            episode.name(failure.fault, failure.confidence, [&failure.description, failure.check_first, "check"]);
            let finding = &mut episode.finding;
            (finding.point, finding.signs, finding.symptoms) =
                (point, Vec::from_iter(failure.sign.clone()), Vec::from_iter(failure.symptom.clone()));
            episode.grade(0.0);
        }
        self.raise_due();
    }

    fn raise_due(&mut self) {
        for place in 0..self.episodes.len() {
            // What a known fault's pattern leaves over is no second fault, unless it has a name of its own.
            let own = &self.episodes[place];
            let is_beside = |it: &Episode| {
                it.is_raised() && it.check.is_empty() && !it.is_sensor() && it.finding.circuit == own.finding.circuit
            };
            if own.is_due()
                && (own.finding.confidence >= SECOND_FAULT
                    || !own.check.is_empty()
                    || !self.episodes.iter().any(is_beside))
            {
                self.raised += 1;
                self.episodes[place].raise(self.raised);
            }
        }
    }
}

/// Whether a cause under another name is the episode's fault, seen more clearly or in another mode.
fn could_be(episode: &Episode, cause: &Cause, evidence: &Evidence, today: &Residuals) -> bool {
    let layout = &evidence.class.1.layout;
    let is_alike = |own: &Signature| {
        let (share, plainness) = today.along(layout, &own.changes, |response| cause.signature[response]);
        share * plainness > 0.3 * today.distance(layout, &cause.signature)
    };
    episode.signature(evidence.class.0).is_none_or(is_alike)
        || (!cause.is_sensor() && lacks_witnesses(episode, evidence, today))
}

/// Whether much of what showed the fault has no reading today. What is left must not rename it.
fn lacks_witnesses(episode: &Episode, evidence: &Evidence, today: &Residuals) -> bool {
    episode.signature(evidence.class.0).filter(|_| episode.is_raised()).is_some_and(|signature| {
        let part = |response: usize| (signature.changes[response] / today.deviations[response]).powi(2);
        let missing: f64 = (0..today.changes.len()).filter(|&it| today.changes[it].is_nan()).map(part).sum();
        missing > 0.2 * (0..today.changes.len()).map(part).sum::<f64>()
    })
}

fn support(episode: &mut Episode, strength: f64, evidence: &Evidence, (first, last): (usize, usize)) {
    let hours: f64 = evidence.view.observation.weights[first..=last].iter().sum();
    let end = (evidence.view.observation.times[last] + HOUR).min(evidence.viewed.hours.day.last_time);
    episode.support(strength, hours, end);
    // The energy of the unsettled minutes is lost too.
    let seconds = |state: State| f64::from(evidence.viewed.hours.day.seconds[state as usize]);
    episode.add_waste(hours * (1.0 + seconds(State::Transient) / seconds(State::Normal)));
}

/// Follows an episode that none of today's causes continues. `explained` is what those account for in each response.
fn follow_unexplained(episode: &mut Episode, evidence: &Evidence, explained: &[f64]) -> Option<(String, usize)> {
    let (hours, start) = (evidence.view.observation.hours, evidence.start_of(0));
    let Some(signature) = episode.signature(evidence.class.0).cloned() else {
        // It may not show in this mode at all.
        episode.contradict(hours, if episode.expects_repair { 0.25 } else { EASY_DAY }, start);
        return None;
    };
    let today = evidence.today(signature.by_siblings).or(evidence.past.filter(|_| !episode.is_raised()))?;
    let (share, plainness) =
        today.along(&evidence.class.1.layout, &signature.changes, |it| today.changes[it] - explained[it]);
    if episode.is_raised() && share >= GONE {
        let showing = evidence.showing(today, &signature.changes);
        support(episode, episode.strength, evidence, showing);
        return Some((episode.finding.fault.clone(), showing.0));
    }
    if episode.is_raised()
        && (share.is_nan() || plainness < if lacks_witnesses(episode, evidence, today) { 1.0 } else { 0.5 } * THRESHOLD)
    {
        return None;
    }
    // A plain fault that vanishes from one day to the next has been mended, whatever the weather.
    let is_fair_test = evidence.effort() >= signature.effort - 1.0 || episode.strength >= 1.5 || episode.expects_repair;
    // A fault that is older than the record will not have gone by itself.
    let easy_day = if signature.by_siblings { 0.0 } else { EASY_DAY };
    episode.contradict(hours, if is_fair_test { 1.0 } else { easy_day }, start);
    None
}
