//! Rows that must not be judged, and healthy units that must stay quiet.

use subcool_core::{DAY, ErrorKind, MINUTE, SECOND, State};
use subcool_hvac::EquipmentKind::{Chiller, Dx, Vrf};
use subcool_simulator::{Defect, Fleet, Unit};
use subcool_table::{Column, Table};

use super::support::*;
use crate::harness::Topology;

const CIRCUIT: [&str; 4] = ["suction_temp", "discharge_temp", "suction_pressure", "discharge_pressure"];

fn stopped_after_baseline(unit: Unit) -> Table {
    let shutdown = day(FIRST_DAY) - 30 * MINUTE..day(1000);
    Unit { shutdowns: vec![shutdown], ..unit }.simulate().unwrap()
}

#[tokio::test]
async fn a_stopped_month_is_off_and_teaches_nothing() {
    let unit = Unit { interval: 5 * MINUTE, ..unit(Chiller, 30) };
    let (healthy, stopped) = split(&without(&stopped_after_baseline(unit), &["run_status"]));
    let stopped = edited(&stopped, "power", |_, _| 0.0);
    let mut gateway = Gateway::start(Topology::OneProcess);
    let judged = gateway.compare(&healthy, &stopped).await;
    assert_eq!((judged.count("off"), judged.findings.incidents.len()), (stopped.rows(), 0));
    assert!(judged.status().reason().contains("stopped 100%"));

    let refusal = gateway.fit("auto", &stopped).await.unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::FailedPrecondition);
    assert!(refusal.to_string().contains("only 0 of these 8640 do: 8640 are stopped"), "{refusal}");
}

#[tokio::test]
async fn three_kilowatts_is_idling_for_a_chiller_and_less_is_running_for_a_split() {
    let chiller = only(&stopped_after_baseline(unit(Chiller, 1)), &["power", "oil_sump_temp"]);
    let judged = judge(&edited(&chiller, "power", |_, power| power.max(3.0))).await;
    assert_eq!(judged.count("off"), 1440);

    let small = unit(Dx, 1).simulate().unwrap();
    let running = small.numbers("run_status").unwrap().clone();
    let watts = |row: usize, _| if running[row] == 1.0 { 0.8 + 0.001 * (row % 7) as f64 } else { 0.01 };
    let judged = judge(&only(&edited(&small, "power", watts), &["power", "suction_temp"])).await;
    let stopped = running[running.len() - 1440..].iter().filter(|&&status| status == 0.0).count();
    assert!(judged.count("off").abs_diff(stopped) <= 1 && judged.count("normal") > 200, "{:?}", judged.findings);
}

#[tokio::test]
async fn equal_pressures_are_off_and_never_low_charge() {
    let judged = judge(&only(&stopped_after_baseline(unit(Dx, 1)), &CIRCUIT)).await;
    assert_eq!(judged.count("off"), 1440);
}

#[tokio::test]
async fn water_that_does_not_flow_is_off_whatever_its_temperatures() {
    let water =
        ["chw_entering_temp", "chw_leaving_temp", "chw_flow", "cw_entering_temp", "cw_leaving_temp", "oil_sump_temp"];
    let (healthy, rest) = split(&only(&unit(Chiller, 1).simulate().unwrap(), &water));
    let still = edited(&without(&rest, &["cw_leaving_temp"]), "chw_flow", |_, _| 0.0);
    let judged = Gateway::start(Topology::OneProcess).compare(&healthy, &still).await;
    // The first zero could be a spike, and is dropped.
    assert_eq!((judged.count("off"), judged.findings.incidents.len()), (1439, 0));
}

#[tokio::test]
async fn four_sensors_are_enough() {
    for kind in [Dx, Vrf] {
        judge(&only(&unit(kind, 8).simulate().unwrap(), &CIRCUIT)).await.assert_healthy();
    }
    let judged = judge(&only(&faulty(Dx, 3, Defect::Charge(0.6)).simulate().unwrap(), &CIRCUIT)).await;
    assert_eq!(judged.only_incident().fault, "refrigerant_leak");
}

#[tokio::test]
async fn with_four_sensors_a_warmer_month_is_no_fault() {
    let weather = |mean_outdoor_temp| Unit { mean_outdoor_temp, ..unit(Dx, 6) }.simulate().unwrap();
    let (mild, warm) = (split(&only(&weather(22.0), &CIRCUIT)).0, split(&only(&weather(30.0), &CIRCUIT)).1);
    let judged = Gateway::start(Topology::OneProcess).compare(&mild, &warm).await;
    assert!(judged.findings.incidents.is_empty() && judged.count("normal") > 500, "{:?}", judged.findings);
}

#[tokio::test]
async fn starts_stops_and_oil_return_are_transient() {
    let table = Unit { off_at_night: true, ..unit(Vrf, 3) }.simulate().unwrap();
    let (judged, rest) = (judge(&table).await, split(&table).1);
    let speed = rest.numbers("compressor_speed").unwrap();
    let jumps: Vec<_> = (1..rest.rows() - 2).filter(|&row| speed[row] - speed[row - 1] > 25.0).collect();
    assert!(jumps.len() > 6);
    assert!(jumps.iter().all(|&row| judged.state(row) == "transient" && judged.state(row + 2) == "transient"));
    judged.assert_healthy();
}

#[tokio::test]
async fn a_load_step_is_transient() {
    let (healthy, rest) = split(&unit(Chiller, 1).simulate().unwrap());
    let stepped =
        edited(&rest, "chw_entering_temp", |row, temp| temp + if (700..706).contains(&row) { 1.5 } else { 0.0 });
    let judged = Gateway::start(Topology::OneProcess).compare(&healthy, &stepped).await;
    assert!((700..708).all(|row| judged.state(row) == "transient"));
    judged.assert_healthy();
}

#[tokio::test]
async fn defrost_is_transient_whatever_its_code() {
    let table = unit(Vrf, 2).simulate().unwrap();
    let defrosting = |row: usize| row % 90 < 8;
    for (cooling, defrost) in [(101.0, 103.0), (1.0, 7.0)] {
        let modes: Vec<_> = (0..table.rows()).map(|row| if defrosting(row) { defrost } else { cooling }).collect();
        let table = edited(&table, "discharge_temp", |row, temp| if defrosting(row) { temp - 25.0 } else { temp });
        let judged = judge(&table.with_columns([Column::numbers("mode", modes)]).unwrap()).await;
        assert!((0..2880).filter(|&row| defrosting(row)).all(|row| matches!(judged.state(row), "transient" | "off")));
        judged.assert_healthy();
    }
}

#[tokio::test]
async fn a_unit_that_cycles_every_seven_minutes_is_quiet_and_says_how_much_was_judged() {
    let judged = judge(&Unit { cycle: Some(7 * MINUTE), ..unit(Dx, 6) }.simulate().unwrap()).await;
    let coverage = judged.coverage();
    assert!(judged.findings.incidents.is_empty());
    assert_eq!(coverage.observed_hours().round(), 144.0);
    assert!(coverage.judged_hours() > 10.0 && coverage.hours(State::Transient) > 10.0, "{coverage:?}");
}

#[tokio::test]
async fn a_healthy_fleet_has_no_quota_of_outliers() {
    let mut gateway = Gateway::start(Topology::OneProcess);
    let fleet = Fleet { units: 12, days: 20, healthy: true, interval: 2 * MINUTE, ..Fleet::default() };
    for member in fleet.members().unwrap() {
        let (healthy, rest) = split(&member.unit.simulate().unwrap());
        gateway.compare(&healthy, &rest).await.assert_healthy();
    }
}

#[tokio::test]
async fn a_heat_wave_is_out_of_range_and_not_healthy() {
    let weather = |mean_outdoor_temp| Unit { mean_outdoor_temp, ..unit(Dx, 2) }.simulate().unwrap();
    let (mild, hot) = (split(&weather(19.0)).0, split(&weather(41.0)).1);
    let judged = Gateway::start(Topology::OneProcess).compare(&mild, &hot).await;
    assert_eq!((judged.count("fault"), judged.count("normal")), (0, 0));
    assert!(judged.status().reason().contains("(outside the learnt conditions"), "{:?}", judged.status());
}

#[tokio::test]
async fn nights_so_cool_that_the_controls_hold_the_head_pressure_are_out_of_range() {
    let (healthy, rest) = member_of(&Fleet { days: 45, healthy: true, ..Fleet::default() }, "vrf-0055");
    let judged = Gateway::start(Topology::OneProcess).compare(&healthy, &rest).await;
    let outdoors = rest.numbers("outdoor_temp").unwrap();
    let cool: Vec<_> = (0..rest.rows()).filter(|&row| outdoors[row] < 14.5).collect();
    assert!(cool.len() > 200 && cool.iter().all(|&row| !["normal", "fault"].contains(&judged.state(row))));
    judged.assert_healthy();
}

#[tokio::test]
async fn a_baseline_learnt_at_ten_seconds_judges_at_fifteen_minutes() {
    let mut gateway = Gateway::start(Topology::OneProcess);
    let fast = Unit { interval: 10 * SECOND, length: 4 * DAY, ..unit(Chiller, 0) }.simulate().unwrap();
    let slow = |unit| split(&Unit { interval: 15 * MINUTE, ..unit }.simulate().unwrap()).1;
    let judged = gateway.compare(&fast, &slow(unit(Chiller, 4))).await;
    judged.assert_healthy();
    assert!(judged.coverage().observed_hours() > 95.0);
    let judged = gateway.judge(&slow(faulty(Chiller, 4, Defect::Charge(0.7)))).await;
    assert_eq!(judged.only_incident().fault, "refrigerant_leak");

    gateway.fit("fluctuation", &only(&fast, &CIRCUIT)).await.unwrap();
    let refusal = gateway.step("unit", Default::default(), &slow(unit(Chiller, 1))).await.unwrap_err().to_string();
    assert!(refusal.contains("15m apart") && refusal.contains("10s apart"), "{refusal}");
}
