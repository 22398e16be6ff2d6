//! One line on standard error for each event, with the id of the trace that it belongs to.

use std::fmt;
use std::time::SystemTime;

use opentelemetry::Context;
use opentelemetry::trace::TraceContextExt;
use opentelemetry_appender_tracing::layer::OpenTelemetryTracingBridge;
use opentelemetry_sdk::logs::SdkLoggerProvider;
use serde_json::{Map, Value};
use subcool_core::{Error, Result};
use tracing::field::{Field, Visit};
use tracing::level_filters::LevelFilter;
use tracing::{Event, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;

use super::settings::{LogFormat, TelemetrySettings};

pub(super) fn start(settings: &TelemetrySettings, export: Option<&SdkLoggerProvider>) -> Result<()> {
    // Libraries only ever warn: their detailed logs may print headers, and with them tokens.
    let libraries = settings.log_level.min(LevelFilter::WARN);
    let own = Targets::new().with_target("subcool", settings.log_level);
    let lines = tracing_subscriber::fmt::layer().event_format(settings.log_format).with_writer(std::io::stderr);
    let exported = export.map(|provider| OpenTelemetryTracingBridge::new(provider).with_filter(own.clone()));
    let subscriber = tracing_subscriber::registry().with(lines).with(exported).with(own.with_default(libraries));
    tracing::subscriber::set_global_default(subscriber).map_err(Error::internal)?;
    if settings.is_server {
        std::panic::set_hook(Box::new(|panic| tracing::error!(%panic, "a bug was hit")));
    }
    Ok(())
}

impl<S, N> FormatEvent<S, N> for LogFormat
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(&self, _: &FmtContext<'_, S, N>, mut line: Writer<'_>, event: &Event<'_>) -> fmt::Result {
        let (time, level) = (humantime::format_rfc3339_millis(SystemTime::now()), event.metadata().level());
        let mut fields = Fields::default();
        event.record(&mut fields);
        let span = Context::map_current(|call| call.span().span_context().clone());
        if span.is_valid() {
            fields.set("trace_id", span.trace_id().to_string());
            fields.set("span_id", span.span_id().to_string());
        }
        if *self == Self::Json {
            fields.set("time", time.to_string());
            fields.set("level", level.as_str());
            fields.set("target", event.metadata().target());
            return writeln!(line, "{}", Value::Object(fields.0));
        }
        let message = fields.0.shift_remove("message").unwrap_or_default();
        write!(line, "{time} {level} {}", message.as_str().unwrap_or_default().replace(char::is_control, " "))?;
        // Values are quoted as in JSON, so that a caller's text cannot forge a line.
        fields.0.iter().try_for_each(|(name, value)| write!(line, " {name}={value}"))?;
        writeln!(line)
    }
}

#[derive(Default)]
struct Fields(Map<String, Value>);

impl Fields {
    fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.0.insert(name.to_owned(), value.into());
    }
}

impl Visit for Fields {
    fn record_f64(&mut self, field: &Field, value: f64) {
        self.set(field.name(), value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.set(field.name(), value);
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.set(field.name(), value);
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.set(field.name(), format!("{value:?}"));
    }
}
