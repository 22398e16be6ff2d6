//! Which rows and files make one unit.

use itertools::Itertools;
use subcool_ingest::{Profile, ReadOptions, Reader, Readings};

use crate::support::*;

fn shapes(readings: &Readings) -> Vec<(&str, usize, usize)> {
    readings.series.iter().map(|it| (it.name.as_str(), it.table.rows(), it.table.sensors().count())).collect()
}

fn labelled_reader() -> Reader {
    let text_columns = ["label", "Condition", "absent"].map(String::from).into();
    Reader::new(Profile::default(), ReadOptions { text_columns, stacked_runs: true, ..ReadOptions::default() })
}

#[test]
fn a_unit_column_splits_a_table_and_results_return_to_its_order() {
    let rows = [(1, "007,1"), (1, "B,2"), (0, "007,3"), (0, ",4"), (0, "B,5")];
    let body = rows.map(|(time, cells)| format!("{},{cells}\n", minute(time))).concat();
    for (profile, header) in [("", "Equipment"), ("read.unit_column = 'serial'", "Serial")] {
        let readings = read_all(profile, format!("time,{header},power\n{body}"));
        assert_eq!(shapes(&readings), [("007", 2, 1), ("B", 2, 1)]);
        let tables = readings.series.iter().map(|series| series.table.clone()).collect_vec();
        let restored = readings.in_input_order(&tables).unwrap();
        assert_eq!(restored.numbers("power").unwrap().iter().join(" "), "1 2 3 NaN 5");
    }
    assert_refused("read.unit_column = 'site'", format!("time,unit,power\n{body}"), &["`site`", "`unit`"]);
}

#[test]
fn each_file_is_a_unit_unless_it_differs_only_by_a_date() {
    let day = |start: usize| format!("time,x,y\n{},{start},1\n{},{},1\n", minute(start), minute(start + 1), start + 1);
    let read = |names: [&str; 2]| reader("").read(&[file(names[0], day(1)), file(names[1], day(0))]).unwrap();
    assert_eq!(shapes(&read(["in/ch-1.csv", "in/ch-2.csv.gz"])), [("ch-1", 2, 2), ("ch-2", 2, 2)]);
    assert_eq!(shapes(&read(["a/log.csv", "b/log.csv"])), [("a/log", 2, 2), ("b/log", 2, 2)]);
    assert_eq!(shapes(&read(["ch-1_2026-07-14.csv", "ch-1_2026-07-13.csv"])), [("ch-1", 3, 2)]);
    assert_eq!(shapes(&read(["in/ch-1/20260714.csv", "in/ch-1/20260713.csv"])), [("ch-1", 3, 2)]);
}

#[test]
fn files_of_one_point_each_are_joined_by_folder() {
    let point = |name| file(name, every_minute("Value (°F)", [50, 59]));
    let readings = reader("")
        .read(&["u1/SuctionTemp.csv", "u1/Bearing.csv", "u2/SuctionTemp.csv", "u2/Bearing.csv"].map(point))
        .unwrap();
    assert_eq!(shapes(&readings), [("u1", 2, 2), ("u2", 2, 2)]);
    assert_eq!(names(&readings.series[0].table), ["time", "suction_temp", "Bearing (°F)"]);
}

#[test]
fn a_named_unit_takes_all_its_files_and_only_its_own_rows() {
    let files =
        [file("a.csv", every_minute("x,y", ["1,1", "2,2"])), file("b.csv", every_minute("x,z", ["1,5", "2,6", "3,7"]))];
    let series = reader("").read_unit("mine", &files).unwrap();
    assert_eq!(
        (series.name.as_str(), names(&series.table), series.table.rows()),
        ("mine", vec!["time", "x", "y", "z"], 3)
    );
    let shared = [file("all.csv", every_minute("unit,x", ["A1,1", "B1,2", "A1,3"]))];
    assert_readings(&reader("").read_unit("A1", &shared).unwrap(), "x", &[1.0, 3.0]);
    assert_mentions(&reader("").read_unit("C1", &shared).unwrap_err().to_string(), &["C1"]);
}

#[test]
fn labelled_runs_with_the_same_times_keep_every_row() {
    let run = |label: &str| every_minute("x,label,condition", (0..5).map(|row| format!("{row},{label},0{row}")));
    let stacked = labelled_reader().read(&[file("all.csv", run("normal") + &run("1"))]).unwrap();
    assert_eq!(shapes(&stacked), [("all run 1", 5, 1), ("all run 2", 5, 1)]);
    let separate = labelled_reader().read(&[file("a.csv", run("normal")), file("b.csv", run("1"))]).unwrap();
    let table = separate.stacked().unwrap();
    assert_eq!(table, stacked.stacked().unwrap());
    assert_eq!(
        (table.texts("label").unwrap().get(9), table.texts("Condition").unwrap().get(9)),
        (Some("1"), Some("04"))
    );
}

#[test]
fn shuffled_runs_become_independent_samples() {
    let body = (0..20).map(|row| format!("{},{row},c{}\n", minute(row / 4), row % 4)).join("");
    let readings = labelled_reader().read(&[file("all.csv", format!("time,x,label\n{body}"))]).unwrap();
    assert_eq!((shapes(&readings), readings.series[0].table.time()), (vec![("all", 20, 1)], None));
}

#[test]
fn two_exports_of_one_point_are_one_sensor() {
    let export = |name, header, rows: std::ops::Range<usize>| {
        file(name, format!("time,{header}\n{}", rows.map(|row| format!("{},{row}\n", minute(row))).join("")))
    };
    for (names, header) in [(["u/OAT.csv", "u/OAT (1).csv"], "Value"), (["u/OAT.csv", "u/OAT_2.csv"], "OAT")] {
        let files = [export(names[0], header, 0..4), export(names[1], header, 2..6), export("u/kW.csv", "Value", 0..6)];
        assert_eq!(shapes(&reader("").read(&files[..2]).unwrap()), [("u", 6, 1)]);
        assert_readings(&reader("").read(&files).unwrap().series[0], "outdoor_temp", &[0., 1., 2., 3., 4., 5.]);
    }
    let renamed = [export("a.csv", "OAT (°C)", 0..2), export("b.csv", "Outside Air (K)", 283..284)];
    assert_readings(&reader("").read_unit("u", &renamed).unwrap(), "outdoor_temp", &[0.0, 1.0, 9.85]);
    let machines = [export("u/ch1.csv", "power", 0..4), export("u/ch2.csv", "power", 0..4)];
    assert_eq!(shapes(&reader("").read(&machines).unwrap()), [("ch1", 4, 1), ("ch2", 4, 1)]);
}
