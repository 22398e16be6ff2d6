//! `train`, `diagnose`, `evaluate` and `select-features`, from files to files.

mod awkward_input;
mod evaluation;
mod methods;
mod pooling;
mod selection;
mod tickets;
mod training;
mod units;

use std::fmt::Write;
use std::ops::Range;

use subcool_table::{Column, Table};

use crate::harness::{Deployment, Row};

const HEADER: &str = "weather,cool,warm,noise,label";
const LABELS: [&str; 3] = ["normal", "leak", "fouling"];

/// One row of made-up readings. Two sensors follow the weather; a leak lowers `cool`, and fouling raises `warm`.
fn readings(row: usize, severity: f64) -> [f64; 4] {
    let wave = |pace: f64| (row as f64 * pace).sin();
    let (weather, fault) = (20.0 + 2.0 * wave(0.37), |class| if row % 3 == class { 8.0 * severity } else { 0.0 });
    [weather, weather - fault(1) + 0.3 * wave(1.93), weather + fault(2) + 0.3 * wave(2.71), wave(0.83)]
}

/// The rows as CSV. `edit` may change each row's cells.
fn csv(header: &str, rows: Range<usize>, edit: impl Fn(usize, &mut Vec<String>)) -> String {
    let mut text = format!("{header}\n");
    for row in rows {
        let mut cells: Vec<String> =
            readings(row, 1.0).iter().map(f64::to_string).chain([LABELS[row % 3].into()]).collect();
        edit(row, &mut cells);
        writeln!(text, "{}", cells.join(",")).unwrap();
    }
    text
}

/// The same rows as a table.
fn table(rows: Range<usize>) -> Table {
    let sensor =
        |(index, name)| Column::numbers(name, rows.clone().map(|row| readings(row, 1.0)[index]).collect::<Vec<_>>());
    let labels = Column::texts("label", rows.clone().map(|row| Some(LABELS[row % 3])).collect());
    Table::new(HEADER.split(',').take(4).enumerate().map(sensor).chain([labels]).collect()).unwrap()
}

fn write(deployment: &Deployment, name: &str, text: &str) {
    std::fs::write(deployment.path(name), text).unwrap();
}

/// With `train.csv` and `test.csv`, which share no row.
fn with_rows(deployment: Deployment) -> Deployment {
    write(&deployment, "train.csv", &csv(HEADER, 0..240, |_, _| {}));
    write(&deployment, "test.csv", &csv(HEADER, 240..300, |_, _| {}));
    deployment
}

/// The rows that `diagnose` writes, by column name.
fn diagnose(deployment: &Deployment, words: &str) -> Vec<Row> {
    deployment.run(&format!("diagnose {words} --out out.csv"));
    deployment.rows("out.csv")
}

fn mean_recall(deployment: &Deployment, words: &str) -> f64 {
    deployment.json(&format!("evaluate {words} --label label"))["evaluation"]["mean_recall"].as_f64().unwrap()
}
