use std::fs;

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
