//! The readings against what a refrigeration mechanic expects of them.

use EquipmentKind::{Chiller, Dx, Vrf};
use Role::*;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use strum::VariantArray;
use subcool_core::{DAY, HOUR};
use subcool_hvac::{EquipmentKind, Refrigerant, Role, Saturation};
use subcool_simulator::{Defect, Fault, START, Unit, Variant};

use crate::{mean, readings, settled};

/// Means over two days of settled running.
#[derive(Debug)]
struct Gauges {
    evaporating: f64,
    condensing: f64,
    superheat: f64,
    subcooling: f64,
    discharge: f64,
    /// The fall of the cooled air or water, and the rise of the condenser water.
    evaporator_change: f64,
    condenser_change: f64,
    oil: f64,
    power: f64,
}

fn gauges(kind: EquipmentKind, seed: u64, defect: Option<Defect>) -> Gauges {
    let faults = defect.map(|defect| Fault::new(defect, START - DAY)).into_iter().collect();
    let unit = Unit { length: 2 * DAY, mean_outdoor_temp: 29.0, faults, ..Unit::new(kind, seed) };
    let table = settled(&unit.simulate().unwrap());
    let level = |role| table.role(role).map_or(f64::NAN, |values| mean(values.iter().copied()));
    let fluid = Saturation::of(unit.refrigerant);
    let evaporating = mean(readings(&table, SuctionPressure).iter().map(|&it| fluid.dew_temp(it)));
    let condensing = mean(readings(&table, DischargePressure).iter().map(|&it| fluid.bubble_temp(it)));
    let (entering, leaving) =
        if kind == Chiller { (ChwEnteringTemp, ChwLeavingTemp) } else { (ReturnAirTemp, SupplyAirTemp) };
    Gauges {
        evaporating,
        condensing,
        superheat: level(SuctionTemp) - evaporating,
        subcooling: condensing - level(LiquidLineTemp),
        discharge: level(DischargeTemp),
        evaporator_change: level(entering) - level(leaving),
        condenser_change: level(CwLeavingTemp) - level(CwEnteringTemp),
        oil: level(OilSumpTemp),
        power: level(Power),
    }
}

/// Checks a statement about (healthy, faulty) on three machines of each kind.
#[track_caller]
fn assert_effect(kinds: &[EquipmentKind], defect: Defect, holds: fn(&Gauges, &Gauges) -> bool) {
    for &kind in kinds {
        for seed in 0..3 {
            let (healthy, faulty) = (gauges(kind, seed, None), gauges(kind, seed, Some(defect)));
            assert!(holds(&healthy, &faulty), "{kind} {seed} {defect:?}\n{healthy:.2?}\n{faulty:.2?}");
        }
    }
}

const ALL: &[EquipmentKind] = EquipmentKind::VARIANTS;

#[test]
fn healthy_machines_run_where_real_ones_do() {
    for seed in 0..5 {
        for kind in [Dx, Vrf] {
            let it = gauges(kind, seed, None);
            assert!((3.0..14.0).contains(&it.evaporating) && (33.0..50.0).contains(&it.condensing), "{it:?}");
            assert!((3.0..11.0).contains(&it.subcooling) && (55.0..95.0).contains(&it.discharge), "{it:?}");
            assert!((8.0..16.0).contains(&it.evaporator_change) && (3.0..9.0).contains(&it.superheat), "{it:?}");
        }
        let it = gauges(Chiller, seed, None);
        assert!((3.0..7.0).contains(&it.evaporating) && (28.0..40.0).contains(&it.condensing), "{it:?}");
        assert!((1.0..6.0).contains(&it.subcooling) && (40.0..60.0).contains(&it.oil), "{it:?}");
    }
}

#[test]
fn a_chiller_rejects_the_heat_and_power_that_it_takes_in() {
    let heat = |table: &_, flow, warm, cold| {
        let [flow, warm, cold] = [flow, warm, cold].map(|role| readings(table, role));
        mean((0..flow.len()).map(|row| 4.18 * flow[row] * (warm[row] - cold[row])))
    };
    let balances = (0..20).map(|seed| {
        let table = settled(&Unit { length: DAY, ..Unit::new(Chiller, seed) }.simulate().unwrap());
        let cooling = heat(&table, ChwFlow, ChwEnteringTemp, ChwLeavingTemp);
        let power = mean(readings(&table, Power).iter().copied());
        assert!((4.0..11.0).contains(&(cooling / power)), "a coefficient of performance of {}", cooling / power);
        heat(&table, CwFlow, CwLeavingTemp, CwEnteringTemp) / (cooling + power)
    });
    // Sensor biases cancel over many machines, and leave what the shell and the auxiliaries lose.
    let balance = mean(balances);
    assert!((0.97..1.01).contains(&balance), "{balance}");
}

#[test]
fn a_small_leak_takes_the_subcooling_and_a_large_one_starves_the_evaporator() {
    assert_effect(ALL, Defect::Charge(0.85), |was, is| {
        is.subcooling < was.subcooling - 0.7 && is.condensing < was.condensing && is.superheat < was.superheat + 1.0
    });
    assert_effect(&[Dx, Vrf], Defect::Charge(0.63), |was, is| {
        is.subcooling < 1.5
            && is.superheat > was.superheat + 2.0
            && is.evaporating < was.evaporating - 1.0
            && is.discharge > was.discharge
    });
}

#[test]
fn overcharge_floods_the_condenser() {
    assert_effect(ALL, Defect::Charge(1.4), |was, is| {
        let head_rise = is.condensing - was.condensing;
        head_rise > 0.5 && is.subcooling - was.subcooling > head_rise && is.discharge > was.discharge
    });
}

#[test]
fn fouling_raises_the_head_and_hardly_the_subcooling() {
    assert_effect(ALL, Defect::CondenserFouling(0.35), |was, is| {
        let head_rise = is.condensing - was.condensing;
        head_rise > 1.0 && is.subcooling - was.subcooling < 0.3 * head_rise && is.power > was.power
    });
}

#[test]
fn trapped_air_shows_as_head_and_subcooling_alike() {
    assert_effect(ALL, Defect::NonCondensables(0.08), |was, is| {
        let (head_rise, subcooling_rise) = (is.condensing - was.condensing, is.subcooling - was.subcooling);
        head_rise > 2.0 && (0.75..1.1).contains(&(subcooling_rise / head_rise))
    });
}

#[test]
fn excess_oil_runs_hot() {
    assert_effect(&[Chiller], Defect::ExcessOil(0.5), |was, is| {
        is.oil > was.oil + 2.0 && is.power > was.power && (is.condensing - was.condensing).abs() < 0.2
    });
}

#[test]
fn less_flow_widens_the_temperature_change() {
    assert_effect(&[Chiller], Defect::LowCondenserFlow(0.3), |was, is| {
        (1.4..1.5).contains(&(is.condenser_change / was.condenser_change)) && is.condensing > was.condensing + 1.0
    });
    assert_effect(&[Chiller], Defect::LowEvaporatorFlow(0.3), |was, is| {
        (1.35..1.5).contains(&(is.evaporator_change / was.evaporator_change))
    });
    assert_effect(&[Dx, Vrf], Defect::LowEvaporatorFlow(0.3), |was, is| {
        is.evaporator_change > was.evaporator_change + 1.0 && is.evaporating < was.evaporating - 1.5
    });
}

#[test]
fn a_worn_compressor_makes_less_lift_and_hotter_gas() {
    assert_effect(&[Dx], Defect::CompressorWear(0.2), |was, is| {
        is.evaporating > was.evaporating + 1.0 && is.condensing < was.condensing - 0.5
    });
    assert_effect(&[Vrf, Chiller], Defect::CompressorWear(0.2), |was, is| {
        is.power > 1.1 * was.power && is.discharge > was.discharge + 2.0
    });
}

#[test]
fn a_restriction_starves_the_evaporator_and_backs_liquid_up() {
    assert_effect(&[Dx], Defect::LiquidLineRestriction(0.45), |was, is| {
        is.superheat > was.superheat + 6.0 && is.evaporating < was.evaporating - 3.0 && is.subcooling > was.subcooling
    });
    assert_effect(&[Dx], Defect::LiquidLineRestriction(0.1), |was, is| (is.superheat - was.superheat).abs() < 0.5);
}

#[test]
fn a_hunting_valve_shakes_the_suction_pressure() {
    let jitter = |faults| {
        let table = settled(&Unit { length: DAY, faults, ..Unit::new(Vrf, 1) }.simulate().unwrap());
        mean(readings(&table, SuctionPressure).windows(2).map(|pair| (pair[1] - pair[0]).abs()))
    };
    assert!(jitter(vec![Fault::new(Defect::Fluctuation(1.0), START)]) > 3.0 * jitter(vec![]));
}

#[test]
fn a_stopped_machine_equalises() {
    for &kind in ALL {
        let shutdowns = vec![START..START + DAY; 1];
        let table = Unit { length: 2 * HOUR, shutdowns, ..Unit::new(kind, 0) }.simulate().unwrap();
        let last = |role| *readings(&table, role).last().unwrap();
        assert!((last(DischargePressure) / last(SuctionPressure) - 1.0).abs() < 0.04);
        assert_eq!(last(RunStatus), 0.0);
    }
}

fn gravest_defects() -> impl Strategy<Value = Vec<Defect>> {
    use Defect::*;
    let gravest = vec![
        Charge(0.5),
        Charge(1.5),
        CondenserFouling(0.7),
        NonCondensables(0.3),
        ExcessOil(1.0),
        LowCondenserFlow(0.7),
        LowEvaporatorFlow(0.7),
        CompressorWear(0.5),
        LiquidLineRestriction(0.7),
        Fluctuation(2.0),
    ];
    proptest::sample::subsequence(gravest, 0..4)
}

const MACHINES: [(EquipmentKind, Variant); 9] = [
    (Dx, Variant::Plain),
    (Dx, Variant::FixedOrifice),
    (Dx, Variant::HeatPump),
    (Vrf, Variant::Plain),
    (Vrf, Variant::HeatPump),
    (Chiller, Variant::Plain),
    (Chiller, Variant::VariableFlow),
    (Chiller, Variant::AirCooled),
    (Chiller, Variant::HeatPump),
];

/// All but carbon dioxide, and two fluids whose tables are for warmer evaporators.
fn subcritical() -> Vec<Refrigerant> {
    let unsuited = [Refrigerant::R744, Refrigerant::R1224ydZ, Refrigerant::R1336mzzZ];
    Refrigerant::VARIANTS.iter().copied().filter(|it| !unsuited.contains(it)).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn readings_stay_finite_in_any_weather_and_state(
        (kind, variant) in select(&MACHINES),
        refrigerant in select(subcritical()),
        seed: u64,
        mean_outdoor_temp in -10.0..45.0,
        defects in gravest_defects(),
    ) {
        let faults = defects.into_iter().map(|defect| Fault::new(defect, START)).collect();
        let unit = Unit { refrigerant, length: DAY, mean_outdoor_temp, faults, ..Unit::of_variant(kind, variant, seed) };
        for (column, values) in unit.simulate().unwrap().sensors() {
            prop_assert!(values.iter().all(|value| value.is_finite()), "{}", column.name);
        }
    }
}
