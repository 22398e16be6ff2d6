//! The gRPC and HTTP adapters of the monitor and its record.

mod fleet;
mod http;
mod incidents;
mod live;
mod monitor;
mod served_fleet;
mod webhooks;

pub use http::{serve_http, write_routes};
pub use live::with_live_service;
pub use served_fleet::ServedFleet;
use subcool_proto::fleet_service_server::FleetServiceServer;
use subcool_proto::incident_service_server::IncidentServiceServer;
use subcool_proto::monitor_service_server::MonitorServiceServer;
use subcool_runtime::{Channel, Context, limited};
use tonic::service::RoutesBuilder;
pub use webhooks::{Secret, Webhook, Webhooks};

/// Adds the monitor's services to a gateway. They judge through `gateway`, the way to that gateway's other RPCs.
pub fn add_routes(routes: &mut RoutesBuilder, context: &Context, gateway: Channel) {
    let store = context.store.clone();
    routes.add_service(limited!(IncidentServiceServer::new(incidents::Incidents { store: store.clone() })));
    routes.add_service(limited!(MonitorServiceServer::new(monitor::Monitor { gateway: gateway.clone() })));
    routes.add_service(limited!(FleetServiceServer::new(fleet::Fleets { store, gateway })));
}
