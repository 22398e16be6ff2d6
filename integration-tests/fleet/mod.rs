//! Fleet runs.

mod demo;
mod incidents;
mod manifests;
mod nightly;
mod runs;
mod service;
mod webhooks;

use std::fs;
use std::ops::Range;

use subcool_core::{DAY, MINUTE};
use subcool_hvac::EquipmentKind;
use subcool_simulator::{Defect, Fault, START, Unit};
use subcool_table::Table;

use crate::harness::{Deployment, Row};

const MANIFEST: &str = r#"
name = "site"

[[group]]
name = "chillers"
data = "data/{unit}/*.parquet"
baseline = { first = "5d" }
"#;

/// Twelve days of a simulated chiller, every five minutes.
fn chiller(seed: u64, faults: Vec<Fault>) -> Table {
    let unit = Unit { length: 12 * DAY, interval: 5 * MINUTE, faults, ..Unit::new(EquipmentKind::Chiller, seed) };
    unit.simulate().unwrap()
}

fn leak_on_day(day: i64) -> Fault {
    Fault::new(Defect::Charge(0.7), START + day * DAY)
}

fn write_days(deployment: &Deployment, path: &str, readings: &Table, days: Range<i64>) {
    let position = |day: i64| readings.time().unwrap().partition_point(|&time| time < START + day * DAY);
    subcool_export::write(&deployment.path(path), &readings.slice(position(days.start)..position(days.end))).unwrap();
}

/// Writes [`MANIFEST`] as `fleet.toml`, with one leaking and `healthy` healthy chillers.
fn write_site(deployment: &Deployment, healthy: u64) {
    fs::write(deployment.path("fleet.toml"), MANIFEST).unwrap();
    write_days(deployment, "data/leaking/all.parquet", &chiller(0, vec![leak_on_day(7)]), 0..12);
    for number in 1..=healthy {
        write_days(deployment, &format!("data/ch-{number}/all.parquet"), &chiller(number, Vec::new()), 0..12);
    }
}

/// Writes [`MANIFEST`] with a stored baseline in place of the stated period, so that rows are judged one by one.
fn freeze_baseline(deployment: &Deployment) {
    write_days(deployment, "healthy.parquet", &chiller(0, Vec::new()), 0..5);
    deployment.run("baseline healthy.parquet --model shared");
    fs::write(deployment.path("fleet.toml"), MANIFEST.replace(r#"first = "5d""#, r#"model = "shared""#)).unwrap();
}

fn unit_row(deployment: &Deployment, folder: &str, unit: &str) -> Row {
    deployment.rows(&format!("{folder}/units.csv")).into_iter().find(|row| row["unit"] == unit).unwrap()
}

/// The text of `units.csv` and `incidents.csv` in `folder`.
fn results(deployment: &Deployment, folder: &str) -> [String; 2] {
    ["units", "incidents"].map(|name| fs::read_to_string(deployment.path(&format!("{folder}/{name}.csv"))).unwrap())
}
