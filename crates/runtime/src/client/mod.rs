//! The calling end of a hop.

mod remote;
mod replicas;
mod target;

use std::sync::Arc;
use std::task::{self, Poll};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use http::{Request, Response};
use opentelemetry::Context;
use remote::Remote;
pub use replicas::Resolver;
use subcool_core::Result;
pub use target::Credentials;
use target::Target;
use tonic::Status;
use tonic::body::Body;
use tonic::service::Routes;
use tower::{Service, ServiceExt};

use crate::call::{Call, Side};

/// The way to a role, in this process or another. Generated clients take it, and cloning is cheap.
///
/// A call made while another is being served joins its trace and gets what is left of its deadline.
#[derive(Clone, Debug)]
pub struct Channel {
    way: Way,
    timeout: Option<Duration>,
}

#[derive(Clone, Debug)]
enum Way {
    InMemory(Routes),
    Remote(Arc<Remote>),
}

impl Channel {
    /// Hands each encoded gRPC request straight to `routes`, with no socket between.
    pub fn in_memory(routes: Routes) -> Self {
        Self { way: Way::InMemory(routes.prepare()), timeout: None }
    }

    /// Connects to `url` on first use, with no credentials.
    pub fn remote(url: &str) -> Result<Self> {
        Self::remote_with(url, &Credentials::default(), Resolver::system())
    }

    /// Connects on first use, and balances calls over every address that `resolver` finds for the URL's host.
    pub fn remote_with(url: &str, credentials: &Credentials, resolver: Resolver) -> Result<Self> {
        Ok(Self { way: Way::Remote(Arc::new(Remote::new(Target::new(url, credentials)?, resolver))), timeout: None })
    }

    /// Ends each call, streams included, that takes longer than `timeout`.
    #[must_use]
    pub fn with_timeout(self, timeout: Option<Duration>) -> Self {
        Self { timeout, ..self }
    }
}

impl Service<Request<Body>> for Channel {
    type Response = Response<Body>;
    type Error = Status;
    type Future = BoxFuture<'static, Result<Response<Body>, Status>>;

    fn poll_ready(&mut self, _: &mut task::Context<'_>) -> Poll<Result<(), Status>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let start = |side| Call::start(side, &request, Context::current(), self.timeout);
        match self.way.clone() {
            Way::InMemory(routes) => start(Side::InMemory).run(routes.oneshot(request).map(infallible)).map(Ok).boxed(),
            Way::Remote(remote) => start(Side::Client).run(remote.send(request)).map(Ok).boxed(),
        }
    }
}

fn infallible<T>(Ok(value): Result<T, std::convert::Infallible>) -> Result<T, Status> {
    Ok(value)
}
