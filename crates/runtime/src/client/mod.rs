//! The calling end of a hop.

mod patience;
mod remote;
mod replicas;
mod target;

use std::sync::Arc;
use std::task::{self, Poll};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use opentelemetry::Context;
use patience::Attempts;
use remote::Remote;
pub use replicas::Resolver;
use subcool_core::Result;
pub use target::Credentials;
use target::Target;
use tonic::Status;
use tonic::body::Body;
use tonic::service::Routes;
use tower::{Service, ServiceExt};

use crate::call::Call;
use crate::method::Method;
use crate::side::Side;
use crate::status::from_status;

/// The way to a role, in this process or another. Generated clients take it, and cloning is cheap.
///
/// A call made while another is being served joins its trace and gets what is left of its deadline.
#[derive(Clone, Debug)]
pub struct Channel {
    way: Way,
    timeout: Option<Duration>,
    is_patient: bool,
}

#[derive(Clone, Debug)]
enum Way {
    InMemory(Routes),
    Remote(Arc<Remote>),
}

impl Channel {
    /// Hands each encoded gRPC request straight to `routes`, with no socket between.
    pub fn in_memory(routes: Routes) -> Self {
        Self { way: Way::InMemory(routes.prepare()), timeout: None, is_patient: false }
    }

    /// Connects to `url` on first use, with no credentials.
    pub fn remote(url: &str) -> Result<Self> {
        Self::remote_with(url, &Credentials::default(), Resolver::system())
    }

    /// Connects on first use, and balances calls over every address that `resolver` finds for the URL's host.
    pub fn remote_with(url: &str, credentials: &Credentials, resolver: Resolver) -> Result<Self> {
        let remote = Remote::new(Target::new(url, credentials)?, resolver);
        Ok(Self { way: Way::Remote(Arc::new(remote)), timeout: None, is_patient: false })
    }

    /// Ends each call, streams included, that takes longer than `timeout`.
    #[must_use]
    pub fn with_timeout(self, timeout: Option<Duration>) -> Self {
        Self { timeout, ..self }
    }

    /// For work that nobody watches: a unary call that is safe to repeat waits about a minute for a server that is
    /// down or full, and logs that it does.
    #[must_use]
    pub fn patient(self) -> Self {
        Self { is_patient: true, ..self }
    }

    /// Waits as a [`patient`](Self::patient) channel does, if this is one, for a job or stream that is safe to repeat.
    pub async fn repeating<T, Attempt: Future<Output = Result<T>>>(&self, attempt: impl Fn() -> Attempt) -> Result<T> {
        let mut attempts = Attempts::start();
        loop {
            let error = match attempt().await {
                Err(error) if self.is_patient && error.is_transient() => error,
                outcome => return outcome,
            };
            if !attempts.wait_out(&error.to_string()).await {
                return Err(error);
            }
        }
    }

    async fn send_patiently(self, request: Request<Body>) -> Result<Response<Body>, Status> {
        let (head, body) = request.into_parts();
        let (body, mut attempts) = (Full::new(body.collect().await?.to_bytes()), Attempts::start());
        loop {
            let outcome = self.way.clone().send(Request::from_parts(head.clone(), Body::new(body.clone()))).await;
            let status = match &outcome {
                Ok(response) => Status::from_header_map(response.headers()),
                Err(status) => Some(status.clone()),
            };
            match status.map(from_status) {
                Some(error) if error.is_transient() && attempts.wait_out(&error.to_string()).await => {}
                _ => return outcome,
            }
        }
    }
}

impl Way {
    async fn send(self, request: Request<Body>) -> Result<Response<Body>, Status> {
        match self {
            Self::InMemory(routes) => routes.oneshot(request).await.map_err(|never| match never {}),
            Self::Remote(remote) => remote.send(request).await,
        }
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
        let side = if matches!(self.way, Way::InMemory(_)) { Side::InMemory } else { Side::Client };
        let call = Call::start(side, &request, Context::current(), self.timeout);
        if self.is_patient && Method::at(request.uri().path()).is_repeatable {
            return call.run(self.clone().send_patiently(request)).map(Ok).boxed();
        }
        call.run(self.way.clone().send(request)).map(Ok).boxed()
    }
}
