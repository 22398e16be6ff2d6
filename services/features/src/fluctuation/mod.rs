//! Fluctuation features: sudden changes in a sensor's noise that earlier days do not explain.

mod local;
mod periodic;

pub(crate) use periodic::ring_length;
use subcool_core::{DAY, Error, Millis, Result};
use subcool_proto::time::duration_millis;
use subcool_proto::{FluctuationMemory, FluctuationModel, FluctuationSettings, HealthyFluctuation};

use crate::clock::Tick;
use crate::statistics::{quantile, take};

/// History is kept no finer than this, whatever the logging rate, which bounds the state token.
const MAX_SLOTS: Millis = 1440;
/// The numbers that one token may hold for all sensors: 4 MiB.
const MAX_HISTORY: usize = 1 << 19;

/// A model with the user's settings and the defaults, but nothing learnt yet.
pub(crate) fn configure(settings: &FluctuationSettings, interval: Millis, sensors: usize) -> Result<FluctuationModel> {
    let or = |value: u32, default| if value == 0 { default } else { value };
    let period = settings.period.map(duration_millis).filter(|&period| period != 0).unwrap_or(DAY);
    let slots = (period.saturating_add(interval / 2) / interval).clamp(1, MAX_SLOTS);
    let drift = f64::from(settings.drift.unwrap_or(2)) * (interval as f64 * slots as f64 / period as f64).min(1.0);
    let model = FluctuationModel {
        window: or(settings.window, 10),
        smoothing: if settings.smoothing == 0.0 { 0.2 } else { settings.smoothing },
        drift: drift.ceil() as u32,
        periods: or(settings.periods, 5),
        period,
        slots: slots as u32,
        sensors: Vec::new(),
    };
    check(&model, sensors).map(|()| model)
}

pub(crate) fn check(model: &FluctuationModel, sensors: usize) -> Result<()> {
    let problem = if !(2..=1000).contains(&model.window) {
        "the window must be from 2 to 1,000 rows"
    } else if !(model.smoothing > 0.0 && model.smoothing < 1.0) {
        "the smoothing must be above 0 and below 1"
    } else if !(2..=32).contains(&model.periods) {
        "from 2 to 32 periods must be compared"
    } else if !(1..=366 * DAY).contains(&model.period) || !(1..=MAX_SLOTS).contains(&model.slots.into()) {
        "the period must be above 0 and at most a year"
    } else if model.drift >= model.slots.div_ceil(2) {
        "the period must hold more than twice as many rows as the drift"
    } else if sensors * ring_length(model) > MAX_HISTORY {
        "the history of so many sensors and periods would not fit in a state token; use fewer of either"
    } else {
        return Ok(());
    };
    Err(Error::invalid(problem).on_field("fluctuation"))
}

/// The rows of one step, placed in their periods.
pub(crate) struct Periods<'a> {
    model: &'a FluctuationModel,
    ticks: &'a [Tick],
    slots: Vec<i64>,
    /// The slot of the row before the first or, at the start of a series, of the first.
    last_slot: i64,
}

impl<'a> Periods<'a> {
    pub(crate) fn new(model: &'a FluctuationModel, ticks: &'a [Tick], last_time: Option<Millis>) -> Self {
        let slots: Vec<_> = ticks.iter().map(|tick| periodic::slot(model, tick.time)).collect();
        let last_slot = last_time.map(|time| periodic::slot(model, time)).or(slots.first().copied()).unwrap_or(0);
        Self { model, ticks, slots, last_slot }
    }

    /// F for each row. It is empty where the reading is, and for two windows after a gap.
    pub(crate) fn features(
        &self,
        values: &[f64],
        healthy: &HealthyFluctuation,
        memory: &mut FluctuationMemory,
    ) -> Vec<f64> {
        let mut features = self.local(values, &mut memory.readings);
        if memory.maxima.is_empty() && !values.is_empty() {
            memory.maxima = periodic::first_ring(self.model, healthy, self.last_slot);
        }
        if !values.is_empty() {
            periodic::excuse(self.model, healthy.cap, &mut features, &self.slots, self.last_slot, &mut memory.maxima);
        }
        features
    }

    /// Learns from the healthy `rows` of a whole series, and gives their F.
    pub(crate) fn learn(&self, values: &[f64], rows: &[usize]) -> (HealthyFluctuation, Vec<f64>) {
        let cap = take(&self.local(values, &mut Vec::new()), rows).into_iter().fold(0.0, f64::max);
        let (mut healthy, mut memory) =
            (HealthyFluctuation { cap, ..Default::default() }, FluctuationMemory::default());
        let features = take(&self.features(values, &healthy, &mut memory), rows);
        healthy.usual = quantile(features.iter().copied(), 0.99).unwrap_or(0.0);
        healthy.recurring = periodic::recurring(self.model, &memory.maxima, self.slots[self.slots.len() - 1]);
        (healthy, features)
    }

    /// G for each row. `recent` holds the readings before the first.
    fn local(&self, values: &[f64], recent: &mut Vec<f64>) -> Vec<f64> {
        let window = self.model.window as usize;
        let mut local = vec![f64::NAN; values.len()];
        let mut start = 0;
        for stretch in self.ticks.chunk_by(|_, next| !next.after_gap) {
            let rows = start..start + stretch.len();
            start = rows.end;
            if stretch[0].after_gap {
                recent.clear();
            }
            recent.extend(values[rows.clone()].iter().filter(|value| !value.is_nan()));
            let found = local::local_fluctuation(recent, window, self.model.smoothing);
            let present = local[rows.clone()].iter_mut().zip(&values[rows]).filter(|(_, value)| !value.is_nan());
            present.rev().zip(found.into_iter().rev()).for_each(|((cell, _), found)| *cell = found);
            recent.drain(..recent.len().saturating_sub(2 * window));
        }
        local
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use subcool_core::MINUTE;
    use subcool_proto::ClockMemory;
    use subcool_proto::time::duration;

    use super::*;
    use crate::clock::ticks;

    pub(super) struct Vector {
        pub model: FluctuationModel,
        json: serde_json::Value,
    }

    impl Vector {
        pub(super) fn load() -> Self {
            let json: serde_json::Value = serde_json::from_str(include_str!("../../vectors/fluctuation.json")).unwrap();
            let whole = |name: &str| json[name].as_u64().unwrap() as u32;
            let settings = FluctuationSettings {
                window: whole("window"),
                smoothing: json["smoothing"].as_f64().unwrap(),
                drift: Some(whole("drift")),
                periods: whole("periods"),
                period: Some(duration(Millis::from(whole("period")) * MINUTE)),
            };
            Self { model: configure(&settings, MINUTE, 1).unwrap(), json }
        }

        pub(super) fn series(&self, name: &str) -> Vec<f64> {
            self.json[name].as_array().unwrap().iter().map(|cell| cell.as_f64().unwrap_or(f64::NAN)).collect()
        }

        fn features(&self, minutes: impl Iterator<Item = Millis>, values: &[f64], cap: f64) -> Vec<f64> {
            let times: Vec<_> = minutes.map(|minute| minute * MINUTE).collect();
            let ticks = ticks(&times, MINUTE, &mut ClockMemory::default());
            let healthy = HealthyFluctuation { cap, ..Default::default() };
            Periods::new(&self.model, &ticks, None).features(values, &healthy, &mut FluctuationMemory::default())
        }
    }

    /// A flat line with a pulse in the last minute of each period.
    fn pulses(minutes: impl Iterator<Item = Millis>) -> Vec<f64> {
        minutes.map(|minute| if minute % 12 == 11 { 5.0 } else { 0.0 }).collect()
    }

    #[test]
    fn f_matches_the_worked_numbers() {
        let vector = Vector::load();
        let features = vector.features(-7..53, &vector.series("V"), f64::INFINITY);
        assert!(features[..8].iter().all(|feature| feature.is_nan()));
        assert_abs_diff_eq!(features[8..], vector.series("F")[8..], epsilon = 1e-9);
    }

    #[test]
    fn a_gap_does_not_shift_the_phase() {
        let minutes = || (0..12).chain(26..36);
        let features = Vector::load().features(minutes(), &pulses(minutes()), f64::INFINITY);
        assert!(features[11] > 1.0);
        assert_abs_diff_eq!(features[21], 0.0, epsilon = 1e-12);
    }

    #[test]
    fn history_excuses_no_more_than_the_healthy_maximum() {
        let features = Vector::load().features(0..24, &pulses(0..24), 0.5);
        assert_abs_diff_eq!(features[23], features[11] - 0.5, epsilon = 1e-12);
    }
}
