use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use subcool_table::{Column, Table};

use super::{MANIFEST, chiller, leak_on_day, write_days, write_site};
use crate::harness::{Deployment, Topology};

#[test]
fn a_wrong_manifest_is_refused_by_its_cause_and_stores_nothing() {
    let deployment = Deployment::new(Topology::OneProcess);
    write_site(&deployment, 0);
    let twice = format!("{MANIFEST}{}", MANIFEST.replace("name = \"site\"", "").replace("chillers", "others"));
    for (manifest, cause) in [
        (MANIFEST.replace("baseline", "basline"), "unknown field `basline`, expected one of `name`, `data`"),
        (MANIFEST.replace("first", "frist"), "line 7"),
        (MANIFEST.replace("5d", "five days"), "`five days` is not a duration"),
        (MANIFEST.replace("data/", "dta/"), "group `chillers`: `data` matches no unit"),
        (MANIFEST.replace("first = \"5d\"", "model = \"none\""), "no model `none`"),
        (MANIFEST.replace("first = \"5d\"", "from = 2026-06-05, to = 2026-06-01"), "`from` with a later `to`"),
        (MANIFEST.replace("site", "../site"), "the fleet name `../site`"),
        (MANIFEST.replace("\"5d\"", "\"5d\", method = \"pca\""), "the method `pca` is not one of auto, fluctuation"),
        (format!("{MANIFEST}energy_price = -0.2"), "the price of energy must be 0 or more"),
        (format!("{MANIFEST}diagnosis_model = \"none\""), "no model `none`"),
        (format!("{MANIFEST}profile = \"none.toml\""), "no file `none.toml`"),
        (format!("{MANIFEST}exclude = [\"*\"]"), "matches no unit"),
        (format!("{MANIFEST}patterns = \"fleet.toml\""), "unknown field"),
        (format!("{MANIFEST}unit_baselines.ch-9 = {{ first = \"2d\" }}"), "`ch-9`, which is not one of its units"),
        (twice, "`leaking` is also in group `chillers`"),
    ] {
        fs::write(deployment.path("fleet.toml"), manifest).unwrap();
        let message = deployment.refusal("fleet run fleet.toml --run-id a --out out");
        assert!(message.contains("fleet.toml") && message.contains(cause), "{message}");
    }
    assert!(deployment.refusal("fleet run fleet.toml --run-id a --shard 4/4").contains("count from 0"));
    assert!(!deployment.path("store").exists() && !deployment.path("out").exists());
}

#[test]
fn files_of_one_name_in_two_folders_are_not_taken_for_one_unit() {
    let deployment = Deployment::new(Topology::OneProcess);
    write_site(&deployment, 1);
    fs::write(deployment.path("fleet.toml"), MANIFEST.replace("{unit}", "*")).unwrap();
    assert!(deployment.refusal("fleet run fleet.toml").contains("would both be the unit `all`"));
}

#[test]
fn one_table_may_hold_several_units_and_paths_start_at_the_manifest() {
    let deployment = Deployment::new(Topology::OneProcess);
    let named = |name: &str, readings: Table| {
        let names = Column::texts("machine", vec![Some(name); readings.rows()].into_iter().collect());
        readings.with_columns([names]).unwrap()
    };
    write_days(&deployment, "data/north.csv", &named("north", chiller(0, vec![leak_on_day(7)])), 0..12);
    write_days(&deployment, "data/south.csv", &named("south 2", chiller(1, Vec::new())), 0..12);
    let manifest = MANIFEST.replace("data/{unit}/*.parquet", "../data/*.csv") + "read.unit_column = \"machine\"";
    fs::create_dir(deployment.path("site [old]")).unwrap();
    fs::write(deployment.path("site [old]/fleet.toml"), manifest).unwrap();

    let output = deployment.command("fleet run --out out").arg("site [old]/fleet.toml").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let units: Vec<_> =
        deployment.rows("out/units.csv").iter().map(|row| format!("{}: {}", row["unit"], row["status"])).collect();
    assert_eq!(units, ["north: faulty", "south 2: healthy"]);
}

#[test]
fn folders_that_differ_in_a_byte_that_is_not_text_are_two_units() {
    let deployment = Deployment::new(Topology::OneProcess);
    write_site(&deployment, 1);
    for (unit, name) in [("leaking", b"ch\xfe"), ("ch-1", b"ch\xff")] {
        let data = deployment.path("data");
        fs::rename(data.join(unit), data.join(OsStr::from_bytes(name))).unwrap();
    }
    let summary = &deployment.json("fleet run fleet.toml")["summary"];
    assert_eq!([&summary["faulty"], &summary["healthy"]], [1, 1]);
}

#[test]
fn a_trained_model_refines_what_the_watch_finds_in_a_fleet_and_in_detect() {
    let deployment = Deployment::new(Topology::OneProcess);
    write_site(&deployment, 0);
    let labelled = |(faults, label): (_, &str)| {
        let rows = chiller(0, faults).select(|column| column.name != "time");
        let rows = rows.take(&(rows.rows() - 1200..rows.rows()).step_by(8).collect::<Vec<_>>());
        rows.with_columns([Column::texts("label", vec![Some(label); 150].into_iter().collect())]).unwrap()
    };
    let training = Table::concat(&[(Vec::new(), "normal"), (vec![leak_on_day(7)], "loose_cap")].map(labelled));
    subcool_export::write(&deployment.path("labelled.csv"), &training.unwrap()).unwrap();
    deployment.run("train labelled.csv --label label --model faults --method svm");

    let manifest = MANIFEST.replace(r#"baseline = { first = "5d" }"#, "diagnosis_model = 'faults'");
    fs::write(deployment.path("fleet.toml"), manifest).unwrap();
    for command in
        ["fleet run fleet.toml", "fleet run fleet.toml", "detect data/leaking/all.parquet --diagnosis-model faults"]
    {
        let incident = &deployment.json(command)["units"][0]["findings"]["incidents"][0];
        assert_eq!([&incident["fault"], &incident["runner_up"]], ["loose_cap", "refrigerant_leak"], "{command}");
    }
}
