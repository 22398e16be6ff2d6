//! OTLP exporters, set up by the standard environment variables. They send in batches from threads of their own.

use opentelemetry::KeyValue;
use opentelemetry_otlp::{LogExporter, MetricExporter, RetryPolicy, SpanExporter, WithHttpConfig, WithTonicConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::logs::SdkLoggerProvider;
use opentelemetry_sdk::metrics::SdkMeterProvider;
use opentelemetry_sdk::resource::{EnvResourceDetector, TelemetryResourceDetector};
use opentelemetry_sdk::trace::SdkTracerProvider;
use subcool_core::{Error, Result};
use tonic::transport::ClientTlsConfig;

#[derive(Debug)]
pub(super) struct Providers {
    pub traces: Option<SdkTracerProvider>,
    pub metrics: Option<SdkMeterProvider>,
    pub logs: Option<SdkLoggerProvider>,
}

/// The exporter of one signal, if it is wanted. The three builders have the same methods but no trait in common.
///
/// Nothing is retried, so that a collector that is down holds up neither the queue nor a command's exit.
macro_rules! exporter {
    ($exporter:ty, $signal:literal) => {{
        let (builder, once) = (<$exporter>::builder(), RetryPolicy::disabled());
        transport($signal)?
            .map(|transport| match transport {
                Transport::Http => builder.with_http().with_retry_policy(once).build(),
                Transport::Grpc => builder.with_tonic().with_retry_policy(once).build(),
                Transport::GrpcWithTls => {
                    let tls = ClientTlsConfig::new().with_native_roots();
                    builder.with_tonic().with_tls_config(tls).with_retry_policy(once).build()
                }
            })
            .transpose()
            .map_err(|error| Error::invalid(format!("cannot export telemetry: {error}")))?
    }};
}

impl Providers {
    pub(super) fn from_environment(service: &str) -> Result<Self> {
        // Prometheus keeps replicas' counters apart by their instance.
        let instance = format!("{:016x}", rand::random::<u64>());
        let resource = || resource(service, &instance);
        Ok(Self {
            traces: exporter!(SpanExporter, "TRACES")
                .map(|it| SdkTracerProvider::builder().with_resource(resource()).with_batch_exporter(it).build()),
            metrics: exporter!(MetricExporter, "METRICS")
                .map(|it| SdkMeterProvider::builder().with_resource(resource()).with_periodic_exporter(it).build()),
            logs: exporter!(LogExporter, "LOGS")
                .map(|it| SdkLoggerProvider::builder().with_resource(resource()).with_batch_exporter(it).build()),
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.traces.is_none() && self.metrics.is_none() && self.logs.is_none()
    }
}

enum Transport {
    Http,
    Grpc,
    GrpcWithTls,
}

/// A signal is exported only to an endpoint that the user named.
fn transport(signal: &str) -> Result<Option<Transport>> {
    let is = |name: &str, value| variable(name).is_some_and(|set| set.eq_ignore_ascii_case(value));
    if is("OTEL_SDK_DISABLED", "true") || is(&format!("OTEL_{signal}_EXPORTER"), "none") {
        return Ok(None);
    }
    let setting = |name| {
        variable(&format!("OTEL_EXPORTER_OTLP_{signal}_{name}"))
            .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
    };
    let Some(endpoint) = setting("ENDPOINT") else { return Ok(None) };
    match setting("PROTOCOL").as_deref() {
        None | Some("http/protobuf") => Ok(Some(Transport::Http)),
        Some("grpc") if endpoint.starts_with("http://") => Ok(Some(Transport::Grpc)),
        Some("grpc") => Ok(Some(Transport::GrpcWithTls)),
        Some(other) => Err(Error::invalid(format!("the OTLP protocol `{other}` is not one of http/protobuf, grpc"))),
    }
}

fn resource(service: &str, instance: &str) -> Resource {
    let defaults =
        [("service.name", service), ("service.version", env!("CARGO_PKG_VERSION")), ("service.instance.id", instance)];
    Resource::builder_empty()
        .with_attributes(defaults.map(|(key, value)| KeyValue::new(key, value.to_owned())))
        .with_detectors(&[Box::new(TelemetryResourceDetector), Box::new(EnvResourceDetector::new())])
        .with_attributes(variable("OTEL_SERVICE_NAME").map(|name| KeyValue::new("service.name", name)))
        .build()
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
