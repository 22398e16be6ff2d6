//! Each of Arrow's types of cell, as a table reads it.
#![cfg(test)]

use std::sync::Arc;

use arrow_array::types::{Int8Type, Int16Type};
use arrow_array::*;
use arrow_buffer::i256;
use subcool_table::{NO_TIME, cells};

fn numbers(array: impl Array) -> Vec<Option<f64>> {
    cells::numbers(&array).unwrap().iter().map(|&number| Some(number).filter(|it| !it.is_nan())).collect()
}

#[track_caller]
fn assert_texts(array: impl Array, first: &str) {
    assert_eq!(Vec::from_iter(&cells::strings(&array).unwrap()), [Some(first), None]);
}

#[test]
fn numbers_of_every_width_keep_their_values_and_their_gaps() {
    assert_eq!(numbers(Int8Array::from(vec![Some(-3), None])), [Some(-3.0), None]);
    assert_eq!(numbers(UInt64Array::from(vec![None, Some(1 << 40)])), [None, Some(1_099_511_627_776.0)]);
    assert_eq!(numbers(Float32Array::from(vec![Some(0.25), None])), [Some(0.25), None]);
    assert_eq!(numbers(BooleanArray::from(vec![Some(true), None, Some(false)])), [Some(1.0), None, Some(0.0)]);
    assert_eq!(numbers(NullArray::new(1)), [None]);
    let decimals = Decimal128Array::from(vec![Some(-1234), None]).with_precision_and_scale(9, 2).unwrap();
    assert_eq!(numbers(decimals), [Some(-12.34), None]);
    let wide = Decimal256Array::from(vec![i256::from(125)]).with_precision_and_scale(50, 1).unwrap();
    assert_eq!(numbers(wide), [Some(12.5)]);
    assert_eq!(numbers(Float64Array::from(vec![None, Some(1.0), None, Some(2.0)]).slice(1, 2)), [Some(1.0), None]);
    assert!(cells::numbers(&StringArray::from(vec!["1"])).is_none());
}

#[test]
fn times_of_every_precision_round_down_to_milliseconds() {
    let times = |array: &dyn Array| cells::times(array).unwrap().to_vec();
    assert_eq!(times(&TimestampSecondArray::from(vec![Some(2), None])), [2000, NO_TIME]);
    assert_eq!(times(&TimestampMicrosecondArray::from(vec![1999, -1]).with_timezone("Asia/Tokyo")), [1, -1]);
    assert_eq!(times(&TimestampNanosecondArray::from(vec![3_999_999])), [3]);
}

#[test]
fn other_cells_read_as_a_text_file_would_hold_them() {
    assert_texts(LargeStringArray::from(vec![Some("On"), None]), "On");
    assert_texts(StringViewArray::from(vec![Some("On"), None]), "On");
    assert_texts(BinaryArray::from_vec(vec![b"On", b"\xff"]), "On");
    assert_texts(Int32Array::from(vec![Some(7), None]), "7");
    assert_texts(Float64Array::from(vec![Some(7.0), None]), "7.0");
    assert_texts(BooleanArray::from(vec![Some(true), None]), "true");
    assert_texts(Date32Array::from(vec![Some(20_647), None]), "2026-07-13");
    assert_texts(Time64MicrosecondArray::from(vec![Some(61_000_000), None]), "00:01:01");
    let stamps = TimestampSecondArray::from(vec![Some(1_783_900_860), None]);
    assert_texts(stamps.clone(), "2026-07-13T00:01:00");
    assert_texts(stamps.with_timezone("Europe/Berlin"), "2026-07-13T00:01:00Z");
    assert_texts(DictionaryArray::<Int8Type>::from_iter([Some("rtu-1"), None]), "rtu-1");
    assert_texts(
        DictionaryArray::new(Int8Array::from(vec![0, 1]), Arc::new(Int64Array::from(vec![Some(4), None]))),
        "4",
    );
    assert_texts(RunArray::<Int16Type>::from_iter([Some("a"), Some("b"), Some("b"), None]).slice(2, 2), "b");
    assert!(cells::strings(&ListArray::from_iter_primitive::<Int8Type, _, _>([Some([Some(1)])])).is_none());
}
