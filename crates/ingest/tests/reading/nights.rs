//! One unit's files, a night at a time.

use itertools::Itertools;
use subcool_core::Result;
use subcool_ingest::{Held, UnitReadings, is_empty_input};

use crate::support::*;

/// Reads a file, with `held` passed through its stored form.
fn night(csv: String, held: &mut Vec<u8>) -> Result<UnitReadings> {
    let mut values = Held::from_bytes(held)?;
    let unit = reader("").read_unit_after("unit", &[file("night.csv", csv)], &mut values);
    *held = values.to_bytes();
    unit
}

/// Ten minutes of power from `start` on, and other rows.
fn long(start: usize, others: &[(usize, &str)]) -> String {
    let rows = (start..start + 10).map(|time| (time, "power,5")).chain(others.iter().copied());
    format!("time,point,value\n{}", rows.map(|(time, cells)| format!("{},{cells}\n", minute(time))).join(""))
}

#[test]
fn a_value_logged_on_change_lasts_into_files_with_no_row_of_it() {
    let held = &mut Vec::new();
    night(long(100, &[(109, "mode,Heat")]), held).unwrap();
    assert_readings(&night(long(1540, &[]), held).unwrap(), "mode", &[102.0; 10]);
    // A late file is from before the value, and does not end it.
    assert_eq!(names(&night(long(0, &[]), held).unwrap().table), ["time", "power"]);
    let changed = night(long(2980, &[(2985, "mode,Cool")]), held).unwrap();
    assert_readings(&changed, "mode", &[[102.0; 5], [101.0; 5]].concat());
    assert_eq!(names(&night(long(20_000, &[]), held).unwrap().table), ["time", "power"]);
}

#[test]
fn a_circuit_keeps_its_name_when_the_other_is_silent() {
    let held = &mut Vec::new();
    night(every_minute("Ckt 1 Subcooling (K),Ckt 2 Subcooling (K)", ["5,6"]), held).unwrap();
    assert_readings(&night(every_minute("Ckt 2 Subcooling (K)", [7]), held).unwrap(), "circuit_b_subcooling", &[7.0]);
}

#[test]
fn what_looks_swapped_after_a_sound_start_is_left_to_be_judged() {
    let water = |cells| every_minute("chw_entering_temp,chw_leaving_temp", [cells; 10]);
    let held = &mut Vec::new();
    assert_mentions(&night(water("7,12"), held).unwrap_err().to_string(), &["swapped"]);
    night(water("12,7"), held).unwrap();
    assert_mentions(&night(water("12,15"), held).unwrap().report.warnings().concat(), &["swapped"]);
}

#[test]
fn files_with_no_rows_are_passed_over() {
    let files = [file("0.csv", ""), file("1.csv", every_minute("power", [1])), file("2.csv", "time,power\n")];
    let unit = reader("").read_unit("unit", &files).unwrap();
    assert_readings(&unit, "power", &[1.0]);
    assert_mentions(&unit.report.warnings().concat(), &["0.csv and 1 more", "no rows"]);
    assert!(is_empty_input(&reader("").read_unit("unit", &files[2..]).unwrap_err()));
    assert!(is_empty_input(&reader("").read_unit("unit", &[file("x", "Roof unit\nDate,Value\n")]).unwrap_err()));
    for (name, content) in [("x.csv", "PAR1"), ("x.csv", "broken"), ("x.parquet", "time,power\n")] {
        let error = reader("").read_unit("unit", &[file(name, content)]).unwrap_err();
        assert!(!is_empty_input(&error) && error.to_string().starts_with(name), "{error}");
    }
}
