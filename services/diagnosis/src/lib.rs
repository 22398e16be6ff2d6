//! Classifiers, feature selection and fault patterns.

mod adaboost;
mod calibration;
mod classifier;
mod directions;
mod evaluation;
mod examples;
mod grpc;
mod likeness;
mod patterns;
mod pooling;
mod selection;
mod shapes;
mod space;
mod svm;
#[cfg(test)]
mod tests;
mod training;
mod tuning;
mod xgboost;

use subcool_proto::diagnosis_service_server::DiagnosisServiceServer;
use subcool_runtime::{Context, limited};
use tonic::service::RoutesBuilder;

/// Adds this service's RPCs to a server.
pub fn add_routes(routes: &mut RoutesBuilder, context: &Context) {
    routes.add_service(limited!(DiagnosisServiceServer::new(grpc::Diagnosis::new(context))));
    patterns::add_routes(routes, context);
}
