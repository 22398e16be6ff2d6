//! Simulated VRF systems, each of its own size and with its own sensor offsets.

use subcool_core::{DAY, MINUTE};
use subcool_hvac::EquipmentKind;
use subcool_simulator::{Defect, Fault, START, Unit};
use subcool_table::{Column, Table};

use super::{HEADER, csv, diagnose, mean_recall, readings, with_rows, write};
use crate::harness::{Deployment, Topology};

/// Six healthy days, then two at each charge.
pub(super) fn history(seed: u64, charges: [f64; 2]) -> Table {
    let change = |index: usize| START + (6 + 2 * index as i64) * DAY;
    let fault = |index: usize| Fault::new(Defect::Charge(charges[index]), change(index)).repaired_at(change(index + 1));
    let (length, interval, faults) = (10 * DAY, 10 * MINUTE, vec![fault(0), fault(1)]);
    let table = Unit { length, interval, faults, off_at_night: true, ..Unit::new(EquipmentKind::Vrf, seed) }
        .simulate()
        .unwrap();
    let label = |&time: &i64| {
        Some(["normal", "under", "over"][usize::from(time >= change(0)) + usize::from(time >= change(1))])
    };
    let labels = Column::texts("label", table.time().unwrap().iter().map(label).collect());
    table.with_columns([labels]).unwrap()
}

#[test]
fn a_model_carries_to_other_units_through_their_own_baselines() {
    let deployment = Deployment::new(Topology::OneProcess);
    let save = |name: &str, table: &Table| subcool_export::write(&deployment.path(name), table).unwrap();
    for (seed, charges) in [[0.7, 1.3], [0.85, 1.15], [0.8, 1.4]].into_iter().enumerate() {
        save(&format!("known-{seed}.parquet"), &history(seed as u64, charges));
    }
    for (name, options) in [("raw", "--method svm"), ("svm", "--method svm --per-unit"), ("auto", "--per-unit")] {
        deployment.run(&format!("train known-*.parquet --label label --model {name} --ignore eev_position {options}"));
    }

    let (seeds, mut recalls) = (10..16, [0.0; 3]);
    for seed in seeds.clone() {
        let (table, baseline_rows) = (history(seed, [0.85, 1.15]), 4 * 144);
        save("healthy.parquet", &table.slice(0..baseline_rows));
        save("later.parquet", &table.slice(baseline_rows..table.rows()));
        deployment.run("baseline healthy.parquet --model own");
        for (sum, model) in recalls.iter_mut().zip(["raw", "svm --baseline own", "auto --baseline own"]) {
            *sum += mean_recall(&deployment, &format!("later.parquet --model {model}")) / seeds.clone().count() as f64;
        }
    }
    println!("mean recall on raw readings, and with svm and auto through baselines: {recalls:.3?}");
    assert!(recalls[1] > recalls[0] + 0.05 && recalls[2] > 0.95, "{recalls:?}");
    assert!(mean_recall(&deployment, "known-*.parquet --per-unit --method svm") > 0.9);

    let rows = diagnose(&deployment, "later.parquet --model auto --baseline own");
    assert_eq!(rows.len(), 6 * 144);
    assert!(rows.iter().any(|row| row["state"] == "off"));
    assert!(rows.iter().all(|row| row["diagnosis"].is_empty() != ["normal", "fault"].contains(&&*row["state"])));

    // A unit of the training needs no baseline, and for another the lack of one is told.
    let known = deployment.json("diagnose known-1.parquet --model auto");
    assert_eq!(known["notes"], serde_json::json!([]));
    let (rows, truth) = (diagnose(&deployment, "known-1.parquet --model auto"), history(1, [0.85, 1.15]));
    let right =
        rows.iter().zip(truth.texts("label").unwrap().iter()).filter(|(row, label)| *label == Some(&row["diagnosis"]));
    assert!(right.count() as f64 > 0.99 * known["row_use"]["used"].as_f64().unwrap());
    assert!(deployment.run("diagnose later.parquet --model raw").contains("from another machine"));
    assert!(deployment.run("diagnose later.parquet --model auto").contains("Give the machine's baseline"));
}

#[test]
fn evaluating_leaves_out_a_unit_whose_healthy_rows_are_too_few_to_halve() {
    let deployment = Deployment::new(Topology::OneProcess);
    for seed in 0..3 {
        let table = history(seed, [0.8, 1.2]);
        let (labels, running) = (table.texts("label").unwrap(), table.numbers("compressor_speed").unwrap());
        let healthy = (0..table.rows()).filter(|&row| labels.get(row) == Some("normal") && running[row] > 0.0);
        let first = if seed == 0 { healthy.rev().nth(70).unwrap() } else { 0 };
        subcool_export::write(&deployment.path(&format!("u{seed}.parquet")), &table.slice(first..table.rows()))
            .unwrap();
    }
    let options = "u*.parquet --label label --per-unit --method svm --ignore eev_position";
    assert!(!deployment.run(&format!("train {options} --model m")).contains("Left out for having under"));
    assert!(deployment.run(&format!("evaluate {options}")).contains("under 80 settled healthy rows with every sensor"));
}

/// The table of a machine that has `subcooling` in place of its liquid line's temperature.
fn with_subcooling(table: &Table) -> Table {
    table.with_derived(&["subcooling".to_owned()]).select(|column| column.name != "liquid_line_temp")
}

#[test]
fn a_model_reads_the_sensors_that_both_machines_have_or_can_derive() {
    let deployment = Deployment::new(Topology::OneProcess);
    let save = |name: &str, table: &Table| subcool_export::write(&deployment.path(name), table).unwrap();
    save("known-0.parquet", &with_subcooling(&history(0, [0.7, 1.3])));
    save("known-1.parquet", &history(1, [0.85, 1.15]));
    let trained = deployment.json("train known-*.parquet --label label --model m --ignore eev_position --per-unit");
    assert!(trained["model"]["sensors"].to_string().contains("subcooling"), "{trained}");
    assert_eq!(trained["report"]["validation"], "2 folds by `unit`");

    let (table, baseline_rows) = (history(10, [0.8, 1.2]), 4 * 144);
    save("healthy.parquet", &table.slice(0..baseline_rows));
    save("later.parquet", &table.slice(baseline_rows..table.rows()));
    for (ignored, note) in [
        ("", None),
        ("--ignore discharge_temp,outdoor_temp", Some("lacks")),
        ("--ignore discharge_temp", Some("`discharge_temp`")),
    ] {
        deployment.run(&format!("baseline healthy.parquet --model own {ignored}"));
        let words = format!("later.parquet --model m --baseline own {ignored}");
        let summary = deployment.run(&format!("diagnose {words}"));
        assert!(note.map_or(!summary.contains("lacks"), |note| summary.contains(note)), "{summary}");
        let recall = mean_recall(&deployment, &words);
        println!("mean recall {ignored}: {recall:.3}");
        assert!(recall > 0.9, "{ignored}: {recall}");
    }
}

#[test]
fn a_fault_that_the_shared_sensors_cannot_show_is_said_to_be_hidden() {
    let deployment = with_rows(Deployment::new(Topology::OneProcess));
    write(
        &deployment,
        "healthy.csv",
        &csv(HEADER, 0..120, |row, cells| {
            cells.splice(..4, readings(3 * row, 1.0).map(|it| it.to_string())).for_each(drop)
        }),
    );
    deployment.run("baseline healthy.csv --model own --ignore warm,label");
    for method in ["auto", "xgboost --search-folds 2"] {
        deployment.run(&format!("train train.csv --label label --model m --method {method}"));
        let words = "test.csv --model m --baseline own --ignore warm";
        assert!(deployment.run(&format!("diagnose {words}")).contains("cannot show `fouling`"), "{method}");
        let rows = diagnose(&deployment, words);
        assert!(
            rows.iter().map(|row| &row["diagnosis"]).eq(["normal", "leak", "normal"].iter().cycle().take(60)),
            "{method}"
        );
    }
}
