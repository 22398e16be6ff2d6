//! Baselines, detection and incidents.
//!
//! One step goes features → evidence-fusion, and on to the diagnosis service only while there is a fault to follow.
//! All that it remembers is in the state `token`.

mod baseline;
mod catalogue;
mod ordering;
mod pieces;
mod refining;
mod results;
mod service;
mod step;
mod timeline;
mod token;

use std::sync::Arc;

use quick_cache::sync::Cache;
use subcool_core::Result;
use subcool_proto::detection_service_server::DetectionServiceServer;
use subcool_proto::evidence_fusion_service_client::EvidenceFusionServiceClient;
use subcool_proto::feature_service_client::FeatureServiceClient;
use subcool_proto::pattern_service_client::PatternServiceClient;
use subcool_proto::{ModelKind, ModelManifest};
use subcool_runtime::{Channel, Context, limited};
use tonic::service::RoutesBuilder;

use crate::Services;

/// The stages of a baseline's manifest.
const FEATURES: &str = "features";
const EVIDENCE: &str = "evidence";

const CACHED_MANIFESTS: usize = 16_384;

pub(crate) fn add_routes(routes: &mut RoutesBuilder, context: &Context, services: &Services) {
    let manifests = Arc::new(Cache::new(CACHED_MANIFESTS));
    let detector = Detector { context: context.clone(), services: services.clone(), manifests };
    routes.add_service(limited!(DetectionServiceServer::new(detector)));
}

#[derive(Clone)]
struct Detector {
    context: Context,
    services: Services,
    /// By exact reference, which always names the same manifest.
    manifests: Arc<Cache<String, Arc<ModelManifest>>>,
}

impl Detector {
    async fn manifest(&self, reference: &str, kind: ModelKind) -> Result<Arc<ModelManifest>> {
        if let Some(known) = self.manifests.get(reference).filter(|known| known.kind() == kind) {
            return Ok(known);
        }
        let manifest = Arc::new(self.context.store.model_of_kind(reference, kind).await?);
        self.manifests.insert(manifest.reference.clone(), Arc::clone(&manifest));
        Ok(manifest)
    }

    fn features(&self) -> FeatureServiceClient<Channel> {
        limited!(FeatureServiceClient::new(self.services.features.clone()))
    }

    fn fusion(&self) -> EvidenceFusionServiceClient<Channel> {
        limited!(EvidenceFusionServiceClient::new(self.services.evidence_fusion.clone()))
    }

    fn patterns(&self) -> PatternServiceClient<Channel> {
        limited!(PatternServiceClient::new(self.services.diagnosis.clone()))
    }
}
