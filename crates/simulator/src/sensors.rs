use rand_pcg::Pcg64Mcg;
use subcool_core::{DAY, Millis, SECOND};
use subcool_hvac::{EquipmentKind, Quantity, Role};
use subcool_table::Column;

use crate::plant::Moment;
use crate::random::{Seed, Wander, normal};
use crate::{Defect, Fault};

/// What a machine's controller logs. Superheat, subcooling and approaches are left for the reader to derive.
pub(crate) fn fitted(kind: EquipmentKind) -> Vec<Role> {
    use Role::*;
    let own: &[Role] = match kind {
        EquipmentKind::Dx => &[OutdoorTemp, ReturnAirTemp, SupplyAirTemp],
        EquipmentKind::Vrf => &[OutdoorTemp, ReturnAirTemp, SupplyAirTemp, CompressorSpeed, EevPosition],
        EquipmentKind::Chiller => {
            &[ChwEnteringTemp, ChwLeavingTemp, CwEnteringTemp, CwLeavingTemp, ChwFlow, CwFlow, OilSumpTemp, OilFeedTemp]
        }
    };
    [&[SuctionTemp, DischargeTemp, SuctionPressure, DischargePressure, LiquidLineTemp], own, &[Power, RunStatus]]
        .concat()
}

/// One logged point: it lags behind the cycle, and reads with a bias, noise and a finite resolution.
#[derive(Debug)]
pub(crate) struct Sensor {
    role: Role,
    grade: Grade,
    /// The share of the way to a new value that one step covers, while running and at rest.
    response: (f64, f64),
    bias: f64,
    ageing: Wander,
    noise: Pcg64Mcg,
    faults: Vec<Fault>,
    actual: Option<f64>,
    readings: Vec<f64>,
}

/// Errors are deviations: in K for a temperature, and otherwise as a share of the reading.
#[derive(Clone, Copy, Debug)]
struct Grade {
    bias: f64,
    noise: f64,
    steps_per_unit: f64,
}

impl Sensor {
    pub(crate) fn new(role: Role, seed: Seed, step: Millis, faults: &[Fault]) -> Self {
        let seed = seed.branch(role.name());
        let mut noise = seed.rng();
        let grade = grade(role);
        let response = |lag: Millis| 1.0 - (-step as f64 / lag as f64).exp();
        let (running, resting) = lags(role);
        let is_mine = |fault: &&Fault| matches!(fault.defect, Defect::FrozenSensor(it) | Defect::DriftingSensor(it, _) if it == role);
        Self {
            role,
            grade,
            response: (response(running * SECOND), response(resting * SECOND)),
            bias: grade.bias * normal(&mut noise),
            ageing: Wander::new(seed.branch("ageing"), 6 * DAY),
            noise,
            faults: faults.iter().filter(is_mine).copied().collect(),
            actual: None,
            readings: Vec::new(),
        }
    }

    pub(crate) fn follow(&mut self, moment: &Moment) {
        let target = moment.value(self.role);
        let response = if moment.is_running() { self.response.0 } else { self.response.1 };
        self.actual = Some(self.actual.map_or(target, |actual| actual + response * (target - actual)));
    }

    pub(crate) fn log(&mut self, time: Millis) {
        let actual = self.actual.unwrap_or(f64::NAN);
        let Grade { bias, noise, steps_per_unit } = self.grade;
        let error = self.bias + 0.1 * bias * self.ageing.at(time) + noise * normal(&mut self.noise);
        let mut reading = actual + if self.role.quantity() == Quantity::Temperature { error } else { error * actual };
        for fault in &self.faults {
            match (fault.defect, fault.progress(time)) {
                (Defect::DriftingSensor(_, offset), Some(progress)) => reading += progress * offset,
                (Defect::FrozenSensor(_), Some(_)) => reading = self.readings.last().copied().unwrap_or(reading),
                _ => {}
            }
        }
        self.readings.push((reading * steps_per_unit).round() / steps_per_unit);
    }

    pub(crate) fn into_column(self) -> Column {
        Column::numbers(self.role.name(), self.readings)
    }
}

fn grade(role: Role) -> Grade {
    use Role::*;
    let (bias, noise, steps_per_unit) = match (role, role.quantity()) {
        (ChwEnteringTemp | ChwLeavingTemp | CwEnteringTemp | CwLeavingTemp, _) => (0.08, 0.04, 20.0),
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
        ChwEnteringTemp | ChwLeavingTemp | CwEnteringTemp | CwLeavingTemp => (80, 200),
        OilSumpTemp | OilFeedTemp => (420, 1200),
        _ => (0, 0),
    }
}
