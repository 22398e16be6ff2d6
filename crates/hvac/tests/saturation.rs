#![cfg(test)]

use std::collections::HashSet;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use strum::VariantArray;
use subcool_hvac::{Refrigerant, Saturation};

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
    let pure = [(R11, 23.7), (R123, 27.8), (R290, -42.1), (R717, -33.3), (R1233zdE, 18.3), (R1234yf, -29.5)];
    for (refrigerant, temp) in pure.into_iter().chain([(R404A, -46.2), (R507A, -46.7), (R515B, -18.9)]) {
        assert_abs_diff_eq!(Saturation::of(refrigerant).bubble_temp(101.325), temp, epsilon = 0.2);
    }
    assert_relative_eq!(Saturation::of(R744).dew_pressure(0.0), 3485.0, max_relative = 1e-3);
}

#[test]
fn usual_spellings_are_read() {
    use Refrigerant::*;
    for &refrigerant in Refrigerant::VARIANTS {
        assert_eq!(refrigerant.to_string().parse(), Ok(refrigerant));
    }
    let spellings = [
        (R134a, ["R134A", "r 134a", "HFC-134a", "134a"]),
        (R1233zdE, ["R1233zd", "R-1233zd(E)", "HCFO-1233zd (E)", "r1233zde"]),
        (R744, ["CO2", "R744", "carbon dioxide", "R‑744"]),
        (R507A, ["R507", "R-507", "r_507a", "507A"]),
    ];
    for (refrigerant, names) in spellings {
        assert_eq!(names.map(str::parse), [Ok(refrigerant); 4]);
    }
    assert!(["", "R", "R-134", "R-407", "R-1234ze(Z)", "R-600"].iter().all(|it| it.parse::<Refrigerant>().is_err()));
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
    fn the_two_directions_agree(refrigerant in select(Refrigerant::VARIANTS), share in 0.005..0.995) {
        let table = Saturation::of(refrigerant);
        let (coldest, hottest) = table.temps().into_inner();
        let temp = coldest + share * (hottest - coldest);
        prop_assert!((table.dew_temp(table.dew_pressure(temp)) - temp).abs() < 0.01);
        prop_assert!((table.bubble_temp(table.bubble_pressure(temp)) - temp).abs() < 0.01);
        prop_assert!(table.bubble_pressure(temp) >= table.dew_pressure(temp));
    }
}
