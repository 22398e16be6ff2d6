//! What the charts of one unit draw.

mod days;
mod gaps;
mod layer;
mod span;
mod thinner;

use itertools::Itertools;
use serde::Serialize;
use subcool_core::{DAY, Millis, Result};
use subcool_incidents::UnitSystem;
use subcool_monitor::JudgedDay;
use subcool_proto::Findings;

pub(crate) use self::days::{Verdicts, with_derived_points};
use self::gaps::Gaps;
pub(crate) use self::layer::Layer;
pub use self::thinner::Thinner;
use crate::words::{difference_unit, sensor_name};

/// How much of a unit's history a page can afford.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Resolution {
    pub points: usize,
    /// Rows are pooled into at most this many.
    pub spans: usize,
    /// How much of the end of a stored history is drawn by the day, if not all, and by the hour.
    pub days: Option<Millis>,
    hours: Millis,
}

impl Resolution {
    const AMONG_MANY: Self = Self { points: 12, spans: 240, days: Some(182 * DAY), hours: 21 * DAY };
    const ALONE: Self = Self { points: usize::MAX, spans: 3000, days: None, hours: 400 * DAY };
    /// A served page asks for hours when it needs them.
    pub(crate) const SERVED: Self = Self { hours: 0, ..Self::ALONE };

    /// For each of this many units on one page.
    pub(crate) fn among(units: usize) -> Self {
        if units <= 4 { Self::ALONE } else { Self::AMONG_MANY }
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct History {
    timed: bool,
    /// The one with the verdicts, and perhaps a finer one.
    layers: Vec<Layer>,
    /// The most telling first.
    points: Vec<ChartedPoint>,
    points_left_out: usize,
    siblings: usize,
    evidence: Vec<Evidence>,
    #[serde(flatten)]
    gaps: Gaps,
}

#[derive(Clone, Debug, Serialize)]
struct ChartedPoint {
    key: String,
    name: String,
    unit: String,
    difference_unit: String,
}

/// How much one sensor counts in the verdict.
#[derive(Clone, Debug, Serialize)]
struct Evidence {
    sensor: String,
    weight: f32,
    reliability: f32,
    dependence: f32,
}

impl Thinner {
    /// For the unit at `place`, from 0, among those that one page will show.
    pub fn for_unit(place: usize) -> Self {
        Self::new(Resolution::among(place + 1).spans)
    }
}

impl History {
    /// `None` if there were no rows.
    pub(crate) fn of_rows(
        mut rows: Thinner,
        findings: &Findings,
        resolution: Resolution,
        units: UnitSystem,
    ) -> Option<Self> {
        rows.thin_to(resolution.spans);
        let history = Self::new(vec![rows.layer()], findings, resolution, units)?;
        Some(Self { timed: rows.untimed_rows == 0, gaps: rows.gaps, ..history })
    }

    /// `None` if there are no days.
    pub(crate) fn of_days(
        days: &[JudgedDay],
        siblings: &[&Verdicts],
        findings: &Findings,
        resolution: Resolution,
        units: UnitSystem,
    ) -> Result<Option<Self>> {
        let end = days.last().map_or(0, |it| it.day.start + DAY);
        let by_the_hour = &days[days.partition_point(|it| it.day.start < end - resolution.hours)..];
        let layers = vec![Layer::of_days(days, siblings)?, Layer::of_hours(by_the_hour)?];
        let mut gaps = Gaps::default();
        days.iter().for_each(|JudgedDay { day, .. }| gaps.note(day.first_time, day.last_time, day.interval));
        Ok(Self::new(layers, findings, resolution, units).map(|it| Self { siblings: siblings.len(), gaps, ..it }))
    }

    fn new(mut layers: Vec<Layer>, findings: &Findings, resolution: Resolution, units: UnitSystem) -> Option<Self> {
        layers.iter_mut().for_each(|layer| layer.convert(units, findings.atmosphere_kpa));
        let mut points = most_telling(layers.first().filter(|layer| !layer.is_empty())?, findings);
        let points_left_out = points.len().saturating_sub(resolution.points);
        points.truncate(resolution.points);
        for layer in &mut layers {
            layer.tracks.retain(|key, _| points.iter().any(|point| point.key == *key));
        }
        layers.retain(|layer| !layer.is_empty());
        let evidence = points.iter().filter_map(|point| findings.evidence.iter().find(|it| it.sensor == point.key));
        let evidence = evidence.map(|it| Evidence {
            sensor: sensor_name(&it.sensor),
            weight: it.weight as f32,
            reliability: it.reliability as f32,
            dependence: it.dependence as f32,
        });
        let evidence = evidence.collect();
        Some(Self { timed: true, layers, points, points_left_out, siblings: 0, evidence, gaps: Gaps::default() })
    }
}

/// First what the incidents name, the open ones before the rest, then what strays most, and last what is not judged.
fn most_telling(layer: &Layer, findings: &Findings) -> Vec<ChartedPoint> {
    let incidents = findings.incidents.iter().rev().sorted_by_key(|incident| incident.end_time.is_some());
    let named =
        incidents.flat_map(|it| [&it.point].into_iter().chain(it.symptoms.iter().map(|it| &it.sensor))).collect_vec();
    let drawn = layer.tracks.iter().filter(|(_, track)| !track.measured.is_empty());
    let ranked = drawn.map(|(key, track)| {
        let place = named.iter().position(|name| *name == key).unwrap_or(usize::MAX);
        (place, track.unrest().unwrap_or(-1.0), key, &track.unit)
    });
    let point = |(_, _, key, unit): (_, _, &String, &String)| ChartedPoint {
        key: key.clone(),
        name: sensor_name(key),
        unit: unit.clone(),
        difference_unit: difference_unit(unit),
    };
    ranked.sorted_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1))).map(point).collect()
}
