//! `subcool serve` as a platform engineer meets it. The runtime's own tests cover deadlines, retries and balancing.

mod api;
mod customers;
#[cfg(target_os = "linux")]
mod endurance;
mod settings;
#[cfg(unix)]
mod stopping;

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use subcool_core::{DAY, Progress, Result};
use subcool_hvac::EquipmentKind;
use subcool_proto::detection_service_client::DetectionServiceClient;
use subcool_proto::{DetectRequest, FitBaselineRequest, FitBaselineResponse};
use subcool_runtime::{Channel, call_job};
use subcool_simulator::Unit;
use subcool_table::Table;
use tonic::body::Body;
use tonic::{Code, Status};
use tower::{Service, ServiceExt};

/// A simulated healthy chiller, logged every minute.
fn readings(days: i64) -> Table {
    Unit { length: days * DAY, ..Unit::new(EquipmentKind::Chiller, 1) }.simulate().unwrap()
}

/// Publishes a baseline as `unit`, and gives its reference.
async fn fit(gateway: &Channel, rows: &Table) -> Result<String> {
    let mut client = DetectionServiceClient::new(gateway.clone());
    let request = FitBaselineRequest { model: "unit".into(), ..Default::default() };
    let (FitBaselineResponse { model, .. }, _) =
        call_job(request, rows, &Progress::default(), |upload| client.fit_baseline(upload)).await?;
    Ok(model.unwrap().reference)
}

fn step(model: &str, rows: &Table) -> DetectRequest {
    DetectRequest { model: model.into(), unit: "unit".into(), rows: rows.to_ipc(), ..Default::default() }
}

/// An encoded message as gRPC sends it.
fn framed(message: &[u8]) -> Bytes {
    [&[0][..], &(message.len() as u32).to_be_bytes(), message].concat().into()
}

/// How the RPC at `path` ends, for a request that is encoded already.
async fn code_of(
    channel: impl Service<http::Request<Body>, Response = http::Response<Body>, Error: std::fmt::Debug>,
    path: &str,
    token: &str,
    framed: Bytes,
) -> Code {
    let request = http::Request::post(path).header("content-type", "application/grpc");
    let request = request.header("authorization", format!("Bearer {token}")).body(Body::new(Full::new(framed)));
    let (head, body) = channel.oneshot(request.unwrap()).await.unwrap().into_parts();
    match Status::from_header_map(&head.headers) {
        Some(status) => status.code(),
        None => Status::from_header_map(body.collect().await.unwrap().trailers().unwrap()).unwrap().code(),
    }
}
