//! How long a cloud store may keep a request waiting.
//!
//! What counts is silence, and not the time that a transfer takes. Requests are sent again by `object_store` alone,
//! until a span of time is up, so callers need no retries of their own.

use std::fmt::Display;
use std::io;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use futures::stream;
use http_body_util::{BodyExt, StreamBody};
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpResponseBody, HttpService,
    ReqwestConnector,
};
use object_store::{BackoffConfig, ClientOptions, RetryConfig};
use tokio::time::timeout;

/// No new attempt starts after this long. With the last attempt, that makes about a minute.
pub const RETRY_SPAN: Duration = Duration::from_secs(50);

/// An attempt ends when the other side has said nothing for this long.
pub const LONGEST_SILENCE: Duration = Duration::from_secs(20);

/// An upload's progress cannot be seen, so it gets the time that it would need at this many bytes a second.
const SLOWEST_UPLOAD: f64 = 128e3;

const NOTICE_INTERVAL: Duration = Duration::from_secs(15);

/// Logs what the process waits for. Many requests wait together, so all but one in a while are left out.
pub fn say_waiting(what: impl Display, cause: impl Display) {
    static LAST_NOTICE: Mutex<Option<Instant>> = Mutex::new(None);
    let mut last = LAST_NOTICE.lock().unwrap_or_else(PoisonError::into_inner);
    if last.is_none_or(|time| time.elapsed() >= NOTICE_INTERVAL) {
        *last = Some(Instant::now());
        tracing::warn!("waiting up to a minute for {what}: {cause}");
    }
}

/// The limits of one backend's requests.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patience {
    pub retry_span: Duration,
    pub silence: Duration,
}

impl Patience {
    pub(crate) const USUAL: Self = Self { retry_span: RETRY_SPAN, silence: LONGEST_SILENCE };

    pub(crate) fn client_options() -> ClientOptions {
        ClientOptions::new().with_timeout_disabled()
    }

    pub(crate) fn retries(self) -> RetryConfig {
        let backoff = BackoffConfig { max_backoff: self.silence / 8, ..BackoffConfig::default() };
        RetryConfig { backoff, max_retries: usize::MAX, retry_timeout: self.retry_span }
    }
}

impl HttpConnector for Patience {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(Watched { client: ReqwestConnector::default().connect(options)?, silence: self.silence }))
    }
}

#[derive(Debug)]
struct Watched {
    client: HttpClient,
    silence: Duration,
}

#[async_trait]
impl HttpService for Watched {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        // The rest of the URL may hold a signature.
        let server = format!("the store at {}", request.uri().authority().map_or("", |it| it.as_str()));
        let limit = self.silence + Duration::from_secs_f64(request.body().content_length() as f64 / SLOWEST_UPLOAD);
        let answer = timeout(limit, self.client.execute(request)).await.unwrap_or_else(|_| Err(silent_for(limit)));
        let response = answer.map_err(|error| repeatable(&server, error))?;
        if response.status().is_server_error() {
            say_waiting(&server, format_args!("it answered {}", response.status()));
        }
        Ok(response.map(|body| watch(body, self.silence, server)))
    }
}

fn watch(body: HttpResponseBody, silence: Duration, server: String) -> HttpResponseBody {
    let frames = stream::unfold((body, server), move |(mut body, server)| async move {
        let frame = timeout(silence, body.frame()).await.unwrap_or_else(|_| Some(Err(silent_for(silence))))?;
        Some((frame.map_err(|error| repeatable(&server, error)), (body, server)))
    });
    HttpResponseBody::new(StreamBody::new(futures::StreamExt::fuse(frames)))
}

fn silent_for(time: Duration) -> HttpError {
    let cause = io::Error::new(io::ErrorKind::TimedOut, format!("it said nothing for {} s", time.as_secs()));
    HttpError::new(HttpErrorKind::Timeout, cause)
}

/// `object_store` would not send a create-only write twice. Here that is safe: the second finds the name taken.
fn repeatable(server: &str, error: HttpError) -> HttpError {
    use HttpErrorKind::{Connect, Interrupted, Request, Timeout};
    if !matches!(error.kind(), Connect | Request | Timeout | Interrupted) {
        return error;
    }
    let cause = root_cause(&error);
    say_waiting(server, &cause);
    HttpError::new(Request, io::Error::other(cause))
}

/// The innermost cause of a transport error, whose outer layers say only that a request failed.
pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}
