#![cfg(test)]

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int32Array, NullArray, RecordBatch, StringArray, TimestampSecondArray};
use arrow_ipc::CompressionType;
use arrow_ipc::writer::{IpcWriteOptions, StreamWriter};
use arrow_schema::{DataType, Field, Schema};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use subcool_core::Result;
use subcool_hvac::{Equipment, EquipmentKind, Refrigerant, Role};
use subcool_table::{Column, NO_TIME, Table};

type Row = (Option<i32>, Option<i16>, Option<String>);

fn table_of(rows: &[Row]) -> Table {
    let equipment = Equipment { kind: Some(EquipmentKind::Vrf), refrigerant: Some(Refrigerant::R32), metering: None };
    let columns = vec![
        Column::time(rows.iter().map(|row| row.0.map_or(NO_TIME, i64::from)).collect::<Vec<_>>()),
        Column::numbers("power", rows.iter().map(|row| row.1.map_or(f64::NAN, f64::from)).collect::<Vec<_>>()),
        Column::texts("label", rows.iter().map(|row| row.2.as_ref()).collect()),
    ];
    Table::new(columns).unwrap().with_equipment(equipment)
}

fn receive(batch: &RecordBatch, compression: Option<CompressionType>) -> Result<Table> {
    let options = IpcWriteOptions::default().try_with_compression(compression).unwrap();
    let mut writer = StreamWriter::try_new_with_options(Vec::new(), &batch.schema(), options).unwrap();
    writer.write(batch).unwrap();
    Table::from_ipc(writer.into_inner().unwrap().into())
}

fn one_reading(metadata: [(&str, &str); 2]) -> RecordBatch {
    let metadata: HashMap<_, _> = metadata.map(|(key, value)| (key.to_owned(), value.to_owned())).into();
    let schema = Schema::new(vec![Field::new("AI-3", DataType::Int32, true).with_metadata(metadata)]);
    RecordBatch::try_new(Arc::new(schema), vec![Arc::new(Int32Array::from(vec![7]))]).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_table_cut_anywhere_survives_the_wire(rows: Vec<Row>, cut: prop::sample::Index) {
        let table = table_of(&rows);
        let cut = cut.index(rows.len() + 1);
        let parts = [0..cut, cut..rows.len()].map(|range| Table::from_ipc(table.slice(range).to_ipc()).unwrap());
        prop_assert_eq!(Table::concat(&parts).unwrap(), table);
    }

    #[test]
    fn damaged_bytes_give_a_table_or_bad_input(at: prop::sample::Index, byte: u8) {
        let mut bytes = table_of(&[(Some(1), Some(2), Some("leak".into()))]).to_ipc().to_vec();
        let at = at.index(bytes.len());
        bytes[at] = byte;
        prop_assert!(Table::from_ipc(bytes.into()).err().is_none_or(|error| error.is_bad_input()));
    }
}

#[test]
fn a_large_table_travels_in_small_chunks() {
    let table = table_of(&vec![(Some(1), Some(2), Some("leak".into())); 200_000]);
    let chunks: Vec<_> = table.chunks().collect();
    assert!(chunks.len() > 1 && chunks.iter().all(|chunk| chunk.to_ipc().len() < 2 << 20));
    assert_eq!(Table::concat(&chunks).unwrap(), table);
}

#[test]
fn metadata_gives_a_column_its_role() {
    let table = receive(&one_reading([("role", "suction_temp"), ("unit", "°C")]), None).unwrap();
    assert_eq!(table.role(Role::SuctionTemp).unwrap().to_vec(), [7.0]);
}

#[test]
fn a_foreign_unit_is_refused_and_not_misread() {
    let error = receive(&one_reading([("role", "suction_temp"), ("unit", "°F")]), None).unwrap_err();
    assert_eq!(error.to_string(), "column `AI-3`: suction_temp must be sent in °C, not in °F");
}

#[test]
fn times_of_any_resolution_become_milliseconds_and_text_times_are_refused() {
    let times = |array: ArrayRef| receive(&RecordBatch::try_from_iter([("time", array)]).unwrap(), None);
    assert_eq!(times(Arc::new(TimestampSecondArray::from(vec![3]))).unwrap().time().unwrap().to_vec(), [3000]);
    assert!(times(Arc::new(StringArray::from(vec!["noon"]))).unwrap_err().to_string().contains("must be a timestamp"));
}

#[test]
fn streams_that_would_expand_without_bound_are_refused() {
    let compressed = receive(&one_reading([("role", "power"), ("unit", "kW")]), Some(CompressionType::ZSTD));
    assert!(compressed.unwrap_err().to_string().contains("compressed"));
    let nulls = RecordBatch::try_from_iter([("x", Arc::new(NullArray::new(1 << 30)) as ArrayRef)]).unwrap();
    assert!(receive(&nulls, None).unwrap_err().to_string().contains("at most"));
}

#[test]
fn parts_with_other_columns_do_not_stack() {
    let table = table_of(&[(Some(1), Some(2), None)]);
    let narrow = table.select(|column| column.name != "power");
    for parts in [[table.clone(), narrow.clone()], [narrow, table]] {
        assert!(Table::concat(&parts).unwrap_err().to_string().contains("`power`"));
    }
}
