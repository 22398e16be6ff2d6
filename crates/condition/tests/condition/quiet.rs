//! Healthy machines, and what must not be taken for a fault.

use subcool_condition::{can_follow, summarise};
use subcool_core::{HOUR, MINUTE, State};
use subcool_hvac::EquipmentKind::{Chiller, Dx, Vrf};
use subcool_simulator::{Defect, Unit, Variant};

use crate::support::*;

#[test]
fn lone_machines_of_every_make_are_quiet_and_judged_through_a_year() {
    let makes = [
        (Dx, Variant::Plain),
        (Dx, Variant::FixedOrifice),
        (Dx, Variant::HeatPump),
        (Vrf, Variant::HeatPump),
        (Chiller, Variant::Plain),
        (Chiller, Variant::VariableFlow),
        (Chiller, Variant::AirCooled),
        (Chiller, Variant::HeatPump),
    ];
    for (kind, variant) in makes {
        let year = Unit {
            seasons: 11.0,
            mean_outdoor_temp: 14.0,
            interval: 15 * MINUTE,
            step: 5 * MINUTE,
            ..unit(kind, variant, 365)
        };
        let followed = follow(&year.simulate().unwrap());
        assert!(followed.findings.is_empty(), "{kind} {variant:?}: {:#?}", followed.findings);
        let unjudged = followed.hours(State::OutOfRange, 0)
            + followed.hours(State::Learning, 0)
            + followed.hours(State::BadData, 0);
        assert!(unjudged < 0.1 * followed.hours(State::Normal, 0), "{kind} {variant:?}: {unjudged}");
    }
}

#[test]
fn a_stopped_month_is_off_by_any_sign() {
    let month = day(10)..day(99);
    let stopped = Unit { shutdowns: vec![month], ..unit(Chiller, Variant::Plain, 40) }.simulate().unwrap();
    let no_signal = without(&stopped, &["run_status", "power"]);
    let no_pressures = without(&no_signal, &["suction_pressure", "discharge_pressure"]);
    let no_flow = edited(
        &edited(&no_pressures, "chw_flow", |day, flow| if day < 10.0 { flow } else { 0.0 }),
        "chw_leaving_temp",
        |day, it| if day < 10.0 { it } else { it - 2.0 },
    );
    let idling = edited(&without(&stopped, &["run_status"]), "power", |_, power| power.max(3.0));
    for table in [stopped, no_signal, no_flow, idling] {
        let followed = follow(&table);
        assert_eq!((followed.hours(State::Off, 11).round(), followed.names()), (29.0 * 24.0, vec![]));
    }
}

#[test]
fn short_cycles_and_hourly_logs_still_give_evidence() {
    let cycling = Unit { cycle: Some(7 * MINUTE), interval: MINUTE, step: MINUTE, ..unit(Dx, Variant::Plain, 20) };
    for unit in [
        cycling,
        Unit { interval: HOUR, ..unit(Dx, Variant::Plain, 20) },
        Unit { interval: HOUR, ..unit(Chiller, Variant::Plain, 20) },
    ] {
        let followed = follow(&with_faults(unit.clone(), &[]));
        assert!(followed.findings.is_empty() && followed.hours(State::Normal, 0) > 30.0, "{followed:?}");
        follow(&with_faults(unit, &[(Defect::Charge(0.7), 12)])).assert_names(&["refrigerant_leak"]);
    }
}

#[test]
fn a_heat_wave_beyond_all_that_was_learnt_is_no_fault() {
    let weather = |mean_outdoor_temp| Unit { mean_outdoor_temp, ..unit(Dx, Variant::Plain, 24) }.simulate().unwrap();
    let (mild, hot) = (weather(20.0), weather(38.0));
    let both = subcool_table::Table::concat(&[mild.slice(0..14 * 288), hot.slice(14 * 288..hot.rows())]).unwrap();
    let followed = follow(&both);
    assert!(followed.findings.is_empty() && followed.hours(State::OutOfRange, 14) > 5.0, "{:?}", followed.findings);
}

#[test]
fn setpoints_stages_and_counters_are_never_evidence() {
    let others = |table| {
        let table = edited(&table, "setpoint", |day, _| if day < 10.0 { 7.0 } else { 9.0 });
        edited(
            &edited(&table, "kWh", |day, _| 1e3 * day),
            "damper",
            |day, _| if day < 10.0 { 50.0 + day } else { 10.0 },
        )
    };
    follow(&others(chiller(20, &[]))).assert_names(&[]);
    let leak = follow(&others(chiller(20, &[(Defect::Charge(0.7), 10)])));
    leak.assert_names(&["refrigerant_leak"]);
    assert!(leak.findings[0].symptoms.iter().all(|it| it.sensor.parse::<subcool_hvac::Point>().is_ok()));
}

#[test]
fn cooler_oil_is_a_recorded_change() {
    let cooler = |table, sensor| edited(&table, sensor, |day, temp| if day < 12.0 { temp } else { temp - 4.0 });
    let both = cooler(cooler(chiller(25, &[]), "oil_sump_temp"), "oil_feed_temp");
    for table in [without(&both, &["oil_feed_temp"]), both] {
        let followed = follow(&table);
        followed.assert_names(&[]);
        assert!(
            matches!(&followed.remarks[..], [it] if it.contains("oil") && it.contains("has fallen by")),
            "{:?}",
            followed.remarks
        );
    }
}

#[test]
fn cleaning_a_condenser_that_was_dirty_from_the_start_is_no_fault() {
    for (kind, variant) in [(Chiller, Variant::Plain), (Vrf, Variant::Plain)] {
        let dirt = subcool_simulator::Fault::new(Defect::CondenserFouling(0.35), day(-1)).repaired_at(day(15));
        follow(&Unit { faults: vec![dirt], ..unit(kind, variant, 30) }.simulate().unwrap()).assert_names(&[]);
    }
}

#[test]
fn a_guessed_refrigerant_is_said_and_a_unit_with_no_roles_is_not_followed() {
    let table = chiller(20, &[(Defect::Charge(0.7), 10)]);
    let followed = follow(&table.clone().with_equipment(Default::default()));
    followed.assert_names(&["refrigerant_leak"]);
    assert!(followed.remarks[0].starts_with("No refrigerant is named") && followed.remarks[0].contains("R-134a"));
    assert!(follow(&table).remarks.is_empty() && can_follow(&summarise(&table).unwrap()[0]));

    let plain =
        edited(&table.select(|column| ["time", "power"].contains(&column.name.as_str())), "vibration", |day, _| day);
    assert!(!can_follow(&summarise(&plain).unwrap()[0]));
}
