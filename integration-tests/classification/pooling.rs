//! Rows with times are weighed with the hours around them.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::{diagnose, write};
use crate::harness::{Deployment, Topology};

/// A row every five minutes for two days. On the second, a leak lowers `cool` by less than its noise.
fn two_days(month: u64) -> String {
    let mut random = StdRng::seed_from_u64(month);
    let row = |row: usize| {
        let mut noise = || (0..3).map(|_| random.random_range(-1.0..1.0)).sum::<f64>();
        let (day, label) = (row / 288, ["normal", "leak"][row / 288]);
        let time = format!("2026-{month:02}-{:02}T{:02}:{:02}:00Z", 1 + day, row / 12 % 24, row % 12 * 5);
        format!("{time},{},{},{label}\n", noise() - 2.0 * day as f64, noise())
    };
    format!("time,cool,other,label\n{}", (0..576).map(row).collect::<String>())
}

#[test]
fn pooling_cuts_false_alarms_and_evaluate_scores_what_diagnose_gives() {
    let deployment = Deployment::new(Topology::OneProcess);
    write(&deployment, "train.csv", &two_days(6));
    write(&deployment, "test.csv", &two_days(7));
    deployment.run("train train.csv --label label --model m");
    let [alone, pooled] = ["--each-row", ""].map(|option| {
        let rows = diagnose(&deployment, &format!("test.csv --model m {option}"));
        let wrong = |rows: &[crate::harness::Row], right| {
            rows.iter().filter(|row| row["diagnosis"] != right).count() as f64 / 288.0
        };
        let (false_alarms, misses) = (wrong(&rows[..288], "normal"), wrong(&rows[288..], "leak"));
        let scored = deployment.json(&format!("evaluate test.csv --label label --model m {option}"));
        assert!((scored["evaluation"]["false_alarms"].as_f64().unwrap() - false_alarms).abs() < 1e-9);
        let folds = deployment.json(&format!("evaluate train.csv --label label --method svm {option}"));
        [false_alarms, misses, 1.0 - folds["evaluation"]["mean_recall"].as_f64().unwrap()]
    });
    // Two Gaussians two deviations apart are confused in 16% of rows.
    assert!(alone.iter().all(|errors| (0.1..0.25).contains(errors)), "{alone:?}");
    assert!(pooled[0] < alone[0] / 2.0 && pooled[1] < alone[1] / 2.0, "{pooled:?}");
    assert!(pooled[2] != alone[2], "{pooled:?}");
}
