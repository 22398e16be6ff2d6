use std::f64::consts::TAU;

use rand::RngExt;
use subcool_core::{DAY, HOUR, MINUTE, Millis};
use subcool_hvac::EquipmentKind;

use crate::Unit;
use crate::random::{Seed, Wander};
use crate::unit::hour_of_day;

/// The mean length of a calendar year.
pub(crate) const YEAR: Millis = 31_556_952_000;
/// Around 20 July.
const WARMEST: Millis = 200 * DAY;
/// Below this, a building that is cooled by air takes in outdoor air in place of running its compressors.
const FREE_COOLING: f64 = 11.0;

/// The weather and the building that a unit serves. Its clock is UTC.
#[derive(Debug)]
pub(crate) struct Site {
    mean_temp: f64,
    seasons: f64,
    has_economiser: bool,
    /// How much of the unit's capacity the building needs, against a closely sized one.
    sizing: f64,
    opens: f64,
    spells: Wander,
    fronts: Wander,
    clouds: Wander,
    gusts: Wander,
    humidity: Wander,
    busyness: Wander,
    doors: Wander,
}

/// What a unit is exposed to at one instant. Only the outdoor temperature has a sensor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Surroundings {
    pub outdoor: f64,
    /// From 0 at night to about 1 at noon on a clear day.
    pub sun: f64,
    /// In deviations from the usual.
    pub humidity: f64,
    /// What the building needs, as shares of the unit's capacity.
    pub cooling: f64,
    pub heating: f64,
}

impl Site {
    pub(crate) fn new(unit: &Unit) -> Self {
        let [seed, region] = [unit.seed, unit.region.unwrap_or(unit.seed)].map(|it| Seed(it).branch("site"));
        let mut rng = seed.rng();
        let wander = |name, pace| Wander::new(seed.branch(name), pace);
        let regional = |name, pace| Wander::new(region.branch(name), pace);
        Self {
            mean_temp: unit.mean_outdoor_temp,
            seasons: unit.seasons,
            has_economiser: unit.seasons > 0.0 && unit.kind != EquipmentKind::Chiller,
            sizing: rng.random_range(0.8..1.0),
            opens: rng.random_range(6.0..9.0),
            spells: regional("spells", 9 * DAY),
            fronts: regional("fronts", 55 * HOUR),
            clouds: regional("clouds", 17 * HOUR),
            gusts: wander("gusts", 50 * MINUTE),
            humidity: regional("humidity", 31 * HOUR),
            busyness: wander("busyness", 7 * HOUR),
            doors: wander("doors", 25 * MINUTE),
        }
    }

    pub(crate) fn at(&mut self, time: Millis) -> Surroundings {
        let hour = hour_of_day(time);
        let clear = (1.0 - 0.25 * self.clouds.at(time)).clamp(0.3, 1.5);
        let (sin, cos) = (TAU * (hour - 12.0) / 24.0).sin_cos();
        // The air is warmest at 15:00, an eighth of a day after the sun is highest.
        let daily = 5.0 * clear * (sin + cos) / 2f64.sqrt();
        let weather = 1.8 * self.spells.at(time) + 2.2 * self.fronts.at(time) + 0.3 * self.gusts.at(time);
        let season = self.seasons * (TAU * (time - WARMEST).rem_euclid(YEAR) as f64 / YEAR as f64).cos();
        let outdoor = self.mean_temp + daily + weather + season;

        // The epoch fell on a Thursday.
        let weekend = matches!(time.div_euclid(DAY).rem_euclid(7), 2 | 3);
        let occupied = (hour - self.opens).min(self.opens + 11.0 - hour).clamp(0.0, 1.0);
        let people = occupied * if weekend { 0.08 } else { 0.22 };
        let chance = 0.04 * self.busyness.at(time) + 0.015 * self.doors.at(time);
        let cooling = self.sizing * (0.2 + 0.028 * (outdoor - 14.0) + people + chance);
        let heating = self.sizing * (0.03 * (18.0 - outdoor) - 0.3 * people + chance);
        Surroundings {
            outdoor,
            sun: clear * cos.max(0.0),
            humidity: self.humidity.at(time),
            cooling: if self.has_economiser && outdoor < FREE_COOLING { 0.0 } else { cooling.max(0.0) },
            heating: heating.max(0.0),
        }
    }
}
