//! The steady state of a vapour-compression cycle: a compressor, two heat exchangers (effectiveness and NTU), an
//! expansion valve that holds the superheat or an orifice that does not, and the refrigerant charge that they share.

use subcool_hvac::Metering;

use crate::design::Design;
use crate::fault::{Health, SWING};
use crate::parts::{Coil, Intake, Stream, film, mean_pressure, ntu_for};

/// The share of the compressor's power that leaves through its shell.
const SHELL_LOSS: f64 = 0.05;
/// Oil drag as a share of the rated power.
const OIL_DRAG: f64 = 0.04;
pub(crate) const FULL_SPEED: f64 = 1.1;
const LEAST_SPEED: f64 = 0.12;
/// The evaporating and condensing temperatures stay between these.
pub(crate) const COLDEST: f64 = -35.0;
pub(crate) const HOTTEST: f64 = 66.0;
/// What a wide open expansion valve passes, as a share of the rated flow.
const VALVE_RESERVE: f64 = 1.5;
/// The share of the evaporator that only superheats behind an orifice, at the rating point.
const ORIFICE_DRY: f64 = 0.15;
/// The share of the charge that a wholly wetted evaporator holds.
const EVAPORATOR_CHARGE: f64 = 0.3;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Drive {
    /// As a share of the rated speed.
    Speed(f64),
    /// Whatever speed gives this many kW of cooling or heating.
    Output(f64),
}

impl Default for Drive {
    fn default() -> Self {
        Self::Speed(0.0)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Conditions {
    /// The building's air or water.
    pub indoor: Stream,
    pub outdoor: Stream,
    /// The cycle is reversed, so that the outdoor coil evaporates.
    pub heats: bool,
    pub drive: Drive,
    /// How far the expansion valve is from where it should be, on the scale of `Defect::Fluctuation`.
    pub valve_error: f64,
    pub health: Health,
}

impl Conditions {
    pub(crate) fn source_and_sink(&self) -> (Stream, Stream) {
        if self.heats { (self.outdoor, self.indoor) } else { (self.indoor, self.outdoor) }
    }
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
    /// The share of the evaporator that runs dry because the orifice or the liquid line passes too little.
    starved: f64,
}

/// A design with its parts sized to meet the rating point.
#[derive(Debug)]
pub(crate) struct Cycle {
    pub design: Design,
    /// These two swap their work while the machine heats.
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
                starved: rated_dry(&design),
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
                + 10.0 * (next.speed - self.last.speed).abs()
                + 30.0 * (next.starved - self.last.starved).abs();
            self.last = next;
            if moved < 0.2 {
                break;
            }
        }
        self.last
    }

    fn improve(&self, conditions: &Conditions) -> Operation {
        let &Conditions { heats, drive, valve_error, health, .. } = conditions;
        let (source, sink) = conditions.source_and_sink();
        let (evaporator, condenser) =
            if heats { (&self.condenser, &self.evaporator) } else { (&self.evaporator, &self.condenser) };
        let Operation { evaporating, condensing, starved, .. } = self.last;
        let (design, fluid) = (&self.design, self.design.fluid);
        let (liquid, shortage) = self.liquid_level(health.surplus_charge);

        // Flash gas chokes the valve, so part of the evaporator runs dry and only superheats.
        let (held, fed) = match design.metering {
            Metering::Valve => (design.superheat * (1.0 - 0.6 * valve_error), 1.0 / (1.0 + shortage)),
            Metering::Orifice => (0.5, 1.0),
        };
        let most_superheat = (source.temp - evaporating).max(0.5);
        let mut superheat = (held + (1.0 - fed) * most_superheat).clamp(0.2, most_superheat);
        if starved > 0.0 {
            superheat += (most_superheat - superheat) * (1.0 - (-3.0 * starved).exp());
        }
        let wetted = fed * (1.0 - starved) / (1.0 - rated_dry(design));

        let vapour_head = mean_pressure(fluid, condensing);
        let head = vapour_head + health.trapped_air * self.rated_head;
        let intake = Intake::new(fluid, evaporating, superheat, head);
        let pumped = self.displacement * intake.drawn_density;
        let delivered = pumped * (1.0 - health.back_leak);

        let bubble = fluid.bubble_temp(vapour_head);
        let flow_share = delivered * self.last.speed / self.rated_flow;
        let subcooler_ntu = self.subcooler_ntu * liquid * sink.clean * film(sink) / flow_share.sqrt();
        let liquid_temp = bubble - (bubble - sink.temp).max(0.0) * (1.0 - (-subcooler_ntu).exp());
        let effect = intake.enthalpy - fluid.liquid_enthalpy(liquid_temp);

        let speed = match drive {
            Drive::Speed(speed) => speed,
            Drive::Output(wanted) => {
                let output = if heats { effect + intake.ideal_work / design.efficiency } else { effect };
                (wanted / (delivered * output)).clamp(LEAST_SPEED, FULL_SPEED)
            }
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
        let boils_at = source.temp - cooling / evaporator.transfer(source, source.clean * wetted * oil_film);
        let dry = (1.0 - design.flooded_share * liquid).max(0.2) / (1.0 - design.flooded_share);
        let air_blanket = 1.0 - 0.8 * health.trapped_air;
        let condenses_at = sink.temp + (cooling + gas_heat) / condenser.transfer(sink, sink.clean * dry * air_blanket);

        // Vapour density, and with it the cooling, rises about 4% a kelvin: a full step would overshoot.
        let damping = 1.0 + 0.04 * (source.temp - boils_at);
        let next_evaporating = (evaporating + (boils_at - evaporating) / damping).clamp(COLDEST, 25.0);
        Operation {
            evaporating: next_evaporating,
            // Head pressure controls keep a least lift, and the machine short of the critical point.
            condensing: condenses_at.clamp(next_evaporating + 6.0, HOTTEST),
            suction_pressure: intake.pressure,
            discharge_pressure: head,
            superheat,
            discharge_temp: condensing + (discharge_superheat / fluid.vapour_heat(condensing)).max(2.0),
            liquid_temp,
            speed,
            valve_opening: flow / self.rated_flow * (1.0 + 2.0 * shortage)
                / (1.0 - health.restriction)
                / ((head - intake.pressure) / self.rated_pressure_drop).max(0.05).sqrt(),
            cooling,
            rejected: cooling + gas_heat,
            power,
            oil_drag,
            starved: self
                .most_flow(head, liquid, shortage, health.restriction)
                .map_or(0.0, |most| (starved + 0.4 * (delivered * speed / most).ln()).clamp(0.0, 0.85)),
        }
    }

    /// The kg/s that can reach the evaporator. `None` for a valve on a clear line, which passes what is drawn.
    ///
    /// The flow is choked, so it goes by the head pressure alone. Subcooled liquid passes more easily than flash gas.
    fn most_flow(&self, head: f64, liquid: f64, shortage: f64, restriction: f64) -> Option<f64> {
        let passage = match self.design.metering {
            Metering::Valve => (restriction > 0.0).then_some(VALVE_RESERVE)?,
            Metering::Orifice => (0.8 + 0.2 * liquid) / (1.0 + shortage),
        };
        Some(self.rated_flow * passage * (1.0 - restriction) * (head / self.rated_head).powf(0.7))
    }

    /// The liquid backed up in the condenser, and what is missing once that has run out, as shares of the rated
    /// reserve. Denser vapour on the high side holds more of the charge, and a starved evaporator less.
    fn liquid_level(&self, surplus_charge: f64) -> (f64, f64) {
        let Design { fluid, condenser, liquid_reserve, .. } = self.design;
        let denser = fluid.vapour_density(self.last.condensing) / fluid.vapour_density(condenser.saturation) - 1.0;
        let released = EVAPORATOR_CHARGE * (self.last.starved - rated_dry(&self.design));
        let level = 1.0 + (surplus_charge - 0.1 * denser + released) / liquid_reserve;
        // Bubbles reach the valve a little before the last liquid has gone.
        let liquid = (level + (level * level + 0.04).sqrt()) / 2.0;
        (liquid, liquid - level)
    }
}

fn rated_dry(design: &Design) -> f64 {
    if design.metering == Metering::Orifice { ORIFICE_DRY } else { 0.0 }
}
