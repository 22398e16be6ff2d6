//! Names the likely fault from the pattern of residuals, with no labels.

use subcool_runtime::Context;
use tonic::service::RoutesBuilder;

pub(crate) fn add_routes(_routes: &mut RoutesBuilder, _context: &Context) {}
