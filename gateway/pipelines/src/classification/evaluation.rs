//! Scores a stored model on rows that it never saw, or a method by cross-validation.

use subcool_core::{Error, Progress, Result};
use subcool_proto::{
    EvaluateRequest, EvaluateResponse, Labelling, ModelKind, ModelManifest, ScoreDiagnosesRequest, StoredFingerprints,
};
use subcool_runtime::call_job;
use subcool_table::{Column, Table};

use super::applying::Sample;
use super::cleaning::too_few_rows;
use super::cleaning::without_units_that_lack_health;
use super::diagnosing::{NO_BASELINE, healthy_model};
use super::folds::{FOLD_RANGE, Folds};
use super::healthy::OwnBaseline;
use super::labelled::{Labelled, Remarks};
use super::recipe::{Recipe, check_range, or_default};
use super::trials::numbers;
use super::{Classifiers, fingerprints, leave_out, listed, stage};
use crate::stages::artifact;

const DEFAULT_FOLDS: u32 = 5;
/// Rows of which a model saw more than this share are its training rows, and the rest are no fair test.
const TRAINING_SHARE: f64 = 0.9;

/// Diagnosed rows with their `row` and `label`, and how they came about.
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
    ) -> Result<(EvaluateResponse, Table)> {
        check_range("folds", request.folds, FOLD_RANGE)?;
        let (mut labelling, mut settings) =
            (request.labelling.clone().unwrap_or_default(), request.settings.clone().unwrap_or_default());
        let (mut response, mut diagnosed) = (EvaluateResponse::default(), None);
        if !request.model.is_empty() {
            let model = self.store.model_of_kind(&request.model, ModelKind::Classifier).await?;
            let training = self.training_of(&model).await?;
            if labelling.healthy_label.is_empty() {
                labelling.healthy_label = training.healthy_label;
            }
            if request.folds == 0 {
                diagnosed = self.apply(&model, &request, &table, &labelling, &progress).await?;
                let note =
                    format!("`{}` was trained on these rows, so its method is cross-validated.", model.reference);
                response.notes.extend(diagnosed.is_none().then_some(note));
                let lacks_baseline = request.baseline.is_empty() && labelling.unit_column.is_empty();
                let reads_raw = diagnosed.is_some() && lacks_baseline && !training.unit_models.is_empty();
                response.notes.extend(reads_raw.then(|| NO_BASELINE.to_owned()));
            }
            (settings, response.training, response.model) =
                (training.settings.unwrap_or_default(), training.report, Some(model));
        }
        let Diagnosed { rows, classes, healthy_label, protocol, mut remarks } = match diagnosed {
            Some(diagnosed) => diagnosed,
            None if request.baseline.is_empty() => {
                let folds = or_default(request.folds, DEFAULT_FOLDS) as usize;
                let recipe = Recipe { pools_rows: !request.each_row, ..Recipe::new(settings)? };
                self.cross_validate(&recipe, folds, &table, &labelling, &progress).await?
            }
            None => {
                return Err(Error::invalid("a baseline serves only to score a model on new rows").on_field("baseline"));
            }
        };

        let (diagnoses, numbers) = (rows.texts("diagnosis")?, rows.numbers("row")?);
        let mut scored: Vec<usize> = (0..rows.rows()).filter(|&row| diagnoses.get(row).is_some()).collect();
        scored.sort_by_key(|&row| numbers[row] as usize);
        leave_out(&mut remarks.row_use, "bad_data", rows.rows() - scored.len());
        if scored.is_empty() {
            return Err(too_few_rows("no row is left to score", &remarks));
        }
        remarks.row_use.used = scored.len() as u64;
        let (scoring, mut diagnosis) =
            (ScoreDiagnosesRequest { classes, healthy_label, ..Default::default() }, self.diagnosis.clone());
        let (scores, _) = call_job(scoring, &rows, &progress, |upload| diagnosis.score_diagnoses(upload)).await?;
        response.notes.extend(remarks.notes);
        if table.time().is_some() && !request.each_row {
            response.notes.push("Each row was weighed with the hours around it, as `diagnose` does.".to_owned());
        }
        let response =
            EvaluateResponse { evaluation: scores.evaluation, protocol, row_use: Some(remarks.row_use), ..response };
        Ok((response, if request.with_rows { rows.take(&scored) } else { Table::default() }))
    }

    /// `None` if these are the rows that the model was trained on.
    async fn apply(
        &self,
        model: &ModelManifest,
        request: &EvaluateRequest,
        table: &Table,
        labelling: &Labelling,
        progress: &Progress,
    ) -> Result<Option<Diagnosed>> {
        let baseline = self.baseline(&request.baseline).await?;
        if baseline.is_some() && !labelling.unit_column.is_empty() {
            return Err(Error::invalid("give one unit's baseline or a column of units, not both").on_field("baseline"));
        }
        let (labelled, mut remarks) = self.labelled(table, labelling, Some(model)).await?;
        let mut labelled = without_units_that_lack_health(labelled, OwnBaseline::EarlierHalf, &mut remarks);
        if labelled.rows.is_empty() {
            return Err(too_few_rows("no row is running, settled and labelled", &remarks));
        }
        let known: StoredFingerprints = self.store.artifact(artifact(model, stage::TRAINING_ROWS)?).await?;
        let is_new = fingerprints::are_new(&labelled.readings, &known, &model.sensors);
        let seen = is_new.iter().filter(|&&is_new| !is_new).count();
        if seen as f64 > TRAINING_SHARE * is_new.len() as f64 {
            return Ok(None);
        }
        let is_baseline = self.find_own_residuals(&mut labelled, OwnBaseline::EarlierHalf).await?;
        let labelled = labelled.take(&labelled.rows_where(|row| is_new[row] && !is_baseline[row]));
        leave_out(&mut remarks.row_use, "trained_on", seen);
        leave_out(&mut remarks.row_use, "baseline", is_new.len() - seen - labelled.rows.len());

        let own = self.own_residuals(baseline.as_ref().map(healthy_model).transpose()?, &labelled.readings).await?;
        let sample = Sample {
            readings: labelled.readings.clone(),
            own: own.or_else(|| labelled.own_residuals.clone()),
            moments: if request.each_row { Vec::new() } else { labelled.moments() },
        };
        let (results, notes) = self.classify(model, sample, progress).await?;
        remarks.notes.extend(notes);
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
        let (mut labelled, mut remarks) =
            self.training_rows(table, labelling, recipe.suspects(), OwnBaseline::EarlierHalf).await?;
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
    let places = Column::numbers("row", numbers(labelled.rows.iter().map(|row| row.number)));
    let verdicts = ["diagnosis", "confidence"].into_iter().filter_map(|name| results.column(name).cloned());
    Table::new(vec![places, Column::texts("label", labelled.labels())])?.with_columns(verdicts)
}
