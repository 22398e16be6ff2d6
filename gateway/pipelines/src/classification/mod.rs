//! Training, diagnosis and evaluation with labelled faults.
//!
//! ```text
//! train:     gate → clean → for each fold and the whole: healthy model → [generator] → [map] → fit → publish
//! diagnose:  gate → derive → [healthy model] → [map] → classify
//! ```

mod applying;
mod cleaning;
mod diagnosing;
mod evaluation;
mod fingerprints;
mod folds;
mod giveaways;
mod healthy;
mod labelled;
mod recipe;
mod row_use;
mod selection;
mod service;
mod summary;
mod training;
mod trials;

use subcool_proto::augmentation_service_client::AugmentationServiceClient;
use subcool_proto::classification_service_server::ClassificationServiceServer;
use subcool_proto::diagnosis_service_client::DiagnosisServiceClient;
use subcool_proto::embedding_service_client::EmbeddingServiceClient;
use subcool_proto::feature_service_client::FeatureServiceClient;
use subcool_runtime::{Channel, Context, Pool, limited};
use subcool_store::Store;
use tonic::service::RoutesBuilder;

use crate::Services;
use crate::labels::listed;

/// The stages of a classifier's manifest.
mod stage {
    pub(super) const FEATURES: &str = "features";
    /// The same healthy model again, where the classifier reads residuals and does not only carry rows between units.
    pub(super) const RESIDUALS: &str = "residuals";
    pub(super) const MAP: &str = "embedding";
    pub(super) const CLASSIFIER: &str = "classifier";
    pub(super) const TRAINING: &str = "training";
    pub(super) const TRAINING_ROWS: &str = "training_rows";
}

/// Calls that one request has in flight.
const CONCURRENT_CALLS: usize = 8;

pub(crate) fn add_routes(routes: &mut RoutesBuilder, context: &Context, services: &Services) {
    routes.add_service(limited!(ClassificationServiceServer::new(Classifiers::new(context, services))));
}

#[derive(Clone)]
pub(crate) struct Classifiers {
    store: Store,
    pool: Pool,
    features: FeatureServiceClient<Channel>,
    augmentation: AugmentationServiceClient<Channel>,
    embedding: EmbeddingServiceClient<Channel>,
    diagnosis: DiagnosisServiceClient<Channel>,
}

impl Classifiers {
    pub(crate) fn new(context: &Context, services: &Services) -> Self {
        Self {
            store: context.store.clone(),
            pool: context.pool.clone(),
            features: limited!(FeatureServiceClient::new(services.features.clone())),
            augmentation: limited!(AugmentationServiceClient::new(services.augmentation.clone())),
            embedding: limited!(EmbeddingServiceClient::new(services.embedding.clone())),
            diagnosis: limited!(DiagnosisServiceClient::new(services.diagnosis.clone())),
        }
    }
}

/// The given rows, which must rise, with no copy if they are all of them.
fn subset(table: &subcool_table::Table, rows: &[usize]) -> subcool_table::Table {
    if rows.len() == table.rows() { table.clone() } else { table.take(rows) }
}

fn leave_out(row_use: &mut subcool_proto::RowUse, reason: &str, rows: usize) {
    if rows > 0 {
        *row_use.left_out.entry(reason.to_owned()).or_default() += rows as u64;
    }
}
