//! Conversion between tables and Arrow record batches.

use std::collections::HashMap;
use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use arrow_array::{
    Array, ArrayRef, DictionaryArray, Float64Array, Int32Array, RecordBatch, RecordBatchOptions, StringArray,
    TimestampMillisecondArray,
};
use arrow_buffer::{BooleanBuffer, NullBuffer, ScalarBuffer};
use arrow_schema::{Field, Schema};
use strum::VariantArray;
use subcool_core::{Error, Result};
use subcool_hvac::{Equipment, Point, Role};
use subcool_numerics::count;

use crate::{Column, NO_TIME, TIME, Table, Texts, Values, cells};

const ROLE: &str = "role";
const UNIT: &str = "unit";
const METERING: &str = "metering";
const KIND: &str = "kind";
const REFRIGERANT: &str = "refrigerant";

impl Table {
    /// The table as Arrow, with empty cells as nulls, roles and units in field metadata, and the equipment in
    /// schema metadata.
    pub fn to_record_batch(&self) -> RecordBatch {
        let arrays: Vec<_> = self.columns().iter().map(|column| to_array(&column.values)).collect();
        let fields = self.columns().iter().zip(&arrays).map(|(column, array)| {
            let role = column.point().map(|point| point.to_string());
            let unit = Some(column.unit.clone()).filter(|unit| !unit.is_empty());
            Field::new(&column.name, array.data_type().clone(), true)
                .with_metadata(metadata([(ROLE, role), (UNIT, unit)]))
        });
        let Equipment { kind, refrigerant, metering } = self.equipment();
        let equipment = [
            (KIND, kind.map(|it| it.to_string())),
            (REFRIGERANT, refrigerant.map(|it| it.to_string())),
            (METERING, metering.map(|it| it.to_string())),
        ];
        let schema = Schema::new_with_metadata(fields.collect::<Vec<_>>(), metadata(equipment));
        let options = RecordBatchOptions::new().with_row_count(Some(self.rows()));
        RecordBatch::try_new_with_options(Arc::new(schema), arrays, &options).expect("columns have equal lengths")
    }

    /// Reads numbers, booleans, timestamps and strings of any width. A field's `role` metadata renames it.
    pub fn from_record_batch(batch: &RecordBatch) -> Result<Self> {
        let schema = batch.schema_ref();
        let columns = schema.fields().iter().zip(batch.columns()).map(|(field, array)| {
            to_column(field, array).map_err(|error| error.about(format_args!("column `{}`", field.name())))
        });
        let equipment = Equipment {
            kind: one_of(KIND, schema.metadata().get(KIND))?,
            refrigerant: one_of(REFRIGERANT, schema.metadata().get(REFRIGERANT))?,
            metering: one_of(METERING, schema.metadata().get(METERING))?,
        };
        Ok(Self::new(columns.collect::<Result<_>>()?)?.with_equipment(equipment))
    }
}

fn metadata<const N: usize>(entries: [(&str, Option<String>); N]) -> HashMap<String, String> {
    entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}

fn one_of<T: FromStr + VariantArray + Display>(key: &str, text: Option<&String>) -> Result<Option<T>> {
    let refuse = |text| {
        let valid: Vec<_> = T::VARIANTS.iter().map(T::to_string).collect();
        Error::invalid(format!("the {key} `{text}` is not one of {}", valid.join(", ")))
    };
    text.map(|text| text.parse().map_err(|_| refuse(text))).transpose()
}

fn to_array(values: &Values) -> ArrayRef {
    match values {
        Values::Numbers(numbers) => Arc::new(Float64Array::new(numbers.clone(), nulls(numbers, f64::is_nan))),
        Values::Times(times) => {
            let array = TimestampMillisecondArray::new(times.clone(), nulls(times, |time| time == NO_TIME));
            Arc::new(array.with_timezone("UTC"))
        }
        Values::Texts(texts) => {
            // A slice shares its parent's names, most of which it may not use.
            let texts = Texts::concat([texts]);
            let keys = texts.codes().iter().map(|&code| code.cast_signed().max(0)).collect();
            let keys = Int32Array::new(keys, nulls(texts.codes(), |code| code == Texts::MISSING));
            Arc::new(DictionaryArray::new(keys, Arc::new(StringArray::from_iter_values(texts.names()))))
        }
    }
}

fn nulls<T: Copy>(values: &[T], is_missing: impl Fn(T) -> bool) -> Option<NullBuffer> {
    // Most columns have no empty cell.
    let any_missing = count(values, &is_missing) > 0;
    any_missing.then(|| BooleanBuffer::collect_bool(values.len(), |row| !is_missing(values[row])).into())
}

fn to_column(field: &Field, array: &ArrayRef) -> Result<Column> {
    let (name, kind) = (field.name(), array.data_type());
    if let Some(times) = cells::times(array) {
        Ok(Column::times(name, times))
    } else if name == TIME {
        Err(Error::invalid(format!("it must be a timestamp, not {kind}")))
    } else if let Some(numbers) = cells::numbers(array) {
        to_sensor(field, numbers)
    } else if let Some(texts) = to_texts(array) {
        Ok(Column::texts(name, texts))
    } else {
        Err(Error::invalid(format!("its type {kind} is not a number, timestamp or string")))
    }
}

fn to_sensor(field: &Field, numbers: ScalarBuffer<f64>) -> Result<Column> {
    let stated = field.metadata().get(ROLE);
    if stated.is_some_and(|name| name.parse::<Point>().is_err()) {
        one_of::<Role>(ROLE, stated)?;
    }
    let column = Column::numbers(stated.unwrap_or(field.name()), numbers);
    match field.metadata().get(UNIT) {
        Some(unit) if column.unit.is_empty() => Ok(column.with_unit(unit)),
        Some(unit) if *unit != column.unit => {
            Err(Error::invalid(format!("{} must be sent in {}, not in {unit}", column.name, column.unit)))
        }
        _ => Ok(column),
    }
}

fn to_texts(array: &dyn Array) -> Option<Texts> {
    if array.data_type().is_string() {
        return Some(cells::strings(array)?.iter().collect());
    }
    let (names, places) = cells::encoded(array)?;
    let names = to_texts(names)?;
    let code = |&place: &u32| names.codes().get(place as usize).copied().unwrap_or(Texts::MISSING);
    Some(names.with_codes(places.iter().map(code).collect()))
}
