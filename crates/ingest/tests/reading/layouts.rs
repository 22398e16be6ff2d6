use itertools::Itertools;

use crate::support::*;

const BODY: &str = "2026-07-13T00:00:00Z,50,1.5\n2026-07-13T00:01:00Z,59,2.5\n";

#[test]
fn what_surrounds_the_table_makes_no_difference() {
    let header = "Time,Suction Temp (°F),Power (kW)\n";
    let clean = read("", [header, BODY].concat()).table;
    assert_eq!(names(&clean), ["time", "suction_temp", "power"]);
    for csv in [
        format!("Site report\n\n,,\n{header}\n{BODY},,\n\nEnd of report\n"),
        format!("Exported:,2026-07-14 08:00\nInterval,60\nSite,North,Roof\n{header}{BODY}"),
        format!("2026-07-14 08:00,by,operator\n{header}{BODY}"),
        format!("sep=,\n# a comment, with commas, in it\n{header}{BODY}Average,54.5,2\nTotal:,,4\n"),
        format!("Time,Suction Temp,Power\n,°F,kW\n{BODY}"),
        format!("Time,Suction Temp,Power\nTS,[deg F],[kW]\n,Smp,Avg\n{BODY}"),
        format!("{header}{BODY}{header}{BODY}"),
        format!("Time, Suction Temp (°F), Power (kW),\n{}", BODY.replace(',', ", ").replace('\n', ",\n")),
        format!(",{header}{}", BODY.lines().enumerate().map(|(index, row)| format!("{index},{row}\n")).join("")),
        format!(",Suction Temp (°F),Power (kW)\n{BODY}"),
        format!("Point_1:,Suction Temp (°F)\nPoint_2:,Power (kW)\nTime,Point_1,Point_2\n{BODY}"),
    ] {
        assert_eq!(read("", &csv).table, clean, "{csv}");
    }
}

#[test]
fn a_table_with_no_time_keeps_its_rows_as_they_are() {
    let series = read("", "Samples\nx,y\n3,1\n1,\n3,1\n\n,2\nEnd\n");
    assert_eq!(names(&series.table), ["x", "y"]);
    assert_readings(&series, "x", &[3.0, 1.0, 3.0, MISSING]);
    assert_readings(&series, "y", &[1.0, MISSING, 1.0, 2.0]);
}

#[test]
fn files_with_no_header_or_no_readings_are_refused() {
    assert_refused("", BODY, &["no header"]);
    assert_refused("", "", &["empty"]);
    assert_refused("", "time,power\n", &["no rows"]);
    assert_refused("", every_minute("remark", ["fine", "noisy"]), &["no column holds readings", "`remark`"]);
}

#[test]
fn a_long_table_takes_units_and_flags_from_its_columns() {
    let rows =
        [(0, "Suction Temp,50,degF,Good"), (0, "Run,On,,Good"), (1, "Suction Temp,0,degF,Bad"), (1, "Run,Off,,Good")];
    let body = rows.map(|(time, cells)| format!("{},{cells}\n", minute(time))).concat();
    for header in ["ts,point,value,units,quality", "Time,Description,Value,Unit,Status"] {
        let series = read("", format!("{header}\n{body}"));
        assert_readings(&series, "suction_temp", &[10.0, MISSING]);
        assert_readings(&series, "run_status", &[1.0, 0.0]);
    }
}

#[test]
fn a_flag_in_a_wide_table_speaks_of_the_column_before_it() {
    let series = read("", every_minute("x,x Status,y,Quality", ["1,{ok},2,Bad", "3,{down},4,Good"]));
    assert_readings(&series, "x", &[1.0, MISSING]);
    assert_readings(&series, "y", &[MISSING, 4.0]);
}

#[test]
fn points_polled_one_after_another_share_a_row() {
    let row = |(minute, (second, point))| format!("2026-07-13 00:{minute:02}:{second:02},{point},{minute}\n");
    let body = (0..5).cartesian_product([(0, "a1"), (2, "b1"), (3, "c1")]).map(row).join("");
    let series = read("", format!("time,point,value\n{body}"));
    assert_eq!(times(&series), [0, 1, 2, 3, 4].map(minute));
    assert_readings(&series, "c1", &[0.0, 1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn a_long_table_whose_points_share_a_name_keeps_them_apart() {
    let table = |path: &str| {
        let row = |(time, unit)| format!("{},Site/{path}-{unit}/AI1,Suction Temp,{unit} deg C\n", minute(time));
        format!(
            "Time,Name Path Reference,Object Name,Object Value\n{}",
            (0..5).cartesian_product([7, 8]).map(row).join("")
        )
    };
    let series = read("", table("Panel"));
    assert_readings(&series, "Site/Panel-7/AI1 Suction Temp", &[7.0; 5]);
    assert_readings(&series, "Site/Panel-8/AI1 Suction Temp", &[8.0; 5]);
    let units = read_all("", table("RTU")).series;
    assert_eq!(units.iter().map(|unit| unit.name.as_str()).collect_vec(), ["Site/RTU-7", "Site/RTU-8"]);
    assert_readings(&units[1], "suction_temp", &[8.0; 5]);
}

#[test]
fn a_second_clock_is_no_sensor_however_its_digits_are_grouped() {
    for days in ["46216.0", "\"46,216.0\"", "46 216.0"] {
        assert_eq!(
            names(&read("", every_minute("Excel Time,power", [format!("{days},1.5")])).table),
            ["time", "power"]
        );
    }
}
