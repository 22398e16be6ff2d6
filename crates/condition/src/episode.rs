//! One fault on its way from first evidence, through a raised finding, to its end.

use serde::{Deserialize, Serialize};
use subcool_core::{HOUR, Millis, SENSOR_FAULT, UNKNOWN};
use subcool_patterns::Pattern;

use crate::Finding;
use crate::causes::Cause;
use crate::tuning::*;

/// A name needs this share of the votes.
const MIN_CONFIDENCE: f64 = 0.45;
/// Votes fade over about this many days in fault, so that the name follows a fault that grows plainer.
const VOTE_MEMORY_DAYS: f64 = 10.0;
/// No pattern is certain: something that none describes is always this likely.
const UNFORESEEN: f64 = 0.03;
/// The strengths at which severity is medium and high, and the share of energy wasted that makes it high.
const SEVERITIES: (f64, f64, f64) = (1.5, 2.7, 0.1);

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Episode {
    /// Its number is 0 until it is raised.
    pub finding: Finding,
    /// The check that it comes from; empty if it comes from a model.
    pub check: String,
    /// How far it is towards being raised or, once it has been, towards ending; from 0 to 1.
    progress: f64,
    /// The first normal hour since the last evidence.
    recovery: Option<Millis>,
    pub strength: f64,
    /// What it looked like in each class, and how hard the machine then worked.
    pub signatures: Vec<Signature>,
    votes: Vec<Vote>,
    voted: f64,
    /// The kWh that it last wasted in each running hour.
    waste: f64,
    /// Whether it has been worked on, so that any normal day shows the work to have succeeded.
    pub expects_repair: bool,
    /// Whether a person has named it.
    is_confirmed: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Signature {
    pub class: usize,
    /// What the fault accounts for in each response, and all that was seen.
    pub changes: Vec<f64>,
    pub seen: Vec<f64>,
    pub effort: f64,
    /// Whether it was seen against the siblings, not against the unit's own past.
    pub by_siblings: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct Vote {
    fault: String,
    point: String,
    words: [String; 3],
    weight: f64,
}

impl Episode {
    pub(crate) fn new(circuit: String, check: String, start: Millis) -> Self {
        let finding = Finding { circuit, start, fault: UNKNOWN.into(), ..Finding::default() };
        Self {
            finding,
            check,
            progress: 0.0,
            recovery: None,
            strength: 0.0,
            signatures: Vec::new(),
            votes: Vec::new(),
            voted: 0.0,
            waste: 0.0,
            expects_repair: false,
            is_confirmed: false,
        }
    }

    pub(crate) fn is_raised(&self) -> bool {
        self.finding.number > 0
    }

    pub(crate) fn is_sensor(&self) -> bool {
        self.finding.fault == SENSOR_FAULT
    }

    pub(crate) fn is_named(&self, cause: &Cause) -> bool {
        self.is_of(cause.fault(), cause.point())
    }

    /// Whether it goes by the name of a pattern with this `fault` and `point`.
    pub(crate) fn is_of(&self, fault: &str, point: &str) -> bool {
        self.finding.fault == fault && (point.is_empty() || self.votes.first().is_some_and(|vote| vote.point == point))
    }

    /// Whether it has had a sure name for days.
    pub(crate) fn is_established(&self) -> bool {
        self.is_raised() && self.finding.confidence >= 0.8 && self.voted >= VOTE_MEMORY_DAYS
    }

    /// Whether only siblings or limits showed it, and so the unit's own models may have learnt it.
    pub(crate) fn was_there_from_the_start(&self) -> bool {
        !self.is_sensor() && self.signatures.iter().all(|signature| signature.by_siblings)
    }

    pub(crate) fn signature(&self, class: usize) -> Option<&Signature> {
        self.signatures.iter().find(|signature| signature.class == class)
    }

    pub(crate) fn remember(&mut self, signature: Signature) {
        self.signatures.retain(|known| known.class != signature.class);
        self.signatures.push(signature);
    }

    pub(crate) fn end_at(&mut self, time: Millis) {
        self.finding.end = Some(time.max(self.finding.last_evidence));
    }

    pub(crate) fn expect_repair(&mut self, time: Millis) {
        self.recovery = self.recovery.or(Some(time.max(self.finding.last_evidence)));
        self.expects_repair = true;
    }

    pub(crate) fn confirm(&mut self, fault: &str) {
        if self.finding.fault != fault {
            self.name(fault, 1.0, ["", "", "person"]);
        }
        (self.finding.confidence, self.is_confirmed) = (1.0, true);
        (self.finding.runner_up, self.finding.runner_up_confidence) = Default::default();
    }

    /// `words` are its description, what to check first, and what gave the name.
    pub(crate) fn name(&mut self, fault: &str, confidence: f64, words: [&str; 3]) {
        if !self.is_confirmed {
            let finding = &mut self.finding;
            (finding.fault, finding.confidence) = (fault.to_owned(), confidence);
            [finding.description, finding.check_first, finding.named_by] = words.map(str::to_owned);
        }
    }

    /// Sets the kW that it wastes. The first figure also counts for the hours before it.
    pub(crate) fn set_waste(&mut self, waste: f64, basis: &str) {
        (self.waste, self.finding.energy_basis) = (waste, basis.to_owned());
        self.finding.extra_energy.get_or_insert(waste * self.finding.fault_time as f64 / HOUR as f64);
        if self.is_sensor() {
            (self.finding.extra_energy, self.finding.energy_basis) = (None, String::new());
        }
    }

    pub(crate) fn add_waste(&mut self, hours: f64) {
        self.finding.extra_energy.iter_mut().for_each(|energy| *energy += self.waste * hours);
    }

    /// Whether it is unraised and has lapsed, or is raised and has ended.
    pub(crate) fn is_over(&self) -> bool {
        self.finding.end.is_some() || (!self.is_raised() && self.progress <= 0.0)
    }

    /// Whether the evidence has now lasted long enough.
    pub(crate) fn is_due(&self) -> bool {
        !self.is_raised() && self.progress >= 1.0 - 1e-9
    }

    pub(crate) fn raise(&mut self, number: u32) {
        (self.finding.number, self.finding.raised, self.progress) = (number, self.finding.last_evidence, 0.0);
    }

    /// Takes in `hours` of evidence that last until `time`.
    pub(crate) fn support(&mut self, strength: f64, hours: f64, time: Millis) {
        let day = (hours / FULL_DAY_HOURS).min(1.0);
        if self.is_raised() {
            self.progress = (self.progress - day).max(0.0);
        } else if strength >= 1.0 {
            self.progress = (self.progress + day * (strength * strength / DAYS_TO_RAISE).min(1.0)).min(1.0);
        } else {
            self.progress -= 0.5 * day / DAYS_TO_RAISE;
        }
        (self.strength, self.recovery) = (strength, None);
        self.finding.last_evidence = self.finding.last_evidence.max(time);
        self.finding.fault_time += (hours * HOUR as f64) as Millis;
    }

    /// Takes in `hours` without the fault from `time` on, which count for `share` of what they would.
    pub(crate) fn contradict(&mut self, hours: f64, share: f64, time: Millis) {
        let day = (hours / FULL_DAY_HOURS).min(1.0);
        if !self.is_raised() {
            self.progress -= 1.5 * day / DAYS_TO_RAISE;
            return;
        }
        self.progress += share * day / DAYS_TO_END;
        let recovery = *self.recovery.get_or_insert(time.max(self.finding.last_evidence));
        if self.progress >= 1.0 - 1e-9 {
            self.finding.end = Some(recovery);
        }
    }

    /// Adds a day's `odds` to the votes, and names the finding after them.
    pub(crate) fn vote(&mut self, odds: &[(&Pattern, f64)], weight: f64) {
        if self.is_confirmed {
            return;
        }
        let kept = 1.0 - 1.0 / VOTE_MEMORY_DAYS;
        self.votes.iter_mut().for_each(|vote| vote.weight *= kept);
        self.voted = kept * self.voted + weight;
        for &(pattern, probability) in odds {
            let known = self.votes.iter().position(|vote| vote.fault == pattern.fault && vote.point == pattern.point);
            let earlier = known.map_or(0.0, |place| self.votes.remove(place).weight);
            let source = if pattern.is_learnt { "model" } else { "pattern" };
            let words = [&pattern.description, &pattern.check_first, source].map(str::to_owned);
            self.votes.push(Vote {
                fault: pattern.fault.clone(),
                point: pattern.point.clone(),
                words,
                weight: earlier + weight * probability,
            });
        }
        self.votes.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        self.votes.truncate(4);

        let share = |vote: &Vote| (1.0 - UNFORESEEN) * vote.weight / self.voted;
        let mut ranked = self.votes.iter().peekable();
        let named = ranked.next_if(|vote| share(vote) >= MIN_CONFIDENCE);
        let finding = &mut self.finding;
        (finding.fault, finding.confidence) = named.map_or((UNKNOWN.into(), 0.0), |it| (it.fault.clone(), share(it)));
        [finding.description, finding.check_first, finding.named_by] =
            named.map(|it| it.words.clone()).unwrap_or_default();
        finding.point = named.map(|vote| vote.point.clone()).unwrap_or_default();
        let rival = ranked.find(|vote| vote.fault != finding.fault && share(vote) >= 0.01);
        (finding.runner_up, finding.runner_up_confidence) =
            rival.map(|it| (it.fault.clone(), share(it))).unwrap_or_default();
    }

    /// `wasted` is the share of the unit's energy that the fault costs.
    pub(crate) fn grade(&mut self, wasted: f64) {
        self.finding.severity = match self.strength {
            _ if self.is_sensor() => 1,
            strength if strength >= SEVERITIES.1 || wasted >= SEVERITIES.2 => 3,
            strength if strength >= SEVERITIES.0 => 2,
            _ => 1,
        };
    }
}
