//! Runs that go on from the state that the last one stored.

use std::fs;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use subcool_core::{DAY, MINUTE};
use subcool_hvac::EquipmentKind::Chiller;
use subcool_simulator::{START, Unit};
use subcool_store::Store;
use subcool_table::{Column, Table};

use super::{MANIFEST, chiller, freeze_baseline, leak_on_day, results, unit_row, write_days, write_site};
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
    // Two days are too few for the watch, so they make a frozen baseline.
    for baseline in ["", "baseline = { first = '5d' }", "baseline = { first = '2d' }"] {
        let (once, nightly) = (empty_site(), empty_site());
        write_site(&once, 0);
        for site in [&once, &nightly] {
            fs::write(site.path("fleet.toml"), MANIFEST.replace(r#"baseline = { first = "5d" }"#, baseline)).unwrap();
        }
        run(&once);

        let readings = chiller(0, vec![leak_on_day(7)]);
        write_days(&nightly, "data/leaking/0.parquet", &readings, 0..2);
        run(&nightly);
        assert!(unit_row(&nightly, "out", "leaking")["reason"].contains("learning"), "{baseline}");
        write_days(&nightly, "data/leaking/1.parquet", &readings, 1..8);
        run(&nightly);
        write_days(&nightly, "data/leaking/2.parquet", &readings, 7..10);
        assert_eq!(run(&nightly), 2 * ROWS_A_DAY);

        // Files that have been read are no longer needed.
        fs::remove_dir_all(nightly.path("data")).unwrap();
        write_days(&nightly, "data/leaking/3.parquet", &readings, 9..12);
        assert_eq!((run(&nightly), run(&nightly)), (2 * ROWS_A_DAY, 0));
        assert_eq!(nightly.rows("out/incidents.csv").len(), 1, "{baseline}");
        assert_eq!(results(&nightly, "out"), results(&once, "out"), "{baseline}");
    }
}

#[test]
fn a_frozen_baseline_judges_late_rows_while_the_files_are_there_and_otherwise_says_so() {
    let [once, late, gone] = [(); 3].map(|()| empty_site());
    let readings = chiller(0, vec![leak_on_day(7)]);
    for site in [&once, &late, &gone] {
        freeze_baseline(site);
        write_days(site, "data/ch/0.parquet", &readings, 0..3);
        write_days(site, "data/ch/2.parquet", &readings, 6..12);
    }
    run(&late);
    run(&gone);
    fs::remove_dir_all(gone.path("data")).unwrap();
    let leak = gone.rows("out/incidents.csv");
    for site in [&once, &late, &gone] {
        write_days(site, "data/ch/1.parquet", &readings, 3..6);
        run(site);
    }
    assert_eq!(results(&late, "out")[0], results(&once, "out")[0]);
    assert!(unit_row(&gone, "out", "ch")["notes"].contains("not judged again"));
    gone.run("fleet run fleet.toml --fresh --out out");
    assert_eq!((leak.len(), &gone.rows("out/incidents.csv")), (1, &leak));
}

#[test]
fn a_unit_with_no_roles_needs_no_baseline_either() {
    let deployment = empty_site();
    fs::write(deployment.path("fleet.toml"), MANIFEST.replace(r#"baseline = { first = "5d" }"#, "")).unwrap();
    let times: Vec<_> = (0..20 * 96).map(|row| START + row * 15 * MINUTE).collect();
    let mut dice = StdRng::seed_from_u64(1);
    let mut sensor = |name, step: f64| {
        let level =
            |time: &i64| 10.0 + dice.random_range(-0.1..0.1) + if *time > START + 17 * DAY { step } else { 0.0 };
        Column::numbers(name, times.iter().map(level).collect::<Vec<_>>())
    };
    let columns = vec![sensor("x1", 3.0), sensor("x2", 2.0), sensor("x3", 0.0), Column::time(times.clone())];
    write_days(&deployment, "data/pump/all.parquet", &Table::new(columns).unwrap(), 0..20);
    run(&deployment);
    let unit = unit_row(&deployment, "out", "pump");
    assert_eq!((&*unit["status"], &*unit["baseline"]), ("faulty", "site.pump@1"));
    assert!(deployment.run("detect data/pump/all.parquet").contains("none of its columns has a role"));
}

#[test]
fn judging_afresh_mends_a_damaged_artifact() {
    let deployment = empty_site();
    fs::write(deployment.path("fleet.toml"), MANIFEST.replace("5d", "2d")).unwrap();
    let readings = chiller(0, vec![leak_on_day(7)]);
    write_days(&deployment, "data/ch/0.parquet", &readings, 0..10);
    run(&deployment);
    let leak = deployment.rows("out/incidents.csv").remove(0);
    for folder in deployment.path("store/artifacts").read_dir().unwrap() {
        folder.unwrap().path().read_dir().unwrap().for_each(|file| fs::write(file.unwrap().path(), "damaged").unwrap());
    }
    write_days(&deployment, "data/ch/1.parquet", &readings, 10..12);
    deployment.run_expecting(1, "fleet run fleet.toml --out out");
    assert_eq!(deployment.rows("out/incidents.csv"), std::slice::from_ref(&leak));
    deployment.run("fleet run fleet.toml --fresh --out out");
    let (unit, mended) = (unit_row(&deployment, "out", "ch"), deployment.rows("out/incidents.csv").remove(0));
    assert_eq!((&*unit["baseline"], &mended["id"]), ("site.ch@1", &leak["id"]));
    assert!(mended["last_evidence"] > leak["last_evidence"]);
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
    assert_eq!(run(&deployment), 5 * ROWS_A_DAY);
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
    write_days(&deployment, "data/ch/0.parquet", &chiller(0, vec![leak_on_day(5)]), 0..8);
    run(&deployment);
    let leak = deployment.rows("out/incidents.csv").remove(0);

    fs::remove_dir_all(deployment.path("data")).unwrap();
    write_days(&deployment, "data/ch/1.parquet", &chiller(0, Vec::new()), 8..12);
    let repaired = "[group.unit_baselines]\nch = { from = 2026-06-09, to = \"2026-06-11\" }";
    fs::write(deployment.path("fleet.toml"), format!("{MANIFEST}{repaired}")).unwrap();
    run(&deployment);

    let (unit, incidents) = (unit_row(&deployment, "out", "ch"), deployment.rows("out/incidents.csv"));
    assert_eq!((&*unit["status"], &*unit["baseline"], incidents.len()), ("healthy", "site.ch@2", 1));
    assert_eq!(incidents[0]["state"], "cleared");
    assert!(["id", "start", "fault", "extra_energy_kwh"].iter().all(|&it| incidents[0][it] == leak[it]));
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

#[test]
fn the_watch_takes_over_from_a_frozen_baseline_that_is_no_longer_asked_for_once_its_incident_has_ended() {
    let deployment = empty_site();
    freeze_baseline(&deployment);
    let readings = |faults| Unit { length: 30 * DAY, interval: 5 * MINUTE, faults, ..Unit::new(Chiller, 0) }.simulate();
    let (leaking, sound) = (readings(vec![leak_on_day(7)]).unwrap(), readings(Vec::new()).unwrap());
    write_days(&deployment, "data/ch/0.parquet", &leaking, 0..9);
    run(&deployment);
    let leak = deployment.rows("out/incidents.csv").remove(0);

    fs::write(deployment.path("fleet.toml"), MANIFEST.replace(r#"baseline = { first = "5d" }"#, "")).unwrap();
    let mut states = Vec::new();
    for (readings, days) in [(&leaking, 9..11), (&sound, 11..20), (&sound, 20..21)] {
        write_days(&deployment, &format!("data/ch/{}.parquet", days.start), readings, days);
        run(&deployment);
        let [incident] = &deployment.rows("out/incidents.csv")[..] else { panic!("{states:?}") };
        assert_eq!(incident["id"], leak["id"]);
        states.push(incident["state"].clone());
    }
    assert_eq!(states, ["new", "cleared", "cleared"]);
    let unit = unit_row(&deployment, "out", "ch");
    assert_eq!([&unit["status"], &unit["baseline"]], ["healthy", ""]);
}
