//! One circuit in one mode: its healthy model, and a day's samples compared with it.

use serde::{Deserialize, Serialize};
use subcool_core::{DAY, Millis, day_of};
use subcool_hvac::{Metering, Role};

use crate::class::{Class, Observation};
use crate::disturbances;
use crate::layout::{FAN, INNER, LOAD, Layout, OUTER};
use crate::model::{Lesson, Model};
use crate::residuals::{Recent, Residuals};
use crate::statistics::{centre_and_spread, weighted_mean};
use crate::terms::{self};
use crate::tuning::*;

/// The place of humidity among a day's disturbances.
pub(crate) const HUMIDITY: usize = 0;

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
    pub usual_drivers: [(f64, f64); 4],
    /// The least and the greatest daily mean of each driver that it has learnt from.
    seen: [(f64, f64); 4],
    /// The mean and the mean square of the superheat.
    superheat: (f64, f64),
    learnt_days: u32,
    learnt_hours: f64,
    /// Its first day, if a person said that the unit was healthy then.
    vouched_from: Option<Millis>,
    pub last_learnt: Millis,
    pub against_past: Recent,
    pub against_siblings: Recent,
    /// How far from its siblings a person has said that it may be.
    pub excused: Vec<f64>,
    /// The days in a row for which it has been plainly better.
    pub better_days: u32,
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
            seen: first.drivers.map(|driver| (driver, driver)),
            superheat: (0.0, 0.0),
            learnt_days: 0,
            learnt_hours: 0.0,
            vouched_from: None,
            last_learnt: day_of(first.times[0]),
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

    /// Notes that the unit is known to be healthy on the day that is about to be learnt.
    pub(crate) fn vouch(&mut self, today: Millis) {
        if self.learnt_days == 0 {
            self.vouched_from = Some(today);
        }
    }

    /// The share of the drift's variance that there has been time for. With no known start, that is all of it.
    fn drift_share(&self, time: Millis) -> f64 {
        self.vouched_from.map_or(1.0, |start| ((time - start) as f64 / DAY as f64 / DRIFT_DAYS).clamp(LEAST_DRIFT, 1.0))
    }

    /// The day against the model, whether or not that is ready. It sets the observation's `mean_terms`.
    pub(crate) fn compare(&self, class: &Class, day: &mut Observation, metering: Option<Metering>) -> Residuals {
        // An hour at known conditions says more than one at the edge.
        let trust = |sample: usize| {
            let novelty = if self.is_ready() { self.model.uncertainty(&day.terms[sample]) } else { 0.0 };
            day.weights[sample] / (1.0 + novelty + FAN_NOISE * day.fan_cycling[sample].powi(2))
        };
        let trusts: Vec<_> = (0..day.terms.len()).map(trust).collect();
        let total: f64 = trusts.iter().sum();
        day.mean_terms = vec![0.0; day.spreads.len()];
        for (terms, trust) in day.terms.iter().zip(&trusts) {
            day.mean_terms.iter_mut().zip(terms).for_each(|(mean, term)| *mean += trust / total * term);
        }
        let beyond = |place: usize| {
            (self.seen[place].0 - day.drivers[place]).max(day.drivers[place] - self.seen[place].1).max(0.0)
        };
        let unseen = (beyond(LOAD) / REACH.0).powi(2) + (beyond(OUTER) / REACH.1).powi(2);
        let novelty = self.model.uncertainty(&day.mean_terms) + unseen;
        let (layout, cycling) =
            (&class.layout, weighted_mean(day.fan_cycling.iter().copied().zip(trusts.iter().copied())));
        // A driver that is not known moves the responses as the model says that it does.
        let along = |place: usize, error: f64| -> Vec<_> {
            (0..self.scatters.len())
                .map(|response| error * terms::slope(&self.model, response, place))
                .map(|it| if it.is_nan() { 0.0 } else { it })
                .collect()
        };
        let error = |place: usize| {
            if day.is_guessed[place] {
                (self.usual_drivers[place].1 + terms::least_variance(place)).sqrt()
            } else {
                0.0
            }
        };
        let guessed = [OUTER, INNER, FAN].into_iter().find(|&place| day.is_guessed[place]).unwrap_or(OUTER);
        let disturbances = vec![
            disturbances::of_humidity(layout, metering, f64::from(layout.has_wet_coil())),
            disturbances::of_fans(layout, metering, cycling),
            along(LOAD, error(LOAD).hypot(day.load_error)),
            along(guessed, error(guessed)),
        ];
        let drift_share = self.drift_share(day.times[0]);
        let mut residuals = Residuals { novelty, disturbances, ..Residuals::default() };
        for (response, tolerance) in class.tolerances().iter().enumerate() {
            let hourly: Vec<_> = (day.terms.iter().zip(&day.readings))
                .map(|(terms, readings)| readings[response] - self.model.predict(response, terms))
                .collect();
            let (centre, spread) = centre_and_spread(hourly.iter().copied()).unwrap_or((f64::NAN, 0.0));
            let (scatter, reach) = (self.scatters[response], 2.0 * spread.max(tolerance.scatter));
            let kept = hourly.iter().map(|residual| centre + (residual - centre).clamp(-reach, reach));
            let variance = drift_share * tolerance.drift.powi(2)
                + (WANDER_MARGIN * self.wanders[response]).powi(2)
                + scatter * scatter * (NOVELTY_MARGIN * novelty + 1.0 / day.hours.max(0.25));
            residuals.changes.push(weighted_mean(kept.zip(trusts.iter().copied())));
            residuals.expected.push(self.model.predict(response, &day.mean_terms));
            residuals.deviations.push(variance.sqrt());
            residuals.spreads.push(spread);
            residuals.hourly.push(hourly);
        }
        residuals
    }

    /// Learns from the day, less the `errors` that its sensors are known to have.
    pub(crate) fn learn(&mut self, class: &Class, day: &Observation, residuals: &Residuals, errors: &[f64]) {
        if day.is_guessed.contains(&true) {
            return;
        }
        let is_familiar = self.is_ready() && residuals.novelty < FAMILIAR && day.fan_cycling.iter().any(|&it| it < 0.3);
        let (changes, spreads) = residuals.calm(day.fan_cycling.iter().map(|&it| it < 0.3));
        for (response, tolerance) in class.tolerances().iter().enumerate() {
            let change = changes[response] - errors[response];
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
            if !spreads[response].is_nan() {
                follow(&mut self.scatters[response], spreads[response].max(tolerance.scatter), 0.0);
            }
            if !step.is_nan() {
                follow(&mut self.wanders[response], step, tolerance.drift);
            }
        }
        let today = day_of(day.times[0]);
        let corrected =
            |readings: &Vec<f64>| readings.iter().zip(errors).map(|(reading, error)| reading - error).collect();
        let readings: Vec<Vec<_>> = day.readings.iter().map(corrected).collect();
        let lessons = (0..readings.len()).map(|it| Lesson {
            terms: &day.terms[it],
            readings: &readings[it],
            noise: day.noise(it),
        });
        self.model.learn(((today - self.last_learnt) / DAY) as f64, &self.scatters, lessons);
        // A machine keeps its metering device, while a fault can make one behave like the other.
        let is_settled = self.learnt_hours > METERING_HOURS && self.likely_metering(&class.layout).is_some();
        if let Some(response) = class.layout.position(Role::SuctionSuperheat).filter(|_| !is_settled) {
            let mean = |power| {
                weighted_mean(readings.iter().map(|it| it[response].powi(power)).zip(day.weights.iter().copied()))
            };
            let (gain, (level, square)) = (day.hours / (self.learnt_hours + day.hours), self.superheat);
            if !mean(1).is_nan() {
                self.superheat = (level + gain * (mean(1) - level), square + gain * (mean(2) - square));
            }
        }
        self.seen =
            std::array::from_fn(|it| (self.seen[it].0.min(day.drivers[it]), self.seen[it].1.max(day.drivers[it])));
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

    /// A valve holds the superheat, while behind an orifice it follows the weather.
    pub(crate) fn likely_metering(&self, layout: &Layout) -> Option<Metering> {
        if layout.position(Role::EevPosition).is_some()
            || layout.serves_water
            || layout.driver(LOAD) == Some(Role::CompressorSpeed)
        {
            return Some(Metering::Valve);
        }
        layout.position(Role::SuctionSuperheat).filter(|_| self.is_ready())?;
        let ((level, square), (held, loose, least)) = (self.superheat, SUPERHEAT_CONTROL);
        match (square - level * level).max(0.0).sqrt() {
            spread if spread > loose || level < least => Some(Metering::Orifice),
            spread => (spread < held).then_some(Metering::Valve),
        }
    }
}
