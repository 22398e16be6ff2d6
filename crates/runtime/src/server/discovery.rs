//! How a server describes itself: health for each of its services, and reflection.

use std::convert::Infallible;

use http::Request;
use subcool_core::{Error, Result};
use tonic::Status;
use tonic::body::Body;
use tonic::service::Routes;
use tonic_health::ServingStatus;
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::{HealthReporter, HealthService};
use tonic_reflection::server::Builder;
use tower::{ServiceExt, service_fn};

use crate::method::{DESCRIPTOR_SETS, Method};

/// The name under which the server as a whole reports its health.
const WHOLE_SERVER: &str = "";

/// Marks the answer for a service that the routes lack.
#[derive(Clone)]
struct Absent;

pub(super) struct Health {
    reporter: HealthReporter,
    names: Vec<&'static str>,
}

impl Health {
    pub(super) fn service(&self) -> HealthServer<HealthService> {
        HealthServer::new(HealthService::from_health_reporter(self.reporter.clone()))
    }

    pub(super) async fn report(&self, status: ServingStatus) {
        for name in &self.names {
            self.reporter.set_service_status(name, status).await;
        }
    }
}

/// Adds health and reflection to `routes`.
pub(super) async fn describe(routes: Routes) -> Result<(Routes, Health)> {
    let routes = Routes::from(routes.into_axum_router().fallback_service(service_fn(absent)));
    let mut services = Vec::new();
    for service in Method::services() {
        if service.starts_with("grpc.") || has_service(&routes, service).await? {
            services.push(service);
        }
    }
    let reflection = || {
        let builder = Builder::configure().include_reflection_service(false);
        let builder = DESCRIPTOR_SETS.into_iter().fold(builder, Builder::register_encoded_file_descriptor_set);
        services.iter().copied().fold(builder, Builder::with_service_name)
    };
    let routes = routes
        .add_service(reflection().build_v1().map_err(Error::internal)?)
        .add_service(reflection().build_v1alpha().map_err(Error::internal)?);

    services.push(WHOLE_SERVER);
    let health = Health { reporter: HealthReporter::new(), names: services };
    health.report(ServingStatus::Serving).await;
    Ok((routes.add_service(health.service()), health))
}

/// Routes cannot be listed, so this asks for a method that no service has, and sees who refuses.
async fn has_service(routes: &Routes, service: &str) -> Result<bool> {
    let request = Request::post(format!("/{service}/-")).body(Body::empty()).map_err(Error::internal)?;
    let Ok(response) = routes.clone().oneshot(request).await;
    Ok(response.extensions().get::<Absent>().is_none())
}

async fn absent<B>(request: Request<B>) -> Result<http::Response<Body>, Infallible> {
    let service = request.uri().path().split('/').nth(1).unwrap_or_default();
    let status = Status::unimplemented(format!("this server does not run `{service:.80}`; check its address and role"));
    let mut response = status.into_http();
    response.extensions_mut().insert(Absent);
    Ok(response)
}
