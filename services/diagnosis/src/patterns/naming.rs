//! Names an episode by its pattern and, where there is one, by a trained model.

use subcool_core::{SENSOR_FAULT, UNKNOWN};
use subcool_hvac::{Circuit, Point};
use subcool_patterns::{Cause, Circumstances, Matcher, Naming, Pattern, Residual};
use subcool_proto::Episode;

use super::trends::{Averages, fluctuates};
use super::tuning::{MAX_ASSUMED, MIN_VOTES};

#[derive(Clone, Copy, Debug)]
pub(super) struct Name<'a> {
    pub fault: &'a str,
    pub confidence: f64,
    pub runner_up: Option<(&'a str, f64)>,
    /// The pattern that has the words for the fault.
    pub pattern: Option<&'a Pattern>,
    pub by_model: bool,
    pub circuit: Option<Circuit>,
}

/// Names the episodes of one unit.
pub(super) struct Namer<'a> {
    patterns: &'a [&'a Pattern],
    matcher: Matcher<'a>,
    circumstances: Circumstances,
    /// Each circuit, and where its sensors of the matcher are among an episode's trends.
    circuits: Vec<(Option<Circuit>, Vec<Option<usize>>)>,
    trends: Vec<Trend>,
}

/// What is known of the sensor behind one of an episode's trends.
#[derive(Clone, Copy)]
struct Trend {
    circuit: Option<Circuit>,
    /// It is derived with an assumed refrigerant.
    is_assumed: bool,
}

impl<'a> Namer<'a> {
    /// `sensors` are those of the episodes' trends, in order.
    pub(super) fn new(
        patterns: &'a [&'a Pattern],
        sensors: &[&str],
        assumed: &[String],
        circumstances: Circumstances,
    ) -> Self {
        let trend = |&name: &&str| Trend {
            circuit: name.parse().ok().and_then(|point: Point| point.circuit),
            is_assumed: assumed.iter().any(|it| it == name),
        };
        let trends: Vec<_> = sensors.iter().map(trend).collect();
        let mut circuits: Vec<_> = trends.iter().map(|trend| trend.circuit).filter(Option::is_some).collect();
        circuits.sort_unstable();
        circuits.dedup();
        circuits.extend(circuits.is_empty().then_some(None));
        let place = |circuit: Option<Circuit>, name: &str| {
            let own = name.parse().ok().map(|role| Point { circuit, role }.to_string());
            [own.as_deref(), Some(name)].into_iter().find_map(|name| sensors.iter().position(|&it| Some(it) == name))
        };
        let matcher = Matcher::new(patterns, |name| circuits.iter().any(|&circuit| place(circuit, name).is_some()));
        let lay = |circuit| (circuit, matcher.sensors.iter().map(|name| place(circuit, name)).collect());
        Self { patterns, circuits: circuits.into_iter().map(lay).collect(), matcher, circumstances, trends }
    }

    /// The name that the episode had before it lost sight of a symptom or, failing that, the one that it has now.
    pub(super) fn name<'e>(&'e self, episode: &'e Episode) -> Name<'e> {
        let earlier = episode.earlier.as_deref().map(|earlier| self.name(earlier));
        earlier.filter(|name| ![UNKNOWN, SENSOR_FAULT].contains(&name.fault)).unwrap_or_else(|| {
            let matched = self.by_pattern(episode);
            let favourite = episode.votes.iter().max_by(|a, b| a.1.total_cmp(b.1));
            let favourite = favourite.map(|(label, votes)| (label, votes / episode.weight));
            let favourite = favourite.filter(|&(_, share)| share >= MIN_VOTES);
            favourite.map_or(matched, |(label, share)| self.refine(matched, label, share))
        })
    }

    fn by_pattern(&self, episode: &Episode) -> Name<'a> {
        let averages: Vec<_> = episode.trends.iter().map(|trend| Averages::of(trend, episode)).collect();
        // The sum of the squared symptoms of some trends.
        let unrest = |counts: &dyn Fn(Trend) -> bool| -> f64 {
            let counted = averages.iter().zip(&self.trends).filter(|(_, trend)| counts(**trend));
            counted.filter_map(|(averages, _)| averages.symptom()).map(|deviations| deviations * deviations).sum()
        };
        let on = |circuit| unrest(&|trend| trend.circuit == circuit);
        let worst = self.circuits.iter().max_by(|a, b| on(a.0).total_cmp(&on(b.0)));
        let (circuit, places) = worst.expect("a machine has a circuit");
        // A fault that the shared points show most belongs to no circuit.
        let circuit = circuit.filter(|_| on(*circuit) >= on(None));

        let residual = |place: &Option<usize>| {
            let known = place.and_then(|place| averages.get(place));
            let [reading, expected, deviation] =
                known.map_or([f64::NAN; 3], |it| [it.reading, it.expected, it.deviation]);
            Residual { change: reading - expected, expected, deviation }
        };
        let fluctuates = episode.trends.iter().any(|trend| fluctuates(trend, episode));
        let circumstances = Circumstances { fluctuates, heats: episode.heats, ..self.circumstances };
        let Naming { cause, confidence, runner_up } =
            self.matcher.name(&places.iter().map(residual).collect::<Vec<_>>(), circumstances);
        let unknown = Name { fault: UNKNOWN, confidence: 0.0, runner_up, pattern: None, by_model: false, circuit };
        match cause {
            // A name that rests on an assumed refrigerant is only offered as a possibility.
            Cause::Pattern(pattern) if unrest(&|trend| trend.is_assumed) > MAX_ASSUMED * unrest(&|_| true) => {
                Name { runner_up: Some((&pattern.fault, confidence)), ..unknown }
            }
            Cause::Pattern(pattern) => Name { fault: &pattern.fault, confidence, pattern: Some(pattern), ..unknown },
            Cause::Unknown => unknown,
        }
    }

    /// A classifier takes every reading as true, so it has no say against a failed sensor.
    fn refine<'e>(&'e self, matched: Name<'e>, label: &'e str, share: f64) -> Name<'e> {
        if matched.fault == SENSOR_FAULT {
            return matched;
        }
        if matched.fault == label {
            let confidence = matched.confidence.max(share);
            let runner_up = matched.runner_up.map(|(fault, odds)| (fault, odds.min(1.0 - confidence)));
            return Name { confidence, runner_up, ..matched };
        }
        let mut rivals = [(matched.fault, matched.confidence)].into_iter().chain(matched.runner_up);
        let runner_up = rivals.find(|(fault, _)| ![UNKNOWN, label].contains(fault));
        Name {
            fault: label,
            confidence: share,
            runner_up: runner_up.map(|(fault, odds)| (fault, odds * (1.0 - share))),
            pattern: self.patterns.iter().copied().find(|pattern| pattern.fault == label && label != SENSOR_FAULT),
            by_model: true,
            circuit: matched.circuit,
        }
    }
}
