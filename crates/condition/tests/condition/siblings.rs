//! Faults that were there from the first day, and machines that only differ.

use subcool_condition::Notes;
use subcool_hvac::EquipmentKind::{self, Chiller, Dx, Vrf};
use subcool_simulator::{Defect, Fault, Unit, Variant};
use subcool_table::Table;

use crate::support::*;

pub(crate) fn sibling(kind: EquipmentKind, make: u64, seed: u64, faults: Vec<Fault>) -> (Table, Notes) {
    let unit = Unit {
        make: Some(make),
        region: Some(0),
        seed,
        faults,
        mean_outdoor_temp: 28.0,
        ..unit(kind, Variant::Plain, 30)
    };
    (unit.simulate().unwrap(), Notes::default())
}

fn family(kind: EquipmentKind, fault: Fault) -> Vec<(Table, Notes)> {
    (0..7).map(|seed| sibling(kind, 1, seed, Vec::from_iter((seed == 0).then_some(fault)))).collect()
}

#[test]
fn siblings_show_a_fault_that_was_there_from_the_first_day() {
    for kind in [Dx, Vrf, Chiller] {
        for defect in [Defect::Charge(0.7), Defect::Charge(1.5), Defect::CondenserFouling(0.45)] {
            let followed = follow_together(&family(kind, Fault::new(defect, day(-1))));
            assert_eq!(followed[0].names(), [defect.name(kind)], "{kind} {defect:?}");
            followed[1..].iter().for_each(|sound| sound.assert_names(&[]));
        }
    }
}

#[test]
fn mending_such_a_fault_ends_it_and_is_no_new_one() {
    let followed = follow_together(&family(Vrf, Fault::new(Defect::Charge(0.78), day(-1)).repaired_at(day(14))));
    followed[0].assert_names(&["refrigerant_leak ended"]);
}

#[test]
fn a_stated_healthy_period_overrules_the_siblings() {
    let mut units = family(Vrf, Fault::new(Defect::Charge(1.3), day(-1)));
    units[0].1.healthy.push(day(0)..day(10));
    follow_together(&units)[0].assert_names(&[]);
}

#[test]
fn unlike_machines_in_one_group_are_not_faulty() {
    for kind in [Dx, Vrf, Chiller] {
        let each_its_own = (0..12).map(|seed| sibling(kind, 100 + seed, seed, vec![]));
        let two_makes = (0..12).map(|seed| sibling(kind, 1 + seed / 9, seed, vec![]));
        for group in [each_its_own.collect::<Vec<_>>(), two_makes.collect()] {
            let names: Vec<_> = follow_together(&group).iter().map(Followed::names).collect();
            assert!(names.iter().all(Vec::is_empty), "{kind}: {names:?}");
        }
    }
}
