//! What circuits of one make share: how a day's samples become a model's terms and readings.

use crate::disturbances;
use crate::hours::Hours;
use crate::layout::{FAN, INNER, LOAD, Layout, OUTER};
use crate::responses::{Tolerance, tolerance};
use crate::statistics::{Few, weighted_mean};
use crate::terms::{self, Conditions};
use crate::tuning::*;
use serde::{Deserialize, Serialize};
use subcool_core::{HOUR, Millis};
use subcool_hvac::{Circuit, Point, Role};

/// A layout, and the drivers from which its terms count. Circuits of one class can predict for each other.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Class {
    pub layout: Layout,
    origin: [f64; 4],
}

/// A day's samples of one channel.
#[derive(Debug)]
pub(crate) struct Observation {
    /// For each sample: the start of its hour, its hours, its terms, and its responses as they are modelled.
    pub times: Vec<Millis>,
    pub weights: Vec<f64>,
    pub terms: Vec<Vec<f64>>,
    pub readings: Vec<Vec<f64>>,
    /// How likely it is that a fan was off.
    pub fan_cycling: Vec<f64>,
    pub hours: f64,
    /// The standard deviation of the logarithm of the load, if that comes from a ΔT.
    pub load_error: f64,
    /// The mean of the drivers, and the same of the terms with more weight on conditions that are well known.
    pub drivers: [f64; 4],
    pub mean_terms: Vec<f64>,
    /// Which drivers had no reading in most of the samples.
    pub is_guessed: [bool; 4],
    pub spreads: Vec<f64>,
}

impl Class {
    pub(crate) fn new(layout: Layout, hours: &Hours, circuit: Option<Circuit>, samples: &[usize]) -> Self {
        let mean = |place| weighted_mean(samples.iter().map(|&it| (driver(&layout, hours, circuit, place, it), 1.0)));
        let inner = match (layout.serves_water, layout.heats) {
            (true, true) => 40.0,
            (true, false) => 9.0,
            (false, _) => 23.0,
        };
        let outer = if layout.heats { 3.0 } else { 24.0 };
        let origin = [mean(LOAD), outer, inner, mean(FAN)].map(|it| if it.is_nan() { 0.0 } else { it });
        Self { layout, origin }
    }

    /// Whether a circuit of the class `other` would be as well served by this one.
    pub(crate) fn suits(&self, other: &Self) -> bool {
        self.layout == other.layout && self.origin.iter().zip(other.origin).all(|(a, b)| (a - b).abs() < SAME_SCALE)
    }

    pub(crate) fn tolerances(&self) -> Few<Tolerance> {
        self.layout.roles().map(|role| tolerance(role, &self.layout)).collect()
    }

    /// `usual` stands in for drivers with no reading.
    pub(crate) fn observe(
        &self,
        hours: &Hours,
        circuit: Option<Circuit>,
        samples: &[usize],
        usual: Option<[f64; 4]>,
    ) -> Observation {
        let (layout, tolerances) = (&self.layout, self.tolerances());
        let plain = |name: &String| {
            let trend = hours.day.trends.iter().find(|trend| trend.name == *name)?;
            Some(trend.means.iter().map(|&mean| f64::from(mean)).collect::<Vec<_>>())
        };
        let plain: Vec<_> = layout.plain.iter().map(plain).collect();
        let columns: Vec<_> = (layout.responses.iter().map(|key| hours.exactly(Point { circuit, role: key.role() })))
            .chain(plain.iter().map(Option::as_deref))
            .collect();
        let mut observation = Observation {
            times: samples.iter().map(|&it| hours.day.start + Millis::from(hours.samples.hours[it]) * HOUR).collect(),
            weights: samples.iter().map(|&sample| hours.weight(sample)).collect(),
            terms: Vec::with_capacity(samples.len()),
            readings: Vec::with_capacity(samples.len()),
            hours: samples.iter().map(|&sample| hours.weight(sample)).sum(),
            fan_cycling: Vec::with_capacity(samples.len()),
            load_error: load_error(layout, hours),
            drivers: [0.0; 4],
            mean_terms: Vec::new(),
            is_guessed: [false; 4],
            spreads: Vec::new(),
        };
        let mut guesses = [0; 4];
        for &sample in samples {
            let drivers: [f64; 4] = std::array::from_fn(|place| {
                let read = driver(layout, hours, circuit, place, sample);
                guesses[place] += usize::from(read.is_nan() && layout.drivers[place].is_some());
                if read.is_nan() { usual.unwrap_or(self.origin)[place] } else { read }
            });
            let share = hours.weight(sample) / observation.hours;
            observation.drivers.iter_mut().zip(drivers).for_each(|(mean, driver)| *mean += share * driver);
            let warm_up = [hours.samples.slow_warm_up[sample], hours.samples.quick_warm_up[sample]].map(f64::from);
            let shared = f64::from(hours.samples.circuits[sample].count_ones() > 1);
            let mut values = Vec::with_capacity(observation.spreads.len());
            observation.spreads.clear();
            terms::each(layout, &self.origin, &Conditions { drivers, warm_up, shared }, |value, spread| {
                values.push(value);
                observation.spreads.push(spread);
            });
            observation.terms.push(values);
            observation.fan_cycling.push(disturbances::fan_cycling(layout, drivers[OUTER]));
            let reading = |(column, tolerance): (&Option<&[f64]>, &Tolerance)| {
                let value = column.and_then(|values| values.get(sample)).copied().unwrap_or(f64::NAN);
                if tolerance.proportional { logarithm(value) } else { value }
            };
            observation.readings.push(columns.iter().zip(&tolerances).map(reading).collect());
        }
        observation.is_guessed = guesses.map(|guesses| 2 * guesses > samples.len());
        observation
    }
}

fn driver(layout: &Layout, hours: &Hours, circuit: Option<Circuit>, place: usize, sample: usize) -> f64 {
    let Some(role) = layout.driver(place) else { return f64::NAN };
    let value = hours.get(circuit, role).map_or(f64::NAN, |values| values[sample]);
    match (place, role) {
        (OUTER | INNER, _) => value,
        // With every fan stopped, air still rises through the coil.
        (_, Role::FansRunning) => logarithm(value + 0.3),
        (_, Role::FanSpeed) => logarithm(value + 5.0),
        _ => logarithm(value),
    }
}

fn load_error(layout: &Layout, hours: &Hours) -> f64 {
    let is_from_water = matches!(layout.driver(LOAD), Some(Role::Load | Role::ChwDeltaT));
    hours.usual(None, Role::ChwDeltaT).filter(|_| is_from_water).map_or(0.0, |drop| DELTA_T_ERROR / drop.abs().max(0.5))
}

impl Observation {
    /// The variance of a sample's noise, which is 1 for a whole hour at best.
    pub(crate) fn noise(&self, sample: usize) -> f64 {
        0.8 + 0.2 / self.weights[sample].max(0.02) + FAN_NOISE * self.fan_cycling[sample].powi(2)
    }
}

fn logarithm(value: f64) -> f64 {
    if value > 0.0 { value.ln() } else { f64::NAN }
}
