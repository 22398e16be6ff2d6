//! The facts about one unit, gathered chunk by chunk.

use std::collections::HashMap;

use chrono::{DateTime, SecondsFormat};
use itertools::Itertools;
use serde_json::{Value, json};
use subcool_core::Millis;
use subcool_hvac::Equipment;
use subcool_incidents::UnitSystem;
use subcool_ingest::{Report, SensorReport, UnitReadings, UsUnit};
use subcool_proto::{ListDetectableFaultsRequest, ListDetectableFaultsResponse};

/// The units that readings are shown in, at a site with this air pressure.
#[derive(Clone, Copy)]
pub(super) struct ShownUnits {
    pub system: UnitSystem,
    pub atmosphere_kpa: Option<f64>,
}

impl ShownUnits {
    /// `None` where readings are shown as they are.
    pub(super) fn of(self, sensor: &str) -> Option<UsUnit> {
        self.system.unit_of(sensor, self.atmosphere_kpa)
    }
}

pub(super) struct Summary {
    pub name: String,
    pub equipment: Equipment,
    pub report: Report,
    pub rows: usize,
    pub timeline: Option<Timeline>,
    pub faults: ListDetectableFaultsResponse,
    ranges: HashMap<String, Range>,
    units: ShownUnits,
}

pub(super) struct Timeline {
    pub start: Millis,
    pub end: Millis,
    /// The median step between rows.
    pub interval: Option<Millis>,
    /// Steps of more than one and a half intervals.
    pub gaps: usize,
    /// Its length, and the time of the row before it.
    pub longest_gap: Option<(Millis, Millis)>,
}

#[derive(Clone)]
pub(super) struct Range {
    pub unit: String,
    pub lowest: f64,
    pub highest: f64,
    pub readings: usize,
}

impl Summary {
    pub(super) fn new(first: &UnitReadings, units: ShownUnits) -> Self {
        Self {
            name: first.name.clone(),
            equipment: first.table.equipment(),
            report: Report::default(),
            rows: 0,
            timeline: None,
            faults: ListDetectableFaultsResponse::default(),
            ranges: HashMap::new(),
            units,
        }
    }

    pub(super) fn add(&mut self, series: UnitReadings) {
        self.rows += series.table.rows();
        self.report.absorb(series.report);
        if let Some(times) = series.table.time().filter(|times| !times.is_empty()) {
            self.timeline.get_or_insert_with(|| Timeline::starting(times)).extend(times);
        }
        for (column, readings) in series.table.sensors() {
            let empty =
                Range { unit: column.unit.clone(), lowest: f64::INFINITY, highest: f64::NEG_INFINITY, readings: 0 };
            self.ranges.entry(column.name.clone()).or_insert(empty).extend(readings);
        }
    }

    /// Each sensor, with its range in the units asked for.
    pub(super) fn sensors(&self) -> impl Iterator<Item = (&SensorReport, Range)> {
        self.report.sensors.iter().map(|sensor| {
            let range = self.ranges[&sensor.name].clone();
            let Some(unit) = self.units.of(&sensor.name) else {
                return (sensor, range);
            };
            let (lowest, highest) = (unit.convert(range.lowest), unit.convert(range.highest));
            (sensor, Range { unit: unit.symbol.to_owned(), lowest, highest, ..range })
        })
    }

    pub(super) fn faults_request(&self) -> ListDetectableFaultsRequest {
        ListDetectableFaultsRequest {
            sensors: self.report.sensors.iter().filter_map(|sensor| Some(sensor.point?.to_string())).collect(),
            kind: self.equipment.kind.map(|kind| kind.to_string()).unwrap_or_default(),
            refrigerant: self.equipment.refrigerant.map(|name| name.to_string()).unwrap_or_default(),
            ..Default::default()
        }
    }

    pub(super) fn to_json(&self) -> Value {
        let seconds = |span: Millis| span as f64 / 1e3;
        let instant =
            |time| DateTime::from_timestamp_millis(time).map(|it| it.to_rfc3339_opts(SecondsFormat::AutoSi, true));
        let sensor = |(sensor, range): (&SensorReport, Range)| {
            json!({
                "column": sensor.header,
                "name": sensor.name,
                "role": sensor.point.map(|point| point.to_string()),
                "source_unit": sensor.source_unit,
                "unit": range.unit,
                "lowest": range.lowest,
                "highest": range.highest,
                "missing": self.rows - range.readings,
                "dropped": sensor.dropped,
                "held": sensor.held,
                "hold_limit_seconds": (sensor.held > 0).then(|| seconds(sensor.hold_limit)),
            })
        };
        let (report, timeline) = (&self.report, self.timeline.as_ref());
        let faults = self.faults.faults.iter();
        json!({
            "name": self.name,
            "files": report.files,
            "kind": self.equipment.kind.map(|kind| kind.to_string()),
            "refrigerant": self.equipment.refrigerant.map(|name| name.to_string()),
            "input_rows": report.input_rows,
            "rows": self.rows,
            "start": timeline.and_then(|it| instant(it.start)),
            "end": timeline.and_then(|it| instant(it.end)),
            "interval_seconds": timeline.and_then(|it| it.interval).map(seconds),
            "gaps": timeline.map_or(0, |it| it.gaps),
            "longest_gap_seconds": timeline.and_then(|it| it.longest_gap).map(|(length, _)| seconds(length)),
            "garbled_times": report.garbled_times,
            "stray_rows": report.stray_rows,
            "repeated_rows": report.repeated_rows,
            "conflicting_times": report.conflicting_times,
            "sensors": self.sensors().map(sensor).collect_vec(),
            "unused": report.unused.iter().map(|(column, why)| json!({ "column": column, "reason": why })).collect_vec(),
            "derived_sensors": self.faults.derived_sensors,
            "faults": faults
                .map(|it| json!({ "fault": it.fault, "detectable": it.detectable, "seen_by": it.seen_by, "missing": it.missing }))
                .collect_vec(),
            "notes": report.warnings(),
            "mapping_errors": report.mapping_errors,
        })
    }
}

impl Timeline {
    fn starting(times: &[Millis]) -> Self {
        let mut steps = times.iter().tuple_windows().map(|(before, after)| after - before).collect_vec();
        let middle = steps.len().checked_sub(1).map(|last| last / 2);
        let interval = middle.map(|middle| *steps.select_nth_unstable(middle).1);
        Self { start: times[0], end: times[0], interval, gaps: 0, longest_gap: None }
    }

    fn extend(&mut self, times: &[Millis]) {
        for &time in times {
            let step = time - self.end;
            if self.interval.is_some_and(|interval| 2 * step > 3 * interval) {
                self.gaps += 1;
                self.longest_gap = self.longest_gap.max(Some((step, self.end)));
            }
            self.end = time;
        }
    }
}

impl Range {
    fn extend(&mut self, readings: &[f64]) {
        let widen = |(lowest, highest, count): (f64, f64, usize), &reading: &f64| {
            (lowest.min(reading), highest.max(reading), count + usize::from(!reading.is_nan()))
        };
        (self.lowest, self.highest, self.readings) =
            readings.iter().fold((self.lowest, self.highest, self.readings), widen);
    }
}
