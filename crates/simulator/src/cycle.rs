//! The steady state of a vapour-compression cycle: a compressor, two heat exchangers (effectiveness and NTU), an
//! expansion valve that holds the superheat, and the refrigerant charge that they share.

use subcool_hvac::Saturation;

use crate::design::{Design, Exchanger};
use crate::fault::{Health, SWING};

const KELVIN: f64 = 273.15;
/// The share of the compressor's power that leaves through its shell.
const SHELL_LOSS: f64 = 0.05;
/// Oil drag as a share of the rated power.
const OIL_DRAG: f64 = 0.04;
pub(crate) const FULL_SPEED: f64 = 1.1;
const LEAST_SPEED: f64 = 0.12;

/// The air or water that enters a heat exchanger.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stream {
    pub temp: f64,
    /// As a share of the rated flow.
    pub flow: f64,
    /// The surface in use, as a share of the rated one.
    pub surface: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Drive {
    /// As a share of the rated speed.
    Speed(f64),
    /// Whatever speed gives this many kW of cooling.
    Cooling(f64),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Conditions {
    pub source: Stream,
    pub sink: Stream,
    pub drive: Drive,
    /// How far the expansion valve is from where it should be, on the scale of `Defect::Fluctuation`.
    pub valve_error: f64,
    pub health: Health,
}

/// Where the cycle settles. Heat and power are in kW.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Operation {
    pub evaporating: f64,
    pub condensing: f64,
    pub suction_pressure: f64,
    pub discharge_pressure: f64,
    pub superheat: f64,
    pub discharge_temp: f64,
    pub liquid_temp: f64,
    pub speed: f64,
    /// As a share of the opening at the rating point.
    pub valve_opening: f64,
    pub cooling: f64,
    pub rejected: f64,
    pub power: f64,
    /// Oil drag as a share of its rated value.
    pub oil_drag: f64,
}

/// A design with its parts sized to meet the rating point.
#[derive(Debug)]
pub(crate) struct Cycle {
    pub design: Design,
    pub evaporator: Coil,
    pub condenser: Coil,
    pub rated_power: f64,
    pub rated_head: f64,
    /// In kg/s.
    rated_flow: f64,
    /// In m³/s.
    displacement: f64,
    rated_pressure_drop: f64,
    subcooler_ntu: f64,
    last: Operation,
}

/// A sized heat exchanger.
#[derive(Debug)]
pub(crate) struct Coil {
    /// The heat that the rated flow of air or water carries, in kW/K.
    pub carried: f64,
    ntu: f64,
}

impl Coil {
    fn sized(rating: Exchanger, heat: f64) -> Self {
        Self { carried: heat / (rating.effectiveness * rating.difference), ntu: ntu_for(rating.effectiveness) }
    }

    /// The kW that pass for each kelvin between the refrigerant and the entering `stream`, when `share` of the rated
    /// conductance is left.
    fn transfer(&self, stream: Stream, share: f64) -> f64 {
        let ntu = self.ntu * share * film(stream) / stream.flow;
        self.carried * stream.flow * (1.0 - (-ntu).exp())
    }
}

impl Cycle {
    pub(crate) fn new(design: Design) -> Self {
        let Design { fluid, evaporator, condenser, superheat, .. } = design;
        let head = mean_pressure(fluid, condenser.saturation);
        let intake = Intake::new(fluid, evaporator.saturation, superheat, head);
        let liquid = condenser.saturation - design.subcooler_effectiveness * condenser.difference;
        let rated_flow = design.capacity / (intake.enthalpy - fluid.liquid_enthalpy(liquid));
        let rated_power = rated_flow * intake.ideal_work / design.efficiency;
        Self {
            evaporator: Coil::sized(evaporator, design.capacity),
            condenser: Coil::sized(condenser, design.capacity + rated_power * (1.0 - SHELL_LOSS)),
            rated_power,
            rated_head: head,
            rated_flow,
            displacement: rated_flow / intake.drawn_density,
            rated_pressure_drop: head - intake.pressure,
            subcooler_ntu: ntu_for(design.subcooler_effectiveness),
            last: Operation {
                evaporating: evaporator.saturation,
                condensing: condenser.saturation,
                speed: 1.0,
                ..Operation::default()
            },
            design,
        }
    }

    /// Iterates from the last solution, which conditions a minute later rarely move far.
    pub(crate) fn settle(&mut self, conditions: &Conditions) -> Operation {
        for _ in 0..30 {
            let next = self.improve(conditions);
            let moved = (next.evaporating - self.last.evaporating).abs()
                + (next.condensing - self.last.condensing).abs()
                + 10.0 * (next.speed - self.last.speed).abs();
            self.last = next;
            if moved < 0.2 {
                break;
            }
        }
        self.last
    }

    fn improve(&self, &Conditions { source, sink, drive, valve_error, health }: &Conditions) -> Operation {
        let Operation { evaporating, condensing, .. } = self.last;
        let (design, fluid) = (&self.design, self.design.fluid);
        let (liquid, shortage) = self.liquid_level(health.surplus_charge);

        // Flash gas chokes the valve, so part of the evaporator runs dry and only superheats.
        let wetted = 1.0 / (1.0 + shortage);
        let most_superheat = (source.temp - evaporating).max(0.5);
        let held = design.superheat * (1.0 - 0.6 * valve_error);
        let superheat = (held + (1.0 - wetted) * most_superheat).clamp(0.2, most_superheat);

        let vapour_head = mean_pressure(fluid, condensing);
        let head = vapour_head + health.trapped_air * self.rated_head;
        let intake = Intake::new(fluid, evaporating, superheat, head);
        let pumped = self.displacement * intake.drawn_density;
        let delivered = pumped * (1.0 - health.back_leak);

        let clean = 1.0 - health.fouling;
        let bubble = fluid.bubble_temp(vapour_head);
        let flow_share = delivered * self.last.speed / self.rated_flow;
        let subcooler_ntu = self.subcooler_ntu * liquid * clean * film(sink) / flow_share.sqrt();
        let liquid_temp = bubble - (bubble - sink.temp).max(0.0) * (1.0 - (-subcooler_ntu).exp());
        let effect = intake.enthalpy - fluid.liquid_enthalpy(liquid_temp);

        let speed = match drive {
            Drive::Speed(speed) => speed,
            Drive::Cooling(wanted) => (wanted / (delivered * effect)).clamp(LEAST_SPEED, FULL_SPEED),
        };
        let surge = (1.0 + SWING * valve_error).max(0.3);
        let flow = delivered * speed * surge;
        let efficiency = design.efficiency * (1.0 - 0.35 * (1.0 - speed).powi(2));
        let oil_drag = 1.0 + 0.5 * health.surplus_oil;
        let power =
            pumped * speed * surge * intake.ideal_work / efficiency + OIL_DRAG * self.rated_power * (oil_drag - 1.0);
        let (cooling, gas_heat) = (flow * effect, power * (1.0 - SHELL_LOSS));
        let discharge_superheat = intake.enthalpy + gas_heat / flow - fluid.vapour_enthalpy(condensing);

        let oil_film = 1.0 - 0.06 * health.surplus_oil;
        let boils_at = source.temp - cooling / self.evaporator.transfer(source, wetted * oil_film);
        let dry = (1.0 - design.flooded_share * liquid).max(0.2) / (1.0 - design.flooded_share);
        let air_blanket = 1.0 - 0.8 * health.trapped_air;
        let condenses_at = sink.temp + (cooling + gas_heat) / self.condenser.transfer(sink, clean * dry * air_blanket);

        // Vapour density, and with it the cooling, rises about 4% a kelvin: a full step would overshoot.
        let damping = 1.0 + 0.04 * (source.temp - boils_at);
        let next_evaporating = (evaporating + (boils_at - evaporating) / damping).clamp(-35.0, 25.0);
        Operation {
            evaporating: next_evaporating,
            // Head pressure controls keep a least lift, and the machine short of the critical point.
            condensing: condenses_at.clamp(next_evaporating + 6.0, 66.0),
            suction_pressure: intake.pressure,
            discharge_pressure: head,
            superheat,
            discharge_temp: condensing + (discharge_superheat / fluid.vapour_heat(condensing)).max(2.0),
            liquid_temp,
            speed,
            valve_opening: flow / self.rated_flow * (1.0 + 2.0 * shortage)
                / ((head - intake.pressure) / self.rated_pressure_drop).max(0.05).sqrt(),
            cooling,
            rejected: cooling + gas_heat,
            power,
            oil_drag,
        }
    }

    /// The liquid backed up in the condenser, and what is missing once that has run out, as shares of the rated
    /// reserve. Denser vapour on the high side holds more of the charge.
    fn liquid_level(&self, surplus_charge: f64) -> (f64, f64) {
        let Design { fluid, condenser, liquid_reserve, .. } = self.design;
        let denser = fluid.vapour_density(self.last.condensing) / fluid.vapour_density(condenser.saturation) - 1.0;
        let level = 1.0 + (surplus_charge - 0.1 * denser) / liquid_reserve;
        // Bubbles reach the valve a little before the last liquid has gone.
        let liquid = (level + (level * level + 0.04).sqrt()) / 2.0;
        (liquid, liquid - level)
    }
}

/// The gas at the compressor's inlet.
struct Intake {
    pressure: f64,
    enthalpy: f64,
    /// The kg drawn in for each m³ swept, after the gas left in the cylinder has expanded again.
    drawn_density: f64,
    /// Isentropic, in kJ/kg.
    ideal_work: f64,
}

impl Intake {
    fn new(fluid: &Saturation, evaporating: f64, superheat: f64, head: f64) -> Self {
        let pressure = mean_pressure(fluid, evaporating);
        let dew = fluid.dew_temp(pressure);
        // Near saturation, vapour expands about half as fast again as an ideal gas.
        let density = fluid.vapour_density(dew) / (1.0 + 1.5 * superheat / (dew + KELVIN));
        let ratio = (head / pressure).max(1.05);
        let log_ratio = ratio.ln();
        Self {
            pressure,
            enthalpy: fluid.vapour_enthalpy(dew) + fluid.vapour_heat(dew) * superheat,
            drawn_density: density * (1.0 - 0.03 * (ratio - 1.0)).max(0.3),
            // The first two terms of polytropic work with an exponent of 1.1.
            ideal_work: pressure / density * log_ratio * (1.0 + 0.045 * log_ratio),
        }
    }
}

/// The pressure at which the middle of a blend's glide lies at `temp`.
pub(crate) fn mean_pressure(fluid: &Saturation, temp: f64) -> f64 {
    (fluid.dew_pressure(temp) + fluid.bubble_pressure(temp)) / 2.0
}

/// Conductance grows with the surface, and with the root of the velocity over it.
fn film(stream: Stream) -> f64 {
    (stream.surface * stream.flow).sqrt()
}

fn ntu_for(effectiveness: f64) -> f64 {
    -(1.0 - effectiveness).ln()
}
