//! The gRPC adapter.

use std::pin::pin;

use futures::{StreamExt, TryStreamExt, stream};
use subcool_core::{Error, Result};
use subcool_proto::detection_service_server::DetectionService;
use subcool_proto::{
    DetectRequest, DetectResponse, DetectStreamRequest, DetectStreamResponse, FitBaselineRequest, FitBaselineResponse,
    GetPatternsRequest, GetPatternsResponse, ListDetectableFaultsRequest, ListDetectableFaultsResponse,
};
use subcool_runtime::{Replies, from_status, respond, serve_job, to_status};
use subcool_table::Table;
use tonic::{Request, Response, Status, Streaming};

use super::Detector;
use super::pieces::Message;
use super::step::Detection;

impl Detector {
    async fn detect_once(&self, request: DetectRequest) -> Result<DetectResponse> {
        let DetectRequest { rows, model, unit, state_token, options } = request;
        let detection = Detection::open(self.clone(), &model, unit, &state_token, options.unwrap_or_default()).await?;
        let mut replies = pin!(detection.answer(stream::iter([Ok(Message { rows, wants_token: true })])));
        let DetectStreamResponse { rows, state_token, findings } =
            replies.try_next().await?.expect("each message has a reply");
        Ok(DetectResponse { rows, state_token, findings })
    }

    fn follow(self, requests: Streaming<DetectStreamRequest>) -> Replies<DetectStreamResponse> {
        let replies = async_stream::try_stream! {
            let mut requests = requests.map_err(from_status);
            let Some(mut first) = requests.try_next().await? else { return };
            let (unit, options) = (first.unit.clone(), first.options.take().unwrap_or_default());
            let detection = Detection::open(self, &first.model, unit, &first.state_token, options).await?;
            let message = |it: DetectStreamRequest| Message { rows: it.rows, wants_token: it.return_state_token };
            for await reply in detection.answer(stream::iter([Ok(first)]).chain(requests).map_ok(message)) {
                yield reply?;
            }
        };
        replies.map_err(|error: Error| to_status(error)).boxed()
    }
}

#[tonic::async_trait]
impl DetectionService for Detector {
    type FitBaselineStream = Replies<FitBaselineResponse>;
    type DetectStreamStream = Replies<DetectStreamResponse>;

    async fn fit_baseline(
        &self,
        request: Request<Streaming<FitBaselineRequest>>,
    ) -> Result<Response<Self::FitBaselineStream>, Status> {
        let detector = self.clone();
        serve_job(request, |request, rows, progress| async move {
            let model = detector.fit(request, rows, &progress).await?;
            Ok((FitBaselineResponse { model: Some(model), progress: None }, Table::default()))
        })
    }

    async fn detect(&self, request: Request<DetectRequest>) -> Result<Response<DetectResponse>, Status> {
        respond(self.detect_once(request.into_inner()).await)
    }

    async fn detect_stream(
        &self,
        request: Request<Streaming<DetectStreamRequest>>,
    ) -> Result<Response<Self::DetectStreamStream>, Status> {
        Ok(Response::new(self.clone().follow(request.into_inner())))
    }

    async fn list_detectable_faults(
        &self,
        request: Request<ListDetectableFaultsRequest>,
    ) -> Result<Response<ListDetectableFaultsResponse>, Status> {
        respond(self.detectable_faults(request.into_inner()).await)
    }

    async fn get_patterns(&self, _: Request<GetPatternsRequest>) -> Result<Response<GetPatternsResponse>, Status> {
        respond(self.built_in_patterns().await.map(|patterns| GetPatternsResponse { patterns }))
    }
}
