//! Pushed readings, as InfluxDB 2 takes them.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::http::header::CONTENT_ENCODING;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Extension, Json, Router};
use futures::TryStreamExt;
use serde::Deserialize;
use serde_json::json;
use subcool_core::{Error, ErrorKind, Result};
use subcool_live::{Inbox, MAX_BODY_BYTES, Precision, Receipt};
use subcool_runtime::{Caller, Right, note_pushed_readings};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::Failure;

/// The bodies of all open writes together. Clients try a write that is turned away again.
const BODY_BYTES_IN_FLIGHT: usize = 2 * MAX_BODY_BYTES;
const TIME_TO_SEND: Duration = Duration::from_secs(120);

struct Writes {
    inbox: Arc<Inbox>,
    memory: Semaphore,
}

/// Clients also send `org`, which means nothing here.
#[derive(Deserialize)]
struct Target {
    bucket: String,
    #[serde(default)]
    precision: Precision,
}

/// `POST /api/v2/write`, to be served behind the guard.
pub fn write_routes(inbox: Arc<Inbox>) -> Router {
    let writes = Writes { inbox, memory: Semaphore::new(BODY_BYTES_IN_FLIGHT) };
    Router::new().route("/api/v2/write", post(write)).with_state(Arc::new(writes))
}

async fn write(
    State(writes): State<Arc<Writes>>,
    Extension(caller): Extension<Caller>,
    target: Result<Query<Target>, QueryRejection>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Failure> {
    let Query(Target { bucket: fleet, precision }) = target.map_err(|error| Error::invalid(error.body_text()))?;
    caller.check(Right::Write, &fleet)?;
    writes.inbox.check_fleet(&fleet)?;
    let is_gzipped = match headers.get(CONTENT_ENCODING).map(|name| name.as_bytes().to_ascii_lowercase()).as_deref() {
        None | Some(b"identity") => false,
        Some(b"gzip") => true,
        Some(_) => return Err(Error::invalid("the only Content-Encoding taken is gzip").into()),
    };
    let received = tokio::time::timeout(TIME_TO_SEND, writes.receive(body)).await;
    let too_slow = |_| Error::new(ErrorKind::DeadlineExceeded, "the body did not arrive in time");
    let Some((body, _memory)) = received.map_err(too_slow)?? else {
        // Telegraf answers this status by halving its batch.
        let message = format!("one write may have at most {MAX_BODY_BYTES} bytes");
        let answer = Json(json!({ "code": "request too large", "message": message }));
        return Ok((StatusCode::PAYLOAD_TOO_LARGE, answer).into_response());
    };
    let Receipt { readings, refused, problems } = writes.inbox.write_lines(body.into(), is_gzipped, precision).await?;
    note_pushed_readings(&fleet, readings);
    if refused > 0 {
        let problems = problems.join("; ");
        let message = format!("partial write: {readings} readings are stored and {refused} lines refused: {problems}");
        return Err(Error::invalid(message).into());
    }
    Ok(StatusCode::NO_CONTENT.into_response())
}

impl Writes {
    /// The body and its share of memory, or `None` if it is too large.
    async fn receive(&self, body: Body) -> Result<Option<(Vec<u8>, SemaphorePermit<'_>)>> {
        let full = |_| Error::new(ErrorKind::Overloaded, "too many writes are open; send this one again");
        let (mut parts, mut bytes, mut memory) =
            (body.into_data_stream(), Vec::new(), self.memory.try_acquire_many(0).map_err(full)?);
        while let Some(part) = parts.try_next().await.map_err(Error::invalid)? {
            if bytes.len() + part.len() > MAX_BODY_BYTES {
                return Ok(None);
            }
            memory.merge(self.memory.try_acquire_many(part.len() as u32).map_err(full)?);
            bytes.extend_from_slice(&part);
        }
        Ok(Some((bytes, memory)))
    }
}
