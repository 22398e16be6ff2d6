//! The true value of each point at one instant, before any lag or sensor error.

use subcool_hvac::{Mode, Point, Role};

use crate::circuit::RefrigerantCircuit;
use crate::cycle::{Conditions, Cycle, Operation};
use crate::parts::mean_pressure;

/// In kJ/(L K).
const WATER_HEAT: f64 = 4.18;
const PLANT_ROOM: f64 = 24.0;

#[derive(Debug)]
pub(crate) struct Moment<'a> {
    circuits: &'a [RefrigerantCircuit],
    outdoor: f64,
    mode: Mode,
    runs: bool,
}

impl<'a> Moment<'a> {
    pub(crate) fn new(circuits: &'a [RefrigerantCircuit], outdoor: f64, mode: Mode) -> Self {
        Self { circuits, outdoor, mode, runs: circuits.iter().any(|circuit| circuit.operation.is_some()) }
    }

    /// The point's value, and whether its compressor runs. NaN for a role that no simulated machine measures.
    pub(crate) fn read(&self, point: Point) -> (f64, bool) {
        use Role::*;
        let own = self.circuits.iter().find(|circuit| circuit.letter == point.circuit);
        let (first, runs) = (&self.circuits[0], own.map_or(self.runs, |circuit| circuit.operation.is_some()));
        let (indoor, indoor_coil) = (first.conditions.indoor, &first.cycle.evaporator);
        // Each circuit has an equal share of the air or water.
        let carried = indoor_coil.carried * indoor.flow * self.circuits.len() as f64;
        let value = match point.role {
            OutdoorTemp => self.outdoor,
            Mode => self.mode.code(),
            RunStatus => runs.into(),
            Power => self.circuits.iter().map(power).sum(),
            ReturnAirTemp | ChwEnteringTemp | HwEnteringTemp => indoor.temp,
            SupplyAirTemp | ChwLeavingTemp | HwLeavingTemp => {
                indoor.temp + self.circuits.iter().map(RefrigerantCircuit::heat_indoors).sum::<f64>() / carried
            }
            ChwFlow | HwFlow => f64::from(runs) * carried / WATER_HEAT,
            CwEnteringTemp => first.conditions.outdoor.temp,
            role => own.map_or(f64::NAN, |circuit| match &circuit.operation {
                Some(operation) => while_running(circuit, role, operation),
                None => at_rest(circuit, role),
            }),
        };
        (value, runs)
    }
}

fn power(circuit: &RefrigerantCircuit) -> f64 {
    let Cycle { design, rated_power, .. } = &circuit.cycle;
    let running = |it: Operation| it.power + design.auxiliary_share * rated_power * (0.4 + 0.6 * it.speed);
    circuit.operation.map_or(0.01 * rated_power, running)
}

fn while_running(circuit: &RefrigerantCircuit, role: Role, operation: &Operation) -> f64 {
    let (Cycle { design, condenser, .. }, sink) = (&circuit.cycle, circuit.conditions.outdoor);
    let oil_sump = (operation.discharge_temp + PLANT_ROOM) / 2.0 + 15.0 * operation.oil_drag;
    match role {
        Role::SuctionPressure => operation.suction_pressure,
        Role::DischargePressure => operation.discharge_pressure,
        Role::SuctionTemp => design.fluid.dew_temp(operation.suction_pressure) + operation.superheat,
        Role::DischargeTemp => operation.discharge_temp,
        Role::LiquidLineTemp => operation.liquid_temp,
        Role::CwLeavingTemp => sink.temp + operation.rejected / (condenser.carried * sink.flow),
        Role::CwFlow => condenser.carried * sink.flow / WATER_HEAT,
        Role::FansRunning => circuit.fans.into(),
        // In revolutions a second, and in percent.
        Role::CompressorSpeed => 90.0 * operation.speed,
        Role::EevPosition => (50.0 * operation.valve_opening).min(100.0),
        Role::OilSumpTemp => oil_sump,
        Role::OilFeedTemp => oil_sump - 0.2 * (oil_sump - sink.temp),
        _ => f64::NAN,
    }
}

fn at_rest(circuit: &RefrigerantCircuit, role: Role) -> f64 {
    let Cycle { design, rated_head, .. } = &circuit.cycle;
    let (conditions @ Conditions { outdoor, health, .. }, fluid) = (&circuit.conditions, design.fluid);
    let (source, sink) = conditions.source_and_sink();
    match role {
        // The pressures equalise, and the liquid gathers in the colder exchanger.
        Role::SuctionPressure | Role::DischargePressure => {
            let coldest = source.temp.min(sink.temp).max(*fluid.temps().start());
            mean_pressure(fluid, coldest) + 0.3 * health.trapped_air * rated_head
        }
        Role::SuctionTemp => source.temp,
        Role::LiquidLineTemp | Role::CwLeavingTemp => sink.temp,
        // A heater keeps the compressor and its oil warm.
        Role::DischargeTemp => outdoor.temp + 6.0,
        Role::OilSumpTemp | Role::OilFeedTemp => PLANT_ROOM + 20.0,
        Role::CwFlow | Role::CompressorSpeed | Role::EevPosition | Role::FansRunning => 0.0,
        _ => f64::NAN,
    }
}
