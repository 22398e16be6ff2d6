//! Explains the residuals of whole days by one fault, or by two together.

use crate::library::{Circumstances, Pattern};
use crate::matching::{Matcher, Residual, Term, least_misfit, term};

/// Days average away what is not lasting, and that is counted in their deviations. This share of them is noise.
const NOISE_SHARE: f64 = 0.7;
/// No pattern is exact, so a residual is uncertain by this share of itself, and by this one of the largest.
const LOOSENESS: (f64, f64) = (0.1, 0.04);
/// The misfit of an unknown cause: this share of the misfit of no fault at all, and a fixed price.
const UNKNOWN: (f64, f64) = (0.35, 6.0);
/// The odds of two faults beginning together, and of a second beside one that is known, against one alone.
const PAIR_ODDS: (f64, f64) = (0.005, 0.03);
/// One fault that fits this well needs no second.
const GOOD_FIT: f64 = 4.0;

/// One fault's part in an explanation.
#[derive(Debug)]
pub struct Part<'a> {
    pub pattern: &'a Pattern,
    /// Each fault that could have this part, with its probability.
    pub odds: Vec<(&'a Pattern, f64)>,
    /// What it accounts for in each residual.
    pub changes: Vec<f64>,
}

/// One pattern, with one sign, laid over the residuals.
struct Candidate<'a> {
    pattern: &'a Pattern,
    terms: Vec<Term>,
}

/// Candidates by their place, each with its severity.
struct Hypothesis {
    members: Vec<(usize, f64)>,
    score: f64,
}

impl<'a> Matcher<'a> {
    /// No part at all if an unknown cause is likelier. `is_open` tells the faults that the unit is known to have.
    pub fn explain(
        &self,
        residuals: &[Residual],
        circumstances: Circumstances,
        is_open: &dyn Fn(&Pattern) -> bool,
    ) -> Vec<Part<'a>> {
        let size = |it: &Residual| (it.change / it.deviation).abs();
        let largest = residuals.iter().map(size).fold(0.0, f64::max);
        let doubt = |it: &Residual| NOISE_SHARE.hypot(LOOSENESS.0 * size(it)).hypot(LOOSENESS.1 * largest);
        let scales: Vec<_> = residuals.iter().map(|it| 1.0 / (it.deviation * doubt(it))).collect();
        let present: Vec<_> = (0..residuals.len()).filter(|&index| scales[index].is_finite()).collect();
        let no_fault: f64 = present.iter().map(|&index| (residuals[index].change * scales[index]).powi(2)).sum();

        let mut candidates = Vec::new();
        for (pattern, moves) in self.patterns.iter().filter(|(pattern, _)| pattern.holds(circumstances)) {
            let terms: Vec<_> =
                present.iter().map(|&index| term(residuals[index], moves[index], scales[index], 1.0)).collect();
            // A fault that is sure to move none of the unit's sensors cannot be told by them.
            if terms.iter().any(|term| term.least > 0.0 || term.most < 0.0) {
                let turned = terms.iter().map(|it| Term { least: -it.most, most: -it.least, ..*it });
                candidates.extend(pattern.either_way.then(|| Candidate { pattern, terms: turned.collect() }));
                candidates.push(Candidate { pattern, terms });
            }
        }
        let mut hypotheses = hypotheses(&candidates, is_open);
        hypotheses.sort_by(|a, b| b.score.total_cmp(&a.score));
        let unknown = -(UNKNOWN.0 * no_fault + UNKNOWN.1) / 2.0;
        let Some(best) = hypotheses.first().filter(|best| best.score > unknown) else { return Vec::new() };

        let name = |&(candidate, _): &(usize, f64)| {
            (&candidates[candidate].pattern.fault, &candidates[candidate].pattern.point)
        };
        // Faults count once, by their best patterns.
        let mut distinct: Vec<&Hypothesis> = Vec::new();
        for hypothesis in hypotheses.iter().take_while(|it| it.score > best.score - 10.0) {
            let is_same = |other: &&Hypothesis| {
                other.members.len() == hypothesis.members.len()
                    && other.members.iter().all(|it| hypothesis.members.iter().any(|own| name(own) == name(it)))
            };
            if !distinct.iter().any(is_same) {
                distinct.push(hypothesis);
            }
        }
        let total = (unknown - best.score).exp() + distinct.iter().map(|it| (it.score - best.score).exp()).sum::<f64>();
        let part = |member: &(usize, f64)| {
            let partner = best.members.iter().find(|it| it.0 != member.0).map(name);
            let mut odds: Vec<(&Pattern, f64)> = Vec::new();
            for hypothesis in &distinct {
                let rivals = || hypothesis.members.iter().filter(|it| Some(name(it)) != partner);
                let Some(rival) = rivals().find(|it| name(it) == name(member)).or(rivals().next()) else { continue };
                let (pattern, probability) =
                    (candidates[rival.0].pattern, (hypothesis.score - best.score).exp() / total);
                match odds.iter_mut().find(|(known, _)| (&known.fault, &known.point) == name(rival)) {
                    Some((_, known)) => *known += probability,
                    None => odds.push((pattern, probability)),
                }
            }
            let mut changes = vec![0.0; residuals.len()];
            for (place, &index) in present.iter().enumerate() {
                changes[index] = share_of(&candidates, &best.members, *member, place) / scales[index];
            }
            Part { pattern: candidates[member.0].pattern, odds, changes }
        };
        best.members.iter().map(part).collect()
    }
}

fn hypotheses(candidates: &[Candidate], is_open: &dyn Fn(&Pattern) -> bool) -> Vec<Hypothesis> {
    let prior = |candidate: &Candidate| candidate.pattern.prior.unwrap_or(1.0).ln();
    let fits: Vec<_> = candidates.iter().map(|candidate| least_misfit(&candidate.terms)).collect();
    let alone = |(place, &(misfit, severity))| Hypothesis {
        members: vec![(place, severity)],
        score: prior(&candidates[place]) - misfit / 2.0,
    };
    let mut all: Vec<_> = fits.iter().enumerate().filter(|(_, (_, severity))| *severity > 0.0).map(alone).collect();
    let open: Vec<_> = candidates.iter().map(|candidate| is_open(candidate.pattern)).collect();
    let open_faults = || candidates.iter().zip(&open).filter(|(_, open)| **open).map(|(it, _)| &it.pattern.fault);
    let has_two = open_faults().any(|fault| Some(fault) != open_faults().next());
    if !has_two && fits.iter().any(|(misfit, _)| *misfit < GOOD_FIT) {
        return all;
    }
    for (first, one) in candidates.iter().enumerate() {
        for (second, other) in candidates[..first].iter().enumerate() {
            // One of the two must explain something alone, and two sensors seldom fail together.
            if one.pattern.fault == other.pattern.fault || fits[first].1 + fits[second].1 == 0.0 {
                continue;
            }
            let (misfit, severities) = least_joint_misfit(&one.terms, &other.terms, [fits[first].1, fits[second].1]);
            let odds = [PAIR_ODDS.0, PAIR_ODDS.1, 1.0][usize::from(open[first]) + usize::from(open[second])];
            if severities.iter().all(|&severity| severity > 0.0) {
                let members = vec![(first, severities[0]), (second, severities[1])];
                all.push(Hypothesis { members, score: prior(one) + prior(other) + odds.ln() - misfit / 2.0 });
            }
        }
    }
    all
}

/// As `least_misfit`, for two patterns whose changes add up. It starts from half of the severities that each has alone.
fn least_joint_misfit(one: &[Term], other: &[Term], alone: [f64; 2]) -> (f64, [f64; 2]) {
    const MAX_STEPS: usize = 8;
    let (mut severities, mut best) = (alone.map(|severity| severity / 2.0), (f64::INFINITY, [0.0; 2]));
    for _ in 0..MAX_STEPS {
        let [a, b] = severities;
        // A little pull towards where they are keeps the step defined when few residuals are out of range.
        let (mut misfit, mut moments, mut squares, mut cross) = (0.0, [1e-6 * a, 1e-6 * b], [1e-6; 2], 0.0);
        for (one, other) in one.iter().zip(other) {
            let edges = match one.residual {
                above if above > a * one.most + b * other.most => [one.most, other.most],
                below if below < a * one.least + b * other.least => [one.least, other.least],
                _ => continue,
            };
            misfit += (one.residual - a * edges[0] - b * edges[1]).powi(2);
            moments = [0, 1].map(|it| moments[it] + one.residual * edges[it]);
            squares = [0, 1].map(|it| squares[it] + edges[it] * edges[it]);
            cross += edges[0] * edges[1];
        }
        if misfit < best.0 {
            best = (misfit, severities);
        }
        let determinant = squares[0] * squares[1] - cross * cross;
        let next = [0, 1].map(|it| ((moments[it] * squares[1 - it] - moments[1 - it] * cross) / determinant).max(0.0));
        if (next[0] - a).abs() + (next[1] - b).abs() < 1e-3 * (a + b) {
            break;
        }
        severities = next;
    }
    best
}

/// What `member` accounts for in one residual, where all `members` stand equally far along their ranges.
fn share_of(candidates: &[Candidate], members: &[(usize, f64)], member: (usize, f64), place: usize) -> f64 {
    let range = |(candidate, severity): (usize, f64)| {
        let term = candidates[candidate].terms[place];
        (severity * term.least, severity * term.most)
    };
    let (least, most) = members.iter().map(|&it| range(it)).fold((0.0, 0.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
    let residual = candidates[member.0].terms[place].residual;
    let along = if most > least { ((residual - least) / (most - least)).clamp(0.0, 1.0) } else { 0.0 };
    range(member).0 + along * (range(member).1 - range(member).0)
}
