//! What dismissals, confirmations, services and stated healthy periods do.

use subcool_condition::{Notes, Ruling};
use subcool_core::Millis;
use subcool_hvac::EquipmentKind::Chiller;
use subcool_hvac::Role;
use subcool_simulator::Defect::*;
use subcool_simulator::Fault;

use crate::siblings::sibling;
use crate::support::*;

fn ruling(on: Millis, fault: &str, point: &str, confirmed: Option<&str>) -> Notes {
    let (fault, point, confirmed) = (fault.into(), point.into(), confirmed.map(String::from));
    Notes {
        rulings: vec![Ruling { time: day(on), circuit: String::new(), point, fault, confirmed }],
        ..Notes::default()
    }
}

#[test]
fn a_dismissed_finding_returns_only_on_worse_evidence() {
    let (slight, notes) = ((NonCondensables(0.05), 10), ruling(16, "non_condensables", "", None));
    follow_with(&chiller(40, &[slight]), notes.clone()).assert_names(&["non_condensables ended"]);
    let worse = follow_with(&chiller(40, &[slight, (NonCondensables(0.1), 30)]), notes);
    worse.assert_names(&["non_condensables ended", "non_condensables"]);
    assert!(worse.findings[1].start >= day(30));

    let dead_meter = chiller(30, &[(RescaledSensor(Role::Power, 0.0), 10)]);
    follow_with(&dead_meter, ruling(16, "sensor_fault", "power", None)).assert_names(&["sensor_fault power ended"]);
}

#[test]
fn one_confirmed_job_names_the_same_fault_on_a_sibling() {
    let mut units =
        [(0, 8), (1, 20)].map(|(seed, onset)| sibling(Chiller, 1, seed, vec![Fault::new(ExcessOil(0.6), day(onset))]));
    assert_eq!(follow_together(&units)[1].findings[0].named_by, "pattern");
    units[0].1 = ruling(15, "excess_oil", "", Some("oil_cooler_blocked"));
    let followed = follow_together(&units);
    followed.iter().for_each(|unit| unit.assert_names(&["oil_cooler_blocked"]));
    assert_eq!(followed.iter().map(|it| it.findings[0].named_by.as_str()).collect::<Vec<_>>(), ["person", "model"]);
}

#[test]
fn a_service_that_mends_nothing_leaves_the_finding_open_with_new_evidence() {
    let followed =
        follow_with(&chiller(24, &[(Charge(0.7), 10)]), Notes { services: vec![day(16)], ..Notes::default() });
    followed.assert_names(&["refrigerant_leak"]);
    assert!(followed.findings[0].last_evidence > day(23));
}

#[test]
fn a_new_healthy_period_ends_what_is_open_and_is_the_new_normal() {
    let period = day(16)..day(22);
    let followed = follow_with(&chiller(30, &[(Charge(1.5), 10)]), Notes { healthy: vec![period], ..Notes::default() });
    followed.assert_names(&["refrigerant_overcharge ended"]);
    assert_eq!(followed.findings[0].end, Some(day(16)));
}

#[test]
fn a_repair_keeps_the_hours_before_it_and_is_the_end() {
    let evening = day(16) + 20 * subcool_core::HOUR;
    let faults = vec![Fault::new(Charge(0.7), day(10)).repaired_at(evening)];
    let table = subcool_simulator::Unit { faults, ..unit(Chiller, subcool_simulator::Variant::Plain, 24) };
    let table = table.simulate().unwrap();
    let before = follow(&table.slice(0..table.time().unwrap().partition_point(|&time| time < evening)));
    let after = follow_with(&table, Notes { services: vec![evening], ..Notes::default() });
    let (before, after) = (&before.findings[0], &after.findings[0]);
    assert_eq!((after.end, after.fault_time), (Some(evening), before.fault_time));
}

#[test]
fn soon_after_a_stated_healthy_start_there_has_been_no_time_to_drift() {
    let healthy = || Notes { healthy: vec![day(0)..day(5); 1], ..Notes::default() };
    let slight = |onset| chiller(onset + 6, &[(CondenserFouling(0.22), onset)]);
    follow(&slight(7)).assert_names(&[]);
    follow_with(&slight(7), healthy()).assert_names(&["condenser_fouling"]);
    follow_with(&chiller(200, &[]), healthy()).assert_names(&[]);
}
