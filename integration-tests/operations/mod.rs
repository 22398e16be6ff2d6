//! `subcool serve` as a platform engineer meets it. The runtime's own tests cover deadlines, retries and balancing.

mod api;
#[cfg(target_os = "linux")]
mod endurance;
mod settings;
#[cfg(unix)]
mod stopping;

use subcool_core::{DAY, Progress, Result};
use subcool_hvac::EquipmentKind;
use subcool_proto::detection_service_client::DetectionServiceClient;
use subcool_proto::{DetectRequest, FitBaselineRequest, FitBaselineResponse};
use subcool_runtime::{Channel, call_job};
use subcool_simulator::Unit;
use subcool_table::Table;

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
