//! The same readings, in the layouts that building systems export.

use subcool_core::Result;
use subcool_hvac::Quantity;
use subcool_ingest::{Readings, find_files};

use crate::support::reader;

async fn read_sample(pattern: &str, zone: &str) -> Result<Readings> {
    let files = find_files(&format!("{}/tests/reading/same-readings/{pattern}", env!("CARGO_MANIFEST_DIR"))).await?;
    reader(&format!("read.timezone = '{zone}'")).read(&files)
}

#[tokio::test]
async fn every_layout_gives_the_expected_readings() {
    let expected = read_sample("expected.csv", "UTC").await.unwrap().stacked().unwrap();
    assert_eq!((expected.rows(), expected.sensors().count()), (30, 4));
    for (pattern, zone) in [
        ("us-title-rows.csv", "America/New_York"),
        ("long-units-in-cells.csv", "America/New_York"),
        ("key-block.csv", "America/New_York"),
        ("per-point/*.csv", "America/New_York"),
        ("semicolon-decimal-comma.csv", "Europe/Berlin"),
        ("chinese-gbk.csv", "Asia/Shanghai"),
    ] {
        let readings = read_sample(pattern, zone).await.unwrap();
        let [series] = &readings.series[..] else { panic!("{pattern} is not one unit") };
        assert_eq!(series.table.time(), expected.time(), "{pattern}");
        assert_eq!(series.table.columns().len(), expected.columns().len(), "{pattern}");
        assert_eq!(series.report.warnings(), [""; 0], "{pattern}");
        for (column, wanted) in expected.sensors() {
            let tolerance = if column.point().unwrap().role.quantity() == Quantity::Pressure { 0.2 } else { 0.02 };
            let found = series.table.numbers(&column.name).unwrap();
            assert!(found.iter().zip(wanted).all(|(a, b)| (a - b).abs() <= tolerance), "{pattern}: {}", column.name);
        }
    }
}

#[tokio::test]
async fn dates_that_fit_both_orders_are_refused() {
    let message = read_sample("ambiguous-dates.csv", "UTC").await.unwrap_err().to_string();
    assert!(message.contains("order of day and month") && message.contains("--date-order"), "{message}");
}
