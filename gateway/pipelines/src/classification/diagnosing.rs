//! Diagnoses readings with a stored classifier.

use std::collections::BTreeMap;

use subcool_core::{Progress, Result, UNKNOWN};
use subcool_proto::{
    DiagnoseRequest, DiagnoseResponse, ExportTreesRequest, ExportTreesResponse, GetTreesRequest, ModelKind,
    ModelManifest, StoredTraining,
};
use subcool_runtime::answer;
use subcool_table::{TIME, Table};

use super::applying::{Sample, view_of};
use super::healthy::{RESIDUAL, View, is_condition};
use super::labelled::moment_columns;
use super::row_use::naming_column;
use super::summary::conclude;
use super::{Classifiers, stage, subset};
use crate::gating::{gate, places};
use crate::stages::artifact;

/// For a model of several machines, given rows that it cannot measure against their own machine's health.
pub(super) const NO_BASELINE: &str = "The model learnt from each machine's departures from its own health, and does not \
    know this one's, so it read the raw readings, which is far less accurate. Give the machine's baseline with --baseline.";

const MOSTLY_UNKNOWN: &str = "The rows are unlike those of the training. Either their fault was never labelled, or they \
    are from another machine, whose baseline --baseline then needs.";

impl Classifiers {
    /// Diagnoses rows that are running and settled, each on its own, through the `baseline` of their unit if there is one.
    ///
    /// Each gets `diagnosis`, `confidence`, `sensors` and `probability_CLASS`, which are empty if it lacks a reading.
    pub(crate) async fn diagnose_settled(
        &self,
        model: &ModelManifest,
        baseline: Option<&ModelManifest>,
        rows: &Table,
        progress: &Progress,
    ) -> Result<Table> {
        let readings = rows.select(|column| column.as_numbers().is_some());
        let own = self.own_residuals(baseline.map(healthy_model).transpose()?, &readings).await?;
        Ok(self.classify(model, Sample { readings, own, moments: Vec::new() }, progress).await?.0)
    }

    pub(super) async fn diagnose_rows(
        self,
        request: DiagnoseRequest,
        table: Table,
        progress: Progress,
    ) -> Result<(DiagnoseResponse, Table)> {
        let model = self.store.model_of_kind(&request.model, ModelKind::Classifier).await?;
        let (baseline, training) = futures::try_join!(self.baseline(&request.baseline), self.training_of(&model))?;
        let baseline = baseline.as_ref().map(healthy_model).transpose()?;
        let runs = naming_column(&table, &request.run_column, "run_column")?;
        let units = naming_column(&table, &request.unit_column, "unit_column")?;
        let (keys, not_sensors) =
            (units.iter().chain(&runs).collect::<Vec<_>>(), [&*request.run_column, &request.unit_column]);
        let gated = gate(&self.features, &table, &keys, &not_sensors, &model.sensors, request.settled).await?;

        let of_unit = |row: usize| Some(training.unit_models.get(units.as_ref()?.get(row)?)?.as_str());
        let mut by_healthy_model: BTreeMap<Option<&str>, Vec<usize>> = BTreeMap::new();
        for row in gated.settled_rows() {
            by_healthy_model.entry(baseline.or_else(|| of_unit(row))).or_default().push(row);
        }
        if by_healthy_model.is_empty() {
            by_healthy_model.insert(baseline, Vec::new());
        }
        let lacks_baseline = !training.unit_models.is_empty() && by_healthy_model.contains_key(&None);
        let (mut parts, mut notes) = (Vec::new(), Vec::from_iter(lacks_baseline.then(|| NO_BASELINE.to_owned())));
        for (&healthy_model, rows) in &by_healthy_model {
            let readings = subset(&gated.readings, rows);
            let times = table.time().filter(|_| !request.each_row);
            let moments = times.map(|times| moment_columns(rows.iter().map(|&row| (gated.runs[row], times[row]))));
            let own = self.own_residuals(healthy_model, &readings).await?;
            let sample = Sample { readings, own, moments: moments.unwrap_or_default() };
            let (results, mut more_notes) = self.classify(&model, sample, &progress).await?;
            more_notes.retain(|note| !notes.contains(note));
            notes.append(&mut more_notes);
            parts.push(results);
        }
        let order: Vec<usize> = by_healthy_model.into_values().flatten().collect();
        let finish = move |_: &_| {
            let mut results = Table::concat(&parts)?;
            if !order.iter().copied().eq(0..table.rows()) {
                results = results.take(&places(&order, table.rows()));
            }
            let (response, columns) = conclude(&model, &training.healthy_label, gated, &results)?;
            let is_mostly_unknown = response.diagnoses.first().is_some_and(|commonest| commonest.diagnosis == UNKNOWN);
            if is_mostly_unknown && request.baseline.is_empty() && training.unit_models.is_empty() {
                notes.push(MOSTLY_UNKNOWN.to_owned());
            }
            Ok((
                DiagnoseResponse { notes, ..response },
                table.select(|column| column.name == TIME).with_columns(columns)?,
            ))
        };
        self.pool.fit(&progress, finish).await
    }

    /// `None` for an empty name.
    pub(super) async fn baseline(&self, name: &str) -> Result<Option<ModelManifest>> {
        if name.is_empty() {
            return Ok(None);
        }
        self.store.model_of_kind(name, ModelKind::Baseline).await.map(Some).map_err(|error| error.on_field("baseline"))
    }

    pub(crate) async fn training_of(&self, model: &ModelManifest) -> Result<StoredTraining> {
        self.store.artifact(artifact(model, stage::TRAINING)?).await
    }

    pub(super) async fn own_residuals(&self, healthy_model: Option<&str>, rows: &Table) -> Result<Option<Table>> {
        let Some(artifact) = healthy_model else { return Ok(None) };
        self.residuals(artifact, rows).await.map(Some)
    }

    pub(super) async fn trees(&self, request: ExportTreesRequest) -> Result<ExportTreesResponse> {
        let model = self.store.model_of_kind(&request.model, ModelKind::Classifier).await?;
        let request = GetTreesRequest { artifact: artifact(&model, stage::CLASSIFIER)?.to_owned() };
        let mut trees = answer(self.diagnosis.clone().get_trees(request).await)?.trees.unwrap_or_default();
        if view_of(&model) == View::Residuals {
            trees
                .sensors
                .iter_mut()
                .filter(|sensor| !is_condition(sensor))
                .for_each(|sensor| sensor.insert_str(0, RESIDUAL));
        }
        Ok(trees)
    }
}

pub(super) fn healthy_model(baseline: &ModelManifest) -> Result<&str> {
    artifact(baseline, stage::FEATURES)
}
