//! The members of a fleet in service: siblings of several makes under one sky, and the faults of their first year.

use std::ops::Range;

use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use subcool_core::{DAY, HOUR, MINUTE, Millis};
use subcool_hvac::{Circuit, EquipmentKind, Role};

use crate::random::Seed;
use crate::variant::{MACHINES, Machine};
use crate::{Defect, Fault, START, Unit, Variant};

/// The days after [`START`] on which a fault begins, early enough in the season to be found and repaired in it.
const SUMMER: Range<f64> = 24.0..45.0;
const WINTER: Range<f64> = 190.0..225.0;

/// Every VRF system in service also heats.
pub(crate) fn makes(kinds: &[EquipmentKind]) -> Vec<Machine> {
    MACHINES.into_iter().filter(|it| kinds.contains(&it.kind) && it.name != "vrf").collect()
}

/// Puts `unit` into the region of the `fleet`, as one of its make.
pub(crate) fn place(unit: Unit, machine: Machine, fleet: Seed) -> Unit {
    Unit {
        make: Some(fleet.branch(machine.name).0),
        region: Some(fleet.branch("region").0),
        // The sites differ by a kelvin or two, as a town and its outskirts do.
        mean_outdoor_temp: Seed(unit.seed).branch("height").rng().random_range(13.5..15.5),
        seasons: 11.0,
        wears: true,
        step: 5 * MINUTE,
        ..unit
    }
}

#[derive(Clone, Copy)]
enum Course {
    Stays,
    Repaired,
    FromTheStart,
    /// It begins while the fault before it in the list is there.
    Joins,
}

/// The faults of a make's `nth` faulty unit.
pub(crate) fn faults(machine: Machine, nth: usize, rng: &mut Pcg64Mcg) -> Vec<Fault> {
    let cases = cases(machine, rng);
    let units: Vec<_> = cases.chunk_by(|_, (_, course)| matches!(course, Course::Joins)).collect();
    let in_winter = machine.only_heats() || (machine.heats() && nth % 2 == 1);
    let mut days = |range: Range<f64>| (24.0 * rng.random_range(range)) as Millis * HOUR;
    let mut onset = START + days(if in_winter { WINTER } else { SUMMER });
    let circuits = machine.circuits();
    let circuit: Option<Circuit> = circuits[nth % circuits.len()];

    let fault = |&(defect, course): &(Defect, Course)| {
        let ramp = match defect {
            // These follow a service visit, a shut valve or a failed part.
            Defect::Charge(1.0..) | Defect::LowCondenserFlow(_) => 0,
            Defect::FrozenSensor(_) | Defect::RescaledSensor(..) => 0,
            _ => days(5.0..20.0),
        };
        let fault = match course {
            Course::Stays => Fault::new(defect, onset).over(ramp),
            Course::Repaired => Fault::new(defect, onset).over(ramp).repaired_at(onset + ramp + days(20.0..30.0)),
            Course::FromTheStart => Fault::new(defect, START - DAY),
            Course::Joins => {
                onset += days(15.0..25.0);
                Fault::new(defect, onset).over(ramp)
            }
        };
        Fault { circuit: circuit.filter(|_| defect.sensor().is_none()), ..fault }
    };
    units[nth % units.len()].iter().map(fault).collect()
}

/// What a make suffers, in the order in which its units do.
fn cases(machine: Machine, rng: &mut Pcg64Mcg) -> Vec<(Defect, Course)> {
    use Course::*;
    let mut between = |least: f64, most: f64| rng.random_range(least..most);
    let leak = Defect::Charge(between(0.65, 0.8));
    let overcharge = Defect::Charge(between(1.2, 1.4));
    let fouling = Defect::CondenserFouling(between(0.3, 0.5));
    let air = Defect::NonCondensables(between(0.06, 0.12));
    let condenser_flow = Defect::LowCondenserFlow(between(0.2, 0.4));
    let indoor_flow = Defect::LowEvaporatorFlow(between(0.3, 0.45));
    let wear = Defect::CompressorWear(between(0.15, 0.3));
    let restriction = Defect::LiquidLineRestriction(between(0.35, 0.5));
    let frozen = Defect::FrozenSensor(Role::SuctionTemp);
    let drifting = Defect::DriftingSensor(Role::DischargeTemp, between(8.0, 14.0));
    let flow_meter = Defect::RescaledSensor(Role::CwFlow, between(0.3, 0.6));
    let power_meter = Defect::RescaledSensor(Role::Power, 0.0);
    match (machine.kind, machine.variant) {
        (EquipmentKind::Dx, Variant::FixedOrifice) => {
            vec![(leak, Stays), (fouling, Repaired), (overcharge, FromTheStart), (indoor_flow, Repaired)]
        }
        (EquipmentKind::Dx, Variant::HeatPump) => {
            vec![(indoor_flow, Repaired), (leak, Stays), (fouling, Stays), (frozen, Repaired)]
        }
        (EquipmentKind::Dx, _) => {
            vec![(leak, FromTheStart), (restriction, Repaired), (fouling, Stays), (indoor_flow, Joins), (wear, Stays)]
        }
        (EquipmentKind::Vrf, _) => vec![(leak, Repaired), (drifting, Stays), (overcharge, FromTheStart), (wear, Stays)],
        (_, Variant::HeatPump) => vec![(leak, Stays), (indoor_flow, Repaired), (overcharge, FromTheStart)],
        (_, Variant::AirCooled) => vec![(fouling, Repaired), (leak, Stays), (restriction, Stays), (leak, FromTheStart)],
        (_, Variant::VariableFlow) => vec![(air, Repaired), (flow_meter, Stays), (fouling, Stays), (wear, Stays)],
        _ => vec![
            (fouling, FromTheStart),
            (power_meter, Stays),
            (leak, Joins),
            (condenser_flow, Repaired),
            (overcharge, Stays),
        ],
    }
}
