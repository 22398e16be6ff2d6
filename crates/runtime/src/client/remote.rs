//! Sends a call to another process, and sends it again where that is safe.

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{self, Poll};
use std::time::Duration;

use bytes::Bytes;
use http::header::AUTHORIZATION;
use http::request::Parts;
use http::{Request, Response};
use http_body::Frame;
use http_body_util::{BodyExt, Full};
use opentelemetry::Context;
use subcool_store::{RETRY_SPAN, root_cause};
use tonic::body::Body;
use tonic::{Code, Status};
use tower::ServiceExt;

use super::patience::Attempts;
use super::replicas::{Replicas, Resolver};
use super::target::Target;
use crate::deadline::Deadline;
use crate::lock::lock;
use crate::method::Method;
use crate::telemetry::pass_on_trace;

/// Long enough to bridge the loss of one replica, and not an outage.
const FAILOVER_SPAN: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(super) struct Remote {
    target: Target,
    replicas: Replicas,
}

/// An attempt that another may follow.
struct Setback {
    status: Status,
    /// The requests, if the server cannot have seen any of them.
    unsent: Option<Body>,
}

impl From<Status> for Setback {
    fn from(status: Status) -> Self {
        Self { status, unsent: None }
    }
}

impl Remote {
    pub(super) fn new(target: Target, resolver: Resolver) -> Self {
        Self { target, replicas: Replicas::new(resolver) }
    }

    /// Any call is tried again while nothing of it has been sent, and a repeatable one even after that.
    pub(super) async fn send(self: Arc<Self>, request: Request<Body>) -> Result<Response<Body>, Status> {
        let (mut head, mut body) = request.into_parts();
        head.headers.extend(self.target.token.as_ref().and_then(|tokens| Some((AUTHORIZATION, tokens.header()?))));
        pass_on_trace(&mut head.headers);
        let mut copy = None;
        if Method::at(head.uri.path()).is_repeatable {
            body = Body::new(copy.insert(Full::new(body.collect().await?.to_bytes())).clone());
        }
        let mut attempts = Attempts::start();
        loop {
            let Setback { status, unsent } = match self.attempt(head.clone(), body, copy.is_some()).await {
                Ok(response) => return Ok(response),
                Err(setback) => setback,
            };
            let Some(again) = unsent.or_else(|| copy.clone().map(Body::new)) else { return Err(status) };
            // A frozen replica takes a while to show, and another may still answer.
            let has_spare = status.code() == Code::Unavailable && self.replicas.has_a_sound_one();
            if !attempts.pause_within(if has_spare { RETRY_SPAN } else { FAILOVER_SPAN }).await {
                return Err(status);
            }
            tracing::debug!(cause = status.message(), "retrying a call");
            body = again;
        }
    }

    async fn attempt(self: &Arc<Self>, mut head: Parts, body: Body, whole: bool) -> Result<Response<Body>, Setback> {
        let replica = match self.replicas.pick(&self.target).await {
            Ok(replica) => replica,
            Err(status) => return Err(Setback { status, unsent: Some(body) }),
        };
        if let Some(deadline) = Context::map_current(|call| call.get::<Deadline>().copied()) {
            deadline.pass_on(&mut head.headers);
        }
        let loan = Arc::new(Mutex::new(Some(body)));
        let lent = Lent { loan: Arc::clone(&loan), taken: None, call: Context::current() };
        // Calls queue for a connection one by one, and each would wait out its own timeout on a host that is gone.
        let recalled = async {
            replica.failure.notified().await;
            lock(&loan).take()
        };
        let response = tokio::select! {
            sent = replica.channel.clone().oneshot(Request::from_parts(head, Body::new(lent))) => sent.map_err(|error| {
                replica.mark_failed();
                Setback { status: self.unavailable(&root_cause(&error)), unsent: lock(&loan).take() }
            })?,
            Some(body) = recalled => {
                return Err(Setback { status: self.unavailable("its connection failed"), unsent: Some(body) });
            }
        };
        if let Some(status) = Status::from_header_map(response.headers()) {
            return if status.code() == Code::ResourceExhausted { Err(status.into()) } else { Ok(response) };
        }

        // A server sends its status in trailers, so an error in the body is always the transport's.
        let (remote, (head, body)) = (Arc::clone(self), response.into_parts());
        let body = body.map_err(move |error| {
            replica.mark_failed();
            remote.unavailable(&root_cause(&error))
        });
        Ok(Response::from_parts(head, if whole { Body::new(body.collect().await?) } else { Body::new(body) }))
    }

    fn unavailable(&self, cause: &str) -> Status {
        Status::unavailable(format!("cannot reach {}: {cause}", self.target.url.to_string().trim_end_matches('/')))
    }
}

/// Requests that the lender can take back until the connection first reads them.
struct Lent {
    loan: Arc<Mutex<Option<Body>>>,
    taken: Option<Body>,
    /// The connection's own task reads the requests, and making them may take further calls.
    call: Context,
}

impl http_body::Body for Lent {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let Self { loan, taken, call } = self.get_mut();
        if taken.is_none() {
            *taken = lock(loan).take();
        }
        let _entered = call.clone().attach();
        match taken {
            Some(body) => Pin::new(body).poll_frame(task),
            None => Poll::Ready(Some(Err(Status::cancelled("the call went to another replica")))),
        }
    }

    fn is_end_stream(&self) -> bool {
        self.taken.as_ref().is_some_and(Body::is_end_stream)
    }
}
