use rand_pcg::Pcg64Mcg;
use subcool_core::{DAY, Millis, SECOND};
use subcool_hvac::{Point, Quantity, Role};
use subcool_table::Column;

use crate::moment::Moment;
use crate::random::{Seed, Wander, normal};
use crate::site::YEAR;
use crate::{Defect, Fault, Unit};

/// One logged point: it lags behind the cycle, and reads with a bias, noise and a finite resolution.
#[derive(Debug)]
pub(crate) struct Sensor {
    point: Point,
    grade: Grade,
    /// The share of the way to a new value that one step covers, while running and at rest.
    response: (f64, f64),
    bias: f64,
    ageing: Wander,
    drift: Option<Drift>,
    noise: Pcg64Mcg,
    faults: Vec<Fault>,
    actual: Option<f64>,
    readings: Vec<f64>,
}

/// How a sensor in service loses its calibration, in deviations of its bias: to and fro over months, and steadily.
#[derive(Debug)]
struct Drift {
    wander: Wander,
    per_year: f64,
    calibrated_at: Millis,
}

impl Drift {
    fn new(seed: Seed, calibrated_at: Millis) -> Self {
        Self { wander: Wander::new(seed, 75 * DAY), per_year: 0.6 * normal(&mut seed.rng()), calibrated_at }
    }

    fn at(&mut self, time: Millis) -> f64 {
        0.5 * self.wander.at(time) + self.per_year * (time - self.calibrated_at) as f64 / YEAR as f64
    }
}

/// Errors are deviations: in K for a temperature, and otherwise as a share of the reading.
#[derive(Clone, Copy, Debug)]
struct Grade {
    bias: f64,
    noise: f64,
    steps_per_unit: f64,
}

impl Sensor {
    pub(crate) fn new(point: Point, unit: &Unit, step: Millis) -> Self {
        let (role, seed) = (point.role, Seed(unit.seed).branch("sensors").branch(&point.to_string()));
        let mut noise = seed.rng();
        let grade = grade(role);
        let response = |lag: Millis| 1.0 - (-step as f64 / lag as f64).exp();
        let (running, resting) = lags(role);
        let is_mine = |fault: &&Fault| fault.defect.sensor() == Some(role) && fault.reaches(point.circuit);
        Self {
            point,
            grade,
            response: (response(running * SECOND), response(resting * SECOND)),
            bias: grade.bias * normal(&mut noise),
            ageing: Wander::new(seed.branch("ageing"), 6 * DAY),
            drift: unit.wears.then(|| Drift::new(seed.branch("drift"), unit.start)),
            noise,
            faults: unit.faults.iter().filter(is_mine).copied().collect(),
            actual: None,
            readings: Vec::new(),
        }
    }

    pub(crate) fn follow(&mut self, moment: &Moment) {
        let (target, runs) = moment.read(self.point);
        let response = if runs { self.response.0 } else { self.response.1 };
        self.actual = Some(self.actual.map_or(target, |actual| actual + response * (target - actual)));
    }

    pub(crate) fn log(&mut self, time: Millis) {
        let actual = self.actual.unwrap_or(f64::NAN);
        let Grade { bias, noise, steps_per_unit } = self.grade;
        let drift = self.drift.as_mut().map_or(0.0, |drift| bias * drift.at(time));
        let error = self.bias + 0.1 * bias * self.ageing.at(time) + noise * normal(&mut self.noise) + drift;
        let mut reading =
            actual + if self.point.role.quantity() == Quantity::Temperature { error } else { error * actual };
        for fault in &self.faults {
            match (fault.defect, fault.progress(time)) {
                (Defect::DriftingSensor(_, offset), Some(progress)) => reading += progress * offset,
                (Defect::RescaledSensor(_, factor), Some(progress)) => reading *= 1.0 + progress * (factor - 1.0),
                (Defect::FrozenSensor(_), Some(_)) => reading = self.readings.last().copied().unwrap_or(reading),
                _ => {}
            }
        }
        self.readings.push((reading * steps_per_unit).round() / steps_per_unit);
    }

    pub(crate) fn into_column(self) -> Column {
        Column::numbers(self.point.to_string(), self.readings)
    }
}

fn grade(role: Role) -> Grade {
    use Role::*;
    let (bias, noise, steps_per_unit) = match (role, role.quantity()) {
        (ChwEnteringTemp | ChwLeavingTemp | CwEnteringTemp | CwLeavingTemp, _) => (0.08, 0.04, 20.0),
        (HwEnteringTemp | HwLeavingTemp, _) => (0.15, 0.05, 10.0),
        (HwFlow, _) => (0.025, 0.01, 1000.0),
        (_, Quantity::Temperature | Quantity::TemperatureDifference) => (0.3, 0.1, 10.0),
        (_, Quantity::Pressure) => (0.006, 0.002, 1.0),
        (_, Quantity::Flow) => (0.015, 0.006, 10.0),
        (_, Quantity::Power) => (0.01, 0.008, 100.0),
        (EevPosition, _) => (0.0, 0.0, 5.0),
        (_, Quantity::Unitless) => (0.0, 0.0, 1.0),
    };
    Grade { bias, noise, steps_per_unit }
}

/// Time constants in seconds, while running and at rest. They stand for the metal, refrigerant and water around the
/// sensor as well as for the sensor itself.
fn lags(role: Role) -> (Millis, Millis) {
    use Role::*;
    match role {
        SuctionPressure | DischargePressure => (50, 100),
        SuctionTemp | LiquidLineTemp => (90, 300),
        DischargeTemp => (170, 600),
        OutdoorTemp | ReturnAirTemp | SupplyAirTemp => (70, 150),
        ChwEnteringTemp | ChwLeavingTemp | CwEnteringTemp | CwLeavingTemp | HwEnteringTemp | HwLeavingTemp => (80, 200),
        OilSumpTemp | OilFeedTemp => (420, 1200),
        _ => (0, 0),
    }
}
