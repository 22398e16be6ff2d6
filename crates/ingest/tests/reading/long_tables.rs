//! Tables with one reading in each row, whatever their headers are.

use itertools::Itertools;

use crate::support::*;

/// Six minutes of each of `series`, which are cells with `{}` for the value, by time or by series.
fn table(header: &str, series: &[&str], by_time: bool) -> String {
    let mut rows = (0..6).cartesian_product(0..series.len()).collect_vec();
    rows.sort_by_key(|&(time, index)| if by_time { time } else { index });
    let row = |(time, index): (usize, usize)| {
        let cells = series[index].replace("{}", &(10 * index + time).to_string());
        format!("2026-07-13T00:0{time}:00.{:03}Z,{cells}\n", 7 * index + time)
    };
    format!("{header}\n{}", rows.into_iter().map(row).join(""))
}

#[test]
fn the_shape_says_which_column_names_the_point() {
    for by_time in [true, false] {
        let unit = read("", table("wann,was,wieviel", &["alpha,{}", "beta,{}"], by_time));
        assert_eq!(times(&unit), [0, 1, 2, 3, 4, 5].map(minute));
        assert_readings(&unit, "beta", &[10., 11., 12., 13., 14., 15.]);
        let tagged = ["hvac,Suction Temp,{},north", "hvac,Outdoor Temp,{},north"];
        let unit = read("", table("at,topic,key,num,host", &tagged, by_time));
        assert_eq!(names(&unit.table), ["time", "suction_temp", "outdoor_temp"]);
    }
}

#[test]
fn a_tag_that_has_every_point_names_the_unit() {
    let series = ["north,Suction Temp,{}", "north,OAT,{}", "south,Suction Temp,{}", "south,OAT,{}"];
    for by_time in [true, false] {
        let readings = read_all("", table("time,site,key,value", &series, by_time));
        assert_eq!(readings.series.iter().map(|unit| unit.name.as_str()).collect_vec(), ["north", "south"]);
        assert_readings(&readings.series[1], "outdoor_temp", &[30., 31., 32., 33., 34., 35.]);
    }
}

#[test]
fn a_label_that_changes_as_time_goes_on_names_no_point() {
    let unit = read("", every_minute("value,label", ["1,calm", "2,calm", "3,noisy", "4,noisy", "5,calm"]));
    assert_readings(&unit, "value", &[1., 2., 3., 4., 5.]);
}

#[test]
fn an_unclear_table_is_refused_with_the_option_that_settles_it() {
    let csv = table("time,what,raw,scaled", &["Suction Temp,0,{}", "Outdoor Temp,0,{}"], true);
    assert_refused("", &csv, &["--point-column 'what'"]);
    assert_readings(&read("read.point_column = 'what'", csv), "suction_temp", &[0., 1., 2., 3., 4., 5.]);
}

#[test]
fn a_unit_that_changes_between_rows_converts_each() {
    let csv = every_minute("point,value,units", ["OAT,50,degrees-fahrenheit", "OAT,11,degrees-celsius"]);
    assert_readings(&read("", csv), "outdoor_temp", &[10.0, 11.0]);
}

#[test]
fn a_second_table_with_other_columns_is_not_read_as_the_first() {
    let csv =
        every_minute("power,outdoor_temp", ["1,30"; 9]) + &format!("time,outdoor_temp,power\n{},30,1\n", minute(9));
    assert_refused("", csv, &["line 11", "another table"]);
}
