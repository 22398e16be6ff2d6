//! Generates fault rows where labelled ones are few: by CLCGAN and its variants, or as synthetic severities.

mod bounds;
mod examples;
mod fitting;
mod gan;
mod generator;
mod quality;
mod rpc;
mod severities;
mod stored;

use subcool_proto::augmentation_service_server::AugmentationServiceServer;
use subcool_runtime::{Context, limited};
use tonic::service::RoutesBuilder;

/// Adds this service's RPCs to a server.
pub fn add_routes(routes: &mut RoutesBuilder, context: &Context) {
    routes.add_service(limited!(AugmentationServiceServer::new(rpc::Augmentation::new(context))));
}
