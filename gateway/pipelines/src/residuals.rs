//! Asks the feature service how far readings are from a healthy model: `residual_NAME`, and `driver_NAME`.

use subcool_core::{ErrorKind, Progress, Result};
use subcool_proto::ComputeResidualsRequest;
use subcool_proto::feature_service_client::FeatureServiceClient;
use subcool_runtime::{Channel, call_job};
use subcool_table::{Column, Numbers, Table};

pub(crate) const DRIVER: &str = "driver_";
/// No header can be this, since readers trim them.
const HEALTHY_MARK: &str = " healthy ";

type Features = FeatureServiceClient<Channel>;

pub(crate) async fn against_stored(features: &Features, artifact: &str, readings: &Table) -> Result<Table> {
    compute(features, ComputeResidualsRequest { artifact: artifact.to_owned(), ..Default::default() }, readings).await
}

/// The model is of the rows that are `healthy`, and is not stored.
pub(crate) async fn against_own_rows(features: &Features, healthy: Vec<bool>, readings: &Table) -> Result<Table> {
    let marks = Column::numbers(HEALTHY_MARK, healthy.into_iter().map(f64::from).collect::<Numbers>());
    let request = ComputeResidualsRequest { healthy_column: HEALTHY_MARK.to_owned(), ..Default::default() };
    compute(features, request, &readings.clone().with_columns([marks])?).await
}

async fn compute(features: &Features, request: ComputeResidualsRequest, rows: &Table) -> Result<Table> {
    let mut features = features.clone();
    Ok(call_job(request, rows, &Progress::default(), |upload| features.compute_residuals(upload)).await?.1)
}

/// `None` where the feature service found too few healthy rows to learn from.
pub(crate) fn unless_too_few<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::FailedPrecondition => Ok(None),
        other => other.map(Some),
    }
}
