//! The public API, which orchestrates the five services.
//!
//! The gateway knows the services only through their generated clients.

mod classification;
mod detection;
mod exploration;
mod gating;
mod labels;
mod models;
mod residuals;
mod stages;

use subcool_proto::model_service_server::ModelServiceServer;
use subcool_runtime::{Channel, Context, limited};
use tonic::service::RoutesBuilder;

/// The way to each service.
#[derive(Clone, Debug)]
pub struct Services {
    pub features: Channel,
    pub evidence_fusion: Channel,
    pub augmentation: Channel,
    pub embedding: Channel,
    pub diagnosis: Channel,
}

/// Adds the gateway's RPCs to a server.
pub fn add_routes(routes: &mut RoutesBuilder, context: &Context, services: &Services) {
    detection::add_routes(routes, context, services);
    classification::add_routes(routes, context, services);
    exploration::add_routes(routes, context, services);
    routes.add_service(limited!(ModelServiceServer::new(models::Models::new(context))));
}
