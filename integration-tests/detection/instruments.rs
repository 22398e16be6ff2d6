//! A failed instrument is an incident of its own, and changes nothing that is said of the machine.

use subcool_core::{HOUR, MINUTE};
use subcool_hvac::EquipmentKind::{Chiller, Dx, Vrf};
use subcool_hvac::{EquipmentKind, Role};
use subcool_proto::{Incident, Severity};
use subcool_simulator::{Defect, Fault, Unit};
use subcool_table::{Column, Table};

use super::support::*;
use crate::harness::Topology;

/// A unit that is logged every five minutes, with each defect from that many days after its baseline.
fn struck(kind: EquipmentKind, days: i64, defects: &[(Defect, i64)]) -> Table {
    let faults = defects.iter().map(|&(defect, after)| Fault::new(defect, day(FIRST_DAY + after))).collect();
    Unit { interval: 5 * MINUTE, faults, ..unit(kind, days) }.simulate().unwrap()
}

#[track_caller]
fn assert_starts(incident: &Incident, after: i64) {
    assert!((0..12 * HOUR).contains(&(millis(incident.start_time) - day(FIRST_DAY + after))), "{incident:?}");
}

#[tokio::test]
async fn a_frozen_sensor_is_a_sensor_fault_until_it_moves_again() {
    for role in [Role::DischargeTemp, Role::SuctionPressure, Role::CwEnteringTemp] {
        let frozen = Fault::new(Defect::FrozenSensor(role), day(FIRST_DAY + 1)).repaired_at(day(FIRST_DAY + 2));
        let judged = judge(&Unit { faults: vec![frozen], ..unit(Chiller, 4) }.simulate().unwrap()).await;
        let incident = judged.only_incident();
        assert_eq!(judged.faults(), [("sensor_fault", role.name())]);
        assert!((0..HOUR).contains(&(millis(incident.end_time) - day(FIRST_DAY + 2))), "{incident:?}");
        assert!(incident.finding.contains("has stopped changing"), "{}", incident.finding);
    }
}

#[tokio::test]
async fn the_others_still_judge_beside_a_frozen_sensor() {
    let table = struck(Chiller, 3, &[(Defect::FrozenSensor(Role::SuctionTemp), 1), (Defect::Charge(0.7), 2)]);
    assert_eq!(judge(&table).await.faults(), [("sensor_fault", "suction_temp"), ("refrigerant_leak", "")]);
}

#[tokio::test]
async fn a_dead_power_meter_and_a_leak_five_days_later_are_two_incidents() {
    for kind in [Chiller, Vrf] {
        let table = struck(kind, 8, &[(Defect::RescaledSensor(Role::Power, 0.0), 1), (Defect::Charge(0.75), 6)]);
        let judged = judge(&table).await;
        assert_eq!(judged.faults(), [("sensor_fault", "power"), ("refrigerant_leak", "")]);
        assert_starts(&judged.findings.incidents[0], 1);
        assert_starts(&judged.findings.incidents[1], 6);
    }
}

#[tokio::test]
async fn power_in_another_unit_is_a_sensor_fault_that_wastes_nothing() {
    for (kind, factor) in [(Chiller, 1000.0), (Dx, 1000.0), (Dx, 0.001)] {
        let judged = judge(&struck(kind, 3, &[(Defect::RescaledSensor(Role::Power, factor), 1)])).await;
        assert_eq!(judged.faults(), [("sensor_fault", "power")]);
        assert_eq!(judged.only_incident().extra_energy_kwh, None);
    }
}

#[tokio::test]
async fn a_speed_of_zero_is_outvoted() {
    let table = struck(Chiller, 3, &[]);
    let sound = judge(&table).await;
    for dead_from in [0, table.rows() - 400] {
        let speed =
            table.numbers("power").unwrap().iter().enumerate().map(|(row, kw)| if row < dead_from { *kw } else { 0.0 });
        let speed = Column::numbers("compressor_speed", speed.collect::<Vec<_>>());
        let judged = judge(&table.clone().with_columns([speed]).unwrap()).await;
        assert_eq!(
            (judged.faults(), judged.count("off")),
            (vec![("sensor_fault", "compressor_speed")], sound.count("off"))
        );
        assert_eq!(judged.count("normal") + judged.count("fault"), sound.count("normal"));
    }
}

#[tokio::test]
async fn temperatures_at_zero_in_an_outage_are_bad_data() {
    let (healthy, mut rest) = split(&struck(Chiller, 2, &[]));
    for sensor in ["suction_temp", "liquid_line_temp", "cw_leaving_temp"] {
        rest = edited(&rest, sensor, |row, temp| if (140..188).contains(&row) { 0.0 } else { temp });
    }
    let judged = Gateway::start(Topology::OneProcess).compare(&healthy, &rest).await;
    assert!((140..188).all(|row| judged.state(row) == "bad_data") && judged.count("fault") == 0);
    judged.assert_healthy();
}

#[tokio::test]
async fn a_serious_fault_keeps_its_name_severity_and_cost_when_its_witnesses_fail() {
    let (healthy, rest) = split(&struck(Chiller, 16, &[(Defect::NonCondensables(0.12), 1)]));
    let mut gateway = Gateway::start(Topology::OneProcess);
    let (early, late) = (rest.slice(0..3 * 288), rest.slice(3 * 288..rest.rows()));
    let before = gateway.compare(&healthy, &early).await.only_incident().clone();
    assert_eq!((&*before.fault, before.severity()), ("non_condensables", Severity::High));

    let held = |sensor: &str| edited(&late, sensor, |_, _| early.numbers(sensor).unwrap()[early.rows() - 1]);
    let renamed = without(&late, &["discharge_pressure", "liquid_line_temp", "discharge_temp"]);
    for late in [held("discharge_pressure"), held("liquid_line_temp"), held("power"), renamed] {
        let judged = gateway.judge_pieces([early.clone(), late]).await;
        let after = &judged.findings.incidents[0];
        assert_eq!(
            (&after.id, &after.fault, after.severity, after.end_time),
            (&before.id, &before.fault, before.severity, None)
        );
        assert!(after.extra_energy_kwh > before.extra_energy_kwh.map(|kwh| 0.95 * kwh), "{after:?}");
        assert_eq!(judged.findings.incidents.len(), if judged.findings.missing_sensors.is_empty() { 2 } else { 1 });
    }
}
