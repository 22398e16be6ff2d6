//! A unit's history at one fineness.

use std::collections::BTreeMap;

use serde::Serialize;
use subcool_core::{DAY, HOUR, MINUTE, Millis, SECOND};
use subcool_incidents::UnitSystem;

use crate::rounded::Rounded;

/// Real readings, or what they came to in spans of one width. Spans with no readings have no entry.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Layer {
    /// 0 for real readings.
    width: Millis,
    start: Millis,
    tick: Millis,
    /// Each entry's time since the one before, or since `start`, in multiples of `tick`.
    steps: Vec<i64>,
    /// Each entry's state, as its letter.
    pub(super) states: String,
    /// The mean and the highest belief in a fault, in percent.
    pub(super) belief: Rounded,
    pub(super) peak: Rounded,
    pub(super) tracks: BTreeMap<String, Track>,
}

/// One point's values, for each entry of its layer.
#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Track {
    #[serde(skip)]
    pub unit: String,
    pub measured: Rounded,
    #[serde(skip_serializing_if = "Rounded::is_empty")]
    pub expected: Rounded,
    /// Half the width of the healthy band around `expected`.
    #[serde(skip_serializing_if = "Rounded::is_empty")]
    pub margin: Rounded,
    #[serde(skip_serializing_if = "Rounded::is_empty")]
    pub belief: Rounded,
    /// The least and the greatest reading.
    #[serde(skip_serializing_if = "Bounds::is_empty")]
    pub spread: Bounds,
    #[serde(skip_serializing_if = "Bounds::is_empty")]
    pub siblings: Bounds,
    /// How far the siblings were from what was expected of each.
    #[serde(skip_serializing_if = "Bounds::is_empty")]
    pub sibling_differences: Bounds,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Bounds([Rounded; 2]);

impl Bounds {
    pub(super) fn set(&mut self, index: usize, [low, high]: [f64; 2]) {
        self.0[0].set(index, low);
        self.0[1].set(index, high);
    }

    fn is_empty(&self) -> bool {
        self.0[0].is_empty()
    }
}

impl Layer {
    /// `times` rise.
    pub(super) fn new(width: Millis, times: &[Millis]) -> Self {
        let start = times.first().copied().unwrap_or_default();
        let is_on_grid = |tick: &Millis| times.iter().all(|time| (time - start) % tick == 0);
        let tick = [DAY, HOUR, MINUTE, SECOND].into_iter().find(is_on_grid).unwrap_or(1);
        let steps =
            times.iter().zip([start].iter().chain(times)).map(|(time, before)| (time - before) / tick).collect();
        Self { width, start, tick, steps, ..Self::default() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub(super) fn track(&mut self, point: &str, unit: &str) -> &mut Track {
        self.tracks.entry(point.to_owned()).or_insert_with(|| Track { unit: unit.to_owned(), ..Track::default() })
    }

    /// From SI.
    pub(crate) fn convert(&mut self, units: UnitSystem, atmosphere_kpa: Option<f64>) {
        for (point, track) in &mut self.tracks {
            let Some(unit) = units.unit_of(point, atmosphere_kpa) else { continue };
            track.unit = unit.symbol.to_owned();
            let levels = [&mut track.measured, &mut track.expected].into_iter();
            for level in levels.chain(&mut track.spread.0).chain(&mut track.siblings.0).flat_map(|it| &mut it.0) {
                *level = unit.convert(*level);
            }
            let differences = track.sibling_differences.0.iter_mut().chain([&mut track.margin]);
            for difference in differences.flat_map(|it| &mut it.0) {
                *difference = unit.convert(*difference) - unit.convert(0.0);
            }
        }
    }
}

impl Track {
    /// How much it has to tell: its mean distance from what was expected, in margins, or else its mean belief.
    pub(super) fn unrest(&self) -> Option<f64> {
        let mean = |values: &mut dyn Iterator<Item = f64>| {
            let (count, sum) = values.filter(|it| it.is_finite()).fold((0.0, 0.0), |(n, sum), it| (n + 1.0, sum + it));
            (count > 0.0).then(|| sum / count)
        };
        let distance = |index| ((self.measured.get(index) - self.expected.get(index)) / self.margin.get(index)).abs();
        mean(&mut (0..self.expected.0.len()).map(distance))
            .or_else(|| mean(&mut self.belief.0.iter().map(|it| it / 100.0)))
    }
}

/// A belief from 0 to 1 as a whole percentage.
pub(super) fn in_percent(belief: f32) -> f64 {
    f64::from(100.0 * belief).round()
}
