//! Runs that go on from the state that the last one stored.

use std::fs;

use subcool_store::Store;

use super::{MANIFEST, chiller, leak_on_day, results, unit_row, write_days, write_site};
use crate::harness::{Deployment, Topology};

const ROWS_A_DAY: u64 = 288;

fn empty_site() -> Deployment {
    let deployment = Deployment::new(Topology::OneProcess);
    fs::write(deployment.path("fleet.toml"), MANIFEST).unwrap();
    deployment
}

fn run(deployment: &Deployment) -> u64 {
    deployment.json("fleet run fleet.toml --out out")["summary"]["new_rows"].as_u64().unwrap()
}

#[test]
fn overlapping_nightly_files_give_the_incidents_of_one_run() {
    let (once, nightly) = (empty_site(), empty_site());
    write_site(&once, 0);
    run(&once);

    let readings = chiller(0, vec![leak_on_day(7)]);
    write_days(&nightly, "data/leaking/0.parquet", &readings, 0..4);
    run(&nightly);
    assert!(unit_row(&nightly, "out", "leaking")["reason"].starts_with("still learning"));
    write_days(&nightly, "data/leaking/1.parquet", &readings, 3..8);
    run(&nightly);
    write_days(&nightly, "data/leaking/2.parquet", &readings, 7..10);
    assert_eq!(run(&nightly), 2 * ROWS_A_DAY);

    // Files that have been read are no longer needed.
    fs::remove_dir_all(nightly.path("data")).unwrap();
    write_days(&nightly, "data/leaking/3.parquet", &readings, 9..12);
    assert_eq!((run(&nightly), run(&nightly)), (2 * ROWS_A_DAY, 0));
    assert_eq!(nightly.rows("out/incidents.csv").len(), 1);
    assert_eq!(results(&nightly, "out"), results(&once, "out"));
}

#[test]
fn a_file_that_grows_is_continued_and_one_that_is_rewritten_is_judged_again() {
    let deployment = empty_site();
    let healthy = chiller(0, Vec::new());
    write_days(&deployment, "data/ch/all.parquet", &healthy, 0..10);
    run(&deployment);
    write_days(&deployment, "data/ch/all.parquet", &healthy, 0..12);
    assert_eq!(run(&deployment), 2 * ROWS_A_DAY);
    assert_eq!(unit_row(&deployment, "out", "ch")["status"], "healthy");

    write_days(&deployment, "data/ch/all.parquet", &chiller(0, vec![leak_on_day(7)]), 0..12);
    assert_eq!(run(&deployment), 12 * ROWS_A_DAY);
    let unit = unit_row(&deployment, "out", "ch");
    assert_eq!((&*unit["status"], &*unit["baseline"]), ("faulty", "site.ch@1"));
}

#[test]
fn a_unit_that_stops_reporting_is_not_called_healthy_or_dropped() {
    let deployment = empty_site();
    let readings = chiller(1, Vec::new());
    for unit in ["a", "b", "silent"] {
        write_days(&deployment, &format!("data/{unit}/0.parquet"), &readings, 0..8);
    }
    run(&deployment);
    fs::remove_dir_all(deployment.path("data")).unwrap();
    for unit in ["a", "b"] {
        write_days(&deployment, &format!("data/{unit}/1.parquet"), &readings, 8..12);
    }
    run(&deployment);
    let silent = unit_row(&deployment, "out", "silent");
    assert_eq!(silent["status"], "not_judged");
    assert!(silent["reason"].contains("no readings after 2026-06-08"), "{silent:?}");

    fs::write(deployment.path("fleet.toml"), format!("{MANIFEST}exclude = [\"sil*\"]")).unwrap();
    run(&deployment);
    assert_eq!(deployment.rows("out/units.csv").len(), 2);
}

#[test]
fn a_new_baseline_is_a_new_version_and_earlier_incidents_are_kept() {
    let deployment = empty_site();
    write_days(&deployment, "data/ch/0.parquet", &chiller(0, vec![leak_on_day(5)]), 0..6);
    run(&deployment);
    let leak = deployment.rows("out/incidents.csv").remove(0);

    fs::remove_dir_all(deployment.path("data")).unwrap();
    write_days(&deployment, "data/ch/1.parquet", &chiller(0, Vec::new()), 6..12);
    let repaired = "[group.unit_baselines]\nch = { from = 2026-06-07, to = \"2026-06-10\" }";
    fs::write(deployment.path("fleet.toml"), format!("{MANIFEST}{repaired}")).unwrap();
    run(&deployment);

    let (unit, incidents) = (unit_row(&deployment, "out", "ch"), deployment.rows("out/incidents.csv"));
    assert_eq!((&*unit["status"], &*unit["baseline"]), ("healthy", "site.ch@2"));
    assert_eq!((incidents.len(), &incidents[0]["id"], &incidents[0]["end"]), (1, &leak["id"], &leak["last_evidence"]));
    deployment.run("models show site.ch@1");
}

#[tokio::test]
async fn a_baseline_that_was_published_twice_goes_by_its_first_version() {
    let deployment = empty_site();
    write_site(&deployment, 0);
    run(&deployment);
    let store = Store::open(deployment.path("store").to_str().unwrap()).unwrap();
    assert_eq!(store.publish(store.model("site.leaking").await.unwrap()).await.unwrap().version, 2);
    deployment.run("fleet run fleet.toml --fresh --out again");
    assert_eq!(results(&deployment, "again"), results(&deployment, "out"));
}
