//! `augment` and `embed`, from files to files.

mod augment;
mod embed;

use std::fmt::Write;

use crate::harness::Deployment;

/// Three classes whose second sensor stands 0, 3 or 6 above the first, as CSV with the `label` last.
fn labelled_csv(rows: std::ops::Range<usize>) -> String {
    let mut csv = "a,b,c,label\n".to_owned();
    for row in rows {
        let wave = |pace: f64| (row as f64 * pace).sin();
        let (a, label) = (50.0 + 20.0 * wave(0.37), ["normal", "leak", "fouling"][row % 3]);
        writeln!(csv, "{a},{},{},{label}", a + 3.0 * (row % 3) as f64 + 0.2 * wave(1.93), wave(2.71)).unwrap();
    }
    csv
}

fn write(deployment: &Deployment, name: &str, text: &str) {
    std::fs::write(deployment.path(name), text).unwrap();
}

fn lines(deployment: &Deployment, name: &str) -> Vec<String> {
    std::fs::read_to_string(deployment.path(name)).unwrap().lines().map(String::from).collect()
}

fn has_stored_anything(deployment: &Deployment) -> bool {
    deployment.path("store").read_dir().is_ok_and(|mut entries| entries.next().is_some())
}

/// The file `out.csv` that a command writes with one thread, and with three.
fn with_one_and_three_threads(deployment: &Deployment, words: &str) -> [Vec<String>; 2] {
    ["1", "3"].map(|threads| {
        assert!(deployment.command(words).env("RAYON_NUM_THREADS", threads).output().unwrap().status.success());
        lines(deployment, "out.csv")
    })
}
