//! A machine in its building: what it is asked for, and the air and water that reach it.

use subcool_core::{DAY, HOUR, MINUTE, Millis};
use subcool_hvac::Mode;

use crate::circuit::RefrigerantCircuit;
use crate::controls::{Command, Controls};
use crate::cycle::{Conditions, Drive, FULL_SPEED};
use crate::design::Design;
use crate::fault::Health;
use crate::moment::Moment;
use crate::parts::Stream;
use crate::random::{Seed, Wander};
use crate::site::{Site, Surroundings};
use crate::variant::Machine;
use crate::wear::Wear;
use crate::{Unit, Variant};

/// How long the rated capacity takes to cool the rooms, or the water loop, by one kelvin.
const PULL_DOWN: f64 = 10.0 * MINUTE as f64;
/// Even a sound expansion valve hunts a little.
const HEALTHY_HUNTING: f64 = 0.04;
/// A heat pump changes to heating when the last day's mean outdoors is below the first, and back above the second.
const HEAT_BELOW: f64 = 13.0;
const COOL_ABOVE: f64 = 16.0;
/// The shares of a machine's capacity below which its second circuit stops, and above which it starts.
const ONE_CIRCUIT: f64 = 0.35;
const TWO_CIRCUITS: f64 = 0.48;
/// A variable flow stays above this share of the rated one, so that the tubes do not freeze.
const LEAST_FLOW: f64 = 0.45;

#[derive(Debug)]
pub(crate) struct Plant<'a> {
    unit: &'a Unit,
    machine: Machine,
    circuits: Vec<RefrigerantCircuit>,
    controls: Controls,
    site: Site,
    wear: Option<Wear>,
    heats: bool,
    recent_outdoor: Option<f64>,
    runs_all_circuits: bool,
    /// How far the rooms, or the water loop, are from the setpoint for want of cooling or heating, in K.
    shortfall: f64,
    setpoint_changes: Wander,
    indoor_flow: Wander,
    outdoor_flow: Wander,
}

impl<'a> Plant<'a> {
    pub(crate) fn new(unit: &'a Unit, machine: Machine) -> Self {
        let seed = Seed(unit.seed);
        let wander = |name, pace| Wander::new(seed.branch(name), pace);
        let design = Design::draw(machine, unit.refrigerant, Seed(unit.make.unwrap_or(unit.seed)).branch("design"));
        let circuit = |letter: Option<subcool_hvac::Circuit>| {
            let seed = letter.map_or(seed, |it| seed.nth(it.letter() as i64));
            let is_copy = unit.make.is_some() || letter.is_some();
            RefrigerantCircuit::new(
                letter,
                if is_copy { design.as_built(seed.branch("tolerances")) } else { design },
                seed,
            )
        };
        Self {
            unit,
            machine,
            circuits: machine.circuits().into_iter().map(circuit).collect(),
            controls: Controls::new(unit, seed.branch("controls")),
            site: Site::new(unit),
            wear: unit.wears.then(|| Wear::draw(machine, unit.start, seed.branch("wear"))),
            heats: machine.only_heats(),
            recent_outdoor: None,
            runs_all_circuits: true,
            shortfall: 0.0,
            setpoint_changes: wander("setpoint", 19 * HOUR),
            indoor_flow: wander("evaporator flow", 5 * HOUR),
            outdoor_flow: wander("condenser flow", 3 * HOUR),
        }
    }

    /// Runs the `step` that starts at `time`.
    pub(crate) fn advance(&mut self, time: Millis, step: Millis) -> Moment<'_> {
        let weather = self.site.at(time);
        self.change_over(weather.outdoor, step);
        let demand = if self.heats { weather.heating } else { weather.cooling };
        let need = demand + 0.25 * self.shortfall;
        let command = if self.unit.is_enabled(time) { self.controls.command(time, step, need) } else { Command::Stop };
        self.runs_all_circuits = need > if self.runs_all_circuits { ONE_CIRCUIT } else { TWO_CIRCUITS };

        let mut mode = if self.heats { Mode::Heat } else { Mode::Cool };
        let mut delivered = 0.0;
        for index in 0..self.circuits.len() {
            self.run_circuit(index, time, weather, command);
            let circuit = &mut self.circuits[index];
            delivered += circuit.delivered(self.heats) / circuit.cycle.design.capacity;
            if self.machine.heats() {
                mode = if circuit.is_defrosting() { Mode::Defrost } else { mode };
                circuit.follow_frost(weather, step);
            }
        }
        // Warmer rooms take in less heat, which bounds the drift of a stopped or undersized unit.
        let gained = demand - 0.08 * self.shortfall;
        self.shortfall += (gained - delivered / self.circuits.len() as f64) * step as f64 / PULL_DOWN;
        Moment::new(&self.circuits, weather.outdoor, mode)
    }

    fn change_over(&mut self, outdoor: f64, step: Millis) {
        if !self.machine.heats() || self.machine.only_heats() {
            return;
        }
        let recent = self.recent_outdoor.get_or_insert(outdoor);
        *recent += (outdoor - *recent) * step as f64 / DAY as f64;
        let heats = *recent < if self.heats { COOL_ABOVE } else { HEAT_BELOW };
        if heats != self.heats {
            (self.heats, self.shortfall) = (heats, 0.0);
        }
    }

    fn run_circuit(&mut self, index: usize, time: Millis, weather: Surroundings, command: Command) {
        let count = self.circuits.len();
        // The circuits take the lead in turn, a week each.
        let leads = time.div_euclid(7 * DAY).rem_euclid(count as i64) == index as i64;
        let (is_called, share_of_load) = if self.runs_all_circuits { (true, 1.0) } else { (leads, count as f64) };
        let mut health = Health::at(time, &self.unit.faults, self.circuits[index].letter);
        self.wear.iter().for_each(|wear| wear.add_to(&mut health, time));

        let circuit = &mut self.circuits[index];
        let hunting = (HEALTHY_HUNTING + health.hunting) * circuit.valve.at(time);
        let (capacity, defrosts) = (circuit.cycle.design.capacity, circuit.is_defrosting());
        let (load, drive, valve_error) = match command {
            _ if defrosts => (1.0, Drive::Speed(0.8), 1.0),
            Command::Stop => (0.0, Drive::Speed(0.0), 0.0),
            Command::RunAtFixedSpeed => (1.0, Drive::Speed(1.0), hunting),
            Command::Modulate(share) => {
                (share.min(FULL_SPEED), Drive::Output(share * share_of_load * capacity), hunting)
            }
            Command::ReturnOil => (1.0, Drive::Speed(FULL_SPEED), 1.3),
        };
        let indoor = self.indoor_stream(time, weather, load, health);
        let outdoor = self.outdoor_stream(index, time, weather, load, health);
        let circuit = &mut self.circuits[index];
        circuit.conditions = Conditions { indoor, outdoor, heats: self.heats && !defrosts, drive, valve_error, health };
        let runs = defrosts || (is_called && command != Command::Stop);
        circuit.operation = runs.then(|| circuit.cycle.settle(&circuit.conditions));
    }

    /// The air or water that comes back from the building. All circuits share it.
    fn indoor_stream(&mut self, time: Millis, weather: Surroundings, load: f64, health: Health) -> Stream {
        let cycle = &self.circuits[0].cycle;
        let chance = 0.4 * self.setpoint_changes.at(time);
        let held = match (self.heats, self.machine.carries_water()) {
            (false, _) => cycle.design.setpoint + chance + self.shortfall,
            (true, false) => cycle.design.setpoint - 3.0 + chance - self.shortfall,
            // The water is kept hotter the colder it is outdoors.
            (true, true) => 40.0 - 0.6 * weather.outdoor.min(20.0) + chance - self.shortfall,
        };
        let flow = (1.0 - health.evaporator_flow_lost) * (1.0 + 0.008 * self.indoor_flow.at(time));
        if self.machine.carries_water() {
            let flow = if self.machine.variant == Variant::VariableFlow { flow * load.max(LEAST_FLOW) } else { flow };
            let change = load * cycle.design.capacity / (cycle.evaporator.carried * flow);
            return Stream { temp: if self.heats { held - change } else { held + change }, flow, ..Stream::RATED };
        }
        // At part load a VRF system has fewer indoor units open. Moisture that condenses on a cold coil acts like more
        // air over more surface, and a warm coil goes without.
        let open = (0.25 + 0.75 * load) * if self.heats { 0.85 } else { 1.0 + 0.025 * weather.humidity };
        Stream { temp: held, flow: flow * open, surface: open, ..Stream::RATED }
    }

    /// The outdoor air, or the water from a cooling tower.
    fn outdoor_stream(
        &mut self,
        index: usize,
        time: Millis,
        weather: Surroundings,
        load: f64,
        health: Health,
    ) -> Stream {
        let Surroundings { outdoor, sun, humidity, .. } = weather;
        let flow = (1.0 - health.condenser_flow_lost) * (1.0 + 0.012 * self.outdoor_flow.at(time));
        let clean = 1.0 - health.fouling;
        if self.machine.is_water_cooled() {
            let temp = (0.6 * outdoor + 8.0 + 4.0 * load + humidity).max(18.0);
            return Stream { temp, flow: flow * (1.0 - 0.08 * health.fouling), surface: 1.0, clean };
        }
        let circuit = &mut self.circuits[index];
        let (fans, surface) = match self.machine.variant {
            _ if circuit.is_defrosting() => (0.3, 1.0),
            // Each fan sweeps its own part of the coil.
            Variant::AirCooled => [circuit.stage_fans(); 2].into(),
            _ => (0.55 + 0.45 * load, 1.0),
        };
        let (fans, unfrosted) = (fans * (1.0 - 0.5 * health.fouling), circuit.unfrosted());
        Stream { temp: outdoor + 0.7 * sun, flow: flow * fans * unfrosted, surface, clean: clean * unfrosted }
    }
}
