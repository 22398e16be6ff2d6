//! How a unit's log unfolds over time.

use subcool_core::{DAY, HOUR, MINUTE};
use subcool_hvac::{EquipmentKind, Role};
use subcool_simulator::{Defect, Fault, START, Unit};
use subcool_table::Table;

use crate::{mean, readings};

const ROWS_A_DAY: usize = 24 * 60;

fn two_days(kind: EquipmentKind, faults: Vec<Fault>) -> Table {
    Unit { length: 2 * DAY, faults, ..Unit::new(kind, 3) }.simulate().unwrap()
}

#[test]
fn a_longer_run_with_a_later_fault_extends_a_healthy_one() {
    for kind in [EquipmentKind::Dx, EquipmentKind::Vrf, EquipmentKind::Chiller] {
        let short = Unit { length: DAY, ..Unit::new(kind, 3) }.simulate().unwrap();
        let long = two_days(kind, vec![Fault::new(Defect::Charge(0.7), START + DAY)]);
        assert_eq!(long.slice(0..ROWS_A_DAY), short);
        assert_ne!(long, two_days(kind, vec![]));
    }
}

#[test]
fn a_drift_follows_its_ramp_until_the_repair() {
    let drift = Defect::DriftingSensor(Role::DischargeTemp, 8.0);
    let fault = Fault::new(drift, START + 10 * HOUR).over(10 * HOUR).repaired_at(START + 30 * HOUR);
    let [sound, drifting] = [vec![], vec![fault]].map(|faults| two_days(EquipmentKind::Vrf, faults));
    for (hour, expected) in [(9, 0.0), (15, 4.0), (29, 8.0), (30, 0.0)] {
        let at = |table| readings(table, Role::DischargeTemp)[hour * 60];
        assert!((at(&drifting) - at(&sound) - expected).abs() < 0.11, "hour {hour}");
    }
    assert_eq!(readings(&sound, Role::SuctionTemp), readings(&drifting, Role::SuctionTemp));
}

#[test]
fn a_frozen_sensor_repeats_its_last_reading() {
    let table = two_days(EquipmentKind::Dx, vec![Fault::new(Defect::FrozenSensor(Role::SuctionTemp), START + DAY)]);
    let (before, after) = readings(&table, Role::SuctionTemp).split_at(ROWS_A_DAY);
    assert!(after.iter().all(|reading| Some(reading) == before.last()));
}

#[test]
fn a_dx_unit_cycles_as_often_as_it_is_told() {
    let unit = Unit { length: DAY, cycle: Some(7 * MINUTE), ..Unit::new(EquipmentKind::Dx, 0) };
    let table = Unit { mean_outdoor_temp: 22.0, ..unit }.simulate().unwrap();
    let starts = readings(&table, Role::RunStatus).windows(2).filter(|pair| pair[0] < pair[1]).count();
    assert!((180..=215).contains(&starts), "{starts} starts");
}

#[test]
fn a_vrf_system_returns_its_oil_a_few_times_a_day() {
    let table = two_days(EquipmentKind::Vrf, vec![]);
    let bursts = readings(&table, Role::CompressorSpeed).windows(2).filter(|it| it[0] > 20.0 && it[1] > it[0] + 15.0);
    assert!((3..=10).contains(&bursts.count()));
}

#[test]
fn no_two_days_have_the_same_weather() {
    let unit = Unit { length: 60 * DAY, interval: HOUR, mean_outdoor_temp: 20.0, ..Unit::new(EquipmentKind::Dx, 0) };
    let table = unit.simulate().unwrap();
    let days: Vec<_> = readings(&table, Role::OutdoorTemp).chunks(24).map(|day| mean(day.to_vec())).collect();
    assert!((mean(days.clone()) - 20.0).abs() < 2.0);
    assert!((1.5..4.0).contains(&mean(days.iter().map(|day| (day - 20.0).powi(2))).sqrt()));
}

#[test]
fn the_interval_changes_the_log_and_not_the_machine() {
    let unit = Unit { length: DAY, ..Unit::new(EquipmentKind::Dx, 5) };
    let sparse = Unit { interval: 15 * MINUTE, ..unit.clone() }.simulate().unwrap();
    let thinned = unit.simulate().unwrap().take(&(0..ROWS_A_DAY).step_by(15).collect::<Vec<_>>());
    assert_eq!(sparse.time(), thinned.time());
    assert_eq!(readings(&sparse, Role::RunStatus), readings(&thinned, Role::RunStatus));
}

#[test]
fn what_the_model_does_not_cover_is_refused() {
    for defect in [Defect::Charge(0.2), Defect::CompressorWear(f64::NAN), Defect::FrozenSensor(Role::CwFlow)] {
        let unit = Unit { faults: vec![Fault::new(defect, START)], ..Unit::new(EquipmentKind::Dx, 0) };
        assert!(unit.simulate().unwrap_err().is_bad_input());
    }
}
