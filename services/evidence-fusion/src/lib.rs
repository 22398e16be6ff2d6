//! Turns each sensor's features into one verdict by evidential reasoning.
//!
//! `combination` is the rule, ERr-DE. `published` feeds it as the method `fluctuation` does, with `parameters` measured
//! on the readings, and `cautious` as the method `auto` does, where a quiet sensor says "I don't know".

mod calibration;
mod cautious;
mod combination;
mod distance_correlation;
mod parameters;
mod published;
mod service;
#[cfg(test)]
mod vectors;

use subcool_proto::evidence_fusion_service_server::EvidenceFusionServiceServer;
use subcool_runtime::{Context, limited};
use tonic::service::RoutesBuilder;

/// Adds this service's RPCs to a server.
pub fn add_routes(routes: &mut RoutesBuilder, context: &Context) {
    routes.add_service(limited!(EvidenceFusionServiceServer::new(service::Fusion::new(context))));
}
