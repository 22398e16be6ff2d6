//! Finding, naming, costing and ending faults of a lone machine.

use subcool_condition::{Notes, Settings};
use subcool_core::{DAY, HOUR, MINUTE};
use subcool_hvac::EquipmentKind::{Chiller, Dx, Vrf};
use subcool_hvac::{Circuit, Equipment};
use subcool_simulator::Defect::*;
use subcool_simulator::{Fault, Unit, Variant};
use subcool_table::Table;

use crate::support::*;

#[test]
fn each_fault_is_found_and_named_on_each_kind_of_machine() {
    let common = [
        Charge(0.72),
        Charge(1.3),
        CondenserFouling(0.4),
        LowEvaporatorFlow(0.35),
        CompressorWear(0.25),
        LiquidLineRestriction(0.55),
    ];
    let on_water = [NonCondensables(0.08), ExcessOil(0.6), LowCondenserFlow(0.3)];
    let mut wrong = Vec::new();
    for (kind, variant, more) in [
        (Dx, Variant::Plain, &[][..]),
        (Dx, Variant::FixedOrifice, &[]),
        (Vrf, Variant::Plain, &[Fluctuation(1.5)]),
        (Chiller, Variant::Plain, &on_water),
    ] {
        for &defect in common.iter().chain(more) {
            let followed =
                follow(&with_faults(Unit { mean_outdoor_temp: 28.0, ..unit(kind, variant, 24) }, &[(defect, 14)]));
            if followed.names() != [defect.name(kind)] || !(day(14)..day(17)).contains(&followed.findings[0].start) {
                wrong.push(format!("{kind} {variant:?} {defect:?}: {:?}", followed.findings));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_heat_pump_is_judged_while_it_heats() {
    let winter = Unit { mean_outdoor_temp: 3.0, ..unit(Vrf, Variant::HeatPump, 26) };
    for defect in [Charge(0.72), CondenserFouling(0.5), LowEvaporatorFlow(0.35)] {
        follow(&with_faults(winter.clone(), &[(defect, 16)])).assert_names(&[defect.name(Vrf)]);
    }
    let air_to_water = Unit { mean_outdoor_temp: 3.0, ..unit(Chiller, Variant::HeatPump, 26) };
    follow(&with_faults(air_to_water, &[(LowEvaporatorFlow(0.35), 16)])).assert_names(&["low_evaporator_flow"]);
}

#[test]
fn a_fault_belongs_to_its_circuit() {
    let leak = Fault { circuit: Circuit::of_letter('b'), ..Fault::new(Charge(0.72), day(20)) };
    follow(&Unit { faults: vec![leak], ..unit(Chiller, Variant::AirCooled, 35) }.simulate().unwrap())
        .assert_names(&["refrigerant_leak b"]);
}

#[test]
fn two_faults_at_once_are_two_findings() {
    let followed =
        follow(&with_faults(unit(Vrf, Variant::Plain, 35), &[(Charge(0.8), 12), (CondenserFouling(0.45), 22)]));
    followed.assert_names(&["refrigerant_leak", "condenser_fouling"]);
    assert!(followed.findings[1].start >= day(22));
}

#[test]
fn a_slow_leak_is_never_learnt_and_stays_one_finding() {
    let leak = Fault::new(Charge(0.76), day(10)).over(120 * DAY);
    let seasons = Unit {
        faults: vec![leak],
        seasons: 8.0,
        mean_outdoor_temp: 18.0,
        interval: 15 * MINUTE,
        ..unit(Vrf, Variant::Plain, 160)
    };
    let followed = follow(&seasons.simulate().unwrap());
    followed.assert_names(&["refrigerant_leak"]);
    assert!(followed.findings[0].raised < day(80));
}

#[test]
fn a_recharge_ends_a_leak_and_five_months_switched_off_do_not() {
    let (leak, unit) =
        (Fault::new(Charge(0.7), day(10)), Unit { interval: 15 * MINUTE, ..unit(Chiller, Variant::Plain, 170) });
    let repaired =
        follow(&Unit { faults: vec![leak.repaired_at(day(16))], length: 25 * DAY, ..unit.clone() }.simulate().unwrap());
    repaired.assert_names(&["refrigerant_leak ended"]);
    assert!((0..3 * HOUR).contains(&(repaired.findings[0].end.unwrap() - day(16))));

    let winter = day(16)..day(999);
    let stopped = follow(&Unit { faults: vec![leak], shutdowns: vec![winter], ..unit }.simulate().unwrap());
    stopped.assert_names(&["refrigerant_leak"]);
    assert!((day(15)..=day(16)).contains(&stopped.findings[0].last_evidence));
}

#[test]
fn the_extra_energy_is_what_the_same_cooling_would_have_cost() {
    let energy = |table: &Table| table.numbers("power").unwrap().iter().sum::<f64>() / 12.0;
    let cooling = |table: &Table, [warm, cold]: [&str; 2]| {
        let [runs, warm, cold] = ["run_status", warm, cold].map(|sensor| table.numbers(sensor).unwrap());
        (0..table.rows()).map(|row| runs[row] * (warm[row] - cold[row])).sum::<f64>()
    };
    for (kind, defect, sides) in [
        (Chiller, NonCondensables(0.1), ["chw_entering_temp", "chw_leaving_temp"]),
        (Dx, Charge(0.6), ["return_air_temp", "supply_air_temp"]),
    ] {
        let [sound, faulty] = [&[][..], &[(defect, 14)]].map(|it| with_faults(unit(kind, Variant::Plain, 30), it));
        let wasted = energy(&faulty) - energy(&sound) * cooling(&faulty, sides) / cooling(&sound, sides);
        let finding = follow(&faulty).findings.remove(0);
        assert!((finding.extra_energy.unwrap() / wasted - 1.0).abs() < 0.35, "{wasted} kWh: {finding:?}");
        assert!(finding.severity == 3 && !finding.energy_basis.is_empty());
    }
}

#[test]
fn with_only_approaches_fouling_is_named_beside_its_rival() {
    let table = chiller(24, &[]);
    let kept = table.select(|column| {
        ["time", "cw_entering_temp", "cw_leaving_temp", "chw_entering_temp", "chw_leaving_temp"]
            .contains(&column.name.as_str())
    });
    let ripple = |day: f64| 0.05 * (50.0 * day).sin();
    let approaches = edited(&kept, "evap_approach", |day, _| 1.0 + ripple(day));
    let followed =
        follow(&edited(&approaches, "cond_approach", |day, _| if day < 14.0 { 1.0 } else { 3.0 } + ripple(day)));
    followed.assert_names(&["condenser_fouling"]);
    let finding = &followed.findings[0];
    assert!(finding.confidence < 0.9 && finding.check_first.contains("subcooling"), "{finding:?}");
}

#[test]
fn a_lone_circuit_with_no_subcooling_is_short_from_its_first_day_unless_that_rests_on_a_guess() {
    let table = with_faults(unit(Vrf, Variant::Plain, 14), &[(Charge(0.6), -1)]);
    follow(&table).assert_names(&["refrigerant_leak"]);
    follow(&table.clone().with_equipment(Equipment { refrigerant: None, ..table.equipment() })).assert_names(&[]);
}

#[test]
fn a_users_pattern_makes_a_plain_sensor_evidence_and_a_larger_budget_finds_slighter_faults() {
    let shaking =
        edited(&chiller(20, &[]), "vibration", |day, _| if day < 12.0 { 2.0 } else { 3.0 } + 0.02 * (70.0 * day).sin());
    let settings = Settings::new(None, "[[pattern]]\nfault = 'bearing'\npercent.vibration = [20, 40]").unwrap();
    follow_cohort(&[(shaking, Notes::default())], &settings, |_, _| {})[0].assert_names(&["bearing"]);

    let slight = [(chiller(24, &[(Charge(0.94), 12)]), Notes::default())];
    let found = [0.1, 30.0]
        .map(|budget| follow_cohort(&slight, &Settings::new(Some(budget), "").unwrap(), |_, _| {})[0].findings.len());
    assert_eq!(found, [0, 1]);
}
