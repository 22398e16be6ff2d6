//! Ensemble feature selection: five XGBoost rankings, merged by greedy search, and accuracy against number of sensors.

use std::collections::{BTreeMap, BTreeSet};

use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use subcool_core::{Error, Result, Work};
use subcool_numerics::seeded;

use crate::adaboost::AdaBoost;
use crate::calibration::{mean_recall, winner, winners};
use crate::examples::{Examples, Source, Trial};
use crate::tuning::{Steps, search};
use crate::xgboost::{Boosting, Xgboost, XgboostFamily};

/// As published.
const RESAMPLES: usize = 5;
const RESAMPLE_ROWS: usize = 30_000;
/// The grid search, the merge and the curves each make dozens of fits, on at most this many rows.
const FIT_ROWS: usize = 3_000;
/// Rankings are merged and drawn this far.
const PLACES: usize = 24;
/// The depth and rounds of the AdaBoost that checks the rankings.
const ADABOOST: (usize, usize) = (3, 50);
/// "Close to the best" is within one standard error, held to this range.
const TOLERANCE: (f64, f64) = (0.005, 0.03);
/// In tolerances. The best of some twenty noisy scores is about two standard errors too high.
const CLEAR_WIN: f64 = 3.0;

/// Rows in folds. A row with no fold is never held out.
pub(crate) struct Folded {
    pub examples: Examples,
    pub folds: Vec<Option<usize>>,
}

pub(crate) struct Selection {
    /// The merged ranking, then those that it was merged from.
    pub rankings: Vec<Ranking>,
    /// How many sensors of the merged ranking are chosen.
    pub chosen: usize,
    pub boosting: Boosting,
    /// The most that the chosen were allowed to fall below the best.
    pub tolerance: f64,
}

/// Sensors from the most useful down, and the mean recall of the first 1, 2, ... of them.
pub(crate) struct Ranking {
    pub sensors: Vec<usize>,
    pub xgboost: Vec<f64>,
    pub adaboost: Vec<f64>,
}

/// Ranks the sensors on `ranking_rows`, and draws the curves on `other_rows`. The first `required` are always chosen.
///
/// It chooses the `wanted` number of sensors, or else the fewest that come close to the best.
pub(crate) fn select(
    ranking_rows: &Folded,
    other_rows: &Folded,
    required: usize,
    wanted: Option<usize>,
    seed: u64,
    work: &Work,
) -> Result<Selection> {
    if required >= PLACES.min(ranking_rows.examples.inputs[Source::Readings].columns()) {
        return Err(Error::invalid("the required sensors leave none to rank"));
    }
    let sample = ranking_rows.sample(FIT_ROWS, seed);
    let (folds, halves) = (sample.trials(|fold| fold), sample.trials(|fold| fold % 2));
    if halves.is_empty() || other_rows.folds.is_empty() {
        return Err(Error::invalid("the rows are too few to rank sensors on some and check the ranking on others"));
    }
    let family = XgboostFamily::grid();
    let best = search(&family, &folds, "tuning: XGBoost", work)?;
    let boosting = family.boosting(best.path, best.step);

    let steps = Steps::new("ranking sensors", RESAMPLES, work);
    let rank = |resample| steps.count(rank(&ranking_rows.examples, required, boosting, seed, resample, work));
    let mut orders: Vec<Vec<usize>> = (0..RESAMPLES).into_par_iter().map(rank).collect::<Result<_>>()?;
    orders.insert(0, merge(&orders, &halves, boosting, work)?);

    let named = name_by_leading_sensors(&orders, &sample.examples, &other_rows.examples, boosting, work)?;
    let ranking = |sensors: Vec<usize>| {
        let curve = |learner: usize| {
            let recall = |count| mean_recall(&named[&as_set(&sensors[..count])][learner], &other_rows.examples.classes);
            (1..=sensors.len()).map(recall).collect()
        };
        Ranking { xgboost: curve(0), adaboost: curve(1), sensors }
    };
    let rankings: Vec<Ranking> = orders.into_iter().map(ranking).collect();

    let Ranking { sensors, xgboost: curve, .. } = &rankings[0];
    let peak = winner(curve);
    let tolerance = other_rows.standard_error(&named[&as_set(&sensors[..=peak])][0]).clamp(TOLERANCE.0, TOLERANCE.1);
    let half = sample.examples.inputs[Source::Readings].columns() / 2;
    let goal = goal(&curve[required..], half.saturating_sub(required), tolerance);
    let fewest = required + 1 + curve[required..].iter().take_while(|&&recall| recall < goal).count();
    let chosen = wanted.map_or(fewest, |wanted| wanted.min(curve.len()));
    let tolerance = curve[peak] - if wanted.is_some() { curve[chosen - 1] } else { goal };
    Ok(Selection { rankings, chosen, boosting, tolerance })
}

/// The mean recall that counts as close to the best of `curve`.
///
/// The best of many noisy scores is too high, so one that needs more than a `few` sensors counts only if it wins clearly.
fn goal(curve: &[f64], few: usize, tolerance: f64) -> f64 {
    let (best, best_of_few) = (curve[winner(curve)], curve[winner(&curve[..few.clamp(1, curve.len())])]);
    (if best - best_of_few > CLEAR_WIN * tolerance { best } else { best_of_few }) - tolerance
}

/// The leading sensors by importance, on rows drawn with replacement.
fn rank(
    examples: &Examples,
    required: usize,
    boosting: Boosting,
    seed: u64,
    resample: usize,
    work: &Work,
) -> Result<Vec<usize>> {
    let (mut generator, count) = (seeded(seed, 1 + resample as u64), examples.classes.len());
    let rows: Vec<usize> = (0..count.min(RESAMPLE_ROWS)).map(|_| generator.random_range(0..count)).collect();
    let importances = Xgboost::fit(&examples.take(&rows), boosting, work)?.importances();
    let mut order: Vec<usize> = (0..examples.inputs[Source::Readings].columns()).collect();
    order[required..].sort_by(|&a, &b| importances[b].total_cmp(&importances[a]));
    order.truncate(PLACES);
    Ok(order)
}

/// Each round adds, of each ranking's best sensor not yet taken, the one that validates best with those taken.
fn merge(orders: &[Vec<usize>], halves: &[Trial], boosting: Boosting, work: &Work) -> Result<Vec<usize>> {
    let mut merged = Vec::new();
    while merged.len() < orders[0].len() {
        work.advance("merging rankings", merged.len(), orders[0].len())?;
        let next = orders.iter().filter_map(|order| order.iter().copied().find(|sensor| !merged.contains(sensor)));
        let candidates: Vec<usize> = next.collect::<BTreeSet<_>>().into_iter().collect();
        let validate = |&candidate: &usize| {
            let sensors = as_set(&[&merged[..], &[candidate]].concat());
            let recall = |half: &Trial| {
                let named = name_by_xgboost(
                    &half.real.of_sensors(&sensors),
                    &half.held_out.of_sensors(&sensors),
                    boosting,
                    work,
                )?;
                Ok(mean_recall(&named, &half.held_out.classes))
            };
            Ok(halves.par_iter().map(recall).collect::<Result<Vec<f64>>>()?.iter().sum())
        };
        let recalls: Vec<f64> =
            if candidates.len() > 1 { candidates.par_iter().map(validate).collect::<Result<_>>()? } else { vec![0.0] };
        merged.push(candidates[winner(&recalls)]);
    }
    Ok(merged)
}

/// For each set of sensors that leads some ranking, the classes that XGBoost and AdaBoost give to the rows of `scored`.
fn name_by_leading_sensors(
    orders: &[Vec<usize>],
    fitted: &Examples,
    scored: &Examples,
    boosting: Boosting,
    work: &Work,
) -> Result<BTreeMap<Vec<usize>, [Vec<usize>; 2]>> {
    let sets: BTreeSet<_> =
        orders.iter().flat_map(|order| (1..=order.len()).map(|count| as_set(&order[..count]))).collect();
    let steps = Steps::new("drawing accuracy curves", sets.len(), work);
    let name = |sensors: Vec<usize>| {
        let (fitted, scored) = (fitted.of_sensors(&sensors), scored.of_sensors(&sensors));
        let by_adaboost = winners(&AdaBoost::fit(&fitted, ADABOOST.0, ADABOOST.1, work)?.scores(&scored.inputs));
        Ok((sensors, [name_by_xgboost(&fitted, &scored, boosting, work)?, by_adaboost]))
    };
    sets.into_par_iter().map(|sensors| steps.count(name(sensors))).collect()
}

fn name_by_xgboost(fitted: &Examples, scored: &Examples, boosting: Boosting, work: &Work) -> Result<Vec<usize>> {
    Ok(winners(&Xgboost::fit(fitted, boosting, work)?.scores_after(boosting.rounds, &scored.inputs)?))
}

fn as_set(sensors: &[usize]) -> Vec<usize> {
    sensors.iter().copied().collect::<BTreeSet<_>>().into_iter().collect()
}

impl Folded {
    /// At most about `limit` rows, with no class above an even share unless all rows fit.
    fn sample(&self, limit: usize, seed: u64) -> Self {
        let share = if self.folds.len() <= limit { limit } else { limit / self.examples.class_count };
        let (mut generator, mut kept) = (seeded(seed, 0), Vec::new());
        for mut rows in self.examples.rows_by_class() {
            rows.shuffle(&mut generator);
            kept.extend(rows.into_iter().take(share));
        }
        Self { examples: self.examples.take(&kept), folds: kept.iter().map(|&row| self.folds[row]).collect() }
    }

    /// The rows inside and outside each side that `side` puts the folds on.
    fn sides(&self, side: fn(usize) -> usize) -> impl Iterator<Item = (Vec<usize>, Vec<usize>)> {
        let sides: BTreeSet<usize> = self.folds.iter().flatten().map(|&fold| side(fold)).collect();
        sides
            .into_iter()
            .map(move |inside| (0..self.folds.len()).partition(|&row| self.folds[row].map(side) == Some(inside)))
    }

    fn trials(&self, side: fn(usize) -> usize) -> Vec<Trial> {
        let trial = |(held_out, fitted): (Vec<usize>, Vec<usize>)| Trial {
            real: self.examples.take(&fitted),
            augmented: None,
            held_out: self.examples.take(&held_out),
        };
        self.sides(side).filter(|(_, fitted)| !fitted.is_empty()).map(trial).collect()
    }

    /// Of the mean recall, by the jackknife over folds, since the rows of a fold are not independent.
    fn standard_error(&self, named: &[usize]) -> f64 {
        let recall = |(_, rest): (Vec<usize>, Vec<usize>)| {
            let (named, classes): (Vec<_>, Vec<_>) =
                rest.iter().map(|&row| (named[row], self.examples.classes[row])).unzip();
            mean_recall(&named, &classes)
        };
        let recalls: Vec<f64> = self.sides(|fold| fold).filter(|(_, rest)| !rest.is_empty()).map(recall).collect();
        let count = recalls.len().max(1) as f64;
        let mean = recalls.iter().sum::<f64>() / count;
        ((count - 1.0) / count * recalls.iter().map(|recall| (recall - mean).powi(2)).sum::<f64>()).sqrt()
    }
}
