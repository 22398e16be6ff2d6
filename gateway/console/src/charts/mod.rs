//! What the charts of one unit draw.

mod gaps;
mod layer;
mod span;
mod thinner;

use itertools::Itertools;
use serde::Serialize;
use subcool_incidents::UnitSystem;
use subcool_proto::Findings;

use self::gaps::Gaps;
pub use self::layer::Layer;
pub use self::thinner::Thinner;
use crate::words::{difference_unit, sensor_name};

/// How much of a unit's history a page can afford.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Resolution {
    pub spans: usize,
    pub points: usize,
}

impl Resolution {
    const AMONG_MANY: Self = Self { spans: 240, points: 12 };
    const ALONE: Self = Self { spans: 3000, points: usize::MAX };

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

    fn new(mut layers: Vec<Layer>, findings: &Findings, resolution: Resolution, units: UnitSystem) -> Option<Self> {
        layers.iter_mut().for_each(|layer| layer.convert(units));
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
