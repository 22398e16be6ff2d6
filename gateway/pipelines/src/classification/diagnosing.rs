//! Applies a stored classifier.

use subcool_core::{Error, Progress, Result};
use subcool_proto::{
    ClassifyRequest, DiagnoseRequest, DiagnoseResponse, ExportTreesRequest, ExportTreesResponse, GetTreesRequest,
    ModelKind, ModelManifest, PlaceOnMapRequest, StoredTraining,
};
use subcool_runtime::{answer, call_job};
use subcool_table::{TIME, Table};

use super::healthy::{RESIDUAL, View, inputs, is_condition};
use super::row_use::naming_column;
use super::summary::conclude;
use super::trials::map_columns;
use super::{Classifiers, listed, stage, subset};
use crate::gating::{gate, places};

impl Classifiers {
    /// Diagnoses rows that are running and settled, through the `baseline` of their unit if there is one.
    ///
    /// Each gets `diagnosis`, `confidence`, `sensors` and `probability_CLASS`, which are empty if it lacks a reading.
    pub(crate) async fn diagnose_settled(
        &self,
        model: &ModelManifest,
        baseline: Option<&ModelManifest>,
        rows: &Table,
        progress: &Progress,
    ) -> Result<Table> {
        let rows = rows.select(|column| column.as_numbers().is_some());
        let own = self.residuals_from_baseline(model, baseline, &rows).await?;
        self.classify(model, &rows, own.as_ref(), progress).await
    }

    pub(super) async fn diagnose_rows(
        self,
        request: DiagnoseRequest,
        table: Table,
        progress: Progress,
    ) -> Result<(DiagnoseResponse, Table)> {
        let model = self.store.model_of_kind(&request.model, ModelKind::Classifier).await?;
        let (baseline, training) = futures::try_join!(self.baseline(&request.baseline), self.training_of(&model))?;
        expect_sensors(&model, &table)?;
        let runs = naming_column(&table, &request.run_column, "run_column")?;
        let gated =
            gate(&self.features, &table, runs.as_ref().as_slice(), &[&request.run_column], request.settled).await?;
        let settled = gated.settled_rows();
        let rows = subset(&gated.readings, &settled);
        let results = self.diagnose_settled(&model, baseline.as_ref(), &rows, &progress).await?;
        let finish = move |_: &_| {
            let results =
                if settled.len() == table.rows() { results } else { results.take(&places(&settled, table.rows())) };
            let (response, columns) = conclude(&model, &training.healthy_label, gated, &results)?;
            Ok((response, table.select(|column| column.name == TIME).with_columns(columns)?))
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

    pub(super) async fn residuals_from_baseline(
        &self,
        model: &ModelManifest,
        baseline: Option<&ModelManifest>,
        rows: &Table,
    ) -> Result<Option<Table>> {
        let Some(baseline) = baseline else { return Ok(None) };
        let missing: Vec<&String> = model.sensors.iter().filter(|sensor| !baseline.sensors.contains(sensor)).collect();
        if !missing.is_empty() {
            let message =
                format!("the model `{}` reads {}, which the unit's baseline lacks", model.reference, listed(&missing));
            return Err(Error::precondition(message).on_field("baseline"));
        }
        self.residuals(artifact(baseline, stage::FEATURES)?, rows).await.map(Some)
    }

    /// `own` holds the rows' residuals against their own unit's health.
    pub(super) async fn classify(
        &self,
        model: &ModelManifest,
        rows: &Table,
        own: Option<&Table>,
        progress: &Progress,
    ) -> Result<Table> {
        expect_sensors(model, rows)?;
        let view = view_of(model);
        let reference = match model.stages.get(stage::FEATURES) {
            Some(healthy_model) if view != View::Readings || own.is_some() => {
                Some(self.residuals(healthy_model, rows).await?)
            }
            None if own.is_some() => {
                let message =
                    format!("the model `{}` had too few healthy rows to be used on another unit", model.reference);
                return Err(Error::precondition(message).on_field("model"));
            }
            _ => None,
        };
        let mut table = inputs(rows, &model.sensors, reference.as_ref(), own, view)?;
        if let Some(map) = model.stages.get(stage::MAP) {
            let (request, mut embedding) =
                (PlaceOnMapRequest { artifact: map.clone(), ..Default::default() }, self.embedding.clone());
            let (_, coordinates) = call_job(request, &table, progress, |upload| embedding.place_on_map(upload)).await?;
            table = table.with_columns(map_columns(&coordinates))?;
        }

        let request =
            ClassifyRequest { artifact: artifact(model, stage::CLASSIFIER)?.to_owned(), ..Default::default() };
        let mut diagnosis = self.diagnosis.clone();
        Ok(call_job(request, &table, progress, |upload| diagnosis.classify(upload)).await?.1)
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

fn view_of(model: &ModelManifest) -> View {
    if model.stages.contains_key(stage::RESIDUALS) { View::of(&model.method, &model.sensors) } else { View::Readings }
}

pub(super) fn artifact<'a>(model: &'a ModelManifest, stage: &str) -> Result<&'a str> {
    let lacking = || Error::damaged(format!("the model `{}` has no stage `{stage}`", model.reference));
    model.stages.get(stage).map(String::as_str).ok_or_else(lacking)
}

pub(super) fn expect_sensors(model: &ModelManifest, rows: &Table) -> Result<()> {
    let missing: Vec<&String> = model.sensors.iter().filter(|sensor| rows.numbers(sensor).is_err()).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let message =
        format!("the model `{}` reads {}, of which the rows have no readings", model.reference, listed(&missing));
    Err(Error::precondition(message).on_field("rows"))
}
