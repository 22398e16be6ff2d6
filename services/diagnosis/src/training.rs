//! Tunes the candidates of a learner, keeps those that hold up, and fits them on all the rows.

use subcool_core::{Result, Work};
use subcool_numerics::Standardiser;

use crate::adaboost::AdaBoostFamily;
use crate::calibration::{Calibrated, winners};
use crate::classifier::{Classifier, Member, Model, blend_scores};
use crate::directions::DirectionFamily;
use crate::evaluation::Confusion;
use crate::examples::{Examples, Source, Trials, held_out_classes};
use crate::likeness::Likeness;
use crate::shapes::Shapes;
use crate::space::{Compression, Space};
use crate::svm::{Strategy, SvmFamily};
use crate::tuning::{Family, search};
use crate::xgboost::{Boosting, XgboostFamily};

/// Readings vary far more with the weather than with a fault, so they need wide kernels and large costs.
const READING_COSTS: [f64; 5] = [1.0, 10.0, 100.0, 1e3, 1e4];
const READING_GAMMAS: [f64; 4] = [0.003, 0.03, 0.3, 3.0];
/// A blend has a linear candidate, so it can do without the nearly linear kernels, which are the slowest to fit.
const BLEND_COSTS: [f64; 4] = [1.0, 10.0, 100.0, 1e3];
const BLEND_GAMMAS: [f64; 3] = [0.03, 0.3, 3.0];
/// A map is made of small, separate clusters.
const MAP_GAMMAS: [f64; 4] = [0.3, 3.0, 30.0, 300.0];
/// Residuals are scaled by their noise, which settles the size of a good kernel. Folds hold the same severities as the
/// rows fitted on, so a search would find settings that recognise those and fail on others.
const RESIDUAL_COST: f64 = 3.0;
const RESIDUAL_GAMMA: f64 = 0.3;
/// The least variance of any direction, where each residual has a variance of 1.
const NOISE_FLOOR: f64 = 1e-3;
/// A candidate is left out if it makes more than this multiple of the best one's errors, plus this share of the rows.
const CLEARLY_WORSE: (f64, f64) = (2.0, 0.02);
/// A linear model cannot bend round severities, so it is kept only where it does as well as the best, within chance.
const LINEAR_CLEARLY_WORSE: (f64, f64) = (1.0, 0.01);
const LINEAR: &str = "linear discriminant";

#[derive(Clone, Debug)]
pub(crate) enum Learner {
    Blend,
    /// An empty list stands for the default. Costs must rise.
    Svm {
        strategy: Strategy,
        costs: Vec<f64>,
        gammas: Vec<f64>,
    },
    /// With these settings, or else the best of a grid.
    Xgboost(Option<Boosting>),
    AdaBoost,
}

pub(crate) struct Training {
    pub classifier: Classifier,
    pub candidates: Vec<Candidate>,
    pub log_loss: f64,
    /// How the held-out rows of the folds were diagnosed.
    pub confusion: Confusion,
}

pub(crate) struct Candidate {
    pub name: String,
    pub settings: String,
    pub held_out: Calibrated,
    pub is_kept: bool,
}

pub(crate) fn train(learner: &Learner, trials: &Trials, work: &Work) -> Result<Training> {
    let mut contest = Contest { trials, work, entries: Vec::new() };
    match learner {
        Learner::Blend => contest.enter_blend()?,
        Learner::Svm { strategy, costs, gammas } => contest.enter_svm(*strategy, costs, gammas)?,
        Learner::Xgboost(boosting) => {
            contest.enter(
                "XGBoost",
                &boosting.map_or_else(XgboostFamily::grid, XgboostFamily::only),
                Model::Xgboost,
            )?;
        }
        Learner::AdaBoost => contest.enter("AdaBoost", &AdaBoostFamily, Model::AdaBoost)?,
    }
    contest.finish()
}

struct Contest<'a> {
    trials: &'a Trials,
    work: &'a Work,
    entries: Vec<(Candidate, Member)>,
}

impl Contest<'_> {
    fn enter<F: Family>(&mut self, name: &str, family: &F, model: fn(F::Model) -> Model) -> Result<()> {
        let best = search(family, &self.trials.folds, &format!("tuning: {name}"), self.work)?;
        self.work.advance(&format!("fitting: {name}"), 0, 1)?;
        let model = model(family.fit(&self.trials.last, best.path, best.step, self.work)?);
        let (settings, member) =
            (family.describe(best.path, best.step), Member { model, sharpness: best.held_out.sharpness });
        self.entries
            .push((Candidate { name: name.to_owned(), settings, held_out: best.held_out, is_kept: true }, member));
        Ok(())
    }

    fn enter_svm(&mut self, strategy: Strategy, costs: &[f64], gammas: &[f64]) -> Result<()> {
        let source = self.trials.last.real.inputs.or_readings(Source::Map);
        let (name, usual_gammas) =
            if source == Source::Map { ("SVM on the map", &MAP_GAMMAS) } else { ("SVM on readings", &READING_GAMMAS) };
        let family = SvmFamily {
            strategy,
            space: &|examples| Ok(Space::standardised(examples, source)),
            uses_generated_rows: true,
            costs: if costs.is_empty() { &READING_COSTS } else { costs },
            gammas: if gammas.is_empty() { usual_gammas } else { gammas },
        };
        self.enter(name, &family, Model::Svm)
    }

    /// Views that go wrong on different rows.
    fn enter_blend(&mut self) -> Result<()> {
        let (healthy, source) = (self.trials.healthy, self.trials.last.real.inputs.or_readings(Source::Residuals));
        let inputs = if source == Source::Residuals { "residuals" } else { "readings" };
        let on_readings = SvmFamily {
            strategy: Strategy::OneVersusOne,
            space: &|examples| Ok(Space::standardised(examples, Source::Readings)),
            uses_generated_rows: false,
            costs: &BLEND_COSTS,
            gammas: &BLEND_GAMMAS,
        };
        self.enter("SVM on readings", &on_readings, Model::Svm)?;
        self.enter(LINEAR, &DirectionFamily::Linear, Model::Directions)?;
        let whitened = SvmFamily {
            space: &|examples| whitened_space(examples, source, healthy),
            uses_generated_rows: true,
            costs: &[RESIDUAL_COST],
            gammas: &[RESIDUAL_GAMMA],
            ..on_readings
        };
        self.enter(&format!("SVM on whitened {inputs}"), &whitened, Model::Svm)?;
        let Some(healthy) = healthy else { return Ok(()) };
        let compressed = SvmFamily { space: &|examples| Ok(compressed_space(examples, source, healthy)), ..whitened };
        self.enter(&format!("SVM on compressed {inputs}"), &compressed, Model::Svm)?;
        self.enter("fault directions", &DirectionFamily::FromHealth(healthy), Model::Directions)
    }

    /// The members get equal weights: the folds can show that one fails, but not how each does on unseen severities.
    fn finish(self) -> Result<Training> {
        let (trials, classes) = (self.trials, held_out_classes(&self.trials.folds));
        let (mut candidates, members): (Vec<_>, Vec<_>) = self.entries.into_iter().unzip();
        leave_out_the_clearly_worse(&mut candidates);
        if trials.last.real.inputs[Source::Drivers].columns() == 0 {
            leave_out_what_holds_back(&mut candidates, &classes);
        }
        let kept = members.into_iter().zip(&candidates).filter(|(_, candidate)| candidate.is_kept);
        let (members, blend) = (kept.map(|(member, _)| member).collect::<Vec<_>>(), blend(&candidates, &classes));
        let sharpness = if members.len() > 1 { blend.sharpness } else { 1.0 };

        let named = winners(&blend.probabilities);
        let (likeness, unlike_all) = Likeness::fit(trials)?;
        let (shapes, unlike_named) = Shapes::fit(trials, &named)?.unzip();
        let mut confusion = Confusion::new(trials.last.real.class_count, trials.healthy);
        for (row, (&class, &named)) in classes.iter().zip(&named).enumerate() {
            if unlike_all[row] || unlike_named.as_ref().is_some_and(|unlike| unlike[row]) {
                confusion.add(class, None, f64::NAN);
            } else {
                confusion.add(class, Some(named), blend.probabilities[(row, named)]);
            }
        }
        let classifier = Classifier { members, sharpness, healthy: trials.healthy, likeness, shapes };
        Ok(Training { classifier, candidates, log_loss: blend.log_loss, confusion })
    }
}

fn blend(candidates: &[Candidate], classes: &[usize]) -> Calibrated {
    let kept = candidates.iter().filter(|candidate| candidate.is_kept);
    let opinions: Vec<_> = kept.map(|candidate| candidate.held_out.probabilities.clone()).collect();
    Calibrated::fit(&blend_scores(&opinions), classes)
}

fn leave_out_the_clearly_worse(candidates: &mut [Candidate]) {
    let error = |candidate: &Candidate| 1.0 - candidate.held_out.mean_recall;
    let least = candidates.iter().map(error).fold(1.0, f64::min);
    for candidate in candidates {
        let (multiple, share) = if candidate.name == LINEAR { LINEAR_CLEARLY_WORSE } else { CLEARLY_WORSE };
        candidate.is_kept = error(candidate) <= multiple * least + share;
    }
}

/// Leaves out the weakest candidates, until the blend does as well as the best one alone.
///
/// Most candidates give up some accuracy at the labelled severities to know milder and worse ones. Where the operating
/// conditions are unknown, they cannot tell a fault's effect from the weather's, and that may not pay.
fn leave_out_what_holds_back(candidates: &mut [Candidate], classes: &[usize]) {
    let mut order: Vec<usize> = (0..candidates.len()).collect();
    order.sort_by(|&a, &b| candidates[a].held_out.mean_recall.total_cmp(&candidates[b].held_out.mean_recall));
    let Some(best) = order.pop() else { return };
    for weakest in order {
        if blend(candidates, classes).mean_recall >= candidates[best].held_out.mean_recall {
            return;
        }
        candidates[weakest].is_kept = false;
    }
}

/// Sees small departures from how the sensors move together. Noise lies at about √dimensions from health; far beyond
/// that only the direction counts.
fn whitened_space(examples: &Examples, source: Source, healthy: Option<usize>) -> Result<Space> {
    let space = Space::whitened(examples, source, healthy, NOISE_FLOOR)?.with_drivers(examples, 1.0);
    let radius = (2.0 * space.source_width() as f64).sqrt();
    Ok(space.compressed(if healthy.is_some() { Compression::Radial(radius) } else { Compression::None }))
}

/// Sees each sensor on its own: linear within two healthy deviations, and logarithmic beyond.
fn compressed_space(examples: &Examples, source: Source, healthy: usize) -> Space {
    let rows = &examples.inputs[source];
    let healthy_rows = rows.take_rows(&examples.rows_by_class()[healthy]);
    let (centre, noise) = (subcool_numerics::column_means(&healthy_rows), subcool_numerics::covariance(&healthy_rows));
    let overall = Standardiser::fit(rows).scale;
    let scale =
        |(column, overall): (usize, &f64)| 2.0 * noise[(column, column)].max(NOISE_FLOOR * overall * overall).sqrt();
    let scales: Vec<f64> = overall.iter().enumerate().map(scale).collect();
    Space::scaled(source, centre, &scales).compressed(Compression::Asinh).with_drivers(examples, 0.5)
}
