//! Generates fault rows where labelled ones are few.

use subcool_runtime::Context;
use tonic::service::RoutesBuilder;

/// Adds this service's RPCs to a server.
pub fn add_routes(_routes: &mut RoutesBuilder, _context: &Context) {}
