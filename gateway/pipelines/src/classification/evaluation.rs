//! Scores a stored model on rows that it never saw, or a method by cross-validation.

use subcool_core::{Error, Progress, Result};
use subcool_proto::{
    EvaluateRequest, EvaluateResponse, Labelling, ModelKind, ModelManifest, ScoreDiagnosesRequest, StoredFingerprints,
};
use subcool_runtime::call_job;
use subcool_table::{Column, Table};

use super::cleaning::too_few_rows;
use super::diagnosing::{artifact, expect_sensors};
use super::folds::{FOLD_RANGE, Folds};
use super::healthy::OwnBaseline;
use super::labelled::{Labelled, Remarks};
use super::recipe::{Recipe, check_range, or_default};
use super::{Classifiers, fingerprints, leave_out, listed, stage};

const DEFAULT_FOLDS: u32 = 5;
/// Rows of which a model saw more than this share are its training rows, and the rest are no fair test.
const TRAINING_SHARE: f64 = 0.9;

/// Diagnosed rows with their `label`, and how they came about.
struct Diagnosed {
    rows: Table,
    classes: Vec<String>,
    healthy_label: String,
    protocol: String,
    remarks: Remarks,
}

impl Classifiers {
    pub(super) async fn evaluate_rows(
        self,
        request: EvaluateRequest,
        table: Table,
        progress: Progress,
    ) -> Result<EvaluateResponse> {
        check_range("folds", request.folds, FOLD_RANGE)?;
        let (mut labelling, mut settings) =
            (request.labelling.unwrap_or_default(), request.settings.unwrap_or_default());
        let (mut response, mut diagnosed) = (EvaluateResponse::default(), None);
        if !request.model.is_empty() {
            let model = self.store.model_of_kind(&request.model, ModelKind::Classifier).await?;
            let training = self.training_of(&model).await?;
            if labelling.healthy_label.is_empty() {
                labelling.healthy_label = training.healthy_label;
            }
            if request.folds == 0 {
                diagnosed = self.apply(&model, &request.baseline, &table, &labelling, &progress).await?;
                let note =
                    format!("`{}` was trained on these rows, so its method is cross-validated.", model.reference);
                response.notes.extend(diagnosed.is_none().then_some(note));
            }
            (settings, response.training, response.model) =
                (training.settings.unwrap_or_default(), training.report, Some(model));
        }
        let Diagnosed { rows, classes, healthy_label, protocol, mut remarks } = match diagnosed {
            Some(diagnosed) => diagnosed,
            None if request.baseline.is_empty() => {
                let folds = or_default(request.folds, DEFAULT_FOLDS) as usize;
                self.cross_validate(&Recipe::new(settings)?, folds, &table, &labelling, &progress).await?
            }
            None => {
                return Err(Error::invalid("a baseline serves only to score a model on new rows").on_field("baseline"));
            }
        };

        let scored = rows.texts("diagnosis")?.iter().flatten().count();
        leave_out(&mut remarks.row_use, "bad_data", rows.rows() - scored);
        if scored == 0 {
            return Err(too_few_rows("no row is left to score", &remarks));
        }
        remarks.row_use.used = scored as u64;
        let (request, mut diagnosis) =
            (ScoreDiagnosesRequest { classes, healthy_label, ..Default::default() }, self.diagnosis.clone());
        let (scores, _) = call_job(request, &rows, &progress, |upload| diagnosis.score_diagnoses(upload)).await?;
        response.notes.extend(remarks.notes);
        Ok(EvaluateResponse { evaluation: scores.evaluation, protocol, row_use: Some(remarks.row_use), ..response })
    }

    /// `None` if these are the rows that the model was trained on.
    async fn apply(
        &self,
        model: &ModelManifest,
        baseline: &str,
        table: &Table,
        labelling: &Labelling,
        progress: &Progress,
    ) -> Result<Option<Diagnosed>> {
        expect_sensors(model, table)?;
        let baseline = self.baseline(baseline).await?;
        if baseline.is_some() && !labelling.unit_column.is_empty() {
            return Err(Error::invalid("give one unit's baseline or a column of units, not both").on_field("baseline"));
        }
        let (mut labelled, mut remarks) = self.labelled(table, labelling, &model.classes).await?;
        if labelled.rows.is_empty() {
            return Err(too_few_rows("no row is running, settled and labelled", &remarks));
        }
        let known: StoredFingerprints = self.store.artifact(artifact(model, stage::TRAINING_ROWS)?).await?;
        let is_new = fingerprints::are_new(&labelled.readings, &known, &model.sensors)?;
        let seen = is_new.iter().filter(|&&is_new| !is_new).count();
        if seen as f64 > TRAINING_SHARE * is_new.len() as f64 {
            return Ok(None);
        }
        let is_baseline = self.find_own_residuals(&mut labelled, OwnBaseline::EarlierHalf).await?;
        let labelled = labelled.take(&labelled.rows_where(|row| is_new[row] && !is_baseline[row]));
        leave_out(&mut remarks.row_use, "trained_on", seen);
        leave_out(&mut remarks.row_use, "baseline", is_new.len() - seen - labelled.rows.len());

        let own = self.residuals_from_baseline(model, baseline.as_ref(), &labelled.readings).await?;
        let results = self
            .classify(model, &labelled.readings, own.as_ref().or(labelled.own_residuals.as_ref()), progress)
            .await?;
        let strangers: Vec<&String> = labelled.classes.iter().filter(|class| !model.classes.contains(class)).collect();
        if !strangers.is_empty() {
            remarks.notes.push(format!(
                "The model was not trained on {}, so it cannot name those rows rightly.",
                listed(&strangers)
            ));
        }
        Ok(Some(Diagnosed {
            rows: with_labels(&results, &labelled)?,
            classes: model.classes.clone(),
            healthy_label: labelled.healthy_label,
            protocol: format!("The model {} on rows that it was not trained on.", model.reference),
            remarks,
        }))
    }

    /// Each fold repeats the whole training, with its own grid search.
    async fn cross_validate(
        &self,
        recipe: &Recipe,
        count: usize,
        table: &Table,
        labelling: &Labelling,
        progress: &Progress,
    ) -> Result<Diagnosed> {
        let (mut labelled, mut remarks) = self.training_rows(table, labelling, recipe.suspects()).await?;
        let is_baseline = self.find_own_residuals(&mut labelled, OwnBaseline::EarlierHalf).await?;
        let folds = Folds::new(&labelled, count, recipe.settings.seed)?;
        let (splits, mut parts) = (folds.splits(), Vec::new());
        let total = splits.len();
        for (fold, (fitted, mut held_out)) in splits.into_iter().enumerate() {
            held_out.retain(|&row| !is_baseline[row]);
            let outer = progress.clone();
            let progress = Progress::new(move |stage, done, steps| {
                outer.report(&format!("fold {} of {total}, {stage}", fold + 1), done as usize, steps as usize);
            });
            let results = self.fit(&labelled, &fitted, Some(&held_out), recipe, &progress).await?.held_out;
            parts.push(with_labels(&results, &labelled.take(&held_out))?);
        }
        let baseline_rows = is_baseline.iter().filter(|&&is_baseline| is_baseline).count();
        let rows = Table::concat(&parts)?;
        leave_out(&mut remarks.row_use, "baseline", baseline_rows);
        leave_out(&mut remarks.row_use, "trained_on", labelled.rows.len() - baseline_rows - rows.rows());
        let protocol = format!("The method {}, cross-validated on {}.", recipe.method, folds.description);
        Ok(Diagnosed { rows, classes: labelled.classes, healthy_label: labelled.healthy_label, protocol, remarks })
    }
}

fn with_labels(results: &Table, labelled: &Labelled) -> Result<Table> {
    let scored = results.select(|column| ["diagnosis", "confidence"].contains(&column.name.as_str()));
    scored.with_columns([Column::texts("label", labelled.labels())])
}
