//! Spans, and the W3C headers that join them across processes.

use std::sync::OnceLock;
use std::time::Instant;

use http::{HeaderMap, HeaderName, HeaderValue};
use opentelemetry::context::FutureExt;
use opentelemetry::propagation::{Extractor, Injector, TextMapPropagator};
use opentelemetry::trace::{self, SpanKind, TraceContextExt, Tracer, TracerProvider};
use opentelemetry::{Context, KeyValue};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::{SdkTracer, SdkTracerProvider};
use subcool_core::Result;
use tonic::{Code, Status};

use super::metrics::count_call;
use crate::method::Method;
use crate::side::Side;

/// The names that gRPC gives its status codes, by number.
const CODE_NAMES: [&str; 17] = [
    "OK",
    "CANCELLED",
    "UNKNOWN",
    "INVALID_ARGUMENT",
    "DEADLINE_EXCEEDED",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED",
    "FAILED_PRECONDITION",
    "ABORTED",
    "OUT_OF_RANGE",
    "UNIMPLEMENTED",
    "INTERNAL",
    "UNAVAILABLE",
    "DATA_LOSS",
    "UNAUTHENTICATED",
];

static TRACER: OnceLock<SdkTracer> = OnceLock::new();

/// With no provider, spans go nowhere but still give logs their trace ids.
pub(super) fn start(provider: Option<&SdkTracerProvider>) {
    TRACER.get_or_init(|| provider.cloned().unwrap_or_else(|| SdkTracerProvider::builder().build()).tracer("subcool"));
}

/// Runs `work` in a span called `name`, so that all its calls are in one trace.
pub async fn in_span<T>(name: String, work: impl Future<Output = Result<T>>) -> Result<T> {
    let Some(tracer) = TRACER.get() else { return work.await };
    let context = Context::current_with_span(tracer.start(name));
    let outcome = work.with_context(context.clone()).await;
    if let Err(error) = &outcome {
        context.span().set_status(trace::Status::error(error.to_string()));
    }
    context.span().end();
    outcome
}

/// The span, the measurement and the log line of one call.
pub(crate) struct CallRecord {
    side: Side,
    method: &'static str,
    started: Instant,
}

impl CallRecord {
    /// Opens the call's span in `context`, unless telemetry is off.
    pub(crate) fn start(side: Side, path: &str, context: &mut Context) -> Option<Self> {
        let tracer = TRACER.get()?;
        let method = Method::at(path).name.as_str();
        let kind = match side {
            Side::Client => SpanKind::Client,
            Side::Server => SpanKind::Server,
            Side::InMemory => SpanKind::Internal,
        };
        *context = context.with_span(tracer.span_builder(method).with_kind(kind).start_with_context(tracer, context));
        Some(Self { side, method, started: Instant::now() })
    }

    pub(crate) fn end(self, context: &Context, status: &Status) {
        let (Self { side, method, started }, code) = (self, CODE_NAMES[status.code() as usize]);
        let labels = [
            KeyValue::new("rpc.system.name", "grpc"),
            KeyValue::new("rpc.method", method),
            KeyValue::new("rpc.response.status_code", code),
            KeyValue::new("network.transport", if side == Side::InMemory { "inproc" } else { "tcp" }),
        ];
        let time = started.elapsed();
        count_call(side, time, &labels);

        let is_fault = matches!(status.code(), Code::Unknown | Code::Internal | Code::Unavailable | Code::DataLoss);
        if side == Side::Server {
            let _entered = context.clone().attach();
            let (seconds, cause) = (time.as_secs_f64(), status.message());
            match status.code() {
                Code::Ok => tracing::debug!(method, code, seconds, "call served"),
                _ if is_fault => tracing::warn!(method, code, seconds, cause, "call failed"),
                _ => tracing::info!(method, code, seconds, cause, "call refused or abandoned"),
            }
        }

        let span = context.span();
        span.set_attributes(labels);
        if is_fault || status.code() == Code::DeadlineExceeded {
            span.set_status(trace::Status::error(status.message().to_owned()));
        }
        span.end();
    }
}

/// The trace that a request says it belongs to.
pub(crate) fn callers_trace(headers: &HeaderMap) -> Context {
    TraceContextPropagator::new().extract_with_context(&Context::new(), &Headers(headers))
}

/// Names the current span in a request.
pub(crate) fn pass_on_trace(headers: &mut HeaderMap) {
    TraceContextPropagator::new().inject(&mut Headers(headers));
}

struct Headers<Map>(Map);

impl Extractor for Headers<&HeaderMap> {
    fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.to_str().ok()
    }

    fn keys(&self) -> Vec<&str> {
        self.0.keys().map(HeaderName::as_str).collect()
    }
}

impl Injector for Headers<&mut HeaderMap> {
    fn set(&mut self, key: &str, value: String) {
        self.0.extend(HeaderName::try_from(key).ok().zip(HeaderValue::try_from(value).ok()));
    }
}
