//! Sensors and loggers that fail while the machine is sound.

use subcool_hvac::EquipmentKind::{Chiller, Vrf};
use subcool_hvac::{Quantity, Role};
use subcool_simulator::Defect;
use subcool_table::{Column, Table};

use super::support::*;
use crate::harness::Topology;

#[tokio::test]
async fn error_codes_and_lone_spikes_are_dropped_and_counted() {
    let table = unit(Chiller, 1).simulate().unwrap();
    let vibration: Vec<_> = (0..table.rows()).map(|row| 2.0 + 0.01 * (row % 13) as f64).collect();
    let (healthy, rest) = split(&table.with_columns([Column::numbers("vibration", vibration)]).unwrap());
    let mut gateway = Gateway::start(Topology::OneProcess);
    let spoilt = edited(&healthy, "power", |row, power| if row % 1000 == 500 { 5.8e30 } else { power });
    gateway.fit("auto", &spoilt).await.unwrap();

    for sensor in ["discharge_temp", "suction_pressure", "cw_entering_temp", "power", "vibration"] {
        let spoil = |row, reading| match row {
            300 => -127.0,
            400..500 => -9999.0,
            600 => 65_535.0,
            700 => 5.8e30,
            800 => f64::INFINITY,
            900 => 2.5 * reading,
            _ => reading,
        };
        let judged = gateway.judge(&edited(&rest, sensor, spoil)).await;
        assert_eq!(judged.findings.dropped_readings, [(sensor.to_owned(), 105)].into());
        assert_eq!(judged.count("fault"), 0, "{sensor}");
    }
}

#[tokio::test]
async fn a_frozen_logger_is_bad_data() {
    let (healthy, rest) = split(&unit(Chiller, 2).simulate().unwrap());
    let held = without(&rest.take(&vec![720; rest.rows()]), &["time"]);
    let held = held.with_columns([rest.column("time").unwrap().clone()]).unwrap();
    let judged = Gateway::start(Topology::OneProcess).compare(&healthy, &held).await;
    assert!(judged.status().reason().contains("bad data"), "{:?}", judged.findings);
}

#[tokio::test]
async fn a_sensor_that_reads_high_is_told_from_a_failed_machine() {
    let table = faulty(Vrf, 3, Defect::DriftingSensor(Role::DischargeTemp, 12.0)).simulate().unwrap();
    let judged = judge(&table).await;
    let incident = judged.only_incident();
    assert_eq!((incident.fault.as_str(), incident.extra_energy_kwh), ("sensor_fault", None));
    assert_eq!(incident.point, "discharge_temp");
    assert!(incident.finding.starts_with("Likely a discharge temperature sensor"), "{}", incident.finding);
}

#[tokio::test]
async fn a_sensor_that_was_constant_does_not_alarm_on_its_first_small_change() {
    let table = unit(Chiller, 2).simulate().unwrap();
    let step = |name: &str, before, after| {
        let values = (0..table.rows()).map(|row| if row < table.rows() - 2000 { before } else { after });
        Column::numbers(name, values.collect::<Vec<_>>())
    };
    let constants = [step("oil_feed_temp", 40.0, 41.0), step("setpoint", 7.0, 7.5), step("fault", 0.0, 1.0)];
    let judged = judge(&without(&table, &["oil_feed_temp"]).with_columns(constants).unwrap()).await;
    assert_eq!(judged.count("fault"), 0);
    for (_, beliefs) in judged.rows.sensors() {
        assert_eq!(beliefs.iter().filter(|belief| !belief.is_nan()).count(), judged.count("normal"));
    }
}

#[tokio::test]
async fn two_bad_stretches_six_hours_apart_are_not_six_hours_of_fault() {
    let (healthy, rest) = split(&faulty(Chiller, 2, Defect::NonCondensables(0.12)).simulate().unwrap());
    let noon = 1440 + 720;
    let rows = Table::concat(&[rest.slice(noon..noon + 20), rest.slice(noon + 360..noon + 380)]).unwrap();
    let judged = Gateway::start(Topology::OneProcess).compare(&healthy, &rows).await;
    assert!(judged.count("fault") > 5 && judged.findings.incidents.is_empty());
    assert_eq!((judged.coverage().observed_hours() * 60.0).round(), 40.0);
}

#[tokio::test]
async fn fahrenheit_and_psig_sent_as_they_are_are_refused() {
    let (healthy, rest) = split(&unit(Chiller, 1).simulate().unwrap());
    let in_us_units = |table: &Table| {
        table.points().fold(table.clone(), |table, (point, _)| match point.role.quantity() {
            Quantity::Temperature => edited(&table, point.role.name(), |_, celsius| 32.0 + 1.8 * celsius),
            Quantity::Pressure => edited(&table, point.role.name(), |_, kpa| (kpa - 101.325) / 6.895),
            _ => table,
        })
    };
    let mut gateway = Gateway::start(Topology::OneProcess);
    let unfitted = gateway.fit("auto", &in_us_units(&healthy)).await.unwrap_err();
    gateway.fit("auto", &healthy).await.unwrap();
    let unjudged = gateway.step("unit", Default::default(), &in_us_units(&rest)).await.unwrap_err();
    for refusal in [unfitted, unjudged] {
        assert!(refusal.is_bad_input() && refusal.to_string().contains("°F"), "{refusal}");
    }
    gateway.options.skip_mapping_check = true;
    assert_eq!(gateway.judge(&in_us_units(&rest)).await.status().name(), "not_judged");
}
