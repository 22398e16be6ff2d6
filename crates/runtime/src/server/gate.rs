use std::convert::Infallible;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use http::{Request, Response};
use http_body_util::BodyExt;
use tokio::sync::Semaphore;
use tonic::Status;
use tonic::body::Body;
use tonic::service::Routes;
use tower::{Service, ServiceExt};

use super::{Access, ServerSettings};
use crate::budget::JobBudget;
use crate::call::{Call, Side};
use crate::method::Method;
use crate::telemetry::callers_trace;

/// What each call from the network passes before it reaches its service: a token check and the server's limits.
#[derive(Clone)]
pub(super) struct Gate {
    routes: Routes,
    access: Arc<Access>,
    places: Arc<Semaphore>,
    budget: JobBudget,
    timeout: Option<Duration>,
}

impl Gate {
    pub(super) fn new(routes: Routes, settings: &ServerSettings) -> Self {
        let places = Arc::new(Semaphore::new(settings.max_calls.min(Semaphore::MAX_PERMITS)));
        Self {
            routes: routes.prepare(),
            access: Arc::new(settings.access.clone()),
            places,
            budget: JobBudget::new(settings.max_job_bytes),
            timeout: settings.timeout,
        }
    }

    async fn pass(self, mut request: Request<Body>) -> Result<Response<Body>, Status> {
        self.access.admit(Method::at(request.uri().path()), request.headers())?;
        let full = |_| Status::resource_exhausted("the server has as many open calls as it takes; try again shortly");
        let place = self.places.try_acquire_owned().map_err(full)?;
        request.extensions_mut().insert(self.budget);
        // tonic would hand a cancelled upload to the service as if it were complete.
        let broken_off = |error: Status| Status::aborted(format!("the requests broke off: {}", error.message()));
        let Ok(response) = self.routes.oneshot(request.map(|body| body.map_err(broken_off))).await;
        let keep_place = move |frame| {
            let _ = &place;
            frame
        };
        Ok(response.map(|body| Body::new(body.map_frame(keep_place))))
    }
}

impl Service<Request<Body>> for Gate {
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response<Body>, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let call = Call::start(Side::Server, &request, callers_trace(request.headers()), self.timeout);
        call.run(self.clone().pass(request)).map(Ok).boxed()
    }
}
