use std::convert::Infallible;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use http::{Request, Response};
use http_body_util::BodyExt;
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep};
use tonic::Status;
use tonic::body::Body;
use tonic::service::Routes;
use tower::{Service, ServiceExt};

use super::access::Access;
use super::metering::Meter;
use super::settings::ServerSettings;
use crate::budget::Budget;
use crate::call::Call;
use crate::method::Method;
use crate::side::Side;
use crate::status::to_status;
use crate::telemetry::callers_trace;

/// Time for the last trailers to leave, and for a call that was already on its way to arrive.
const QUIET_SPAN: Duration = Duration::from_secs(1);

/// What each call from the network passes before it reaches its service: a token check and the server's limits.
#[derive(Clone)]
pub(super) struct Gate {
    routes: Routes,
    access: Arc<Access>,
    places: Arc<Semaphore>,
    max_calls: usize,
    jobs: Budget,
    steps: Budget,
    timeout: Option<Duration>,
}

impl Gate {
    pub(super) fn new(routes: Routes, settings: &ServerSettings) -> Self {
        let max_calls = settings.max_calls.min(Semaphore::MAX_PERMITS);
        Self {
            routes: routes.prepare(),
            access: Arc::new(settings.access.clone()),
            places: Arc::new(Semaphore::new(max_calls)),
            max_calls,
            jobs: Budget::new(settings.max_job_bytes),
            steps: Budget::new(settings.max_step_bytes),
            timeout: settings.timeout,
        }
    }

    /// Ends once no call has been seen open for a moment.
    pub(super) async fn fallen_quiet(&self) {
        let mut busy_at = Instant::now();
        while busy_at.elapsed() < QUIET_SPAN {
            sleep(QUIET_SPAN / 20).await;
            if self.places.available_permits() < self.max_calls {
                busy_at = Instant::now();
            }
        }
    }

    async fn pass(self, mut request: Request<Body>) -> Result<Response<Body>, Status> {
        let method = Method::at(request.uri().path());
        let caller = self.access.admit(request.headers()).map_err(|error| to_status(error.about(&method.service)))?;
        caller.check_method(method).map_err(to_status)?;
        let full = |_| Status::resource_exhausted("the server has as many open calls as it takes; try again shortly");
        let meter = Meter::new(&self.steps, self.places.try_acquire_owned().map_err(full)?);
        request.extensions_mut().insert(caller);
        request.extensions_mut().insert(self.jobs);
        // tonic would hand a cancelled upload to the service as if it were complete.
        let broken_off = |error: Status| Status::aborted(format!("the requests broke off: {}", error.message()));
        let request = request.map(|body| Arc::clone(&meter).requests(Body::new(body.map_err(broken_off))));
        let Ok(response) = self.routes.oneshot(request).await;
        Ok(response.map(|body| meter.responses(body)))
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
