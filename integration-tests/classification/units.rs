//! Simulated VRF systems, each of its own size and with its own sensor offsets.

use subcool_core::{DAY, MINUTE};
use subcool_hvac::EquipmentKind;
use subcool_simulator::{Defect, Fault, START, Unit};
use subcool_table::{Column, Table};

use super::{diagnose, mean_recall};
use crate::harness::{Deployment, Topology};

/// Six healthy days, then two at each charge.
fn history(seed: u64, charges: [f64; 2]) -> Table {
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
    deployment.run("baseline healthy.parquet --model narrow --ignore discharge_temp");
    assert!(deployment.refusal("diagnose later.parquet --model auto --baseline narrow").contains("`discharge_temp`"));
}
