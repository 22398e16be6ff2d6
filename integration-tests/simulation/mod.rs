//! Simulated fleets.

use std::fs;

use crate::harness::{Deployment, Topology};

fn read(deployment: &Deployment, name: &str) -> String {
    fs::read_to_string(deployment.path(name)).unwrap()
}

#[test]
fn a_fleet_is_written_with_its_truth_and_marked_simulated() {
    let deployment = Deployment::new(Topology::OneProcess);
    let result = deployment.json("simulate --out fleet --units 6 --days 3");
    assert_eq!((&result["units"], &result["faults"]), (&6.into(), &3.into()));
    assert!(read(&deployment, "fleet/fleet.toml").contains("simulated = true"));
    assert!(read(&deployment, "fleet/SIMULATED.txt").contains("simulated"));
    assert!(deployment.path("fleet/data/chillers/chiller-0002.parquet").exists());
    let truth = read(&deployment, "fleet/truth.csv");
    assert!(
        truth.starts_with("unit,fault,start,") && truth.contains("\ndx-0001,refrigerant_leak,2026-06-0"),
        "{truth}"
    );
}

#[test]
fn a_fleet_in_service_has_a_group_for_each_make_and_no_baseline() {
    let deployment = Deployment::new(Topology::OneProcess);
    deployment.run("simulate --out fleet --in-service --units 8 --days 100 --interval 1h");
    let manifest = read(&deployment, "fleet/fleet.toml");
    assert!(manifest.matches("[[group]]").count() == 8 && !manifest.contains("baseline"), "{manifest}");
    assert!(read(&deployment, "fleet/profiles/orifice-dx.toml").contains("metering = \"orifice\""));
    let truth = deployment.rows("fleet/truth.csv");
    let repaired = truth.iter().find(|fault| fault["unit"] == "air-cooled-chiller-0001").unwrap();
    assert!(repaired["end"] > repaired["fully_developed"] && repaired["circuit"] == "a", "{repaired:?}");
}

#[test]
fn a_later_night_adds_a_file_and_changes_none() {
    let deployment = Deployment::new(Topology::OneProcess);
    let simulate = "simulate --out fleet --units 1 --kind vrf --healthy --format csv --daily-files --interval 5m";
    deployment.run(&format!("{simulate} --days 2"));
    let second_day = read(&deployment, "fleet/data/vrf/vrf-0001/2026-06-02.csv");
    deployment.run(&format!("{simulate} --days 3"));
    assert_eq!(read(&deployment, "fleet/data/vrf/vrf-0001/2026-06-02.csv"), second_day);
    assert_eq!(fs::read_dir(deployment.path("fleet/data/vrf/vrf-0001")).unwrap().count(), 3);
    assert_eq!(read(&deployment, "fleet/truth.csv").lines().count(), 1);
}

#[test]
fn an_earlier_simulation_is_replaced_but_a_real_fleet_is_not() {
    let deployment = Deployment::new(Topology::OneProcess);
    deployment.run("simulate --out fleet --units 4 --days 1");
    deployment.run("simulate --out fleet --units 1 --days 1");
    assert!(!deployment.path("fleet/data/dx/dx-0002.parquet").exists());

    fs::write(deployment.path("fleet.toml"), "name = \"real\"").unwrap();
    assert!(deployment.refusal("simulate --out . --days 1").contains("`fleet.toml` is already there"));
    assert_eq!(read(&deployment, "fleet.toml"), "name = \"real\"");
}

#[test]
fn impossible_sizes_are_refused_before_anything_is_written() {
    let deployment = Deployment::new(Topology::OneProcess);
    for (options, cause) in [
        ("--units 0", "units"),
        ("--days 0", "days"),
        ("--interval 0s", "interval"),
        ("--days 100 --interval 1s", "rows"),
        ("--days 3 --baseline-days 3", "baseline"),
    ] {
        assert!(deployment.refusal(&format!("simulate --out fleet {options}")).contains(cause), "{options}");
    }
    assert!(!deployment.path("fleet").exists());
}
