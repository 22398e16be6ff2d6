//! Generated rows and maps, as results in their own right.

mod generators;
mod maps;

use subcool_core::Result;
use subcool_proto::exploration_service_server::{ExplorationService, ExplorationServiceServer};
use subcool_proto::feature_service_client::FeatureServiceClient;
use subcool_proto::{
    AugmentRequest, AugmentResponse, EmbedRequest, EmbedResponse, GenerateRequest, GenerateResponse, ModelKind,
    ModelManifest, PlaceRequest, PlaceResponse,
};
use subcool_runtime::{Channel, Context, Replies, limited, serve_job};
use subcool_store::Store;
use subcool_table::{Column, Table};
use tonic::service::RoutesBuilder;
use tonic::{Request, Response, Status, Streaming};

use crate::Services;
use crate::gating::{Gated, gate};
use crate::labels::classes;
use crate::stages::artifact;

pub(crate) fn add_routes(routes: &mut RoutesBuilder, context: &Context, services: &Services) {
    let exploration = Exploration { store: context.store.clone(), services: services.clone() };
    routes.add_service(limited!(ExplorationServiceServer::new(exploration)));
}

#[derive(Clone)]
struct Exploration {
    store: Store,
    services: Services,
}

impl Exploration {
    fn features(&self) -> FeatureServiceClient<Channel> {
        limited!(FeatureServiceClient::new(self.services.features.clone()))
    }

    /// Gates the sensors of `rows`, and keeps its column of labels, if one is named, beside them, read as training does.
    async fn gate(&self, rows: &Table, label_column: &str, settled: bool) -> Result<Gated> {
        let labels = (!label_column.is_empty()).then(|| rows.texts(label_column)).transpose();
        let labels = labels.map_err(|error| error.on_field("settings.label_column"))?;
        let gated = gate(&self.features(), rows, &[], &[], &[], settled).await?;
        let classes = labels.map(|labels| Column::texts(label_column, classes(labels, &[])));
        Ok(Gated { readings: gated.readings.with_columns(classes)?, ..gated })
    }

    /// A stored model, and the digest of its one stage.
    async fn load(&self, reference: &str, kind: ModelKind, stage: &str) -> Result<(ModelManifest, String)> {
        let model = self.store.model_of_kind(reference, kind).await?;
        let artifact = artifact(&model, stage)?.to_owned();
        Ok((model, artifact))
    }
}

/// Drops the sensors that most rows lack, since only rows with every reading are used.
fn without_sparse_sensors(rows: &Table, notes: &mut Vec<String>) -> Table {
    let present = |readings: &[f64]| readings.iter().filter(|reading| reading.is_finite()).count();
    let fullest = rows.sensors().map(|(_, readings)| present(readings)).max().unwrap_or(0);
    let sparse = rows.sensors().filter(|(_, readings)| 2 * present(readings) < fullest);
    let sparse: Vec<_> = sparse.map(|(column, _)| column.name.as_str()).collect();
    if !sparse.is_empty() {
        notes.push(format!("Left out because most rows have no reading: {}.", sparse.join(", ")));
    }
    rows.select(|column| !sparse.contains(&column.name.as_str()))
}

#[tonic::async_trait]
impl ExplorationService for Exploration {
    type AugmentStream = Replies<AugmentResponse>;
    type GenerateStream = Replies<GenerateResponse>;
    type EmbedStream = Replies<EmbedResponse>;
    type PlaceStream = Replies<PlaceResponse>;

    async fn augment(
        &self,
        request: Request<Streaming<AugmentRequest>>,
    ) -> Result<Response<Self::AugmentStream>, Status> {
        let gateway = self.clone();
        serve_job(request, |request, rows, progress| gateway.fit_generator(request, rows, progress))
    }

    async fn generate(
        &self,
        request: Request<Streaming<GenerateRequest>>,
    ) -> Result<Response<Self::GenerateStream>, Status> {
        let gateway = self.clone();
        serve_job(request, |request, _, progress| gateway.sample_generator(request, progress))
    }

    async fn embed(&self, request: Request<Streaming<EmbedRequest>>) -> Result<Response<Self::EmbedStream>, Status> {
        let gateway = self.clone();
        serve_job(request, |request, rows, progress| gateway.fit_map(request, rows, progress))
    }

    async fn place(&self, request: Request<Streaming<PlaceRequest>>) -> Result<Response<Self::PlaceStream>, Status> {
        let gateway = self.clone();
        serve_job(request, |request, rows, progress| gateway.place_on_map(request, rows, progress))
    }
}
