//! The product's metrics. No label names a unit, a model or a caller, so a larger fleet makes no more series.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use opentelemetry::KeyValue;
use opentelemetry::metrics::{Counter, Histogram, MeterProvider, UpDownCounter};
use opentelemetry_sdk::metrics::SdkMeterProvider;

use crate::call::Side;

/// From a step on one row to a long training.
const SECONDS: [f64; 16] =
    [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 30.0, 120.0, 600.0, 3600.0];

static INSTRUMENTS: OnceLock<Instruments> = OnceLock::new();

struct Instruments {
    served: Histogram<f64>,
    called: Histogram<f64>,
    queued: UpDownCounter<i64>,
    rows: Counter<u64>,
    incidents: Counter<u64>,
}

pub(super) fn start(provider: &SdkMeterProvider) {
    let meter = provider.meter("subcool");
    let durations = |name, description| {
        meter.f64_histogram(name).with_description(description).with_unit("s").with_boundaries(SECONDS.into()).build()
    };
    // Every process reports this one even when idle, so that silence means trouble.
    let started = Instant::now();
    let uptime = meter.f64_observable_gauge("process.uptime").with_unit("s");
    uptime.with_callback(move |gauge| gauge.observe(started.elapsed().as_secs_f64(), &[])).build();
    INSTRUMENTS.get_or_init(|| Instruments {
        served: durations("rpc.server.call.duration", "Calls served, from the network or in memory"),
        called: durations("rpc.client.call.duration", "Calls made to other processes, retries included"),
        queued: meter.i64_up_down_counter("subcool.queue.waiting").with_description("Tasks waiting for a core").build(),
        rows: meter.u64_counter("subcool.rows").with_description("Rows given a state").build(),
        incidents: meter.u64_counter("subcool.incidents").with_description("Incidents opened").build(),
    });
}

/// Counts rows that were given `state`.
pub fn count_rows(state: &'static str, rows: usize) {
    if let Some(instruments) = INSTRUMENTS.get() {
        instruments.rows.add(rows as u64, &[KeyValue::new("state", state)]);
    }
}

/// Counts one newly opened incident.
pub fn count_incident(fault: &str) {
    if let Some(instruments) = INSTRUMENTS.get() {
        instruments.incidents.add(1, &[KeyValue::new("fault", fault.to_owned())]);
    }
}

pub(super) fn count_call(side: Side, time: Duration, labels: &[KeyValue]) {
    if let Some(Instruments { served, called, .. }) = INSTRUMENTS.get() {
        if side == Side::Client { called } else { served }.record(time.as_secs_f64(), labels);
    }
}

/// Counts as one waiting task for as long as it lives.
pub(crate) struct Queued(&'static str);

impl Queued {
    pub(crate) fn in_lane(lane: &'static str) -> Self {
        let queued = Self(lane);
        queued.add(1);
        queued
    }

    fn add(&self, tasks: i64) {
        if let Some(instruments) = INSTRUMENTS.get() {
            instruments.queued.add(tasks, &[KeyValue::new("lane", self.0)]);
        }
    }
}

impl Drop for Queued {
    fn drop(&mut self) {
        self.add(-1);
    }
}
