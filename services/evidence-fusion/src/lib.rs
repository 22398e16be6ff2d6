//! Turns each sensor's features into one verdict by evidential reasoning.

use subcool_runtime::Context;
use tonic::service::RoutesBuilder;

/// Adds this service's RPCs to a server.
pub fn add_routes(_routes: &mut RoutesBuilder, _context: &Context) {}
