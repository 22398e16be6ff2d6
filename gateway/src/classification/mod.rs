//! Training, diagnosis and evaluation with labelled faults.

use subcool_runtime::Context;
use tonic::service::RoutesBuilder;

use crate::Services;

pub(crate) fn add_routes(_routes: &mut RoutesBuilder, _context: &Context, _services: &Services) {}
