//! Seasons, wear, siblings, and the fleet that has them all.

use std::collections::BTreeSet;

use subcool_core::{DAY, HOUR, MINUTE};
use subcool_hvac::{EquipmentKind, Role};
use subcool_simulator::{Fleet, START, Unit};

use crate::{mean, readings};

fn year(kind: EquipmentKind, seed: u64) -> Unit {
    Unit { length: 360 * DAY, interval: HOUR, step: 5 * MINUTE, ..Unit::new(kind, seed) }
}

fn months(values: &[f64]) -> Vec<f64> {
    values.chunks(30 * 24).map(|month| mean(month.iter().copied())).collect()
}

fn range(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::MIN, f64::max) - values.iter().copied().fold(f64::MAX, f64::min)
}

#[test]
fn july_is_warm_and_january_cold() {
    let table = Unit { mean_outdoor_temp: 14.0, seasons: 11.0, ..year(EquipmentKind::Dx, 0) }.simulate().unwrap();
    let [outdoor, running] = [Role::OutdoorTemp, Role::RunStatus].map(|role| months(readings(&table, role)));
    assert!((outdoor[1] - 25.0).abs() < 3.0 && (outdoor[7] - 3.0).abs() < 3.0, "{outdoor:?}");
    assert!(running[1] > 0.4 && running[7] < 0.1, "{running:?}");
}

#[test]
fn wear_and_drift_move_a_healthy_machine_by_tenths_of_a_kelvin() {
    let moved = |seed, role| {
        let [new, worn] =
            [false, true].map(|wears| Unit { wears, ..year(EquipmentKind::Vrf, seed) }.simulate().unwrap());
        let differences: Vec<_> = readings(&worn, role).iter().zip(readings(&new, role)).map(|(a, b)| a - b).collect();
        range(&months(&differences))
    };
    // Nothing but its own drift moves the outdoor sensor.
    let [sensor, machine] =
        [Role::OutdoorTemp, Role::LiquidLineTemp].map(|role| mean((0..2).map(|it| moved(it, role))));
    assert!((0.15..0.8).contains(&sensor) && (0.4..2.0).contains(&machine), "{sensor} {machine}");
}

#[test]
fn siblings_are_alike_but_not_the_same() {
    let flows = |make: fn(u64) -> u64| -> Vec<_> {
        let unit = |seed| Unit { length: HOUR, make: Some(make(seed)), ..Unit::new(EquipmentKind::Chiller, seed) };
        (0..8).map(|seed| readings(&unit(seed).simulate().unwrap(), Role::CwFlow)[30].ln()).collect()
    };
    let (siblings, strangers) = (range(&flows(|_| 1)), range(&flows(|seed| seed)));
    assert!((0.01..0.15).contains(&siblings) && strangers > 0.4, "{siblings} {strangers}");
}

#[test]
fn a_fleet_in_service_has_units_born_faulty_repaired_and_twice_struck() {
    let members = Fleet::in_service().members().unwrap();
    assert_eq!(members.iter().map(|member| member.make).collect::<BTreeSet<_>>().len(), 8);
    let faults = || members.iter().flat_map(|member| &member.unit.faults);
    assert!(faults().any(|fault| fault.onset < START) && faults().any(|fault| fault.repair.is_some()));
    assert!(members.iter().any(|member| member.unit.faults.len() == 2));
}

#[test]
fn more_days_extend_a_fleet_in_service() {
    let fleet = |days| Fleet { days, units: 120, ..Fleet::in_service() };
    assert_eq!(fleet(2).name(), fleet(400).name());
    for (short, long) in fleet(2).members().unwrap().into_iter().zip(fleet(400).members().unwrap()) {
        let cut = Unit { length: 3 * DAY, ..long.unit }.simulate().unwrap();
        let short = short.unit.simulate().unwrap();
        assert!(cut.slice(0..short.rows()) == short, "{}", long.name);
    }
}
