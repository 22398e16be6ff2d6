//! Averages each sensor over an episode's rows in fault. Averages name a fault more surely than single rows do.

use subcool_core::HOUR;
use subcool_proto::{Episode, SensorTrend, Vote};

use super::levels::Levels;
use super::tuning::{FORGETTING, MEMORY, MIN_SHARE, MIN_VISIBLE, RIPE, SYMPTOM};

/// One sensor's averages over an episode. They are NaN where they are not known.
#[derive(Clone, Copy, Debug)]
pub(super) struct Averages {
    pub reading: f64,
    pub expected: f64,
    pub deviation: f64,
}

impl Averages {
    pub(super) fn of(trend: &SensorTrend, episode: &Episode) -> Self {
        let per_weight = if trend.weight >= MIN_SHARE * episode.weight { 1.0 / trend.weight } else { f64::NAN };
        let [reading, expected, deviation] =
            [trend.reading, trend.expected, trend.deviation].map(|sum| sum * per_weight);
        Self { reading, expected, deviation }
    }

    /// How many deviations the reading is from the expected one, if that makes it a symptom.
    pub(super) fn symptom(self) -> Option<f64> {
        Some((self.reading - self.expected) / self.deviation).filter(|deviations| deviations.abs() >= SYMPTOM)
    }
}

pub(super) fn fluctuates(trend: &SensorTrend, episode: &Episode) -> bool {
    trend.fluctuating > 0.5 * episode.weight
}

/// Gives the episode one trend for each of the sensors, in their order.
pub(super) fn align(episode: &mut Episode, levels: &Levels) {
    let mut known = std::mem::take(&mut episode.trends);
    for sensor in &levels.sensors {
        let place = known.iter().position(|trend| trend.sensor == sensor.name);
        let mut trend = place.map(|place| known.remove(place)).unwrap_or_default();
        trend.sensor.clone_from(&sensor.name);
        if trend.unit.is_empty() {
            trend.unit.clone_from(&sensor.unit);
        }
        episode.trends.push(trend);
    }
    episode.earlier.iter_mut().for_each(|earlier| align(earlier, levels));
}

/// Adds a row in fault, which stands for `observed` milliseconds, with the `vote` that a trained model gave it.
pub(super) fn absorb(episode: &mut Episode, levels: &Levels, row: usize, observed: f64, vote: Option<&Vote>) {
    if episode.trends.is_empty() {
        align(episode, levels);
    }
    let heats = levels.heats(row).unwrap_or(episode.heats);
    if heats != episode.heats {
        // A fault moves the readings differently in each mode, so the averages start again.
        keep_as_it_stands(episode);
        (episode.heats, episode.weight, episode.trends) = (heats, 0.0, Vec::new());
        episode.votes.clear();
        align(episode, levels);
    }
    let gain = (observed / MEMORY).min(0.2);
    let kept = 1.0 - gain;
    episode.weight = kept * episode.weight + gain;
    for (trend, sensor) in episode.trends.iter_mut().zip(&levels.sensors) {
        let fluctuates = sensor.fluctuating_rows.binary_search(&(row as u32)).is_ok();
        trend.fluctuating = kept * trend.fluctuating + gain * f64::from(fluctuates);
        let sums = [&mut trend.weight, &mut trend.reading, &mut trend.expected, &mut trend.deviation].into_iter();
        match sensor.at(row) {
            Some([reading, expected, deviation]) => {
                sums.zip([1.0, reading, expected, deviation]).for_each(|(sum, it)| *sum = kept * *sum + gain * it);
            }
            None => sums.for_each(|sum| *sum *= 1.0 - (FORGETTING * gain).min(0.5)),
        }
    }
    for [power, expected, _] in levels.power_meters().filter_map(|meter| meter.at(row)) {
        *episode.extra_energy.get_or_insert(0.0) += (power - expected) * observed / HOUR as f64;
    }
    episode.votes.values_mut().for_each(|votes| *votes *= kept);
    if let Some(vote) = vote.filter(|vote| !vote.label.is_empty()) {
        *episode.votes.entry(vote.label.clone()).or_default() += gain * vote.confidence;
    }
}

fn keep_as_it_stands(episode: &mut Episode) {
    if episode.earlier.is_none() && episode.raise_time.is_some() {
        episode.earlier = Some(Box::new(episode.clone()));
    }
}

/// What a row shows of an episode's symptoms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sight {
    /// Their sensors have failed, or their circuit rests.
    Blind,
    /// Over half of them are still there. At rare conditions that may be too little for a fault.
    Symptoms,
    Clear,
}

/// Looks for the episode's symptoms in a row. While some of them cannot be seen, it keeps the episode as it stood, so
/// that a sensor which fails cannot change what the fault is called.
pub(super) fn look(episode: &mut Episode, levels: &Levels, row: usize) -> Sight {
    let known = episode.earlier.as_deref().unwrap_or(episode);
    let (mut all, mut visible, mut beyond_half) = (0.0, 0.0, 0.0);
    for (trend, sensor) in known.trends.iter().zip(&levels.sensors).filter(|(_, it)| it.comparison.is_some()) {
        let averages = Averages::of(trend, known);
        let Some(usual) = averages.symptom() else { continue };
        all += usual * usual;
        if let Some([reading, expected, _]) = sensor.at(row) {
            visible += usual * usual;
            beyond_half += usual * ((reading - expected) / averages.deviation - usual / 2.0);
        }
    }
    if visible < all {
        keep_as_it_stands(episode);
    } else if episode.earlier.as_ref().is_some_and(|earlier| has_caught_up(episode, earlier)) {
        episode.earlier = None;
    }
    match beyond_half {
        _ if visible < MIN_VISIBLE * all => Sight::Blind,
        ..=0.0 => Sight::Clear,
        _ => Sight::Symptoms,
    }
}

/// Whether the episode's averages say as much again as the `earlier` ones did.
fn has_caught_up(episode: &Episode, earlier: &Episode) -> bool {
    let is_known = |(now, then): (&SensorTrend, &SensorTrend)| {
        Averages::of(then, earlier).symptom().is_none() || !Averages::of(now, episode).reading.is_nan()
    };
    episode.weight >= earlier.weight.min(RIPE) && episode.trends.iter().zip(&earlier.trends).all(is_known)
}
