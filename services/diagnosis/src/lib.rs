//! Classifiers, feature selection and fault patterns.

mod patterns;

use subcool_runtime::Context;
use tonic::service::RoutesBuilder;

/// Adds this service's RPCs to a server.
pub fn add_routes(routes: &mut RoutesBuilder, context: &Context) {
    patterns::add_routes(routes, context);
}
