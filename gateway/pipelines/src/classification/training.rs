//! Fits a classifier and publishes it.

use std::collections::BTreeMap;

use futures::{StreamExt, TryStreamExt, stream};
use subcool_core::{Progress, Result};
use subcool_proto::{
    ClassifierMethod, FeatureSelection, FitClassifierRequest, Machine, ModelKind, ModelManifest, StoredTraining,
    TrainRequest, TrainResponse, TrainingReport,
};
use subcool_runtime::call_job;
use subcool_table::Table;

use super::folds::{Folds, thin};
use super::healthy::{OwnBaseline, View, stack_common_columns};
use super::labelled::Labelled;
use super::recipe::Recipe;
use super::trials::{Plan, Prepared, Trial};
use super::{CONCURRENT_CALLS, Classifiers, fingerprints, stage};
use crate::residuals::unless_too_few;

/// A grid search fits each fold dozens of times, on at most this many rows, and scores it on at most half as many.
const FOLD_ROWS: usize = 8_000;

pub(super) struct Fitted {
    /// The digests of what was stored.
    stages: BTreeMap<String, String>,
    sensors: Vec<String>,
    view: View,
    /// The rows of the final fit.
    rows: Vec<usize>,
    pub report: TrainingReport,
    log_loss: f64,
    notes: Vec<String>,
    /// The diagnoses of the held-out rows.
    pub held_out: Table,
}

impl Classifiers {
    pub(super) async fn train_model(
        self,
        request: TrainRequest,
        table: Table,
        progress: Progress,
    ) -> Result<TrainResponse> {
        let recipe = Recipe::new(request.settings.unwrap_or_default())?;
        self.store.check_publishable(&request.model, ModelKind::Classifier).await?;
        let (mut labelled, remarks) = self
            .training_rows(
                &table,
                &request.labelling.unwrap_or_default(),
                recipe.suspects(),
                OwnBaseline::AllHealthyRows,
            )
            .await?;
        let data_digest = self.pool.fit(&progress, move |_| Ok(table.digest())).await?;
        self.find_own_residuals(&mut labelled, OwnBaseline::AllHealthyRows).await?;

        let fitted = self.fit(&labelled, &labelled.rows_where(|_| true), None, &recipe, &progress).await?;
        let Fitted { mut stages, sensors, view, rows, mut report, log_loss, mut notes, .. } = fitted;
        let chosen = labelled.of_sensors(&sensors)?;
        match self.store_healthy_model(&chosen.take(&rows)).await? {
            Some(artifact) => {
                stages.extend((view != View::Readings).then(|| (stage::RESIDUALS.to_owned(), artifact.clone())));
                stages.insert(stage::FEATURES.to_owned(), artifact);
            }
            None => notes.push(
                "With too few healthy rows for a healthy model, it cannot be used through other units' baselines."
                    .to_owned(),
            ),
        }
        let sizes = labelled.rows_by_class().into_iter().map(|rows| rows.len() as u64);
        (report.class_rows, report.row_use) =
            (labelled.classes.iter().cloned().zip(sizes).collect(), Some(remarks.row_use));
        let training = StoredTraining {
            settings: Some(recipe.settings.clone()),
            healthy_label: labelled.healthy_label.clone(),
            report: Some(report.clone()),
            unit_models: self.store_unit_models(&chosen).await?,
        };
        stages.insert(stage::TRAINING.to_owned(), self.store.put_artifact(&training).await?);
        let fingerprints = fingerprints::stored(&labelled.readings, &sensors)?;
        stages.insert(stage::TRAINING_ROWS.to_owned(), self.store.put_artifact(&fingerprints).await?);

        let manifest = ModelManifest {
            name: request.model,
            kind: ModelKind::Classifier.into(),
            method: recipe.method.to_string(),
            sensors,
            seed: recipe.settings.seed,
            data_digest,
            row_count: rows.len() as u64,
            stages,
            scores: [("mean recall".to_owned(), report.mean_recall), ("log loss".to_owned(), log_loss)].into(),
            notes: [vec![choice(&report)], notes, remarks.notes].concat(),
            classes: labelled.classes,
            ..Default::default()
        };
        Ok(TrainResponse { model: Some(self.store.publish(manifest).await?), report: Some(report), progress: None })
    }

    /// Fits on the rows `fitted`. With rows `held_out`, it diagnoses them and stores nothing.
    pub(super) async fn fit(
        &self,
        labelled: &Labelled,
        fitted: &[usize],
        held_out: Option<&[usize]>,
        recipe: &Recipe,
        progress: &Progress,
    ) -> Result<Fitted> {
        let (seed, mut notes) = (recipe.settings.seed, Vec::new());
        let rows = thin(labelled, fitted, recipe.max_rows(), seed);
        if rows.len() < fitted.len() {
            notes.push(format!(
                "Fitted on {} of the {} usable rows, drawn at random from the largest classes.",
                rows.len(),
                fitted.len()
            ));
        }

        let selection = match recipe.method {
            ClassifierMethod::XgboostSelect => {
                Some(self.rank_sensors(&labelled.take(&rows), 0, seed, progress).await?.0)
            }
            _ => None,
        };
        let mut fitted = self.fit_selected(labelled, rows, held_out, recipe, selection, progress).await?;
        fitted.notes.splice(..0, notes);
        Ok(fitted)
    }

    /// As [`fit`](Self::fit), on all of `rows`. With a `selection`, nothing sees any other sensors than its chosen.
    pub(super) async fn fit_selected(
        &self,
        labelled: &Labelled,
        rows: Vec<usize>,
        held_out: Option<&[usize]>,
        recipe: &Recipe,
        selection: Option<FeatureSelection>,
        progress: &Progress,
    ) -> Result<Fitted> {
        let (seed, mut notes) = (recipe.settings.seed, Vec::new());
        let sensors = selection.as_ref().map_or_else(|| labelled.sensors(), |selection| selection.chosen.clone());

        let labelled = &labelled.of_sensors(&sensors)?;
        let training = labelled.take(&rows);

        let folds = Folds::new(&training, recipe.folds(), seed)?;
        let has_residuals = labelled.healthy().is_some() && selection.as_ref().is_none_or(|it| it.condition_count > 0);
        let view = if has_residuals { View::of(&recipe.method.to_string()) } else { View::Readings };
        let mut plan = Plan { recipe, view, store: held_out.is_none() };
        let mut trials = self.prepare_folds(&training, &folds, plan, progress).await;
        if view != View::Readings && unless_too_few(trials.as_ref().map_err(Clone::clone))?.is_none() {
            notes
                .push("No healthy model could be fitted in every fold, so readings stand in for residuals.".to_owned());
            plan.view = View::Readings;
            trials = self.prepare_folds(&training, &folds, plan, progress).await;
        }
        let mut trials = trials?;
        let last = self.prepare(Trial::new(0, labelled, &rows, held_out.unwrap_or(&[])), plan, progress).await?;
        trials.push(last.rows);

        let request = FitClassifierRequest {
            learner: recipe.learner().into(),
            classes: labelled.classes.clone(),
            healthy_label: labelled.healthy_label.clone(),
            grid: recipe.settings.grid.clone(),
            trees: selection.as_ref().and_then(|selection| selection.trees),
            store: plan.store,
            machine: if labelled.rows_by_unit().len() > 1 { Machine::Other } else { Machine::Unspecified }.into(),
            ..Default::default()
        };
        let (table, mut diagnosis) = (stack_common_columns(&std::mem::take(&mut trials))?, self.diagnosis.clone());
        let (fit, held_out) = call_job(request, &table, progress, |upload| diagnosis.fit_classifier(upload)).await?;

        let stages = [(stage::CLASSIFIER, fit.artifact), (stage::MAP, last.map_artifact)];
        let stages = stages
            .into_iter()
            .filter(|(_, digest)| !digest.is_empty())
            .map(|(stage, digest)| (stage.to_owned(), digest));
        let (candidates, validation, mean_recall) = (fit.candidates, folds.description, fit.mean_recall);
        let selection = selection.map(|selection| FeatureSelection { chosen_recall: mean_recall, ..selection });
        let report = TrainingReport {
            candidates,
            validation,
            mean_recall,
            selection,
            held_out: fit.held_out,
            ..Default::default()
        };
        notes.extend(last.notes);
        Ok(Fitted {
            stages: stages.collect(),
            sensors,
            view: plan.view,
            rows,
            report,
            log_loss: fit.log_loss,
            notes,
            held_out,
        })
    }

    async fn prepare_folds(
        &self,
        training: &Labelled,
        folds: &Folds,
        plan: Plan<'_>,
        progress: &Progress,
    ) -> Result<Vec<Table>> {
        let (seed, splits, quiet) = (plan.recipe.settings.seed, folds.splits(), Progress::default());
        let total = splits.len();
        let prepare = |(fold, (fitted, held_out)): (usize, (Vec<usize>, Vec<usize>))| {
            let (fitted, held_out) =
                (thin(training, &fitted, FOLD_ROWS, seed), thin(training, &held_out, FOLD_ROWS / 2, seed));
            // The folds run side by side, so the first speaks for all.
            self.prepare(
                Trial::new(fold + 1, training, &fitted, &held_out),
                plan,
                if fold == 0 { progress } else { &quiet },
            )
        };
        progress.report("preparing folds", 0, total);
        let prepared = stream::iter(splits.into_iter().enumerate()).map(prepare).buffered(CONCURRENT_CALLS);
        prepared.map_ok(|Prepared { rows, .. }| rows).try_collect().await
    }
}

/// What the training chose, for the manifest's notes.
fn choice(report: &TrainingReport) -> String {
    let kept = report.candidates.iter().filter(|candidate| candidate.weight > 0.0);
    let kept: Vec<String> = kept.map(|candidate| format!("{} ({})", candidate.name, candidate.settings)).collect();
    let verb = if kept.len() > 1 { "Blends, with equal weights" } else { "Uses" };
    format!("{verb}: {}. Tuned on {}.", kept.join("; "), report.validation)
}
