use super::{HEADER, LABELS, csv, diagnose, mean_recall, with_rows, write};
use crate::harness::{Deployment, Topology};

#[test]
fn rows_that_cannot_teach_are_refused_and_nothing_is_stored() {
    let deployment = with_rows(Deployment::new(Topology::OneProcess));
    write(&deployment, "one-class.csv", &csv(HEADER, 0..30, |_, cells| cells[4] = "leak".into()));
    write(&deployment, "single-rows.csv", &csv(HEADER, 0..3, |_, _| {}));
    write(&deployment, "constant.csv", &csv(HEADER, 0..30, |_, cells| cells[..4].fill("1.5".into())));
    for (words, cause) in [
        ("one-class.csv --label label", "at least two classes"),
        ("single-rows.csv --label label", "no class has two rows"),
        ("constant.csv --label label", "no sensor is left"),
        ("train.csv --label fault", "no column `fault`"),
        ("train.csv --label noise", "at most 64"),
        ("train.csv --label label --healthy-label fine", "`fine` is not among the labels"),
        ("train.csv --label label --method pca-svm --costs 0", "from 1e-9"),
        ("train.csv --label label --dims 3", "auto has no dimensions"),
    ] {
        let message = deployment.refusal(&format!("train {words} --model m"));
        assert!(message.contains(cause), "{message}");
    }
    assert!(!deployment.path("store").read_dir().is_ok_and(|mut entries| entries.next().is_some()));
}

#[test]
fn messy_rows_give_a_sound_model() {
    let deployment = Deployment::new(Topology::OneProcess);
    let header = format!("{HEADER},copy,constant,sparse");
    let widen = |row: usize, cells: &mut Vec<String>| {
        cells.extend([cells[1].clone(), "7".into(), if row < 9 { row.to_string() } else { String::new() }])
    };
    let spoil = |row: usize, cells: &mut Vec<String>| {
        widen(row, cells);
        match row {
            10 => cells[0].clear(),
            11 => cells[2] = "250000".into(),
            12 => cells[4].clear(),
            13 => cells[4] = " LEAK ".into(),
            14 => (cells[3], cells[4]) = ("9".into(), "rare".into()),
            _ => {}
        }
    };
    write(&deployment, "train.csv", &csv(&header, 0..240, spoil));
    write(&deployment, "test.csv", &csv(&header, 240..300, widen));
    for method in ["auto", "svm", "adaboost"] {
        let trained = deployment.json(&format!("train train.csv --label label --model m --method {method}"));
        assert_eq!(trained["model"]["classes"], serde_json::json!(["fouling", "leak", "normal", "rare"]));
        assert_eq!(trained["model"]["sensors"], serde_json::json!(["weather", "cool", "warm", "noise", "copy"]));
        assert_eq!(trained["report"]["row_use"]["used"], 237);
        assert!(mean_recall(&deployment, "test.csv --model m") > 0.95, "{method}");
    }
}

#[test]
fn more_columns_than_rows_and_numbers_for_labels_are_learnt() {
    let deployment = Deployment::new(Topology::OneProcess);
    let header = (0..40).fold(HEADER.to_owned(), |header, column| format!("{header},s{column}"));
    let widen = |row: usize, cells: &mut Vec<String>| {
        cells[4] = (row % 3).to_string();
        cells.extend(
            (0..40)
                .map(|column| ((row % 3 * column % 7) as f64 + 0.1 * ((row * (column + 1)) as f64).sin()).to_string()),
        );
    };
    write(&deployment, "train.csv", &csv(&header, 0..12, widen));
    write(&deployment, "test.csv", &csv(&header, 12..18, widen));
    for options in ["", "--healthy-label 0", "--method pca-svm"] {
        deployment.run(&format!("train train.csv --label label --model m {options}"));
        let named: Vec<String> =
            diagnose(&deployment, "test.csv --model m").iter().map(|row| row["diagnosis"].clone()).collect();
        assert_eq!(named, (0..6).map(|row| (row % LABELS.len()).to_string()).collect::<Vec<_>>(), "{options}");
    }
}
