//! One RPC from its request to its last trailer, at either end of a hop.
//!
//! A stream outlives the future that returns its headers, and most jobs do all their work in that stream. So a call
//! wraps both, and every poll of either runs under its deadline, in its trace and behind a panic boundary.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::task::{self, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, Request, Response};
use http_body::Frame;
use opentelemetry::Context;
use opentelemetry::context::FutureExt;
use tokio::time::{Sleep, sleep_until};
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;
use tonic::body::Body;

use crate::deadline::Deadline;
use crate::side::Side;
use crate::telemetry::CallRecord;

/// Keeps `future` in the current call's trace and under its deadline, though it is spawned as a task of its own.
pub fn in_this_call<F: Future>(future: F) -> impl Future<Output = F::Output> {
    future.with_current_context()
}

/// Starts `task` in the current call, on any thread. It runs for as long as its result is wanted.
pub fn spawn<T: Send + 'static, Task: Future<Output = subcool_core::Result<T>> + Send + 'static>(
    task: Task,
) -> impl Future<Output = subcool_core::Result<T>> + use<T, Task> {
    let running = AbortOnDropHandle::new(tokio::spawn(in_this_call(task)));
    async { running.await.map_err(subcool_core::Error::internal)? }
}

pub(crate) struct Call {
    side: Side,
    context: Context,
    timer: Option<Pin<Box<Sleep>>>,
    record: Option<CallRecord>,
}

impl Call {
    pub(crate) fn start(side: Side, request: &Request<Body>, parent: Context, timeout: Option<Duration>) -> Self {
        let deadline = Deadline::earliest(&parent, request.headers(), timeout);
        let mut context = match deadline {
            Some(deadline) => parent.with_value(deadline),
            None => parent,
        };
        let record = CallRecord::start(side, request.uri().path(), &mut context);
        Self { side, context, timer: deadline.map(|deadline| Box::pin(sleep_until(deadline.0))), record }
    }

    pub(crate) async fn run(
        mut self,
        response: impl Future<Output = Result<Response<Body>, Status>>,
    ) -> Response<Body> {
        let mut response = pin!(response);
        let outcome = poll_fn(|task| self.guard(task, |task| response.as_mut().poll(task))).await;
        let response = outcome.flatten().unwrap_or_else(Status::into_http);
        if response.headers().contains_key(Status::GRPC_STATUS) {
            self.end(|| Status::from_header_map(response.headers()));
            return response;
        }
        response.map(|body| Body::new(Responses { call: self, body: Some(body) }))
    }

    fn guard<T>(
        &mut self,
        task: &mut task::Context<'_>,
        poll: impl FnOnce(&mut task::Context<'_>) -> Poll<T>,
    ) -> Poll<Result<T, Status>> {
        if self.timer.as_mut().is_some_and(|timer| timer.as_mut().poll(task).is_ready()) {
            return Poll::Ready(Err(Status::deadline_exceeded("the call's deadline passed, and its work was stopped")));
        }
        let _entered = self.context.clone().attach();
        match catch_unwind(AssertUnwindSafe(|| poll(task))) {
            Ok(polled) => polled.map(Ok),
            Err(_) => Poll::Ready(Err(Status::internal("the call hit a bug in Subcool; the log says where"))),
        }
    }

    fn end(&mut self, status: impl FnOnce() -> Option<Status>) {
        if let Some(record) = self.record.take() {
            record.end(&self.context, &status().unwrap_or_else(|| Status::unknown("the peer sent no status")));
        }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.end(|| Some(Status::cancelled("the caller left")));
    }
}

struct Responses {
    call: Call,
    /// Dropped as soon as the call ends, which cancels whatever still works for it.
    body: Option<Body>,
}

impl http_body::Body for Responses {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let Self { call, body } = self.get_mut();
        let Some(open) = body else { return Poll::Ready(None) };
        let cut_off = || Err(Status::unavailable("the response ended with no status"));
        let frame = ready!(call.guard(task, |task| Pin::new(open).poll_frame(task)));
        let last = match frame.and_then(|frame| frame.unwrap_or_else(cut_off)) {
            Ok(frame) if frame.is_data() => return Poll::Ready(Some(Ok(frame))),
            Ok(trailers) => {
                call.end(|| trailers.trailers_ref().and_then(Status::from_header_map));
                Ok(trailers)
            }
            Err(status) => {
                call.end(|| Some(status.clone()));
                // On the wire an error would reset the stream and lose the status.
                if call.side == Side::Server { as_trailers(&status) } else { Err(status) }
            }
        };
        *body = None;
        Poll::Ready(Some(last))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_none()
    }
}

fn as_trailers(status: &Status) -> Result<Frame<Bytes>, Status> {
    let mut trailers = HeaderMap::new();
    status.add_header(&mut trailers)?;
    Ok(Frame::trailers(trailers))
}
