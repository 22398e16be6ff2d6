//! The RPCs of `ClassificationService`.

use futures::TryFutureExt;
use subcool_proto::classification_service_server::ClassificationService;
use subcool_proto::{
    DiagnoseRequest, DiagnoseResponse, EvaluateRequest, EvaluateResponse, ExportTreesRequest, ExportTreesResponse,
    SelectFeaturesRequest, SelectFeaturesResponse, TrainRequest, TrainResponse,
};
use subcool_runtime::{Replies, respond, serve_job};
use subcool_table::Table;
use tonic::{Request, Response, Status, Streaming};

use super::Classifiers;

#[tonic::async_trait]
impl ClassificationService for Classifiers {
    type TrainStream = Replies<TrainResponse>;
    type DiagnoseStream = Replies<DiagnoseResponse>;
    type EvaluateStream = Replies<EvaluateResponse>;
    type SelectFeaturesStream = Replies<SelectFeaturesResponse>;

    async fn train(&self, request: Request<Streaming<TrainRequest>>) -> Result<Response<Self::TrainStream>, Status> {
        let service = self.clone();
        serve_job(request, |request, rows, progress| service.train_model(request, rows, progress).map_ok(without_rows))
    }

    async fn diagnose(
        &self,
        request: Request<Streaming<DiagnoseRequest>>,
    ) -> Result<Response<Self::DiagnoseStream>, Status> {
        let service = self.clone();
        serve_job(request, |request, rows, progress| service.diagnose_rows(request, rows, progress))
    }

    async fn evaluate(
        &self,
        request: Request<Streaming<EvaluateRequest>>,
    ) -> Result<Response<Self::EvaluateStream>, Status> {
        let service = self.clone();
        serve_job(request, |request, rows, progress| service.evaluate_rows(request, rows, progress))
    }

    async fn select_features(
        &self,
        request: Request<Streaming<SelectFeaturesRequest>>,
    ) -> Result<Response<Self::SelectFeaturesStream>, Status> {
        let service = self.clone();
        serve_job(request, |request, rows, progress| {
            service.choose_sensors(request, rows, progress).map_ok(without_rows)
        })
    }

    async fn export_trees(
        &self,
        request: Request<ExportTreesRequest>,
    ) -> Result<Response<ExportTreesResponse>, Status> {
        respond(self.trees(request.into_inner()).await)
    }
}

fn without_rows<R>(response: R) -> (R, Table) {
    (response, Table::default())
}
