//! OTLP exporters, set up by the standard environment variables. They send in batches from threads of their own.

use std::path::Path;
use std::time::Duration;

use opentelemetry::KeyValue;
use opentelemetry_otlp::{LogExporter, MetricExporter, RetryPolicy, SpanExporter, WithHttpConfig, WithTonicConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::logs::SdkLoggerProvider;
use opentelemetry_sdk::metrics::SdkMeterProvider;
use opentelemetry_sdk::resource::{EnvResourceDetector, TelemetryResourceDetector};
use opentelemetry_sdk::trace::SdkTracerProvider;
use subcool_core::{Error, Result};
use tonic::transport::{Certificate, ClientTlsConfig};

use crate::keys::{read_certificates, unusable};

/// The specification's default for `OTEL_EXPORTER_OTLP_TIMEOUT`.
const EXPORT_TIMEOUT_MILLIS: u64 = 10_000;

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
                Transport::HttpBy(client) => {
                    builder.with_http().with_http_client(client).with_retry_policy(once).build()
                }
                Transport::Grpc => builder.with_tonic().with_retry_policy(once).build(),
                Transport::GrpcWithTls(tls) => {
                    builder.with_tonic().with_tls_config(*tls).with_retry_policy(once).build()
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
    HttpBy(reqwest::blocking::Client),
    Grpc,
    GrpcWithTls(Box<ClientTlsConfig>),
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
    // The exporters do not read this standard variable. `SSL_CERT_FILE` would replace the store's roots too.
    let authority = setting("CERTIFICATE").map(|file| read_certificates(Path::new(&file))).transpose()?;
    Ok(Some(match (setting("PROTOCOL").as_deref(), authority) {
        (None | Some("http/protobuf"), None) => Transport::Http,
        (None | Some("http/protobuf"), Some(pem)) => {
            let millis = setting("TIMEOUT").and_then(|text| text.parse().ok()).unwrap_or(EXPORT_TIMEOUT_MILLIS);
            Transport::HttpBy(client_trusting(&pem, Duration::from_millis(millis))?)
        }
        (Some("grpc"), _) if endpoint.starts_with("http://") => Transport::Grpc,
        (Some("grpc"), None) => Transport::GrpcWithTls(ClientTlsConfig::new().with_native_roots().into()),
        (Some("grpc"), Some(pem)) => {
            Transport::GrpcWithTls(ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem)).into())
        }
        (Some(other), _) => {
            return Err(Error::invalid(format!("the OTLP protocol `{other}` is not one of http/protobuf, grpc")));
        }
    }))
}

fn client_trusting(authority: &str, timeout: Duration) -> Result<reqwest::blocking::Client> {
    let roots = reqwest::Certificate::from_pem_bundle(authority.as_bytes()).map_err(unusable)?;
    // A blocking client may not be built on one of the runtime's threads.
    let built =
        std::thread::spawn(move || reqwest::blocking::Client::builder().tls_certs_only(roots).timeout(timeout).build());
    built.join().map_err(|_| Error::internal("cannot start the telemetry client"))?.map_err(unusable)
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
