//! Gates, derived sensors, fluctuation and healthy-model residuals.
//!
//! Readings pass through the same stages when a model is fitted and when it is applied: `clock` finds the gaps,
//! `screen` drops impossible readings, `running` and `settling` gate the rows, `instruments` sets failed sensors aside,
//! and `derived` adds sensors. Then either `level` or `fluctuation` turns them into features. Every stage looks only at
//! earlier rows, and keeps what it needs of them in a small memory, so a series gives the same features wherever it is
//! cut. The figures that could have been chosen otherwise are in `tuning`.

mod clock;
mod derived;
mod drivers;
mod evidence;
mod fit;
mod fluctuation;
mod gate;
mod instruments;
mod level;
mod model;
mod readings;
mod running;
mod screen;
mod sensor;
mod service;
mod settling;
mod statistics;
mod step;
mod tuning;
mod vote;

use subcool_proto::feature_service_server::FeatureServiceServer;
use subcool_runtime::{Context, limited};
use tonic::service::RoutesBuilder;

/// Adds this service's RPCs to a server.
pub fn add_routes(routes: &mut RoutesBuilder, context: &Context) {
    routes.add_service(limited!(FeatureServiceServer::new(service::Features::new(context))));
}
