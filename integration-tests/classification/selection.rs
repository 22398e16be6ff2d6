//! What `select-features` promises, and which columns are suspected of giving the label away.

use itertools::Itertools;

use super::{HEADER, LABELS, csv, write};
use crate::harness::{Deployment, Topology};

const SENSORS: [&str; 5] = ["cw_flow", "subcooling", "cond_approach", "oil_feed_temp", "power"];

/// A chiller with no water temperatures, so that its power stands for the load, which hides a leak.
fn chiller(sensors: &[&str]) -> String {
    let row = |row: usize| {
        let wave = |pace: f64| (row as f64 * pace).sin();
        let (load, fault) = (3.0 * wave(0.37), |class| if row % 3 == class { 1.0 } else { 0.0 });
        let readings = [
            17.0 - fault(2) + 0.1 * wave(0.83),
            6.0 + load - fault(1) + 0.1 * wave(1.93),
            5.0 + load + 0.1 * wave(2.71),
            45.0 + wave(1.21),
            60.0 + 8.0 * load,
        ];
        let cells = SENSORS.iter().zip(readings).filter(|(name, _)| sensors.contains(name)).map(|(_, value)| value);
        format!("{},{}\n", cells.format(","), LABELS[row % 3])
    };
    let header = SENSORS.iter().filter(|name| sensors.contains(name)).join(",");
    format!("{header},label\n{}", (0..600).map(row).join(""))
}

#[test]
fn the_stated_accuracy_holds_with_the_chosen_sensors_alone() {
    let deployment = Deployment::new(Topology::OneProcess);
    write(&deployment, "all.csv", &chiller(&SENSORS));
    write(&deployment, "chiller.toml", "kind = \"chiller\"");
    for (option, count, method) in [("", 3, "xgboost-select"), ("--sensors 1", 1, "xgboost")] {
        let found = deployment.json(&format!("select-features all.csv --label label --profile chiller.toml {option}"));
        let selection = &found["selection"];
        let chosen = selection["chosen"].as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect_vec();
        assert_eq!(chosen.len(), count, "{chosen:?}");
        assert_eq!((chosen[0] == "power", selection["condition_count"] == 1), (count == 3, count == 3));

        let curve: Vec<f64> = serde_json::from_value(selection["rankings"][0]["xgboost_accuracy"].clone()).unwrap();
        let loss = curve.iter().copied().fold(0.0, f64::max) - curve[count - 1];
        assert!(loss <= selection["tolerance"].as_f64().unwrap());

        write(&deployment, "chosen.csv", &chiller(&chosen));
        let words = format!(
            "evaluate chosen.csv --label label --profile chiller.toml --method {method} --search-folds 2 --folds 3"
        );
        let refitted = deployment.json(&words)["evaluation"]["mean_recall"].as_f64().unwrap();
        assert!((selection["chosen_recall"].as_f64().unwrap() - refitted).abs() < 0.07, "{selection} {refitted}");
        assert_eq!(refitted > 0.95, count == 3, "{refitted}");
    }
    assert!(deployment.refusal("select-features all.csv --label label --sensors 6").contains("the 5 that are usable"));
}

#[test]
fn a_sensor_that_drifted_between_runs_and_a_rigs_valve_are_flagged() {
    let deployment = Deployment::new(Topology::OneProcess);
    let widen = |row: usize, cells: &mut Vec<String>| {
        let drifted = 100.0 + 5.0 * (row % 3) as f64 + (row as f64).sin();
        cells.extend([drifted.to_string(), if row % 3 == 1 { "42" } else { "56" }.into()]);
    };
    write(&deployment, "rows.csv", &csv(&format!("{HEADER},oil,valve"), 0..240, widen));
    let summary = deployment.run("train rows.csv --label label --model m --method svm");
    let flagged = summary.lines().filter_map(|line| line.strip_prefix("May give the label away: ")?.split(" (").next());
    assert_eq!(flagged.collect_vec(), ["`valve`", "`oil`"], "{summary}");
}
