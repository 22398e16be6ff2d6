//! Explains the residuals of whole days by one fault, or by two together.

use crate::fitting::{Fit, MAX_UNKNOWNS, fit};
use crate::library::{Circumstances, Pattern};
use crate::matching::{Matcher, Residual, Term, least_misfit, term};

/// A deviation leaves a margin for the worst of healthy machines. This share of it is what a usual one shows.
const NOISE_SHARE: f64 = 0.7;
/// No pattern is exact, so a residual is uncertain by this share of itself, and by this one of the largest.
const LOOSENESS: (f64, f64) = (0.1, 0.04);
/// A range this many deviations wide spreads a pattern's likelihood twice as thin as an exact figure.
const THINNING_WIDTH: f64 = 3.5;
/// A fault moves its sensors together, so their ranges thin it out less than independent ones would.
const INDEPENDENCE: f64 = 0.7;
/// The odds that a known fault is still the cause, against a new one.
const STAYING: f64 = 2.0;
/// The logarithm of the odds against a cause that no pattern describes.
const UNKNOWN_PRICE: f64 = 4.0;
/// The odds of two faults beginning together, and of a second beside one that is known, against one alone.
const PAIR_ODDS: (f64, f64) = (0.005, 0.05);
/// One fault that fits this well needs no second. Otherwise one of the two is among this many that fit best alone.
const GOOD_FIT: f64 = 3.0;
const PAIRED: usize = 2;
/// The faults whose patterns, turned round, are what a service does.
const MENDABLE: [&str; 4] = ["condenser_fouling", "non_condensables", "excess_oil", "low_condenser_flow"];
const NEVER_TOGETHER: [&str; 2] = ["refrigerant_leak", "refrigerant_overcharge"];

/// One fault's part in an explanation.
#[derive(Debug)]
pub struct Part<'a> {
    pub pattern: &'a Pattern,
    /// Whether the fault has gone, not come.
    pub is_mended: bool,
    /// Each fault that could have this part, with its probability.
    pub odds: Vec<(&'a Pattern, f64)>,
    /// What it accounts for in each residual.
    pub changes: Vec<f64>,
}

/// What is known of a pattern's fault on this unit before its residuals are looked at.
#[derive(Clone, Copy, Debug)]
pub struct Outlook {
    /// Whether the unit is known to have it.
    pub is_open: bool,
    /// The factor on the pattern's prior.
    pub odds: f64,
}

/// One pattern, with one sign, laid over the residuals.
struct Candidate<'a> {
    pattern: &'a Pattern,
    terms: Vec<Term>,
    is_open: bool,
    is_mended: bool,
    prior: f64,
}

/// One or two candidates, by their place.
struct Hypothesis {
    members: Vec<usize>,
    fit: Fit,
    score: f64,
}

/// The residuals that are there, and all that is laid over them, in deviations.
struct Problem<'a> {
    residuals: Vec<f64>,
    disturbances: Vec<Vec<f64>>,
    candidates: Vec<Candidate<'a>>,
}

impl<'a> Matcher<'a> {
    /// No part at all if an unknown cause is likelier.
    ///
    /// Each of `disturbances` is how far the residuals move together, in one standard deviation of something that no
    /// sensor shows.
    pub fn explain(
        &self,
        residuals: &[Residual],
        disturbances: &[Vec<f64>],
        circumstances: Circumstances,
        outlook: &dyn Fn(&Pattern) -> Outlook,
    ) -> Vec<Part<'a>> {
        let size = |it: &Residual| (it.change / it.deviation).abs();
        let largest = residuals.iter().map(size).fold(0.0, f64::max);
        let doubt = |it: &Residual| {
            (NOISE_SHARE.powi(2) + (LOOSENESS.0 * size(it)).powi(2) + (LOOSENESS.1 * largest).powi(2)).sqrt()
        };
        let scales = residuals.iter().map(|it| 1.0 / (it.deviation * doubt(it)));
        let present: Vec<_> = scales.enumerate().filter(|(_, scale)| scale.is_finite()).collect();

        let mut candidates = Vec::new();
        for (pattern, moves) in self.patterns.iter().filter(|(pattern, _)| pattern.holds(circumstances)) {
            let terms: Vec<_> =
                present.iter().map(|&(index, scale)| term(residuals[index], moves[index], scale, 1.0)).collect();
            // A fault that is sure to move none of the unit's sensors cannot be told by them.
            if terms.iter().any(|term| term.least > 0.0 || term.most < 0.0) {
                let agreement: f64 = terms.iter().map(|it| it.residual * (it.least + it.most)).sum();
                let turned = || terms.iter().map(|it| Term { least: -it.most, most: -it.least, ..*it }).collect();
                let Outlook { is_open, odds } = outlook(pattern);
                let prior = odds * pattern.prior.unwrap_or(1.0);
                if agreement < 0.0 && MENDABLE.contains(&pattern.fault.as_str()) {
                    candidates.push(Candidate { pattern, terms: turned(), is_open: false, is_mended: true, prior });
                }
                let terms = if agreement < 0.0 && pattern.either_way { turned() } else { terms };
                let prior = if is_open { STAYING * prior } else { prior };
                candidates.push(Candidate { pattern, terms, is_open, is_mended: false, prior });
            }
        }
        let scaled = |values: &Vec<f64>| present.iter().map(|&(index, scale)| values[index] * scale).collect();
        let problem = Problem {
            residuals: scaled(&residuals.iter().map(|it| it.change).collect()),
            disturbances: disturbances.iter().take(MAX_UNKNOWNS - 2).map(scaled).collect(),
            candidates,
        };
        let ranked = problem.ranked();
        let Some((best, _)) = ranked.first() else { return Vec::new() };
        let part = |(place, &member): (usize, &usize)| {
            let mut changes = vec![0.0; residuals.len()];
            for (sensor, &(index, scale)) in present.iter().enumerate() {
                changes[index] = problem.share_of(best, place, sensor) / scale;
            }
            let Candidate { pattern, is_mended, .. } = problem.candidates[member];
            Part { pattern, is_mended, odds: problem.odds(&ranked, member), changes }
        };
        best.members.iter().enumerate().map(part).collect()
    }
}

impl<'a> Problem<'a> {
    fn name(&self, candidate: usize) -> (&'a str, &'a str) {
        let Candidate { pattern, is_mended, .. } = self.candidates[candidate];
        if is_mended { ("", "") } else { (&pattern.fault, &pattern.point) }
    }

    /// The likely hypotheses with their probabilities, the best first. Faults count once, by their best patterns.
    fn ranked(&self) -> Vec<(Hypothesis, f64)> {
        let (mut hypotheses, unknown) = (self.hypotheses(), self.unknown_score());
        hypotheses.sort_by(|a, b| b.score.total_cmp(&a.score));
        let Some(top) = hypotheses.first().map(|best| best.score).filter(|&top| top > unknown) else {
            return Vec::new();
        };
        let mut distinct: Vec<(Hypothesis, f64)> = Vec::new();
        for hypothesis in hypotheses.into_iter().take_while(|it| it.score > top - 8.0) {
            let is_same = |(other, _): &(Hypothesis, f64)| {
                other.members.len() == hypothesis.members.len()
                    && other
                        .members
                        .iter()
                        .all(|&it| hypothesis.members.iter().any(|&own| self.name(own) == self.name(it)))
            };
            if !distinct.iter().any(is_same) {
                let weight = (hypothesis.score - top).exp();
                distinct.push((hypothesis, weight));
            }
        }
        let total = (unknown - top).exp() + distinct.iter().map(|(_, weight)| weight).sum::<f64>();
        distinct.iter_mut().for_each(|(_, weight)| *weight /= total);
        distinct
    }

    /// What no pattern describes may move any sensor by any amount, though mostly by little: Student's t.
    fn unknown_score(&self) -> f64 {
        let calm = fit(&self.residuals, &[], &self.disturbances, &[]);
        let left = (0..self.residuals.len()).map(|sensor| self.undisturbed(&calm, 0, sensor));
        let tails: f64 = left.map(|it| 1.5 * (it * it / 2.0).ln_1p()).sum();
        -tails - calm.sizes.iter().map(|size| size * size / 2.0).sum::<f64>() - UNKNOWN_PRICE
    }

    fn undisturbed(&self, fit: &Fit, faults: usize, sensor: usize) -> f64 {
        self.residuals[sensor]
            - self.disturbances.iter().zip(&fit.sizes[faults..]).map(|(it, size)| size * it[sensor]).sum::<f64>()
    }

    fn hypotheses(&self) -> Vec<Hypothesis> {
        let alone =
            |candidate: usize| self.test(vec![candidate], &[least_misfit(&self.candidates[candidate].terms).1], 1.0);
        let mut all: Vec<_> = (0..self.candidates.len()).filter_map(alone).collect();
        all.sort_by(|a, b| b.score.total_cmp(&a.score));
        let open = || self.candidates.iter().filter(|it| it.is_open).map(|it| &it.pattern.fault);
        let has_two = open().any(|fault| Some(fault) != open().next());
        if !has_two && all.first().is_none_or(|best| best.fit.misfit < GOOD_FIT) {
            return all;
        }
        let mut pairs = Vec::new();
        let mut leaders: Vec<usize> = Vec::new();
        for (rank, leader) in all.iter().enumerate() {
            let (first, one) = (leader.members[0], &self.candidates[leader.members[0]]);
            if rank >= PAIRED && !one.is_open {
                continue;
            }
            leaders.push(first);
            for (second, other) in self.candidates.iter().enumerate().filter(|(second, _)| !leaders.contains(second)) {
                let faults = [&one.pattern.fault, &other.pattern.fault];
                // Two sensors seldom fail together, and could explain anything.
                if faults[0] != faults[1]
                    && !other.is_mended
                    && !faults.iter().all(|it| NEVER_TOGETHER.contains(&it.as_str()))
                {
                    let odds = [PAIR_ODDS.0, PAIR_ODDS.1, 1.0 / STAYING]
                        [usize::from(one.is_open) + usize::from(other.is_open)];
                    pairs.extend(self.test(vec![first, second], &[leader.fit.sizes[0], 0.0], odds));
                }
            }
        }
        all.extend(pairs);
        all
    }

    /// `None` unless each member has a part to play.
    fn test(&self, members: Vec<usize>, first: &[f64], odds: f64) -> Option<Hypothesis> {
        let patterns: Vec<_> = members.iter().map(|&it| &self.candidates[it].terms[..]).collect();
        let fit = fit(&self.residuals, &patterns, &self.disturbances, first);
        let width = |sensor: usize| {
            patterns.iter().zip(fit.sizes).map(|(it, size)| size * (it[sensor].most - it[sensor].least)).sum::<f64>()
        };
        let thinning: f64 =
            (0..self.residuals.len()).map(|sensor| 1.0 + (width(sensor) / THINNING_WIDTH).powi(2)).product();
        let prior: f64 = members.iter().map(|&it| self.candidates[it].prior).product();
        let score = (odds * prior).ln() - INDEPENDENCE * thinning.ln() / 2.0 - fit.misfit / 2.0;
        fit.sizes[..members.len()].iter().all(|&severity| severity > 0.0).then_some(Hypothesis { members, fit, score })
    }

    /// The probability of each fault that could take the place of `member` in the best hypothesis.
    fn odds(&self, ranked: &[(Hypothesis, f64)], member: usize) -> Vec<(&'a Pattern, f64)> {
        let partner = ranked[0].0.members.iter().find(|&&it| it != member).map(|&it| self.name(it));
        let mut odds: Vec<(&Pattern, f64)> = Vec::new();
        for (hypothesis, probability) in ranked {
            let rivals = || {
                hypothesis
                    .members
                    .iter()
                    .copied()
                    .filter(|&it| Some(self.name(it)) != partner && !self.candidates[it].is_mended)
            };
            let Some(rival) = rivals().find(|&it| self.name(it) == self.name(member)).or(rivals().next()) else {
                continue;
            };
            match odds.iter_mut().find(|(known, _)| (&*known.fault, &*known.point) == self.name(rival)) {
                Some((_, known)) => *known += probability,
                None => odds.push((self.candidates[rival].pattern, *probability)),
            }
        }
        odds
    }

    /// What the member at `place` accounts for in one residual, where all members stand equally far along their ranges.
    fn share_of(&self, Hypothesis { members, fit, .. }: &Hypothesis, place: usize, sensor: usize) -> f64 {
        let range = |place: usize| {
            let term = self.candidates[members[place]].terms[sensor];
            (fit.sizes[place] * term.least, fit.sizes[place] * term.most)
        };
        let (least, most) = (0..members.len()).map(range).fold((0.0, 0.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
        let left = self.undisturbed(fit, members.len(), sensor);
        let along = if most > least { ((left - least) / (most - least)).clamp(0.0, 1.0) } else { 0.0 };
        range(place).0 + along * (range(place).1 - range(place).0)
    }
}
