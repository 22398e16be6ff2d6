//! One circuit in one mode: its healthy model, and a day's samples compared with it.

use serde::{Deserialize, Serialize};
use subcool_core::{DAY, HOUR, Millis};
use subcool_hvac::{Circuit, Metering, Point, Role};

use crate::hours::Hours;
use crate::layout::{FAN, INNER, LOAD, Layout, OUTER};
use crate::model::{Lesson, Model};
use crate::residuals::{Recent, Residuals};
use crate::responses::{Tolerance, tolerance};
use crate::statistics::{centre_and_spread, weighted_mean};
use crate::terms::{self, Conditions};
use crate::tuning::*;

/// A layout, and the drivers from which its terms count. Circuits of one class can predict for each other.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Class {
    pub layout: Layout,
    origin: [f64; 4],
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Channel {
    pub circuit: Option<char>,
    pub mode: u32,
    pub class: usize,
    pub model: Model,
    /// For each response, the scatter of its hours about the day's level, and that of the level from day to day.
    scatters: Vec<f64>,
    wanders: Vec<f64>,
    last_residuals: Vec<f64>,
    /// Each driver's recent mean and variance, which stand in for it while it has no reading.
    usual_drivers: [(f64, f64); 4],
    learnt_days: u32,
    learnt_hours: f64,
    pub last_learnt: Millis,
    pub against_past: Recent,
    pub against_siblings: Recent,
    /// How far from its siblings a person has said that it may be.
    pub excused: Vec<f64>,
    /// The days in a row for which it has been plainly better.
    pub better_days: u32,
}

/// A day's samples of one channel.
#[derive(Debug)]
pub(crate) struct Observation {
    /// For each sample: the start of its hour, its hours, its terms, and its responses as they are modelled.
    pub times: Vec<Millis>,
    pub weights: Vec<f64>,
    pub terms: Vec<Vec<f64>>,
    pub readings: Vec<Vec<f64>>,
    pub hours: f64,
    /// The mean of the drivers, and the same of the terms with more weight on conditions that are well known.
    pub drivers: [f64; 4],
    pub mean_terms: Vec<f64>,
    /// Which drivers had no reading in most of the samples.
    pub is_guessed: [bool; 4],
    spreads: Vec<f64>,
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

    pub(crate) fn tolerances(&self) -> Vec<Tolerance> {
        self.layout.roles().map(|role| tolerance(role, &self.layout)).collect()
    }

    /// `usual` stands in for drivers with no reading.
    pub(crate) fn observe(
        &self,
        hours: &Hours,
        circuit: Option<Circuit>,
        samples: &[usize],
        usual: Option<&Channel>,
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
                if read.is_nan() { usual.map_or(self.origin[place], |it| it.usual_drivers[place].0) } else { read }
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

fn logarithm(value: f64) -> f64 {
    if value > 0.0 { value.ln() } else { f64::NAN }
}

impl Channel {
    /// A channel that knows only the level of its `first` day.
    pub(crate) fn new(circuit: Option<char>, mode: u32, (number, class): (usize, &Class), first: &Observation) -> Self {
        let weights = class.layout.roles().enumerate().map(|(response, role)| {
            let mut weights = terms::first_weights(&class.layout, role, first.spreads.len());
            let level = |(terms, readings): (&Vec<f64>, &Vec<f64>)| {
                (readings[response] - terms.iter().zip(&weights).map(|(a, b)| a * b).sum::<f64>(), 1.0)
            };
            weights[0] = weighted_mean(first.terms.iter().zip(&first.readings).map(level));
            weights
        });
        let scatters: Vec<_> = class.tolerances().iter().map(|it| it.scatter).collect();
        Self {
            circuit,
            mode,
            class: number,
            model: Model::new(&first.spreads, weights),
            wanders: vec![0.0; scatters.len()],
            last_residuals: vec![f64::NAN; scatters.len()],
            usual_drivers: std::array::from_fn(|place| (first.drivers[place], 0.0)),
            learnt_days: 0,
            learnt_hours: 0.0,
            last_learnt: first.times[0].div_euclid(DAY) * DAY,
            against_past: Recent::default(),
            against_siblings: Recent::default(),
            excused: vec![0.0; scatters.len()],
            better_days: 0,
            scatters,
        }
    }

    /// Whether it has learnt enough to judge by.
    pub(crate) fn is_ready(&self) -> bool {
        self.learnt_days >= FIRST_DAYS && self.learnt_hours >= FIRST_HOURS
    }

    /// The day against the model, whether or not that is ready. It sets the observation's `mean_terms`.
    pub(crate) fn compare(&self, class: &Class, day: &mut Observation) -> Residuals {
        // An hour at known conditions says more than one at the edge.
        let trust = |(terms, hours): (&Vec<f64>, &f64)| hours / (1.0 + self.model.uncertainty(terms));
        let trusts: Vec<_> =
            if self.is_ready() { day.terms.iter().zip(&day.weights).map(trust).collect() } else { day.weights.clone() };
        let total: f64 = trusts.iter().sum();
        day.mean_terms = vec![0.0; day.spreads.len()];
        for (terms, trust) in day.terms.iter().zip(&trusts) {
            day.mean_terms.iter_mut().zip(terms).for_each(|(mean, term)| *mean += trust / total * term);
        }
        let novelty = self.model.uncertainty(&day.mean_terms);
        let mut residuals = Residuals { novelty, ..Residuals::default() };
        for (response, tolerance) in class.tolerances().iter().enumerate() {
            let hourly: Vec<_> = (day.terms.iter().zip(&day.readings))
                .map(|(terms, readings)| readings[response] - self.model.predict(response, terms))
                .collect();
            let (centre, spread) = centre_and_spread(hourly.iter().copied()).unwrap_or((f64::NAN, 0.0));
            let (scatter, reach) = (self.scatters[response], 2.0 * spread.max(tolerance.scatter));
            let kept = hourly.iter().map(|residual| centre + (residual - centre).clamp(-reach, reach));
            let guessed = (0..4).filter(|&place| day.is_guessed[place]).map(|place| {
                terms::slope(&self.model, response, place).powi(2)
                    * (self.usual_drivers[place].1 + terms::least_variance(place))
            });
            let variance = tolerance.drift.powi(2)
                + (WANDER_MARGIN * self.wanders[response]).powi(2)
                + scatter * scatter * (NOVELTY_MARGIN * novelty + 1.0 / day.hours.max(0.25))
                + guessed.sum::<f64>();
            residuals.changes.push(weighted_mean(kept.zip(trusts.iter().copied())));
            residuals.expected.push(self.model.predict(response, &day.mean_terms));
            residuals.deviations.push(variance.sqrt());
            residuals.spreads.push(spread);
            residuals.hourly.push(hourly);
        }
        residuals
    }

    /// Learns from the day, but for the responses that are `doubted`.
    pub(crate) fn learn(&mut self, class: &Class, day: &Observation, residuals: &Residuals, doubted: &[bool]) {
        if day.is_guessed.contains(&true) {
            return;
        }
        let is_familiar = self.is_ready() && residuals.novelty < FAMILIAR;
        for (response, tolerance) in class.tolerances().iter().enumerate().filter(|(response, _)| !doubted[*response]) {
            let change = residuals.changes[response];
            let step = (change - std::mem::replace(&mut self.last_residuals[response], change)).abs() / 2f64.sqrt();
            if !is_familiar || change.is_nan() {
                continue;
            }
            // Each day moves them a little, so that a fault's first day cannot blunt the judgement of its second.
            let gain = (1.0 / f64::from(self.learnt_days)).max(1.0 / SCATTER_MEMORY_DAYS);
            let follow = |known: &mut f64, today: f64, least: f64| {
                let today = today.min(3.0 * known.max(least));
                *known = (*known * *known + gain * (today * today - *known * *known)).sqrt();
            };
            if day.times.len() >= 6 {
                follow(&mut self.scatters[response], residuals.spreads[response].max(tolerance.scatter), 0.0);
            }
            if !step.is_nan() {
                follow(&mut self.wanders[response], step, tolerance.drift);
            }
        }
        let today = day.times[0].div_euclid(DAY) * DAY;
        let readings: Vec<Vec<_>> = (day.readings.iter())
            .map(|readings| {
                readings.iter().zip(doubted).map(|(&it, &doubted)| if doubted { f64::NAN } else { it }).collect()
            })
            .collect();
        let lessons = (day.terms.iter().zip(&readings).zip(&day.weights)).map(|((terms, readings), hours)| Lesson {
            terms,
            readings,
            noise: 0.8 + 0.2 / hours.max(0.02),
        });
        self.model.learn(((today - self.last_learnt) / DAY) as f64, &self.scatters, lessons);
        for ((mean, variance), today) in self.usual_drivers.iter_mut().zip(day.drivers) {
            *variance += ((today - *mean).powi(2) - *variance) / 10.0;
            *mean += (today - *mean) / 5.0;
        }
        (self.learnt_days, self.learnt_hours, self.last_learnt) =
            (self.learnt_days + 1, self.learnt_hours + day.hours, today);
    }

    pub(crate) fn scatter(&self, response: usize) -> f64 {
        self.scatters[response]
    }

    /// A valve holds the superheat, while behind an orifice it falls as the weather warms.
    pub(crate) fn likely_metering(&self, class: &Class, day: &Observation) -> Option<Metering> {
        let layout = &class.layout;
        if layout.position(Role::EevPosition).is_some() || layout.serves_water || layout.driver(LOAD).is_some() {
            return Some(Metering::Valve);
        }
        let superheat = layout.position(Role::SuctionSuperheat).filter(|_| self.is_ready())?;
        let at = |warmer: f64| {
            let mut drivers = day.drivers;
            drivers[OUTER] += warmer;
            let mut values = Vec::new();
            let conditions = Conditions { drivers, warm_up: [0.0; 2], shared: 0.0 };
            terms::each(layout, &class.origin, &conditions, |value, _| values.push(value));
            self.model.predict(superheat, &values)
        };
        match (at(4.0) - at(-4.0)) / 8.0 {
            slope if slope < ORIFICE_SLOPE => Some(Metering::Orifice),
            _ => None,
        }
    }
}
