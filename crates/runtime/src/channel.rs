use std::task::{Context, Poll};

use futures::future::BoxFuture;
use http::{Request, Response};
use subcool_core::{Error, Result};
use tonic::Status;
use tonic::body::Body;
use tonic::service::Routes;
use tonic::transport::Endpoint;
use tower::util::BoxCloneSyncService;
use tower::{Service, ServiceExt};

/// The way to a role, in this process or another. Generated clients take it, and cloning is cheap.
#[derive(Clone, Debug)]
pub struct Channel(BoxCloneSyncService<Request<Body>, Response<Body>, Status>);

impl Channel {
    /// Hands each encoded gRPC request straight to `routes`, with no socket between.
    pub fn in_memory(routes: Routes) -> Self {
        let routes = ServiceExt::<Request<Body>>::map_err(routes.prepare(), |never| match never {});
        Self(BoxCloneSyncService::new(routes))
    }

    /// Connects to `url` on first use.
    pub fn remote(url: &str) -> Result<Self> {
        let endpoint = Endpoint::from_shared(url.to_owned())
            .map_err(|error| Error::invalid(format!("`{url}` is not an endpoint's URL: {error}")))?;
        let url = url.to_owned();
        let unreachable = move |error| {
            Status::unavailable(format!("cannot reach {url}: {}", Status::from_error(Box::new(error)).message()))
        };
        Ok(Self(BoxCloneSyncService::new(endpoint.connect_lazy().map_err(unreachable))))
    }
}

impl Service<Request<Body>> for Channel {
    type Response = Response<Body>;
    type Error = Status;
    type Future = BoxFuture<'static, Result<Response<Body>, Status>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Status>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        self.0.call(request)
    }
}
