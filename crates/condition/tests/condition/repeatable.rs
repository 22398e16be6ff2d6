//! The same days give the same, however they were cut and stored, and nothing in them makes the judgement fail.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use prost::Message;
use subcool_condition::{Notes, Settings, UnitDay, Watch, by_row, summarise};
use subcool_core::{HOUR, State};
use subcool_hvac::Role;
use subcool_simulator::{Defect, START};
use subcool_table::{Column, Table};

use crate::support::*;

fn eventful() -> Table {
    chiller(20, &[(Defect::Charge(0.7), 8), (Defect::FrozenSensor(Role::SuctionTemp), 14)])
}

#[test]
fn a_days_summary_depends_on_its_own_rows_alone() {
    let table = eventful();
    let alone = summarise(&table.slice(9 * 288..10 * 288)).unwrap();
    assert_eq!(alone[0].encode_to_vec(), summarise(&table).unwrap()[9].encode_to_vec());
    assert!(alone[0].is_whole() && !summarise(&table.slice(0..287)).unwrap()[0].is_whole());
}

#[test]
fn storing_the_state_after_every_day_changes_nothing() {
    let (units, settings) = ([(eventful(), Notes::default())], Settings::new(None, "").unwrap());
    let kept = follow_cohort(&units, &settings, |_, _| {});
    let stored = follow_cohort(&units, &settings, |_, watch| *watch = Watch::from_bytes(&watch.to_bytes()).unwrap());
    assert_eq!((format!("{stored:?}"), kept[0].findings.len()), (format!("{kept:?}"), 2));
    assert!(Watch::from_bytes(b"\x050.0.1").is_none());
}

#[test]
fn each_row_has_the_state_that_its_day_counts() {
    let (table, mut watch, notes) = (eventful(), Watch::default(), Notes::default());
    for (number, day) in summarise(&table).unwrap().iter().enumerate() {
        let (verdict, hourly) = watch
            .advance_in_detail(&[UnitDay { name: "", day, notes: &notes }], &Settings::new(None, "").unwrap())
            .remove(0);
        let rows = by_row(&table.slice(288 * number..288 * (number + 1)), &hourly, true).unwrap();
        let count = |state: State| rows.texts("state").unwrap().iter().filter(|it| *it == Some(state.into())).count();
        for state in [State::Normal, State::Fault, State::Learning, State::Transient] {
            assert_eq!(300.0 * count(state) as f32, verdict.seconds[state as usize], "{state} on day {number}");
        }
        let [fault, normal] = ["belief_fault", "belief_normal"].map(|name| rows.numbers(name).unwrap());
        assert_eq!(fault.iter().zip(normal).filter(|(fault, normal)| fault > normal).count(), count(State::Fault));
        assert!(rows.column("expected_subcooling").is_some());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_readings_are_judged_with_all_their_time_accounted_for(
        roles in prop::sample::subsequence(<Role as strum::VariantArray>::VARIANTS, 1..25),
        cells in prop::collection::vec(prop_oneof![8 => -20.0..900.0, 1 => Just(f64::NAN), 1 => Just(0.0), 1 => any::<f64>()], 997),
    ) {
        let times: Vec<_> = (0..400).map(|row| START + row * HOUR / 2).collect();
        let column = |(place, role): (usize, &Role)| Column::numbers(role.name(), (0..400).map(|row| cells[(row / (1 + place % 3) * 31 + place * 7) % 997]).collect::<Vec<_>>());
        let table = Table::new(roles.iter().enumerate().map(column).chain([Column::time(times)]).collect()).unwrap();
        let followed = follow(&table);
        let seconds: f32 = followed.verdicts.iter().flat_map(|verdict| &verdict.seconds).sum();
        prop_assert_eq!(seconds, 400.0 * 1800.0);
        prop_assert!(followed.findings.iter().all(|it| it.start <= it.last_evidence && (0.0..=1.0).contains(&it.confidence)));
    }
}
