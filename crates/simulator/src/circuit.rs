//! One refrigerant circuit with its outdoor fans, and the frost on its coil.

use subcool_core::{HOUR, MINUTE, Millis};
use subcool_hvac::Circuit;

use crate::cycle::{Conditions, Cycle, Operation};
use crate::design::Design;
use crate::random::{Seed, Wander};
use crate::site::Surroundings;

const FANS: u8 = 4;
/// The condensing temperatures at which a staged fan stops, and at which one more starts.
const FAN_OFF: f64 = 27.0;
const FAN_ON: f64 = 42.0;
/// The share of the rated airflow that wind and convection give with no fan.
const DRAUGHT: f64 = 0.2;
/// How long the coil takes to need a defrost in the worst weather, which is damp and just above freezing.
const FROSTING: f64 = HOUR as f64;
const DEFROST: Millis = 6 * MINUTE;

#[derive(Debug)]
pub(crate) struct RefrigerantCircuit {
    pub letter: Option<Circuit>,
    pub cycle: Cycle,
    pub valve: Wander,
    pub conditions: Conditions,
    /// `None` while the compressor stands.
    pub operation: Option<Operation>,
    pub fans: u8,
    /// From 0 to 1, where a defrost starts.
    frost: f64,
    defrost_left: Millis,
}

impl RefrigerantCircuit {
    pub(crate) fn new(letter: Option<Circuit>, design: Design, seed: Seed) -> Self {
        Self {
            letter,
            cycle: Cycle::new(design),
            valve: Wander::new(seed.branch("valve"), 2 * MINUTE),
            conditions: Conditions::default(),
            operation: None,
            fans: FANS / 2,
            frost: 0.0,
            defrost_left: 0,
        }
    }

    /// The share of the rated airflow that staged fans give, after one has answered the last head pressure.
    pub(crate) fn stage_fans(&mut self) -> f64 {
        match self.operation {
            Some(last) if last.condensing > FAN_ON => self.fans = (self.fans + 1).min(FANS),
            Some(last) if last.condensing < FAN_OFF => self.fans = (self.fans - 1).max(1),
            _ => {}
        }
        DRAUGHT + (1.0 - DRAUGHT) * f64::from(self.fans) / f64::from(FANS)
    }

    /// The share of the outdoor coil's airflow and conductance that frost leaves.
    pub(crate) fn unfrosted(&self) -> f64 {
        1.0 - 0.25 * self.frost * self.frost
    }

    pub(crate) fn is_defrosting(&self) -> bool {
        self.defrost_left > 0
    }

    /// Lets frost grow or melt over the `step` that has just been run, and starts and ends defrosts.
    pub(crate) fn follow_frost(&mut self, weather: Surroundings, step: Millis) {
        let hours = step as f64 / FROSTING;
        if self.is_defrosting() {
            (self.frost, self.defrost_left) = (0.0, self.defrost_left - step);
        } else if self.conditions.heats && self.operation.is_some_and(|it| it.evaporating < -1.0) {
            let dampness = (-((weather.outdoor - 1.0) / 7.0).powi(2)).exp() * (1.0 + 0.25 * weather.humidity);
            self.frost = (self.frost + hours * dampness.max(0.1)).min(1.0);
            self.defrost_left = if self.frost >= 1.0 { DEFROST } else { 0 };
        } else if weather.outdoor > 3.0 {
            self.frost = (self.frost - hours).max(0.0);
        }
    }

    /// The kW that it takes from the building or, while the machine `heats`, gives to it.
    pub(crate) fn delivered(&self, heats: bool) -> f64 {
        if heats { self.heat_indoors() } else { -self.heat_indoors() }
    }

    /// In kW, and negative while it cools or defrosts.
    pub(crate) fn heat_indoors(&self) -> f64 {
        self.operation.map_or(0.0, |it| if self.conditions.heats { it.rejected } else { -it.cooling })
    }
}
