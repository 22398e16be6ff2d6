//! Exports in shapes that are easy to misread.

use itertools::Itertools;
use subcool_core::{HOUR, MINUTE, Result};
use subcool_ingest::{Readings, UnitReadings, find_files};

use crate::support::*;

async fn try_sample(name: &str, profile: &str) -> Result<Readings> {
    let files = find_files(&format!("{}/tests/reading/awkward/{name}", env!("CARGO_MANIFEST_DIR"))).await?;
    reader(profile).read(&files)
}

async fn sample(name: &str, profile: &str) -> UnitReadings {
    try_sample(name, profile).await.unwrap().series.into_iter().exactly_one().unwrap()
}

fn sensors(unit: &UnitReadings) -> String {
    unit.table.sensors().map(|(column, _)| &column.name).sorted().join(" ")
}

fn steps(unit: &UnitReadings) -> Vec<i64> {
    unit.table.time().unwrap().iter().tuple_windows().map(|(before, after)| after - before).unique().collect()
}

fn first(unit: &UnitReadings, name: &str) -> String {
    format!("{:.2}", unit.table.numbers(name).unwrap()[0])
}

#[tokio::test]
async fn a_kind_of_machine_in_a_name_leaves_its_role() {
    let unit = sample("equipment-in-names.csv", "").await;
    assert_eq!(sensors(&unit), "compressor_speed outdoor_temp power suction_temp");
}

#[tokio::test]
async fn changes_logged_milliseconds_apart_share_a_row() {
    let unit = sample("on-change.csv", "").await;
    assert_eq!((unit.table.rows(), steps(&unit)), (48, vec![5 * MINUTE]));
    for (column, readings) in unit.table.sensors() {
        assert!(readings.iter().skip_while(|it| it.is_nan()).all(|it| it.is_finite()), "{}", column.name);
    }
}

#[tokio::test]
async fn long_tables_are_known_by_their_shape() {
    for name in ["entity-history.csv", "annotated.csv"] {
        let unit = sample(name, "").await;
        assert_eq!(sensors(&unit), "discharge_temp outdoor_temp power run_status suction_temp", "{name}");
        assert_eq!((unit.table.rows(), steps(&unit)), (24, vec![5 * MINUTE]), "{name}");
        assert_eq!([first(&unit, "suction_temp"), first(&unit, "discharge_temp")], ["11.00", "68.80"]);
    }
    assert_eq!(sensors(&sample("annotated-pivot.csv", "").await), "discharge_temp outdoor_temp power suction_temp");
}

#[tokio::test]
async fn files_of_single_points_are_named_by_their_titles() {
    let unit = sample("rtu3", "").await;
    assert_eq!(sensors(&unit), "discharge_temp outdoor_temp suction_temp");
    assert_eq!(unit.report.sensors[0].header, "North Hall / RTU-3 / Discharge Temp");
    assert_eq!(times(&unit)[0], "2026-07-14T14:00:00Z");
}

#[tokio::test]
async fn dates_that_a_spreadsheet_swapped_are_put_back() {
    let unit = sample("half-converted-dates.xlsx", "").await;
    assert_eq!((times(&unit)[0].as_str(), steps(&unit)), ("2026-07-09T00:00:00Z", vec![2 * HOUR]));
    assert_mentions(&unit.report.warnings().concat(), &["swapped day and month"]);
}

#[tokio::test]
async fn other_writers_instants_are_instants() {
    for name in ["int96.parquet", "polars.arrow"] {
        let unit = sample(name, "read.timezone = 'America/Chicago'").await;
        assert_eq!((times(&unit)[0].as_str(), unit.table.rows()), ("2026-03-08T00:00:00Z", 12), "{name}");
    }
}

#[tokio::test]
async fn error_codes_are_known_in_32_bits() {
    let unit = sample("float32-sentinels.parquet", "").await;
    assert_eq!(unit.report.sensors[0].describe_dropped(), "1 × -196.6, 1 × -3276.8, 1 × -999.9");
}

#[tokio::test]
async fn units_are_taken_from_bacnets_names_and_from_metadata() {
    let unit = sample("bacnet-units.csv", "").await;
    assert_eq!(["chw_flow", "cw_flow", "power"].map(|name| first(&unit, name)), ["31.55", "83.36", "29.31"]);
    let unit = sample("unit-in-metadata.parquet", "").await;
    assert_eq!(["suction_temp", "outdoor_temp"].map(|name| first(&unit, name)), ["-15.00", "20.00"]);
}

#[tokio::test]
async fn letters_that_may_be_the_zones_own_are_not_read_as_anothers() {
    let error = try_sample("zone-letters.csv", "read.timezone = 'Asia/Riyadh'").await.unwrap_err();
    assert_mentions(&error.to_string(), &["AST", "Asia/Riyadh", "Etc/GMT-3"]);
    assert_eq!(times(&sample("zone-letters.csv", "read.timezone = 'Etc/GMT-3'").await)[0], "2026-07-13T10:00:00Z");
}
