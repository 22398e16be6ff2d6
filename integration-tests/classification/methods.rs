use super::{HEADER, LABELS, csv, diagnose, mean_recall, readings, with_rows, write};
use crate::harness::{Deployment, Topology};

#[test]
fn every_method_names_new_rows() {
    let deployment = with_rows(Deployment::new(Topology::OneProcess));
    for method in [
        "auto",
        "svm",
        "clcgan-svm --iterations 300 --costs 10 --gammas 0.3",
        "mtsne-svm --iterations 300",
        "tsne-svm --dims 2 --iterations 300",
        "pca-svm",
        "xgboost --search-folds 2",
        "xgboost-select",
        "adaboost",
    ] {
        let trained = deployment.json(&format!("train train.csv --label label --model m --method {method}"));
        assert_eq!(trained["model"]["method"].as_str(), method.split(' ').next());
        assert!(mean_recall(&deployment, "test.csv --model m") > 0.95, "{method}");
    }
}

#[test]
fn neither_threads_nor_processes_change_the_result() {
    let [one, separate] = Topology::BOTH.map(|topology| with_rows(Deployment::new(topology)));
    let train = "train train.csv --label label --model m";
    assert!(one.command(train).env("RAYON_NUM_THREADS", "1").output().unwrap().status.success());
    assert!(separate.run(train).contains("fault directions"));
    let rows = diagnose(&one, "test.csv --model m");
    assert_eq!(rows, diagnose(&separate, "test.csv --model m"));

    for (row, expected) in rows.iter().zip(LABELS.iter().cycle()) {
        let probability = |label: &str| row[&format!("probability_{label}")].parse::<f64>().unwrap();
        assert_eq!(row["diagnosis"], *expected);
        assert_eq!(row["confidence"].parse(), Ok(probability(expected)));
        assert!((LABELS.map(probability).iter().sum::<f64>() - 1.0).abs() < 1e-9);
    }
    let reasons = [0, 1, 2].map(|row| [&rows[row]["state"], &rows[row]["sensors"]]);
    assert_eq!(reasons, [["normal", ""], ["fault", "cool low"], ["fault", "warm high"]]);
}

#[test]
fn a_worse_case_is_known_and_a_strange_row_is_not() {
    let deployment = with_rows(Deployment::new(Topology::OneProcess));
    let edit = |row, cells: &mut Vec<String>| match row {
        1 | 2 => cells.splice(..4, readings(row, 3.0).map(|value| value.to_string())).for_each(drop),
        3 => cells[1] = "45".into(),
        4 => cells[3] = "1e30".into(),
        _ => cells[2].clear(),
    };
    write(&deployment, "odd.csv", &csv(HEADER, 1..6, edit));
    deployment.run("train train.csv --label label --model m");
    let rows = diagnose(&deployment, "odd.csv --model m");
    assert_eq!([0, 1, 2].map(|row| &rows[row]["diagnosis"]), ["leak", "fouling", "unknown"]);
    assert_eq!([&rows[2]["sensors"], &rows[2]["confidence"]], ["cool high", ""]);
    assert!(["", "unknown"].contains(&&*rows[3]["diagnosis"]));
    assert_eq!(["state", "diagnosis", "sensors"].map(|name| &rows[4][name]), ["bad_data", "", "warm missing"]);
    assert!(deployment.refusal("diagnose test.csv --model m --ignore warm").contains("reads `warm`"));
}

/// It raises `cool` a little, which no labelled fault does.
#[test]
fn a_fault_that_was_never_labelled_is_not_called_healthy() {
    let deployment = with_rows(Deployment::new(Topology::OneProcess));
    let unlabelled_fault = |row: usize, cells: &mut Vec<String>| {
        let [weather, cool, warm, noise] = readings(row, 0.0);
        cells.splice(..4, [weather, cool + 2.5, warm, noise].map(|value| value.to_string())).for_each(drop);
    };
    write(&deployment, "new.csv", &csv(HEADER, 240..300, unlabelled_fault));
    for method in ["auto", "svm"] {
        deployment.run(&format!("train train.csv --label label --model m --method {method}"));
        assert!(diagnose(&deployment, "new.csv --model m").iter().all(|row| row["diagnosis"] == "unknown"), "{method}");
        assert_eq!(mean_recall(&deployment, "test.csv --model m"), 1.0, "{method}");
    }
}

#[test]
fn selection_keeps_the_telling_sensors_and_drops_a_leaked_label() {
    let deployment = Deployment::new(Topology::OneProcess);
    let leak = |row: usize, cells: &mut Vec<String>| cells.extend([(row % 3).to_string(), (row % 2).to_string()]);
    write(&deployment, "rows.csv", &csv(&format!("{HEADER},code,fan"), 0..240, leak));
    let found = deployment.json("select-features rows.csv --label label --report report.html");
    let mut chosen: Vec<String> = serde_json::from_value(found["selection"]["chosen"].clone()).unwrap();
    chosen.sort();
    assert_eq!(chosen, ["cool", "warm"]);
    assert_eq!(found["selection"]["rankings"].as_array().unwrap().len(), 6);
    let notes = found["notes"].to_string();
    assert!(notes.contains("giving the label away: `code`") && notes.contains("on or off: `fan`"), "{notes}");
    assert!(std::fs::read_to_string(deployment.path("report.html")).unwrap().contains("warm"));
}
