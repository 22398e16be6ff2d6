//! Input that has broken comparable tools.

use chrono::DateTime;
use itertools::Itertools;
use subcool_core::{HOUR, MINUTE};
use subcool_hvac::{Equipment, Refrigerant, Role};
use subcool_ingest::{Profile, ReadOptions, UsUnit, Zone, check_readings};
use subcool_table::{Column, Table};

use crate::support::*;

#[test]
fn us_and_si_units_give_the_same_readings() {
    let us = every_minute("Suction Temp (°F),Superheat (°F),Suction Pressure (psig),CHW Flow (gpm)", ["50,9,100,200"]);
    let si = every_minute(
        "Suction Temp (°C),Superheat (K),Suction Pressure (kPa abs),CHW Flow (L/s)",
        ["10,5,790.8007,12.61804"],
    );
    for series in [read("", us), read("", si)] {
        assert_readings(&series, "suction_temp", &[10.0]);
        assert_readings(&series, "suction_superheat", &[5.0]);
        assert_readings(&series, "suction_pressure", &[790.8007]);
        assert_readings(&series, "chw_flow", &[12.61804]);
    }
}

#[test]
fn a_bare_pressure_asks_for_gauge_or_absolute() {
    for (header, absolute) in
        [("Suction Pressure (psi)", 62.0528), ("Suction Pressure [bar]", 900.0), ("suction_pressure_kPa", 9.0)]
    {
        let csv = every_minute(header, [9]);
        assert_refused("", &csv, &[header, "gauge or absolute", "profile"]);
        assert_readings(&read("pressure = 'absolute'", &csv), "suction_pressure", &[absolute]);
        assert_readings(&read("pressure = 'gauge'", &csv), "suction_pressure", &[absolute + 101.325]);
    }
    assert_refused("", every_minute("Head Pressure", ["300 psi"]), &["Head Pressure", "gauge or absolute"]);
    assert_refused("", every_minute("Head Pressure", [300]), &["Head Pressure", "no unit"]);
}

#[test]
fn swapped_water_sensors_are_a_mapping_error() {
    let swapped = every_minute("CHWR Temp (°C),CHWS Temp (°C)", ["7,12"; 20]);
    assert_refused("", &swapped, &["mapping error", "CHWR Temp", "chw_entering_temp", "CHWS Temp", "chw_leaving_temp"]);
    assert_refused(
        "",
        every_minute("cw_entering_temp,cw_leaving_temp", ["35,30"; 20]),
        &["cw_entering_temp", "swapped"],
    );
    assert_eq!(read("check_mapping = false", swapped).table.rows(), 20);
}

#[test]
fn superheat_of_50_kelvin_throughout_is_a_mapping_error() {
    assert_refused("", every_minute("suction_superheat,power", ["50,30"; 20]), &["mapping error", "suction_superheat"]);
}

#[test]
fn stopped_or_heating_rows_and_spikes_are_no_mapping_error() {
    let headers = "suction_superheat,chw_entering_temp,chw_leaving_temp,power,mode";
    let mostly_stopped = [["60,7,9,1e-45,"; 200].as_slice(), &["5,12,7,80,"; 8], &["5.8e30,12,7,80,"]].concat();
    assert_eq!(read("", every_minute(headers, mostly_stopped)).table.rows(), 209);
    assert_eq!(read("", every_minute(headers, ["5,40,45,80,Heat"; 20])).table.rows(), 20);
}

#[test]
fn garbled_times_are_counted_and_named_by_line() {
    let csv = "Report\r\n\r\ntime,power\r\n2026-07-13 00:00,1\r\n,2\r\n\r\n2026-07-13 00:02,3\r\n2026-13-45 99:00,4\r\n\
               2026-07-13 00:04,5\r\n1970-01-01 00:00,6\r\n2026-07-13 00:06,7\r\n";
    let readings = read_all("", csv);
    let series = &readings.series[0];
    assert_eq!(times(series), [0, 2, 4, 6].map(minute));
    assert_eq!((series.report.garbled_times, series.report.garbled_lines.as_slice()), (3, [5, 8, 10].as_slice()));
    assert_mentions(&series.report.warnings().join("\n"), &["3 rows", "line 5", "line 8", "line 10"]);
    let restored = readings.in_input_order(std::slice::from_ref(&series.table)).unwrap();
    let power = restored.numbers("power").unwrap().iter().map(f64::to_string).join(" ");
    assert_eq!(power, "1 NaN 3 NaN 5 NaN 7");
}

#[test]
fn dates_that_fit_both_orders_need_the_setting() {
    let csv = "time,power\n03/04/2026 00:00,1\n03/04/2026 01:00,2\n";
    assert_refused("", csv, &["order of day and month", "--date-order", "03/04/2026", "line 2"]);
    assert_eq!(times(&read("read.date_order = 'mdy'", csv))[0], "2026-03-04T00:00:00Z");
    assert_eq!(times(&read("read.date_order = 'dmy'", csv))[0], "2026-04-03T00:00:00Z");
}

#[test]
fn daylight_saving_loses_and_doubles_no_hour() {
    let starts = ["2026-03-08T00:00:00Z", "2026-11-01T00:00:00Z"].map(|it| DateTime::parse_from_rfc3339(it).unwrap());
    for (step, format) in [HOUR, 15 * MINUTE].into_iter().cartesian_product(["%F %R", "%F %I:%M %p %Z"]) {
        let day = |start: DateTime<_>| (0..12 * HOUR / step).map(move |row| start.timestamp_millis() + row * step);
        let instants = starts.into_iter().flat_map(day).collect_vec();
        let local = |time| "America/New_York".parse::<Zone>().unwrap().format(time, format);
        let rows = instants.iter().enumerate().map(|(row, &time)| format!("{},{row}\n", local(time))).collect_vec();
        let twice = rows.iter().flat_map(|row| [row, row]).join("");
        for body in [rows.concat(), rows.iter().rev().join(""), twice] {
            let series = read("read.timezone = 'America/New_York'", format!("time,count\n{body}"));
            assert_eq!(series.table.time().unwrap()[..], instants, "{step} {format}");
            assert_readings(&series, "count", &(0..rows.len()).map(|row| row as f64).collect_vec());
        }
    }
}

#[test]
fn the_order_of_rows_makes_no_difference() {
    let table =
        |rows: &[usize]| format!("time,power\n{}", rows.iter().map(|&row| format!("{},{row}\n", minute(row))).join(""));
    let sorted = read("", table(&[0, 1, 2, 3, 4])).table;
    for rows in [&[4, 3, 2, 1, 0][..], &[2, 0, 4, 1, 3], &[0, 1, 2, 1, 2, 3, 4, 4]] {
        let readings = read_all("", table(rows));
        assert_eq!(readings.series[0].table, sorted);
        assert_eq!(readings.series[0].report.repeated_rows, rows.len() - 5);
        assert_eq!(readings.in_input_order(std::slice::from_ref(&sorted)).unwrap(), sorted.take(rows));
    }
}

#[test]
fn a_rare_conflict_is_counted_and_dropped() {
    let series = read("", every_minute("power,x", ["1,5", "2,6", "3,7"]) + &format!("{},9,6\n", minute(1)));
    assert_eq!(series.report.conflicting_times, 1);
    assert_readings(&series, "power", &[1.0, MISSING, 3.0]);
    assert_readings(&series, "x", &[5.0, 6.0, 7.0]);
}

#[test]
fn common_conflicts_are_refused_unless_the_interval_is_given() {
    let csv = format!("time,power\n{}", (0..60).map(|row| format!("{},{row}\n", minute(row / 6))).join(""));
    assert_refused("", &csv, &["different readings", "--interval", "--timezone"]);
    let series = read("read.interval = '10s'", csv);
    assert_eq!((series.table.rows(), &times(&series)[7][11..]), (60, "00:01:10Z"));
}

#[test]
fn a_slower_point_holds_until_its_next_reading_is_overdue() {
    let slow = |row: usize| if row.is_multiple_of(2) && row < 10 { row.to_string() } else { String::new() };
    let series = read("", every_minute("fast,slow", (0..14).map(|row| format!("{row},{}", slow(row)))));
    assert_readings(&series, "slow", &[0., 0., 2., 2., 4., 4., 6., 6., 8., 8., 8., 8., MISSING, MISSING]);
    assert_mentions(&series.report.warnings().join("\n"), &["slow for up to 3m", "--hold-limit"]);
}

#[test]
fn a_point_logged_on_change_holds_to_the_limit_or_until_it_fails() {
    let csv = every_minute("power,Compressor Status", ["1,On", "1,", "1,", "1,", "1,Off", "1,", "1,Comm Fail", "1,"]);
    assert_readings(&read("", &csv), "run_status", &[1., 1., 1., 1., 0., 0., MISSING, MISSING]);
    assert_readings(
        &read("read.hold_limit = '1min'", &csv),
        "run_status",
        &[1., 1., MISSING, MISSING, 0., 0., MISSING, MISSING],
    );
}

#[test]
fn changes_in_bursts_are_held_but_an_outage_is_not() {
    let cells = |row: usize| if row < 6 { format!("1,{},{row}", row % 2) } else { "1,,".to_owned() };
    let series = read("", every_minute("x,valve,failing", (0..12).map(cells)));
    assert_readings(&series, "valve", &[0., 1., 0., 1., 0., 1., 1., 1., 1., 1., 1., 1.]);
    assert_readings(&series, "failing", &[[0., 1., 2., 3., 4., 5.], [MISSING; 6]].concat());
}

#[test]
fn a_rare_empty_cell_stays_empty() {
    assert_readings(
        &read("", every_minute("power,x", ["1,1", "2,2", ",3", "4,4", "5,5"])),
        "power",
        &[1., 2., MISSING, 4., 5.],
    );
}

#[test]
fn a_misspelt_key_is_refused_with_the_valid_ones() {
    for (profile, words) in [
        ("refrigerent = 'R-32'", ["refrigerent", "`refrigerant`"]),
        ("[read]\ntime_zone = 'UTC'", ["time_zone", "`timezone`"]),
        ("[columns]\nT1 = { roll = 'power' }", ["roll", "`role`"]),
        ("[columns]\nT1 = { role = 'powr' }", ["powr", "suction_temp"]),
        ("[columns]\nT1 = { unit = 'furlong' }", ["furlong", "gpm"]),
        ("kind = 'fridge'", ["fridge", "chiller"]),
        ("extends = 'rp1044'", ["rp1044", "rp1043"]),
        ("[columns]\nM = { role = 'mode', states = { 1 = 'chill' } }", ["chill", "defrost"]),
    ] {
        let error = Profile::from_toml(profile).unwrap_err();
        assert!(error.is_bad_input());
        assert_mentions(&error.to_string(), &words);
    }
    assert_mentions(&toml::from_str::<ReadOptions>("intervall = '1s'").unwrap_err().to_string(), &["`interval`"]);
}

#[test]
fn a_heat_pump_that_heats_is_not_swapped() {
    assert_eq!(
        read("", every_minute("Evap EWT,Evap LWT,cw_entering_temp,cw_leaving_temp", ["40,45,10,7"; 9])).table.rows(),
        9
    );
    let air = "return_air_temp,supply_air_temp,cw_entering_temp,cw_leaving_temp";
    assert_eq!(read("", every_minute(air, ["20,38,10,7"; 9])).table.rows(), 9);
}

#[test]
fn a_table_in_us_units_under_the_products_names_is_refused() {
    let check = |readings: &[(&str, f64)]| {
        let columns = readings.iter().map(|&(name, reading)| Column::numbers(name, vec![reading; 9])).collect();
        let equipment = Equipment { refrigerant: Some(Refrigerant::R410A), ..Equipment::default() };
        check_readings(&Table::new(columns).unwrap().with_equipment(equipment)).map_err(|error| error.to_string())
    };
    let temps = |[a, b, c]: [f64; 3]| check(&[("suction_temp", a), ("discharge_temp", b), ("outdoor_temp", c)]);
    assert_mentions(&temps([52.0, 160.0, 90.0]).unwrap_err(), &["°F", "outdoor_temp"]);
    assert_eq!((temps([11.0, 70.0, 32.0]), temps([11.0, 70.0, 85.0])), (Ok(()), Ok(())));
    let pressures = |low, high| check(&[("suction_pressure", low), ("discharge_pressure", high)]);
    assert_mentions(&pressures(130.0, 380.0).unwrap_err(), &["discharge_pressure", "psi"]);
    assert_eq!(pressures(1000.0, 2700.0), Ok(()));
}

#[test]
fn rows_stamped_years_away_are_set_aside_and_named() {
    let hours = (0..240).map(|hour| format!("{},{hour}\n", minute(60 * hour))).collect_vec();
    for (strays, year) in [(0..1, "2019"), (239..240, "2036"), (100..101, "2027"), (96..144, "2021"), (96..144, "2031")]
    {
        let row =
            |(at, row): (usize, &String)| if strays.contains(&at) { row.replace("2026", year) } else { row.clone() };
        let series = read("", format!("time,power\n{}", hours.iter().enumerate().map(row).join("")));
        assert_readings(
            &series,
            "power",
            &(0..240).filter(|at| !strays.contains(at)).map(|at| at as f64).collect_vec(),
        );
        assert_eq!((series.report.stray_rows, series.report.repeated_rows), (strays.len(), 0));
        assert_mentions(&series.report.warnings().concat(), &[year, &format!("line {}", strays.start + 2)]);
    }
    let after_a_year_off = hours[..200].concat().replace("2026", "2024") + &hours[200..].concat();
    assert_eq!(read("", format!("time,power\n{after_a_year_off}")).table.rows(), 240);
}

#[test]
fn a_temperature_that_wrapped_below_zero_is_named() {
    let series = read("", every_minute("outdoor_temp,power", ["0.1,655.35", "655.35,1", "6553.5,1", "6548.2,1"]));
    assert_readings(&series, "outdoor_temp", &[0.1, MISSING, MISSING, MISSING]);
    assert_readings(&series, "power", &[655.35, 1.0, 1.0, 1.0]);
    assert_mentions(&series.report.warnings().concat(), &["3 × unsigned wrap-around"]);
}

#[test]
fn an_unknown_mode_is_named_with_the_key_that_maps_it() {
    let csv = every_minute("Mode,power", ["Cooling,1", "Cooling + DHW,1", "Cooling + DHW,1"]);
    assert_mentions(&read("", &csv).report.warnings().concat(), &["states = { \"Cooling + DHW\" ="]);
    let profile = "columns.Mode = { role = 'mode', states = { 'Cooling + DHW' = 'cool' } }";
    assert_readings(&read(profile, csv), "mode", &[101.0; 3]);
}

#[test]
fn an_epoch_column_is_the_time_under_any_timely_name() {
    let series = read("", "id,save_time,power\n1,1783900800,5\n2,1783900860,6\n");
    assert_eq!((times(&series), names(&series.table)), (vec![minute(0), minute(1)], vec!["time", "power"]));
}

#[test]
fn gauge_pressures_are_shown_as_they_were_read_at_altitude() {
    let profile = "atmosphere_kpa = 84";
    let absolute = read(profile, every_minute("Suction (psig)", [40])).table.numbers("suction_pressure").unwrap()[0];
    let shown =
        UsUnit::of(Role::SuctionPressure).unwrap().at(reader(profile).atmosphere_kpa().unwrap()).convert(absolute);
    assert!((shown - 40.0).abs() < 1e-9, "{shown}");
}

#[test]
fn zones_follow_the_current_rules() {
    assert_eq!(
        times(&read("read.timezone = 'america/vancouver'", "time,power\n2026-12-15 12:00,1\n")),
        ["2026-12-15T19:00:00Z"]
    );
}
