//! The product's metrics. No label names a unit, a model or a caller, so a larger fleet makes no more series.

use std::sync::OnceLock;
use std::time::{Duration, Instant, SystemTime};

use opentelemetry::KeyValue;
use opentelemetry::metrics::{Counter, Gauge, Histogram, MeterProvider, UpDownCounter};
use opentelemetry_sdk::metrics::SdkMeterProvider;

use crate::side::Side;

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
    points: Counter<u64>,
    last_push: Gauge<f64>,
    newest_reading: Gauge<f64>,
    next_run: Gauge<f64>,
}

pub(super) fn start(provider: &SdkMeterProvider) {
    let meter = provider.meter("subcool");
    let durations = |name, description| {
        meter.f64_histogram(name).with_description(description).with_unit("s").with_boundaries(SECONDS.into()).build()
    };
    let moment = |name, description| meter.f64_gauge(name).with_description(description).with_unit("s").build();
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
        points: meter.u64_counter("subcool.fleet.points").with_description("Pushed readings stored").build(),
        last_push: moment("subcool.fleet.last_push", "When readings were last pushed"),
        newest_reading: moment("subcool.fleet.newest_reading", "The time that the last run's readings reached"),
        next_run: moment("subcool.fleet.next_run", "When a server's next run is due"),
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

/// Notes that `points` readings of `fleet` were pushed and stored just now.
pub fn note_pushed_readings(fleet: &str, points: usize) {
    if let Some(instruments) = INSTRUMENTS.get() {
        instruments.points.add(points as u64, &of_fleet(fleet));
        instruments.last_push.record(unix_seconds(), &of_fleet(fleet));
    }
}

/// Notes the time, in Unix milliseconds, that the readings of a run of `fleet` reached.
pub fn note_newest_reading(fleet: &str, millis: i64) {
    if let Some(instruments) = INSTRUMENTS.get() {
        instruments.newest_reading.record(millis as f64 / 1e3, &of_fleet(fleet));
    }
}

/// Notes that the next run of `fleet` is due after `wait`.
pub fn note_next_run(fleet: &str, wait: Duration) {
    if let Some(instruments) = INSTRUMENTS.get() {
        instruments.next_run.record(unix_seconds() + wait.as_secs_f64(), &of_fleet(fleet));
    }
}

fn of_fleet(fleet: &str) -> [KeyValue; 1] {
    [KeyValue::new("fleet", fleet.to_owned())]
}

fn unix_seconds() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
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
