use std::collections::HashMap;

use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use subcool_core::{DAY, Error, MINUTE, Millis, Result, SECOND};
use subcool_hvac::{EquipmentKind, Role};

use crate::random::Seed;
use crate::variant::Machine;
use crate::{Defect, Fault, START, Unit, Variant, in_service};

const MAX_UNITS: usize = 100_000;
/// One unit in this many gets a fault.
const FAULTY_EVERY: usize = 3;

/// A mix of units. The default is a summer month of unlike machines that start healthy.
#[derive(Clone, Debug, PartialEq)]
pub struct Fleet {
    pub seed: u64,
    pub units: usize,
    pub days: u32,
    /// How many days at the start are free of faults and make the baseline. By default about a third. If it
    /// is given, it also fixes when the faults come, so that more `days` extend a faulty fleet too.
    pub baseline_days: Option<u32>,
    pub interval: Millis,
    /// The units take these kinds in turn.
    pub kinds: Vec<EquipmentKind>,
    pub healthy: bool,
    /// Siblings of several makes go through the seasons and wear, with no period that is known to be healthy. Some
    /// are born faulty, some are repaired, and some have two faults. More `days` extend the same history.
    pub in_service: bool,
}

/// One unit of a fleet. Its machine depends only on its name and the fleet's seed.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: String,
    /// The sort of machine, which its name begins with.
    pub make: &'static str,
    pub unit: Unit,
}

impl Default for Fleet {
    fn default() -> Self {
        Self {
            seed: 0,
            units: 36,
            days: 28,
            baseline_days: None,
            interval: MINUTE,
            kinds: vec![EquipmentKind::Dx, EquipmentKind::Vrf, EquipmentKind::Chiller],
            healthy: false,
            in_service: false,
        }
    }
}

impl Fleet {
    /// A year in service of six units of each make.
    pub fn in_service() -> Self {
        Self { units: 48, days: 365, interval: 15 * MINUTE, in_service: true, ..Self::default() }
    }

    pub fn members(&self) -> Result<Vec<Member>> {
        if !(1..=MAX_UNITS).contains(&self.units) || self.kinds.is_empty() {
            return Err(Error::invalid(format!("a fleet must have from 1 to {MAX_UNITS} units")));
        }
        let plain = self.kinds.iter().filter_map(|&kind| Machine::of(kind, Variant::Plain));
        let machines = if self.in_service { in_service::makes(&self.kinds) } else { plain.collect() };
        self.healthy_unit(machines[0], Seed(self.seed)).check()?;
        if self.in_service && self.baseline_days.is_some() {
            return Err(Error::invalid("a fleet in service has no baseline"));
        }
        if !(1..self.length()).contains(&self.baseline()) {
            return Err(Error::invalid("the baseline must be at least 1 day, and shorter than the simulation"));
        }
        let mut counts = HashMap::new();
        let member = |&machine: &Machine| {
            let count = counts.entry(machine.name).or_default();
            *count += 1;
            self.member(machine, *count)
        };
        Ok(machines.iter().cycle().take(self.units).map(member).collect())
    }

    /// How long every unit stays healthy, unless the fleet is in service.
    pub fn baseline(&self) -> Millis {
        let usual = (Millis::from(self.days / 3) * DAY).max((self.length() / 2).min(2 * DAY));
        self.baseline_days.map_or(usual, |days| Millis::from(days) * DAY)
    }

    /// The name under which fleet runs keep baselines and state. Fleets share it only if their readings agree.
    pub fn name(&self) -> String {
        let history = match (self.healthy, self.baseline_days) {
            (true, _) if self.in_service => "in-service-healthy".to_owned(),
            (false, _) if self.in_service => "in-service".to_owned(),
            (true, _) => "healthy".to_owned(),
            (false, None) => format!("{}d", self.days),
            (false, Some(baseline)) => format!("baseline-{baseline}d"),
        };
        let seconds = self.interval as f64 / SECOND as f64;
        let pace = if self.interval == MINUTE { String::new() } else { format!("-every-{seconds}s") };
        format!("simulated-seed-{}-units-{}-{history}{pace}", self.seed, self.units)
    }

    fn length(&self) -> Millis {
        Millis::from(self.days) * DAY
    }

    /// `number` counts the units of one make from 1.
    fn member(&self, machine: Machine, number: usize) -> Member {
        let name = format!("{}-{number:04}", machine.name);
        let seed = Seed(self.seed).branch(&name);
        let mut unit = self.healthy_unit(machine, seed);
        if !self.healthy && number % FAULTY_EVERY == 1 {
            let (nth, mut rng) = (number / FAULTY_EVERY, seed.branch("fault").rng());
            unit.faults = match self.in_service {
                true => in_service::faults(machine, nth, &mut rng),
                false => vec![self.fault(machine.kind, nth, &mut rng)],
            };
            unit.faults.retain(|fault| fault.onset < START + self.length());
        }
        Member { name, make: machine.name, unit }
    }

    fn healthy_unit(&self, machine: Machine, seed: Seed) -> Unit {
        let mut rng = seed.branch("placement").rng();
        let unit = Unit {
            length: self.length(),
            interval: self.interval,
            mean_outdoor_temp: rng.random_range(22.0..28.0),
            off_at_night: rng.random_ratio(1, 3),
            logger_gaps: true,
            ..Unit::of_variant(machine.kind, machine.variant, seed.0)
        };
        if self.in_service { in_service::place(unit, machine, Seed(self.seed)) } else { unit }
    }

    /// The fault of a kind's `nth` faulty unit.
    fn fault(&self, kind: EquipmentKind, nth: usize, rng: &mut Pcg64Mcg) -> Fault {
        let defects = defects(kind, rng);
        let defect = defects[nth % defects.len()];
        let watched = if self.baseline_days.is_some() { 2 * self.baseline() } else { self.length() - self.baseline() };
        let watched_minutes = (watched / MINUTE) as f64;
        let mut part = |shares| (watched_minutes * rng.random_range::<f64, _>(shares)) as Millis * MINUTE;
        let onset = START + self.baseline() + part(0.1..0.45);
        let ramp = match defect {
            Defect::FrozenSensor(_) => 0,
            // These follow a service visit or a shut valve.
            Defect::Charge(1.0..) | Defect::ExcessOil(_) | Defect::LowCondenserFlow(_) => part(0.0..0.01),
            _ => part(0.05..0.25),
        };
        Fault::new(defect, onset).over(ramp)
    }
}

/// The defects that a kind suffers, each with a severity from slight to grave. Their order puts every fault name among
/// the first four of the three kinds.
fn defects(kind: EquipmentKind, rng: &mut Pcg64Mcg) -> Vec<Defect> {
    let mut between = |least: f64, most: f64| rng.random_range(least..most);
    let leak = Defect::Charge(between(0.63, 0.85));
    let overcharge = Defect::Charge(between(1.15, 1.4));
    let fouling = Defect::CondenserFouling(between(0.2, 0.45));
    let air = Defect::NonCondensables(between(0.04, 0.12));
    let oil = Defect::ExcessOil(between(0.3, 0.7));
    let condenser_flow = Defect::LowCondenserFlow(between(0.15, 0.4));
    let evaporator_flow = Defect::LowEvaporatorFlow(between(0.2, 0.45));
    let wear = Defect::CompressorWear(between(0.12, 0.3));
    let hunting = Defect::Fluctuation(between(0.6, 1.2));
    let frozen = Defect::FrozenSensor(Role::SuctionTemp);
    let drifting = Defect::DriftingSensor(Role::DischargeTemp, between(6.0, 12.0));
    match kind {
        EquipmentKind::Dx => vec![leak, evaporator_flow, frozen, hunting, fouling, overcharge, wear, drifting],
        EquipmentKind::Vrf => vec![overcharge, fouling, wear, leak, drifting, evaporator_flow, hunting, frozen],
        EquipmentKind::Chiller => {
            vec![air, condenser_flow, oil, evaporator_flow, leak, fouling, overcharge, frozen, wear]
        }
    }
}
