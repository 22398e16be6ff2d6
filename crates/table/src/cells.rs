//! Arrow's many types of cell, read as the three that a table has.
//!
//! The crate `arrow-cast` does this for every pair of types, which would be a tenth of the whole build.

use std::fmt::Debug;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{
    Array, ArrowPrimitiveType, PrimitiveArray, StringArray, downcast_integer_array, downcast_run_array,
    downcast_temporal_array,
};
use arrow_buffer::{ArrowNativeType, NullBuffer, ScalarBuffer};
use arrow_schema::{DataType, TimeUnit};
use subcool_core::Millis;

use crate::{NO_TIME, Numbers, Times};

/// Numbers of any width and booleans, with NaN for an empty cell. `None` for other types.
pub fn numbers(array: &dyn Array) -> Option<Numbers> {
    let unscaled = |scale: &i8| 10_f64.powi((*scale).into());
    let values = downcast_integer_array! {
        array => each(array, |value| value as f64),
        DataType::Float64 => array.as_primitive::<Float64Type>().values().clone(),
        DataType::Float32 => each(array.as_primitive::<Float32Type>(), f64::from),
        DataType::Float16 => each(array.as_primitive::<Float16Type>(), f64::from),
        DataType::Decimal32(_, scale) => scaled(array.as_primitive::<Decimal32Type>(), unscaled(scale)),
        DataType::Decimal64(_, scale) => scaled(array.as_primitive::<Decimal64Type>(), unscaled(scale)),
        DataType::Decimal128(_, scale) => scaled(array.as_primitive::<Decimal128Type>(), unscaled(scale)),
        DataType::Decimal256(_, scale) => each(array.as_primitive::<Decimal256Type>(), |value| {
            value.to_string().parse().unwrap_or(f64::NAN) / unscaled(scale)
        }),
        DataType::Boolean => array.as_boolean().values().iter().map(f64::from).collect(),
        DataType::Null => vec![f64::NAN; array.len()].into(),
        _ => return None,
    };
    Some(filled(values, array.nulls(), f64::NAN))
}

/// Timestamps of any precision, whatever their zone, with [`NO_TIME`] for an empty cell. `None` for other types.
pub fn times(array: &dyn Array) -> Option<Times> {
    // With its unit known, each loop divides by a constant, which is several times as fast.
    fn in_millis<T: ArrowTimestampType>(array: &dyn Array) -> Times {
        each(array.as_primitive::<T>(), |count| millis(count, T::UNIT))
    }
    let values = match array.data_type() {
        DataType::Timestamp(TimeUnit::Second, _) => in_millis::<TimestampSecondType>(array),
        DataType::Timestamp(TimeUnit::Millisecond, _) => {
            array.as_primitive::<TimestampMillisecondType>().values().clone()
        }
        DataType::Timestamp(TimeUnit::Microsecond, _) => in_millis::<TimestampMicrosecondType>(array),
        DataType::Timestamp(TimeUnit::Nanosecond, _) => in_millis::<TimestampNanosecondType>(array),
        _ => return None,
    };
    Some(filled(values, array.nulls(), NO_TIME))
}

/// A count of `unit`s since 1970, rounded down to milliseconds.
#[inline]
pub fn millis(count: i64, unit: TimeUnit) -> Millis {
    match unit {
        TimeUnit::Second => count.saturating_mul(1000),
        TimeUnit::Millisecond => count,
        TimeUnit::Microsecond => count.div_euclid(1000),
        TimeUnit::Nanosecond => count.div_euclid(1_000_000),
    }
}

/// Each cell as a text file would hold it. `None` for lists, records and other types that have no such form.
pub fn strings(array: &dyn Array) -> Option<StringArray> {
    let utf8 = |bytes| str::from_utf8(bytes).ok();
    Some(match array.data_type() {
        DataType::Utf8 => array.as_string::<i32>().clone(),
        DataType::LargeUtf8 => array.as_string::<i64>().iter().collect(),
        DataType::Utf8View => array.as_string_view().iter().collect(),
        DataType::Binary => array.as_binary::<i32>().iter().map(|cell| cell.and_then(utf8)).collect(),
        DataType::LargeBinary => array.as_binary::<i64>().iter().map(|cell| cell.and_then(utf8)).collect(),
        DataType::BinaryView => array.as_binary_view().iter().map(|cell| cell.and_then(utf8)).collect(),
        DataType::Dictionary(..) | DataType::RunEndEncoded(..) => {
            let (values, places) = encoded(array)?;
            let values = strings(values)?;
            let cell = |place: usize| (place < values.len() && values.is_valid(place)).then(|| values.value(place));
            places.iter().map(|&place| cell(place as usize)).collect()
        }
        _ => {
            let cell = writer(array)?;
            (0..array.len()).map(|row| array.is_valid(row).then(|| cell(row)).flatten()).collect()
        }
    })
}

/// The distinct values of a dictionary or of runs, and each row's place among them; `u32::MAX` for none.
pub(crate) fn encoded(array: &dyn Array) -> Option<(&dyn Array, ScalarBuffer<u32>)> {
    let Some(dictionary) = array.as_any_dictionary_opt() else {
        return downcast_run_array! {
            array => Some((array.values(), (0..array.len()).map(|row| array.get_physical_index(row) as u32).collect())),
            _ => None,
        };
    };
    let keys = dictionary.keys();
    let places = downcast_integer_array! {
        keys => each(keys, |key| key.as_usize() as u32),
        _ => return None,
    };
    Some((dictionary.values(), filled(places, keys.nulls(), u32::MAX)))
}

/// Writes the cell of a row, for the types that are not text.
fn writer(array: &dyn Array) -> Option<Box<dyn Fn(usize) -> Option<String> + '_>> {
    // For floats and times `Debug` gives the usual forms: `1.0`, and ISO 8601.
    fn plain(value: impl Debug) -> String {
        format!("{value:?}")
    }
    let kind = array.data_type();
    if kind.is_temporal() {
        return Some(downcast_temporal_array! {
            array => Box::new(move |row| match kind {
                DataType::Date32 => array.value_as_date(row).map(plain),
                DataType::Time32(_) | DataType::Time64(_) => array.value_as_time(row).map(plain),
                DataType::Timestamp(_, Some(_)) => array.value_as_datetime(row).map(|it| plain(it.and_utc())),
                _ => array.value_as_datetime(row).map(plain),
            }),
            _ => return None,
        });
    }
    Some(downcast_integer_array! {
        array => Box::new(|row| Some(plain(array.value(row)))),
        DataType::Boolean => Box::new(|row| Some(plain(array.as_boolean().value(row)))),
        DataType::Float32 => Box::new(|row| Some(plain(array.as_primitive::<Float32Type>().value(row)))),
        DataType::Decimal32(..) => Box::new(|row| Some(array.as_primitive::<Decimal32Type>().value_as_string(row))),
        DataType::Decimal64(..) => Box::new(|row| Some(array.as_primitive::<Decimal64Type>().value_as_string(row))),
        DataType::Decimal128(..) => Box::new(|row| Some(array.as_primitive::<Decimal128Type>().value_as_string(row))),
        DataType::Decimal256(..) => Box::new(|row| Some(array.as_primitive::<Decimal256Type>().value_as_string(row))),
        DataType::Null => Box::new(|_| None),
        _ => {
            let numbers = numbers(array)?;
            Box::new(move |row| Some(plain(numbers[row])))
        }
    })
}

fn each<T: ArrowPrimitiveType, U: ArrowNativeType>(
    array: &PrimitiveArray<T>,
    convert: impl Fn(T::Native) -> U,
) -> ScalarBuffer<U> {
    array.values().iter().map(|&value| convert(value)).collect()
}

fn scaled<T: ArrowPrimitiveType<Native: Into<i128>>>(array: &PrimitiveArray<T>, divisor: f64) -> Numbers {
    each(array, |value| value.into() as f64 / divisor)
}

fn filled<T: ArrowNativeType>(values: ScalarBuffer<T>, nulls: Option<&NullBuffer>, missing: T) -> ScalarBuffer<T> {
    let Some(nulls) = nulls.filter(|nulls| nulls.null_count() > 0) else { return values };
    let mut filled = Vec::from(values);
    (!nulls.inner()).set_slices().for_each(|(start, end)| filled[start..end].fill(missing));
    filled.into()
}
