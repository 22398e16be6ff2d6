use subcool_core::{HOUR, MINUTE, Millis};
use subcool_hvac::{EquipmentKind, Role};

use crate::Unit;
use crate::controls::{Command, Controls};
use crate::cycle::{Conditions, Cycle, Drive, FULL_SPEED, Operation, Stream, mean_pressure};
use crate::design::Design;
use crate::fault::Health;
use crate::random::{Seed, Wander};
use crate::site::{Site, Surroundings};

/// In kJ/(L K).
const WATER_HEAT: f64 = 4.18;
const PLANT_ROOM: f64 = 24.0;
/// How long the rated capacity takes to cool the rooms, or the water loop, by one kelvin.
const PULL_DOWN: f64 = 10.0 * MINUTE as f64;
/// Even a sound expansion valve hunts a little.
const HEALTHY_HUNTING: f64 = 0.04;

/// A machine in its building.
#[derive(Debug)]
pub(crate) struct Plant<'a> {
    unit: &'a Unit,
    cycle: Cycle,
    controls: Controls,
    site: Site,
    /// How far the rooms, or the water loop, are above the setpoint, in K.
    warmth: f64,
    setpoint_changes: Wander,
    evaporator_flow: Wander,
    condenser_flow: Wander,
    valve: Wander,
}

/// The values that the machine is heading for, before any lag or sensor error.
#[derive(Debug)]
pub(crate) struct Moment<'a> {
    cycle: &'a Cycle,
    surroundings: Surroundings,
    conditions: Conditions,
    /// `None` while the compressor stands.
    operation: Option<Operation>,
}

impl<'a> Plant<'a> {
    pub(crate) fn new(unit: &'a Unit) -> Self {
        let seed = Seed(unit.seed);
        let wander = |name, pace| Wander::new(seed.branch(name), pace);
        Self {
            unit,
            cycle: Cycle::new(Design::draw(unit.kind, unit.refrigerant, seed.branch("design"))),
            controls: Controls::new(unit, seed.branch("controls")),
            site: Site::new(unit.mean_outdoor_temp, seed.branch("site")),
            warmth: 0.0,
            setpoint_changes: wander("setpoint", 19 * HOUR),
            evaporator_flow: wander("evaporator flow", 5 * HOUR),
            condenser_flow: wander("condenser flow", 3 * HOUR),
            valve: wander("valve", 2 * MINUTE),
        }
    }

    /// Runs the `step` that starts at `time`.
    pub(crate) fn advance(&mut self, time: Millis, step: Millis) -> Moment<'_> {
        let surroundings = self.site.at(time);
        let need = surroundings.demand + 0.25 * self.warmth;
        let command = if self.unit.is_enabled(time) { self.controls.command(time, step, need) } else { Command::Stop };
        let conditions = self.conditions(time, surroundings, command);
        let operation = (command != Command::Stop).then(|| self.cycle.settle(&conditions));

        let delivered = operation.map_or(0.0, |it| it.cooling) / self.cycle.design.capacity;
        // Warmer rooms take in less heat, which bounds the drift of a stopped or undersized unit.
        let gained = surroundings.demand - 0.08 * self.warmth;
        self.warmth += (gained - delivered) * step as f64 / PULL_DOWN;
        Moment { cycle: &self.cycle, surroundings, conditions, operation }
    }

    fn conditions(&mut self, time: Millis, surroundings: Surroundings, command: Command) -> Conditions {
        let Surroundings { outdoor, sun, humidity, .. } = surroundings;
        let design = &self.cycle.design;
        let health = Health::at(time, &self.unit.faults);
        let hunting = (HEALTHY_HUNTING + health.hunting) * self.valve.at(time);
        let (load, drive, valve_error) = match command {
            Command::Stop => (0.0, Drive::Speed(0.0), 0.0),
            Command::RunAtFixedSpeed => (1.0, Drive::Speed(1.0), hunting),
            Command::Modulate(share) => (share.min(FULL_SPEED), Drive::Cooling(share * design.capacity), hunting),
            Command::ReturnOil => (1.0, Drive::Speed(FULL_SPEED), 1.3),
        };
        let held = design.setpoint + 0.4 * self.setpoint_changes.at(time) + self.warmth;
        let source_flow = (1.0 - health.evaporator_flow_lost) * (1.0 + 0.008 * self.evaporator_flow.at(time));
        let sink_flow = (1.0 - health.condenser_flow_lost) * (1.0 + 0.012 * self.condenser_flow.at(time));

        let (source, sink) = if design.kind == EquipmentKind::Chiller {
            let returning = held + load * design.capacity / (self.cycle.evaporator.carried * source_flow);
            let from_tower = (0.6 * outdoor + 8.0 + 4.0 * load + humidity).max(18.0);
            (
                Stream { temp: returning, flow: source_flow, surface: 1.0 },
                Stream { temp: from_tower, flow: sink_flow * (1.0 - 0.08 * health.fouling), surface: 1.0 },
            )
        } else {
            // At part load a VRF system has fewer indoor units open and slows its outdoor fan. Moisture that
            // condenses on the coil acts like more air over more surface.
            let indoor = (0.25 + 0.75 * load) * (1.0 + 0.025 * humidity);
            let fan = (0.55 + 0.45 * load) * (1.0 - 0.5 * health.fouling);
            (
                Stream { temp: held, flow: source_flow * indoor, surface: indoor },
                Stream { temp: outdoor + 0.7 * sun, flow: sink_flow * fan, surface: 1.0 },
            )
        };
        Conditions { source, sink, drive, valve_error, health }
    }
}

impl Moment<'_> {
    pub(crate) fn is_running(&self) -> bool {
        self.operation.is_some()
    }

    /// NaN for a role that no simulated machine measures.
    pub(crate) fn value(&self, role: Role) -> f64 {
        match (role, &self.operation) {
            (Role::OutdoorTemp, _) => self.surroundings.outdoor,
            (Role::ReturnAirTemp | Role::ChwEnteringTemp, _) => self.conditions.source.temp,
            (Role::CwEnteringTemp, _) => self.conditions.sink.temp,
            (_, Some(operation)) => self.while_running(role, operation),
            (_, None) => self.at_rest(role),
        }
    }

    fn while_running(&self, role: Role, operation: &Operation) -> f64 {
        let Cycle { design, evaporator, condenser, rated_power, .. } = self.cycle;
        let Conditions { source, sink, .. } = self.conditions;
        let oil_sump = (operation.discharge_temp + PLANT_ROOM) / 2.0 + 15.0 * operation.oil_drag;
        match role {
            Role::SuctionPressure => operation.suction_pressure,
            Role::DischargePressure => operation.discharge_pressure,
            Role::SuctionTemp => design.fluid.dew_temp(operation.suction_pressure) + operation.superheat,
            Role::DischargeTemp => operation.discharge_temp,
            Role::LiquidLineTemp => operation.liquid_temp,
            Role::SupplyAirTemp | Role::ChwLeavingTemp => {
                source.temp - operation.cooling / (evaporator.carried * source.flow)
            }
            Role::CwLeavingTemp => sink.temp + operation.rejected / (condenser.carried * sink.flow),
            Role::ChwFlow => evaporator.carried * source.flow / WATER_HEAT,
            Role::CwFlow => condenser.carried * sink.flow / WATER_HEAT,
            Role::Power => operation.power + design.auxiliary_share * rated_power * (0.4 + 0.6 * operation.speed),
            Role::RunStatus => 1.0,
            // In revolutions a second, and in percent.
            Role::CompressorSpeed => 90.0 * operation.speed,
            Role::EevPosition => (50.0 * operation.valve_opening).min(100.0),
            Role::OilSumpTemp => oil_sump,
            Role::OilFeedTemp => oil_sump - 0.2 * (oil_sump - sink.temp),
            _ => f64::NAN,
        }
    }

    fn at_rest(&self, role: Role) -> f64 {
        let Cycle { design, rated_power, rated_head, .. } = self.cycle;
        let Conditions { source, sink, health, .. } = self.conditions;
        match role {
            // The pressures equalise, and the liquid gathers in the colder exchanger.
            Role::SuctionPressure | Role::DischargePressure => {
                mean_pressure(design.fluid, source.temp.min(sink.temp)) + 0.3 * health.trapped_air * rated_head
            }
            Role::SuctionTemp | Role::SupplyAirTemp | Role::ChwLeavingTemp => source.temp,
            Role::LiquidLineTemp | Role::CwLeavingTemp => sink.temp,
            // A heater keeps the compressor and its oil warm.
            Role::DischargeTemp => sink.temp + 6.0,
            Role::OilSumpTemp | Role::OilFeedTemp => PLANT_ROOM + 20.0,
            Role::Power => 0.01 * rated_power,
            Role::ChwFlow | Role::CwFlow | Role::RunStatus | Role::CompressorSpeed | Role::EevPosition => 0.0,
            _ => f64::NAN,
        }
    }
}
