//! What counts as evidence of a fault, on plain machines and on those with circuits, stages and modes.

use subcool_core::MINUTE;
use subcool_hvac::EquipmentKind::{Chiller, Vrf};
use subcool_hvac::{Circuit, Equipment};
use subcool_simulator::{Defect, Fault, START, Unit, Variant};
use subcool_table::{Column, Table};

use super::support::*;
use crate::harness::Topology;

const ROWS_A_DAY: usize = 288;
/// The row at which the second day after the baseline begins.
const CHANGE: usize = (FIRST_DAY as usize + 1) * ROWS_A_DAY;

fn log(unit: Unit) -> Table {
    Unit { interval: 5 * MINUTE, ..unit }.simulate().unwrap()
}

fn with(table: &Table, name: &str, value: impl Fn(usize) -> f64) -> Table {
    table.clone().with_columns([Column::numbers(name, (0..table.rows()).map(value).collect::<Vec<_>>())]).unwrap()
}

fn stepping(before: f64, after: f64) -> impl Fn(usize) -> f64 {
    move |row| (if row < CHANGE { before } else { after }) + 0.01 * (row % 7) as f64
}

#[tokio::test]
async fn settings_and_counters_raise_nothing_and_are_in_no_finding() {
    let with_extras = |table: Table| {
        let table = with(&with(&table, "CHW Setpoint", stepping(7.0, 12.0)), "kWh", |row| (row * row) as f64);
        with(&table, "stage", stepping(1.0, 2.0))
    };
    let with_damper = |unit| with(&with_extras(log(unit)), "damper", stepping(60.0, 10.0));
    judge(&with_damper(unit(Chiller, 4))).await.assert_healthy();
    let judged = judge(&with_damper(faulty(Chiller, 4, Defect::Charge(0.7)))).await;
    assert!(judged.only_incident().symptoms.iter().all(|it| it.sensor.parse::<subcool_hvac::Point>().is_ok()));

    // With no roles to go by, any other column is evidence.
    let pump = |after| with(&with_extras(only(&log(unit(Chiller, 4)), &[])), "vibration", stepping(2.0, after));
    judge(&pump(2.0)).await.assert_healthy();
    assert_eq!(judge(&pump(2.3)).await.findings.incidents[0].symptoms[0].sensor, "vibration");
}

#[tokio::test]
async fn a_users_pattern_makes_a_column_with_no_role_evidence() {
    let (healthy, rest) = split(&with(&log(unit(Chiller, 3)), "vibration", stepping(2.0, 2.3)));
    let mut gateway = Gateway::start(Topology::OneProcess);
    gateway.compare(&healthy, &rest).await.assert_healthy();
    gateway.options.patterns = "[[pattern]]\nfault = 'bearing_wear'\npercent.vibration = [20, 40]".into();
    assert_eq!(gateway.judge(&rest).await.only_incident().fault, "bearing_wear");
}

#[tokio::test]
async fn a_change_for_the_better_is_noted_and_is_no_fault() {
    let mut cooler = log(unit(Chiller, 4));
    for sensor in ["oil_sump_temp", "oil_feed_temp"] {
        cooler = edited(&cooler, sensor, |row, temp| if row < CHANGE { temp } else { temp - 4.0 });
    }
    let cleaned = Fault::new(Defect::CondenserFouling(0.35), START).repaired_at(day(FIRST_DAY + 1));
    for (table, sensor) in
        [(cooler, "oil_sump_temp"), (log(Unit { faults: vec![cleaned], ..unit(Chiller, 4) }), "cond_approach")]
    {
        let judged = judge(&table).await;
        judged.assert_healthy();
        assert!(judged.findings.notes.iter().any(|note| note.contains(sensor)), "{:?}", judged.findings.notes);
    }
}

#[tokio::test]
async fn an_assumed_refrigerant_is_owned_up_to_and_names_no_fault() {
    let unnamed = |defect| log(faulty(Chiller, 3, defect)).with_equipment(Equipment::default());
    let judged = judge(&unnamed(Defect::Charge(0.8))).await;
    let incident = judged.only_incident();
    assert_eq!((&*incident.fault, &*incident.runner_up), ("unknown", "refrigerant_leak"));
    assert!(incident.check_first.contains("R-134a was assumed") && judged.findings.notes[0].contains("R-134a"));
    // The oil's temperatures need no refrigerant.
    assert_eq!(judge(&unnamed(Defect::ExcessOil(0.6))).await.only_incident().fault, "excess_oil");
}

fn variant(variant: Variant, days: i64) -> Unit {
    Unit { length: unit(Chiller, days).length, ..Unit::of_variant(Chiller, variant, 1) }
}

#[tokio::test]
async fn a_leak_is_placed_on_its_circuit_while_circuits_and_fans_stage() {
    let sound = variant(Variant::AirCooled, 12);
    judge(&log(sound.clone())).await.assert_healthy();
    let leak = Fault { circuit: Circuit::of_letter('b'), ..Fault::new(Defect::Charge(0.78), day(FIRST_DAY + 1)) };
    let judged = judge(&log(Unit { faults: vec![leak], ..sound })).await;
    let incident = judged.only_incident();
    assert_eq!((&*incident.fault, &*incident.circuit, incident.end_time), ("refrigerant_leak", "b", None));
}

#[tokio::test]
async fn a_flow_that_follows_the_load_is_no_evidence() {
    let sound = variant(Variant::VariableFlow, 6);
    let table = log(sound.clone());
    // The pump is set to give a tenth less water for the same load.
    let (share, leaving) = (|row| if row < CHANGE { 1.0 } else { 0.9 }, table.numbers("chw_leaving_temp").unwrap());
    let slower = edited(&table, "chw_flow", |row, flow| share(row) * flow);
    let slower = edited(&slower, "chw_entering_temp", |row, temp| leaving[row] + (temp - leaving[row]) / share(row));
    judge(&slower).await.assert_healthy();
    let fouled = Fault::new(Defect::CondenserFouling(0.4), day(FIRST_DAY + 1));
    assert_eq!(judge(&log(Unit { faults: vec![fouled], ..sound })).await.only_incident().fault, "condenser_fouling");
}

#[tokio::test]
async fn a_logged_load_stands_in_for_the_water_side() {
    let by_percent = |unit| {
        let table = log(unit);
        let [entering, leaving] = ["chw_entering_temp", "chw_leaving_temp"].map(|it| table.numbers(it).unwrap());
        let table = with(&table, "load_percent", |row| (18.0 * (entering[row] - leaving[row])).round());
        without(&table, &["chw_entering_temp", "chw_flow"])
    };
    judge(&by_percent(unit(Chiller, 4))).await.assert_healthy();
    let judged = judge(&by_percent(faulty(Chiller, 4, Defect::CompressorWear(0.25)))).await;
    // Without the load, power would have to stand for it, and could show no waste.
    assert!(judged.only_incident().extra_energy_kwh > Some(100.0));
}

#[tokio::test]
async fn heat_pumps_are_judged_between_defrosts() {
    for kind in [Vrf, Chiller] {
        let sound = Unit {
            length: unit(kind, 5).length,
            mean_outdoor_temp: 2.0,
            ..Unit::of_variant(kind, Variant::HeatPump, 1)
        };
        judge(&log(sound.clone())).await.assert_healthy();
        let leak = Fault::new(Defect::Charge(0.75), day(FIRST_DAY + 1));
        assert_eq!(judge(&log(Unit { faults: vec![leak], ..sound })).await.only_incident().fault, "refrigerant_leak");
    }
}
