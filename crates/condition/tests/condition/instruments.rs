//! Sensors and loggers that fail, with the machine sound or not.

use subcool_condition::summarise;
use subcool_core::State;
use subcool_hvac::EquipmentKind::Vrf;
use subcool_hvac::Role;
use subcool_simulator::Defect::*;
use subcool_simulator::Variant;

use crate::support::*;

#[test]
fn error_codes_and_a_lone_outlier_are_dropped_and_counted() {
    let spoil = |day: f64, reading: f64| match (day * 288.0).round() as usize {
        3000 => -127.0,
        3100..3200 => -9999.0,
        3300 => 65_535.0,
        3400 => 5.8e30,
        3500 => reading + 40.0,
        _ => reading,
    };
    let table = edited(&chiller(16, &[]), "discharge_temp", spoil);
    assert_eq!(summarise(&table).unwrap().iter().flat_map(|day| &day.trends).map(|it| it.dropped).sum::<u32>(), 104);
    follow(&table).assert_names(&[]);
}

#[test]
fn a_failed_instrument_is_a_finding_on_its_point_and_costs_nothing() {
    for defect in [
        FrozenSensor(Role::SuctionPressure),
        FrozenSensor(Role::CwEnteringTemp),
        DriftingSensor(Role::DischargeTemp, 10.0),
        RescaledSensor(Role::Power, 0.0),
        RescaledSensor(Role::Power, 1000.0),
        RescaledSensor(Role::CwFlow, 0.33),
        RescaledSensor(Role::CwFlow, 0.7),
        RescaledSensor(Role::ChwFlow, 0.6),
        RescaledSensor(Role::ChwFlow, 0.0),
    ] {
        let followed = follow(&chiller(20, &[(defect, 12)]));
        followed.assert_names(&[&format!("sensor_fault {}", defect.sensor().unwrap())]);
        assert_eq!((followed.findings[0].extra_energy, followed.findings[0].severity), (None, 1));
        assert!(followed.hours(State::Normal, 13) + followed.hours(State::Fault, 13) > 100.0, "{defect:?}");
    }
}

#[test]
fn a_meter_that_was_wrong_from_the_first_day_fails_the_heat_balance() {
    let followed = follow(&chiller(5, &[(RescaledSensor(Role::CwFlow, 0.5), -1)]));
    followed.assert_names(&["sensor_fault cw_flow"]);
    assert!(followed.findings[0].signs[0].starts_with("the condenser gives off"));
}

#[test]
fn a_speed_of_zero_is_outvoted() {
    for onset in [-1, 10] {
        let followed =
            follow(&with_faults(unit(Vrf, Variant::Plain, 20), &[(RescaledSensor(Role::CompressorSpeed, 0.0), onset)]));
        followed.assert_names(&["sensor_fault compressor_speed"]);
        assert!(followed.hours(State::Normal, 11) > 100.0);
    }
}

#[test]
fn zeros_in_an_outage_and_a_frozen_logger_are_bad_data() {
    let zeros =
        |table, sensor| edited(&table, sensor, |day, temp| if (10.25..10.375).contains(&day) { 0.0 } else { temp });
    let followed =
        follow(&["suction_temp", "discharge_temp", "liquid_line_temp"].into_iter().fold(chiller(14, &[]), zeros));
    assert_eq!((followed.hours(State::BadData, 0).round(), followed.names()), (3.0, vec![]));

    let table = chiller(14, &[]);
    let held = without(&table.take(&(0..table.rows()).map(|row| row.min(10 * 288)).collect::<Vec<_>>()), &["time"]);
    let followed = follow(&held.with_columns([table.column("time").unwrap().clone()]).unwrap());
    assert_eq!((followed.hours(State::BadData, 10).round(), followed.names()), (96.0, vec![]));
}

#[test]
fn a_sensor_that_was_constant_does_not_alarm_on_its_first_small_change() {
    follow(&edited(&chiller(16, &[]), "oil_feed_temp", |day, _| if day < 10.0 { 40.0 } else { 41.0 }))
        .assert_names(&[]);
}

#[test]
fn a_dead_meter_and_a_later_leak_each_have_their_own_start() {
    let followed = follow(&chiller(24, &[(RescaledSensor(Role::Power, 0.0), 10), (Charge(0.7), 15)]));
    followed.assert_names(&["sensor_fault power", "refrigerant_leak"]);
    assert!(
        (day(10)..day(11)).contains(&followed.findings[0].start)
            && (day(15)..day(16)).contains(&followed.findings[1].start)
    );
}

#[test]
fn a_serious_fault_keeps_its_name_severity_and_cost_when_its_sensors_freeze_or_are_renamed() {
    let fault = (NonCondensables(0.1), 10);
    let whole = follow(&chiller(24, &[fault])).findings.remove(0);
    let renamed = ["discharge_pressure", "liquid_line_temp", "discharge_temp"];
    let renamed = renamed.into_iter().fold(chiller(24, &[fault]), |table, sensor| {
        edited(&table, sensor, |day, it| if day < 16.0 { it } else { f64::NAN })
    });
    let renamed = follow(&renamed);
    assert!(
        renamed.remarks[0].contains("discharge_pressure, discharge_temp, liquid_line_temp"),
        "{:?}",
        renamed.remarks
    );
    let frozen = follow(&chiller(24, &[fault, (FrozenSensor(Role::DischargePressure), 16)]));
    frozen.assert_names(&["non_condensables", "sensor_fault discharge_pressure"]);
    for finding in [&renamed.findings[0], &frozen.findings[0]] {
        assert_eq!(
            (&finding.fault, finding.severity, finding.start, finding.end),
            (&whole.fault, whole.severity, whole.start, None)
        );
        assert!((finding.extra_energy.unwrap() / whole.extra_energy.unwrap() - 1.0).abs() < 0.25, "{finding:?}");
    }
}

#[test]
fn a_light_load_before_dawn_is_no_dead_power_meter() {
    let table = chiller(1, &[]);
    let dawn = edited(&table, "power", |day, _| if day < 0.2 { 6.0 } else { 100.0 });
    let dead = edited(&table, "power", |day, _| if day < 0.2 { 0.0 } else { 100.0 });
    let is_dead = [dawn, dead].map(|table| {
        let day = subcool_condition::summarise(&table).unwrap().remove(0);
        day.trends.iter().any(|trend| trend.name == "power" && trend.dead > 0.0)
    });
    assert_eq!(is_dead, [false, true]);
}
