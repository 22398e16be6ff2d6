use std::fmt::Write;

use itertools::Itertools;
use subcool_core::{DAY, HOUR, MINUTE};
use subcool_hvac::{EquipmentKind, Role};
use subcool_simulator::{Defect, Fault, START, Unit};
use subcool_table::{Column, Table};

use super::{has_stored_anything, labelled_csv, lines, with_one_and_three_threads, write};
use crate::harness::{Deployment, Topology};

#[test]
fn generated_rows_are_marked_and_a_stored_generator_gives_them_again() {
    for topology in Topology::BOTH {
        let deployment = Deployment::new(topology);
        write(&deployment, "rows.csv", &labelled_csv(0..90));
        let fitted = deployment.json(
            "augment rows.csv --label label --iterations 50 --per-class 40 --model gan --out all.csv --report gan.html",
        );
        assert_eq!(fitted["model"]["classes"], serde_json::json!(["fouling", "leak"]));
        assert!(lines(&deployment, "gan.html").concat().contains("fouling"));
        let all = lines(&deployment, "all.csv");
        assert_eq!((all[0].as_str(), all.len()), ("a,b,c,label,origin", 1 + 90 + 80));
        assert!(
            all[1..91].iter().all(|row| row.ends_with(",real"))
                && all[91..].iter().all(|row| row.ends_with(",generated"))
        );

        deployment.run("augment --model gan --per-class 40 --out again.csv");
        assert_eq!(lines(&deployment, "again.csv")[1..], all[91..]);
    }
}

#[test]
fn the_rows_are_the_same_on_any_number_of_threads_and_nothing_is_stored() {
    let deployment = Deployment::new(Topology::OneProcess);
    write(&deployment, "rows.csv", &labelled_csv(0..90));
    let [one, three] =
        with_one_and_three_threads(&deployment, "augment rows.csv --label label --iterations 20 --out out.csv");
    assert_eq!(one, three);
    assert!(!has_stored_anything(&deployment));
}

#[test]
fn a_failed_training_leaves_nothing_behind() {
    let deployment = Deployment::new(Topology::OneProcess);
    write(&deployment, "rows.csv", &labelled_csv(0..90));
    let words = "augment rows.csv --label label --learning-rate 100 --iterations 600 --model gan --out out.csv";
    assert!(deployment.refusal(words).contains("diverged"));
    assert!(!has_stored_anything(&deployment) && !deployment.path("out.csv").exists());
}

#[test]
fn stopped_rows_are_not_learnt_from() {
    let deployment = Deployment::new(Topology::OneProcess);
    let mut csv = "run_status,power,label\n".to_owned();
    for row in 0..60 {
        let (status, power) = if row % 4 == 0 { (0, 0) } else { (1, 50 + row % 5) };
        writeln!(csv, "{status},{power},leak").unwrap();
    }
    write(&deployment, "rows.csv", &csv);
    let summary = deployment.run("augment rows.csv --label label --iterations 20 --out out.csv");
    assert!(summary.contains("stopped or unsettled: 15."), "{summary}");
    for row in &lines(&deployment, "out.csv")[1..] {
        let cells: Vec<f64> = row.split(',').take(2).map(|cell| cell.parse().unwrap()).collect();
        assert!(cells[0] == 1.0 && cells[1] > 40.0, "{row}");
    }
}

#[test]
fn severities_of_stacked_runs_are_taken_at_the_same_conditions() {
    let deployment = Deployment::new(Topology::OneProcess);
    let run = |label: &str, faults| {
        let unit = Unit { length: 3 * DAY, interval: 5 * MINUTE, faults, ..Unit::new(EquipmentKind::Chiller, 1) };
        let rows = unit.simulate().unwrap();
        let labels = Column::texts("label", std::iter::repeat_n(Some(label), rows.rows()).collect());
        rows.with_columns([labels]).unwrap()
    };
    let runs = [run("normal", Vec::new()), run("leak", vec![Fault::new(Defect::Charge(0.7), START - HOUR)])];
    subcool_export::write(&deployment.path("runs.parquet"), &Table::concat(&runs).unwrap()).unwrap();
    let fitted = deployment.json("augment runs.parquet --label label --method severities --model more --out all.csv");
    let notes = fitted["report"]["notes"].to_string();
    assert!(notes.contains("at the same") && notes.contains(Role::CwEnteringTemp.name()), "{notes}");

    deployment.run("augment --model more --out again.csv");
    let header = &lines(&deployment, "again.csv")[0];
    assert_eq!(header, &lines(&deployment, "all.csv")[0]);
    assert!(header.split(',').all(|name| name == "origin" || runs[0].column(name).is_some()), "{header}");
}

#[test]
fn labels_are_read_as_training_reads_them() {
    let deployment = Deployment::new(Topology::OneProcess);
    let typed = labelled_csv(0..90)
        .replacen(",normal", ",Normal", 9)
        .replacen(",leak", ", LEAK", 5)
        .replacen(",fouling", ",unknown", 4);
    write(&deployment, "rows.csv", &typed);
    deployment.run("augment rows.csv --label label --method severities --per-class 10 --out more.csv");
    deployment.run("embed rows.csv --label label --method pca --out map.csv");
    let counts = |file| deployment.rows(file).into_iter().map(|mut row| row.remove("label").unwrap()).counts();
    for (file, generated) in [("more.csv", 10), ("map.csv", 0)] {
        let expected = [("Normal", 30), ("LEAK", 30 + generated), ("fouling", 26 + generated), ("", 4)];
        assert_eq!(counts(file), expected.map(|(label, rows)| (label.to_owned(), rows)).into(), "{file}");
    }
}

#[test]
fn generated_rows_are_possible_and_doubtful_ones_are_flagged() {
    let deployment = Deployment::new(Topology::OneProcess);
    let mut csv = "subcooling,discharge_temp,label\n".to_owned();
    for row in 0..300 {
        let wave = |pace: f64| (f64::from(row) * pace).sin();
        let (subcooling, discharge, label) =
            [(5.0, 70.0, "normal"), (0.4, 70.0, "leak"), (5.0, 70.0, "faint"), (5.0, 99.0, "hot")][row as usize % 4];
        writeln!(csv, "{},{},{label}", subcooling + 0.4 * wave(1.93), discharge + 6.0 * wave(0.37)).unwrap();
    }
    write(&deployment, "rows.csv", &csv);
    for method in ["clcgan --iterations 50", "paired-severities", "severities"] {
        deployment.run(&format!("augment rows.csv --label label --method {method} --model g --out fitted.csv"));
        deployment.run("augment --model g --seed 1 --out drawn.csv");
        let rows = [deployment.rows("fitted.csv"), deployment.rows("drawn.csv")].concat();
        assert!(rows.iter().all(|row| row["subcooling"].parse::<f64>().unwrap() >= 0.0), "{method}");
    }
    let report = &deployment.json("augment rows.csv --label label --method severities --out fitted.csv")["report"];
    let [faint, hot, leak] = [0, 1, 2].map(|class| report["classes"][class]["warning"].as_str().unwrap());
    assert!(faint.contains("mostly `normal`") && hot.is_empty() && leak.contains("impossible reading"), "{report}");
}

#[test]
fn maps_and_generators_take_1024_sensors_and_no_more() {
    let deployment = Deployment::new(Topology::OneProcess);
    let save = |sensors: usize| {
        let sensor = |it: usize| {
            Column::numbers(format!("s{it}"), (0..50).map(|row| ((row * (it + 1)) as f64).sin()).collect_vec())
        };
        let labels =
            Column::texts("label", (0..50).map(|row| Some(if row < 45 { "normal" } else { "leak" })).collect());
        let table = Table::new((0..sensors).map(sensor).chain([labels]).collect()).unwrap();
        subcool_export::write(&deployment.path("wide.parquet"), &table).unwrap();
    };
    let commands = ["embed --method pca", "augment --method severities --per-class 5"]
        .map(|command| format!("{command} wide.parquet --label label --out out.parquet"));
    save(1024);
    assert!(commands.iter().all(|words| deployment.json(words)["report"]["sensors"].as_array().unwrap().len() == 1024));
    save(1025);
    assert!(commands.iter().all(|words| deployment.refusal(words).contains("1024")));
}
