//! Orifices, heat pumps, staged circuits and variable flow, against what a mechanic expects of them.

use EquipmentKind::{Chiller, Dx, Vrf};
use Role::*;
use subcool_core::DAY;
use subcool_hvac::{Circuit, EquipmentKind, Refrigerant, Role, Saturation};
use subcool_simulator::{Defect, Fault, START, Unit, Variant};
use subcool_table::Table;

use crate::{mean, readings, settled};

fn run(kind: EquipmentKind, variant: Variant, mean_outdoor_temp: f64, faults: &[Fault]) -> Table {
    let unit = Unit::of_variant(kind, variant, 4);
    Unit { length: 3 * DAY, mean_outdoor_temp, faults: faults.to_vec(), ..unit }.simulate().unwrap()
}

fn born(defect: Defect) -> Fault {
    Fault::new(defect, START - DAY)
}

fn level(table: &Table, name: &str) -> f64 {
    mean(table.numbers(name).unwrap().iter().copied())
}

fn rows_where(table: &Table, name: &str, holds: impl Fn(f64) -> bool) -> Table {
    let values = table.numbers(name).unwrap();
    table.take(&(0..table.rows()).filter(|&row| holds(values[row])).collect::<Vec<_>>())
}

/// The mean superheat and subcooling of the circuit whose names begin with `prefix`.
fn charge_gauges(table: &Table, prefix: &str) -> (f64, f64) {
    let fluid = Saturation::of(table.equipment().refrigerant.unwrap());
    let of = |role: Role| level(table, &format!("{prefix}{role}"));
    (
        of(SuctionTemp) - fluid.dew_temp(of(SuctionPressure)),
        fluid.bubble_temp(of(DischargePressure)) - of(LiquidLineTemp),
    )
}

#[test]
fn an_orifice_shows_its_charge_and_the_weather_in_the_superheat() {
    let superheat = |outdoor, charge| {
        charge_gauges(&settled(&run(Dx, Variant::FixedOrifice, outdoor, &[born(Defect::Charge(charge))])), "").0
    };
    let found = [superheat(34.0, 1.0), superheat(24.0, 1.0), superheat(34.0, 0.85), superheat(34.0, 1.25)];
    let [hot, mild, short, over] = found;
    // Makers' charging charts give about 6 K at 35 °C outdoors, and 11 K at 24 °C.
    assert!((3.0..9.0).contains(&hot) && (hot + 3.0..hot + 9.0).contains(&mild), "{found:?}");
    assert!(short > hot + 3.0 && over < hot - 2.0, "{found:?}");
}

#[test]
fn a_heat_pump_heats_in_the_cold_and_defrosts_around_freezing() {
    use subcool_hvac::Mode::{Cool, Defrost, Heat};
    for kind in [Dx, Vrf] {
        let [summer, autumn, winter] = [28.0, 11.0, 0.0].map(|outdoor| run(kind, Variant::HeatPump, outdoor, &[]));
        assert!(readings(&summer, Mode).iter().all(|&mode| mode == Cool.code()));
        let defrosts = |table: &Table| {
            readings(table, Mode).windows(2).filter(|pair| *pair == [Heat.code(), Defrost.code()]).count()
        };
        assert!((15..72).contains(&defrosts(&winter)), "{}", defrosts(&winter));
        assert!(defrosts(&autumn) < defrosts(&winter) / 3);

        let heating = rows_where(&settled(&winter), "mode", |mode| mode == Heat.code());
        let evaporating =
            Saturation::of(heating.equipment().refrigerant.unwrap()).dew_temp(level(&heating, "suction_pressure"));
        assert!((2.0..12.0).contains(&(level(&heating, "outdoor_temp") - evaporating)), "{evaporating}");
        assert!((7.0..20.0).contains(&(level(&heating, "supply_air_temp") - level(&heating, "return_air_temp"))));
    }
}

#[test]
fn an_air_to_water_heat_pump_runs_hotter_and_less_efficiently_in_the_cold() {
    let [mild, cold] = [8.0, -5.0].map(|outdoor| {
        let table = settled(&run(Chiller, Variant::HeatPump, outdoor, &[]));
        let rise = level(&table, "hw_leaving_temp") - level(&table, "hw_entering_temp");
        (level(&table, "hw_leaving_temp"), 4.18 * level(&table, "hw_flow") * rise / level(&table, "power"))
    });
    assert!(
        cold.0 > mild.0 + 3.0 && (3.0..6.0).contains(&mild.1) && (2.0..mild.1 - 0.5).contains(&cold.1),
        "{mild:?} {cold:?}"
    );
}

#[test]
fn an_air_cooled_chiller_stages_its_circuits_and_fans() {
    let [cool, hot] = [12.0, 33.0].map(|outdoor| run(Chiller, Variant::AirCooled, outdoor, &[]));
    let both = |table: &Table, role: &str| {
        level(table, &format!("circuit_a_{role}")) + level(table, &format!("circuit_b_{role}"))
    };
    assert!(both(&cool, "run_status") < 1.3 && both(&hot, "run_status") > 1.9);
    let fans = |table| both(table, "fans_running") / both(table, "run_status");
    assert!(fans(&cool) < 2.5 && fans(&hot) > 3.0, "{} {}", fans(&cool), fans(&hot));
    assert!((5.0..9.0).contains(&level(&hot, "chw_leaving_temp")));
}

#[test]
fn a_leak_in_one_circuit_leaves_the_other_alone() {
    let leak = Fault { circuit: Circuit::of_letter('b'), ..born(Defect::Charge(0.75)) };
    let [sound, leaking] = [&[][..], &[leak]].map(|faults| run(Chiller, Variant::AirCooled, 33.0, faults));
    let lost = |circuit| charge_gauges(&sound, circuit).1 - charge_gauges(&leaking, circuit).1;
    assert!(lost("circuit_a_").abs() < 0.2 && lost("circuit_b_") > 2.0);
}

#[test]
fn a_variable_flow_follows_the_load_and_keeps_the_temperature_change() {
    let [mild, hot] = [23.0, 33.0].map(|outdoor| {
        let table = settled(&run(Chiller, Variant::VariableFlow, outdoor, &[]));
        (level(&table, "chw_flow"), level(&table, "chw_entering_temp") - level(&table, "chw_leaving_temp"))
    });
    assert!(hot.0 > 1.3 * mild.0 && hot.1 < 1.25 * mild.1, "{mild:?} {hot:?}");
}

#[test]
fn what_no_machine_has_is_refused() {
    let on_circuit_b = Fault { circuit: Circuit::of_letter('b'), ..born(Defect::Charge(0.8)) };
    for unit in [
        Unit::of_variant(Vrf, Variant::FixedOrifice, 0),
        Unit { refrigerant: Refrigerant::R744, ..Unit::new(Dx, 0) },
        Unit { faults: vec![on_circuit_b], ..Unit::new(Chiller, 0) },
    ] {
        assert!(unit.simulate().unwrap_err().is_bad_input());
    }
}
