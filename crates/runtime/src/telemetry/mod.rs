//! Traces, metrics and logs. Until [`Telemetry::start`] turns them on, they cost a check of a flag.

mod export;
mod logs;
mod metrics;
mod settings;
mod trace;

use std::sync::mpsc;
use std::time::Duration;

use export::Providers;
pub(crate) use metrics::Queued;
pub use metrics::{count_incident, count_rows, note_newest_reading, note_next_run, note_pushed_readings};
pub use settings::{LogFormat, TelemetrySettings};
use subcool_core::Result;
pub use trace::in_span;
pub(crate) use trace::{CallRecord, callers_trace, pass_on_trace};

/// The longest that a process waits at its end for a collector that does not answer.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(1);

/// The process's telemetry.
#[derive(Debug)]
pub struct Telemetry(Providers);

impl Telemetry {
    /// Logs to standard error, and exports each signal that has an OTLP endpoint. Call it once, in a Tokio runtime.
    pub fn start(settings: &TelemetrySettings) -> Result<Self> {
        let providers = Providers::from_environment(&settings.service)?;
        logs::start(settings, providers.logs.as_ref())?;
        if let Some(provider) = &providers.metrics {
            metrics::start(provider);
        }
        if settings.is_server || !providers.is_empty() {
            trace::start(providers.traces.as_ref());
        }
        Ok(Self(providers))
    }

    /// Sends what is still buffered.
    pub async fn finish(self) {
        let Providers { traces, metrics, logs } = self.0;
        let (unfinished, all_finished) = mpsc::channel::<()>();
        // Plain threads, which unlike the runtime's may be left behind when the process exits.
        let flush = |shut_down: Box<dyn FnOnce() + Send>| {
            let unfinished = unfinished.clone();
            std::thread::spawn(move || (shut_down(), drop(unfinished)));
        };
        traces.into_iter().for_each(|provider| flush(Box::new(move || _ = provider.shutdown())));
        metrics.into_iter().for_each(|provider| flush(Box::new(move || _ = provider.shutdown())));
        logs.into_iter().for_each(|provider| flush(Box::new(move || _ = provider.shutdown())));
        drop(unfinished);
        _ = tokio::task::spawn_blocking(move || all_finished.recv_timeout(FLUSH_TIMEOUT)).await;
    }
}
