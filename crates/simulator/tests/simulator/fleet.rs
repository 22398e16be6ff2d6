use std::collections::BTreeSet;

use subcool_core::DAY;
use subcool_hvac::EquipmentKind;
use subcool_simulator::{Fleet, START};

#[test]
fn the_default_fleet_has_every_built_in_fault() {
    let members = Fleet::default().members().unwrap();
    let units = members.iter().map(|member| &member.unit);
    let names: BTreeSet<_> = units.flat_map(|unit| unit.faults.iter().map(|it| it.defect.name(unit.kind))).collect();
    assert_eq!(names.len(), 11, "{names:?}");
}

#[test]
fn faults_develop_between_the_baseline_and_the_end() {
    for days in [1, 2, 3, 7, 45] {
        let fleet = Fleet { units: 300, days, ..Fleet::default() };
        let faults: Vec<_> = fleet.members().unwrap().into_iter().flat_map(|member| member.unit.faults).collect();
        assert_eq!(faults.len(), 102);
        for fault in faults {
            assert!(fault.onset > START + fleet.baseline() && fault.onset + fault.ramp < START + i64::from(days) * DAY);
        }
    }
}

#[test]
fn a_unit_is_the_same_in_any_mix() {
    let mixed = Fleet::default().members().unwrap();
    let chillers = Fleet { units: 5, kinds: vec![EquipmentKind::Chiller], ..Fleet::default() }.members().unwrap();
    assert!(chillers.iter().all(|chiller| mixed.contains(chiller)));
}

#[test]
fn only_fleets_whose_readings_agree_share_a_name() {
    let healthy = Fleet { healthy: true, ..Fleet::default() };
    assert_eq!(healthy.name(), Fleet { days: 29, ..healthy.clone() }.name());
    let differing = [
        healthy,
        Fleet::default(),
        Fleet { seed: 1, ..Fleet::default() },
        Fleet { days: 29, ..Fleet::default() },
        Fleet { baseline_days: Some(3), ..Fleet::default() },
        Fleet { interval: 300_000, ..Fleet::default() },
    ];
    assert_eq!(differing.iter().map(Fleet::name).collect::<BTreeSet<_>>().len(), differing.len());
}

#[test]
fn with_a_fixed_baseline_more_days_keep_the_faults() {
    let fleet = |days| Fleet { days, baseline_days: Some(4), ..Fleet::default() };
    let faults = |days| fleet(days).members().unwrap().into_iter().flat_map(|it| it.unit.faults).collect::<Vec<_>>();
    assert_eq!((fleet(6).name(), faults(12)), (fleet(20).name(), faults(20)));
    assert!(faults(6).len() < faults(12).len() && faults(6).iter().all(|fault| faults(12).contains(fault)));
}
