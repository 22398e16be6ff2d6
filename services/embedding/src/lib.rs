//! Mt-SNE, t-SNE and PCA maps that can place new rows.

use subcool_runtime::Context;
use tonic::service::RoutesBuilder;

/// Adds this service's RPCs to a server.
pub fn add_routes(_routes: &mut RoutesBuilder, _context: &Context) {}
