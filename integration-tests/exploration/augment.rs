use std::fmt::Write;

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
    let words = "augment rows.csv --label label --learning-rate 100 --iterations 30 --model gan --out out.csv";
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
