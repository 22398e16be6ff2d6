//! Averages each sensor over an episode's rows in fault. Averages name a fault more surely than single rows do.

use subcool_core::{HOUR, Result};
use subcool_hvac::Role;
use subcool_proto::{Episode, SensorTrend};
use subcool_table::{Column, Numbers, Table};

use super::refining::Vote;

/// Older rows fade with this much time in fault, so that the averages follow a fault that grows.
const MEMORY: f64 = 6.0 * HOUR as f64;
/// What is known of a sensor fades this many times as fast while it has no reading.
const FORGETTING: f64 = 20.0;
/// A sensor with less than this share of the episode's weight has no averages.
const MIN_SHARE: f64 = 0.2;
/// The least departure from the expected value that is a symptom, in healthy deviations.
pub(super) const SYMPTOM: f64 = 1.5;

/// One sensor's columns in the feature service's `levels`.
pub(super) struct Levels {
    pub sensor: String,
    pub unit: String,
    pub readings: Numbers,
    /// The expected value and one healthy deviation. `None` for a sensor with no model.
    pub model: Option<(Numbers, Numbers)>,
    frozen: Option<Numbers>,
    fluctuating: Option<Numbers>,
}

impl Levels {
    pub(super) fn split(table: &Table) -> Vec<Self> {
        let levels = |(column, readings): (&Column, &Numbers)| {
            let sensor = column.name.strip_prefix("reading_")?;
            let part = |part: &str| table.column(&format!("{part}_{sensor}"))?.as_numbers().cloned();
            Some(Self {
                sensor: sensor.to_owned(),
                unit: column.unit.clone(),
                readings: readings.clone(),
                model: part("expected").zip(part("deviation")),
                frozen: part("frozen"),
                fluctuating: part("fluctuating"),
            })
        };
        table.sensors().filter_map(levels).collect()
    }
}

/// Adds a row in fault, which stands for `observed` milliseconds, with the `vote` that a trained model gave it.
pub(super) fn absorb(episode: &mut Episode, levels: &[Levels], row: usize, observed: f64, vote: Vote) {
    let gain = (observed / MEMORY).min(0.2);
    let kept = 1.0 - gain;
    episode.weight = kept * episode.weight + gain;
    episode.trends.resize_with(levels.len(), SensorTrend::default);
    for (trend, levels) in episode.trends.iter_mut().zip(levels) {
        if trend.sensor.is_empty() || trend.unit.len() < levels.unit.len() {
            (trend.sensor, trend.unit) = (levels.sensor.clone(), levels.unit.clone());
        }
        let flag = |flags: &Option<Numbers>| flags.as_ref().map_or(0.0, |flags| flags[row]);
        trend.frozen = flag(&levels.frozen).max(kept * trend.frozen);
        trend.fluctuating = kept * trend.fluctuating + gain * flag(&levels.fluctuating);

        let reading = levels.readings[row];
        let (expected, deviation) = levels.model.as_ref().map_or((f64::NAN, f64::NAN), |it| (it.0[row], it.1[row]));
        let sums = [&mut trend.weight, &mut trend.reading, &mut trend.expected, &mut trend.deviation];
        if reading.is_nan() || (levels.model.is_some() && expected.is_nan()) {
            sums.into_iter().for_each(|sum| *sum *= 1.0 - (FORGETTING * gain).min(0.5));
            continue;
        }
        sums.into_iter().zip([1.0, reading, expected, deviation]).for_each(|(sum, it)| *sum = kept * *sum + gain * it);
        if levels.sensor == Role::Power.name() && !expected.is_nan() {
            *episode.extra_energy.get_or_insert(0.0) += (reading - expected) * observed / HOUR as f64;
        }
    }
    episode.votes.values_mut().for_each(|votes| *votes *= kept);
    if let Some((label, confidence)) = vote {
        *episode.votes.entry(label).or_default() += gain * confidence;
    }
}

/// Whether a row still shows over half of the episode's symptoms. At rare conditions that may be too little for a fault.
pub(super) fn shows_symptoms(episode: &Episode, levels: &[Levels], row: usize) -> bool {
    let beyond_half = |(trend, levels): (&SensorTrend, &Levels)| {
        let Averages { reading, expected, deviation, .. } = Averages::of(trend, episode);
        let usual = (reading - expected) / deviation;
        let now = (levels.readings[row] - levels.model.as_ref()?.0[row]) / deviation;
        (usual.abs() >= SYMPTOM && !now.is_nan()).then_some(usual * (now - usual / 2.0))
    };
    episode.trends.iter().zip(levels).filter_map(beyond_half).sum::<f64>() > 0.0
}

/// One sensor's averages over an episode. The first three are NaN where they are not known.
#[derive(Clone, Copy, Debug)]
pub(super) struct Averages {
    pub reading: f64,
    pub expected: f64,
    pub deviation: f64,
    /// Shares from 0 to 1.
    pub frozen: f64,
    pub fluctuating: f64,
}

impl Averages {
    pub(super) fn of(trend: &SensorTrend, episode: &Episode) -> Self {
        let per_weight = if trend.weight >= MIN_SHARE * episode.weight { 1.0 / trend.weight } else { f64::NAN };
        Self {
            reading: trend.reading * per_weight,
            expected: trend.expected * per_weight,
            deviation: trend.deviation * per_weight,
            frozen: trend.frozen,
            fluctuating: trend.fluctuating / episode.weight,
        }
    }
}

/// Episodes as they stood at some moments, to be named in one call.
#[derive(Default)]
pub(super) struct Snapshots {
    sensors: Vec<(String, Vec<Averages>)>,
    /// For each, the label that a trained model favours, and its share of the votes.
    pub favourites: Vec<Option<(String, f64)>>,
}

impl Snapshots {
    /// Gives the snapshot's number. All episodes of one baseline have the same sensors.
    pub(super) fn push(&mut self, episode: &Episode) -> usize {
        if self.favourites.is_empty() {
            self.sensors = episode.trends.iter().map(|trend| (trend.sensor.clone(), Vec::new())).collect();
        }
        for ((_, averages), trend) in self.sensors.iter_mut().zip(&episode.trends) {
            averages.push(Averages::of(trend, episode));
        }
        let favourite = episode.votes.iter().max_by(|a, b| a.1.total_cmp(b.1));
        self.favourites.push(favourite.map(|(label, votes)| (label.clone(), votes / episode.weight)));
        self.favourites.len() - 1
    }

    /// In the form that the diagnosis service takes, without the columns that say nothing.
    pub(super) fn to_table(&self) -> Result<Table> {
        let mut columns = vec![Column::numbers("row", vec![0.0; self.favourites.len()])];
        for (sensor, averages) in &self.sensors {
            let mut add = |part: &str, cell: fn(&Averages) -> f64, silent: fn(f64) -> bool| {
                if !averages.iter().map(cell).all(silent) {
                    columns.push(Column::numbers(
                        format!("{part}_{sensor}"),
                        averages.iter().map(cell).collect::<Vec<_>>(),
                    ));
                }
            };
            add("reading", |it| it.reading, f64::is_nan);
            add("expected", |it| it.expected, f64::is_nan);
            add("deviation", |it| it.deviation, f64::is_nan);
            add("frozen", |it| it.frozen, |share| share == 0.0);
            add("fluctuating", |it| it.fluctuating, |share| share == 0.0);
        }
        Table::new(columns)
    }
}
