//! Fits maps and places rows on them.

use subcool_core::{Error, Progress, Result};
use subcool_proto::embedding_service_client::EmbeddingServiceClient;
use subcool_proto::{
    EmbedRequest, EmbedResponse, FitMapRequest, MapReport, ModelKind, ModelManifest, PlaceOnMapRequest, PlaceRequest,
    PlaceResponse,
};
use subcool_runtime::{call_job, limited};
use subcool_table::{TIME, Table};

use super::{Exploration, without_sparse_sensors};

const STAGE: &str = "embedding";

/// A map needs the gate only to empty impossible readings, and no row may depend on the one before it.
const EACH_ROW_ALONE: bool = true;

impl Exploration {
    pub(super) async fn fit_map(
        self,
        request: EmbedRequest,
        rows: Table,
        progress: Progress,
    ) -> Result<(EmbedResponse, Table)> {
        let EmbedRequest { settings, model: name, .. } = request;
        self.store.check_publishable(&name, ModelKind::Embedding).await?;
        let label_column = settings.as_ref().map_or("", |settings| &settings.label_column);
        let gated = self.gate(&rows, label_column, EACH_ROW_ALONE).await?;
        let keys = keys(&rows, &gated.readings, label_column)?;
        let mut notes = Vec::new();
        let readings = without_sparse_sensors(&gated.readings, &mut notes);

        let mut client = limited!(EmbeddingServiceClient::new(self.services.embedding));
        let request = FitMapRequest { settings, store: !name.is_empty(), ..Default::default() };
        let (fit, points) = call_job(request, &readings, &progress, |upload| client.fit_map(upload)).await?;
        let mut report = fit.report.unwrap_or_default();
        report.notes.splice(..0, notes);
        let result = keys.with_columns(points.columns().to_vec())?;

        let mut response = EmbedResponse::default();
        if !name.is_empty() {
            response.model = Some(self.store.publish(manifest(name, fit.artifact, &report, &rows)).await?);
        }
        Ok((EmbedResponse { report: Some(report), ..response }, result))
    }

    pub(super) async fn place_on_map(
        self,
        request: PlaceRequest,
        rows: Table,
        progress: Progress,
    ) -> Result<(PlaceResponse, Table)> {
        let (model, artifact) = self.load(&request.model, ModelKind::Embedding, STAGE).await?;
        let readings = self.gate(&rows, &request.label_column, EACH_ROW_ALONE).await?.readings;
        let keys = keys(&rows, &readings, &request.label_column)?;
        let mut client = limited!(EmbeddingServiceClient::new(self.services.embedding));
        let request = PlaceOnMapRequest { artifact, ..Default::default() };
        let (_, points) = call_job(request, &readings, &progress, |upload| client.place_on_map(upload)).await?;
        Ok((PlaceResponse { model: Some(model), ..Default::default() }, keys.with_columns(points.columns().to_vec())?))
    }
}

/// The columns that are copied to the result.
fn keys(rows: &Table, gated: &Table, label_column: &str) -> Result<Table> {
    if let [b'x', b'1'..=b'8'] = label_column.as_bytes() {
        return Err(Error::invalid(format!(
            "the label column needs another name, since `{label_column}` is a coordinate"
        )));
    }
    rows.select(|column| column.name == TIME).with_columns(gated.column(label_column).cloned())
}

fn manifest(name: String, artifact: String, report: &MapReport, rows: &Table) -> ModelManifest {
    let settings = report.settings.clone().unwrap_or_default();
    let scores = [("neighbours_kept", Some(report.neighbours_kept)), ("kl_divergence", report.kl_divergence)];
    ModelManifest {
        name,
        kind: ModelKind::Embedding.into(),
        method: format!("{}, {}", settings.method(), settings.metric()),
        sensors: report.sensors.clone(),
        seed: settings.seed,
        data_digest: rows.digest(),
        row_count: report.fitted_rows,
        stages: [(STAGE.into(), artifact)].into(),
        scores: scores.into_iter().filter_map(|(name, score)| Some((name.into(), score?))).collect(),
        notes: report.notes.clone(),
        ..Default::default()
    }
}
