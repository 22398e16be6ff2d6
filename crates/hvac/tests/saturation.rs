#![cfg(test)]

use std::collections::HashSet;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use strum::VariantArray;
use subcool_hvac::Refrigerant;
use subcool_hvac::Saturation;

/// CoolProp's values half-way between nodes of the tables.
fn reference() -> impl Iterator<Item = (Refrigerant, [f64; 7])> {
    include_str!("reference.csv").lines().skip(2).map(|line| {
        let mut cells = line.split(',');
        (cells.next().unwrap().parse().unwrap(), std::array::from_fn(|_| cells.next().unwrap().parse().unwrap()))
    })
}

#[test]
fn every_refrigerant_has_reference_points() {
    let covered: HashSet<_> = reference().map(|(refrigerant, _)| refrigerant).collect();
    assert_eq!(covered.len(), Refrigerant::VARIANTS.len());
}

#[test]
fn temperatures_are_within_a_hundredth_of_a_kelvin_of_coolprop() {
    for (refrigerant, [temp, bubble, dew, ..]) in reference() {
        let table = Saturation::of(refrigerant);
        assert_abs_diff_eq!(table.bubble_temp(bubble), temp, epsilon = 0.01);
        assert_abs_diff_eq!(table.dew_temp(dew), temp, epsilon = 0.01);
        assert!((table.bubble_pressure(temp - 0.01)..table.bubble_pressure(temp + 0.01)).contains(&bubble));
        assert!((table.dew_pressure(temp - 0.01)..table.dew_pressure(temp + 0.01)).contains(&dew));
    }
}

#[test]
fn cycle_properties_match_coolprop() {
    for (refrigerant, [temp, _, _, liquid, vapour, density, heat]) in reference() {
        let table = Saturation::of(refrigerant);
        assert_abs_diff_eq!(table.liquid_enthalpy(temp), liquid, epsilon = 0.3);
        assert_abs_diff_eq!(table.vapour_enthalpy(temp), vapour, epsilon = 0.3);
        assert_relative_eq!(table.vapour_density(temp), density, max_relative = 0.005);
        assert_relative_eq!(table.vapour_heat(temp), heat, max_relative = 0.005);
    }
}

#[test]
fn boiling_points_match_the_makers_data_sheets() {
    use Refrigerant::*;
    let at_one_atmosphere =
        [(R134a, -26.1), (R410A, -51.4), (R32, -51.7), (R22, -40.8), (R407C, -43.6), (R1234zeE, -19.0)];
    for (refrigerant, temp) in at_one_atmosphere {
        assert_abs_diff_eq!(Saturation::of(refrigerant).bubble_temp(101.325), temp, epsilon = 0.1);
    }
}

#[test]
fn the_ends_are_inside_and_all_beyond_is_nan() {
    for &refrigerant in Refrigerant::VARIANTS {
        let table = Saturation::of(refrigerant);
        let (coldest, hottest) = table.temps().into_inner();
        for end in [coldest, hottest] {
            assert_abs_diff_eq!(table.dew_temp(table.dew_pressure(end)), end, epsilon = 1e-6);
        }
        for temp in [coldest - 0.01, hottest + 0.01, f64::NAN, f64::INFINITY] {
            assert!(table.dew_pressure(temp).is_nan() && table.bubble_pressure(temp).is_nan());
        }
        for pressure in [-9999.0, 0.0, 65_535.0, 5.8e30, f64::NAN] {
            assert!(table.dew_temp(pressure).is_nan() && table.bubble_temp(pressure).is_nan());
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_two_directions_agree(refrigerant in select(Refrigerant::VARIANTS), temp in -59.0..68.0) {
        let table = Saturation::of(refrigerant);
        prop_assert!((table.dew_temp(table.dew_pressure(temp)) - temp).abs() < 0.01);
        prop_assert!((table.bubble_temp(table.bubble_pressure(temp)) - temp).abs() < 0.01);
        prop_assert!(table.bubble_pressure(temp) >= table.dew_pressure(temp));
    }
}
