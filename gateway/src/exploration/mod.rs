//! Generated rows and maps, as results in their own right.

use subcool_runtime::Context;
use tonic::service::RoutesBuilder;

use crate::Services;

pub(crate) fn add_routes(_routes: &mut RoutesBuilder, _context: &Context, _services: &Services) {}
