//! Several circuits, and several machines, in one table.

use itertools::Itertools;

use crate::support::*;

#[test]
fn usual_spellings_of_a_circuit() {
    for headers in [
        "circuit_a_suction_temp,circuit_b_suction_temp",
        "circuit_a_suction_temp (°C),circuit_b_suction_temp (°C)",
        "Suction Temp Ckt 1 (°C),Suction Temp Ckt 2 (°C)",
        "CircA SuctTemp,CircB SuctTemp",
        "CH-2 CKTA SUCTIONTEMP,CH-2 CKTB SUCTIONTEMP",
        "Suction Temp (Circuit #1),Suction Temp (Circuit #2)",
        "Sys 1 Suction Temp,Sys 2 Suction Temp",
        "1#回路吸气温度,2#回路吸气温度",
    ] {
        let unit = read("", every_minute(headers, ["5,9"]));
        assert_eq!(names(&unit.table), ["time", "circuit_a_suction_temp", "circuit_b_suction_temp"], "{headers}");
    }
    let profile = "columns.P2 = { role = 'circuit_b_suction_pressure', unit = 'bar abs' }";
    assert_readings(&read(profile, every_minute("P2", [3])), "circuit_b_suction_pressure", &[300.0]);
}

#[test]
fn a_lone_circuit_keeps_plain_names() {
    let unit = read("", every_minute("Ckt 1 Suction Temp,Ckt 1 Discharge Temp,OAT", ["5,70,30"]));
    assert_eq!(names(&unit.table), ["time", "suction_temp", "discharge_temp", "outdoor_temp"]);
}

#[test]
fn each_circuit_is_checked_while_it_runs() {
    let headers = "circuit_a_suction_superheat,circuit_b_suction_superheat,circuit_b_compressor_speed";
    assert_eq!(read("", every_minute(headers, ["5,60,0"; 9])).table.rows(), 9);
    assert_refused("", every_minute(headers, ["5,60,50"; 9]), &["circuit_b_suction_superheat"]);
}

#[test]
fn machines_side_by_side_are_units_that_share_the_weather() {
    for (first, second) in [("CH-1", "CH-2"), ("North Chiller", "South Chiller"), ("A/RTU 1", "B/RTU 1")] {
        let own = |name| format!("{name} Power (kW),{name} CHWS Temp (°C),{name} Amps");
        let headers = format!("{},{},OAT (°C),Total Power (kW)", own(first), own(second));
        let readings = read_all("", every_minute(&headers, ["100,6,1,200,7,2,30,300"]));
        assert_eq!(readings.series.iter().map(|unit| unit.name.as_str()).collect_vec(), [first, second]);
        let unit = &readings.series[1];
        assert_eq!(
            names(&unit.table),
            ["time", "power", "chw_leaving_temp", &format!("{second} Amps"), "outdoor_temp"]
        );
        assert_readings(unit, "power", &[200.0]);
        assert_mentions(&unit.report.warnings().concat(), &["Total Power"]);
    }
}

#[test]
fn a_name_or_a_profile_picks_one_machine() {
    let csv = every_minute("CH-1 kW,CH-2 kW", ["100,200"]);
    let files = [file("plant.csv", &csv)];
    assert_readings(&reader("").read_unit("chiller 2", &files).unwrap(), "power", &[200.0]);
    assert_mentions(&reader("").read_unit("plant", &files).unwrap_err().to_string(), &["CH-1, CH-2"]);
    assert_readings(&read("columns.'CH-2 kW'.role = 'power'", &csv), "power", &[200.0]);
}

#[test]
fn numbered_parts_of_one_machine_are_not_units() {
    let headers = "Suction Temp,Discharge Temp,Liquid Temp,Unit 1 Status,Unit 2 Status";
    assert_eq!(read("", every_minute(headers, ["5,70,30,1,0"])).table.sensors().count(), 5);
}
