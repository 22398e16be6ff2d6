#![cfg(test)]

use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use subcool_export::{Format, TableWriter, encode, write};
use subcool_table::{Column, NO_TIME, Table};

fn sample() -> Table {
    let columns = vec![
        Column::time(vec![0, 1_500, NO_TIME]),
        Column::numbers("power", vec![4.0, f64::NAN, -0.25]),
        Column::texts("=label", [Some("a,\"b\""), None, Some("@sum")].into_iter().collect()),
    ];
    Table::new(columns).unwrap()
}

#[test]
fn csv_has_plain_numbers_utc_times_and_no_formulas() {
    let expected =
        "time,power,'=label\n1970-01-01T00:00:00Z,4,\"a,\"\"b\"\"\"\n1970-01-01T00:00:01.500Z,,\n,-0.25,'@sum\n";
    assert_eq!(String::from_utf8(encode(Format::Csv, &sample()).unwrap()).unwrap(), expected);
}

#[test]
fn json_has_an_object_for_each_row() {
    let parsed = |table| serde_json::from_slice::<Value>(&encode(Format::Json, &table).unwrap()).unwrap();
    assert_eq!(parsed(sample())[0], json!({"time": "1970-01-01T00:00:00Z", "power": 4, "=label": "a,\"b\""}));
    assert_eq!(parsed(sample())[2], json!({"time": null, "power": -0.25, "=label": "@sum"}));
    assert_eq!(parsed(sample().slice(0..0)), json!([]));
}

#[test]
fn chunks_give_the_same_file_as_the_whole() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["new/rows.CSV", "rows.json", "rows.jsonl", "rows.parquet"] {
        let path = folder.path().join(name);
        let mut writer = TableWriter::create(&path).unwrap();
        [0..0, 0..1, 1..3].into_iter().for_each(|rows| writer.write(&sample().slice(rows)).unwrap());
        writer.finish().unwrap();
        let bytes = std::fs::read(&path).unwrap();
        match Format::of(&path).unwrap() {
            Format::Parquet => {
                let batch = ParquetRecordBatchReader::try_new(bytes::Bytes::from(bytes), 10).unwrap().next().unwrap();
                assert_eq!(Table::from_record_batch(&batch.unwrap()).unwrap(), sample());
            }
            format => assert_eq!(bytes, encode(format, &sample()).unwrap()),
        }
    }
}

#[test]
fn an_unfinished_write_leaves_the_older_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows.csv");
    std::fs::write(&path, "older").unwrap();
    let mut writer = TableWriter::create(&path).unwrap();
    writer.write(&sample()).unwrap();
    assert!(writer.write(&sample().select(|column| column.name == "power")).is_err());
    drop(writer);
    assert!(write(&folder.path().join("rows.txt"), &sample()).unwrap_err().is_bad_input());
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "older");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

fn read_column(column: Column) -> Vec<String> {
    let bytes = encode(Format::Csv, &Table::new(vec![column]).unwrap()).unwrap();
    csv::Reader::from_reader(&bytes[..]).records().map(|record| record.unwrap()[0].to_owned()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn numbers_read_back_exactly(numbers in prop::collection::vec(prop_oneof![any::<f64>(), any::<i32>().prop_map(f64::from)], 0..20)) {
        let cells = read_column(Column::numbers("x", numbers.clone()));
        prop_assert_eq!(cells.iter().map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>(), numbers);
    }

    #[test]
    fn text_reads_back_and_is_never_a_formula(text in "[-=+@ \t\r\n,;\"a(]{0,6}") {
        let cells = read_column(Column::texts("x", [Some(&text), None].into_iter().collect()));
        prop_assert_eq!(cells.iter().map(|cell| cell.trim_start_matches('\'')).collect::<Vec<_>>(), [text.as_str(), ""]);
        prop_assert!(!cells[0].trim_start().starts_with(['=', '+', '-', '@']));
    }
}
