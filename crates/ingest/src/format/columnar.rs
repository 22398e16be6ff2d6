//! Parquet, and Arrow's record batches.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, RecordBatch, StringArray};
use arrow_schema::{DataType, FieldRef};
use itertools::Itertools;
use parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::basic::Type;
use parquet::file::metadata::ParquetStatisticsPolicy::SkipAll;
use parquet::file::reader::ChunkReader;
use subcool_core::{Error, Result};
use subcool_hvac::Equipment;
use subcool_table::{NO_TIME, cells};

use super::rows::{push_reading, push_text};
use super::{Source, damaged};
use crate::content::{Content, Opened};
use crate::grid::{Cells, Grid};
use crate::layout::{Layout, Use};
use crate::limits;
use crate::look::Look;
use crate::meaning::Heading;
use crate::options::DecimalMark;
use crate::report::no_rows;
use crate::rules::Rules;
use crate::spelling::Stamp;

const CELLS_PER_BLOCK: usize = 1 << 20;
const LOOK_ROWS: usize = 30;

pub(super) fn open_parquet(content: &Content, rules: &Rules) -> Result<Source> {
    match content.open()? {
        Opened::Memory(bytes) => open_parquet_file(bytes, rules),
        Opened::File(file) => open_parquet_file(file, rules),
    }
}

fn open_parquet_file(file: impl ChunkReader + 'static, rules: &Rules) -> Result<Source> {
    let options = ArrowReaderOptions::new().with_column_stats_policy(SkipAll).with_size_stats_policy(SkipAll);
    let builder = ParquetRecordBatchReaderBuilder::try_new_with_options(file, options).map_err(damaged)?;
    let columns = builder.parquet_schema().num_columns().max(1);
    limits::check(columns, limits::COLUMNS, "columns")?;
    let groups = builder.metadata().row_groups().iter();
    let cells =
        groups.fold(0_u64, |sum, group| sum.saturating_add((group.num_rows() as u64).saturating_mul(columns as u64)));
    limits::check(cells.saturating_mul(8), limits::FILE_BYTES, "bytes, once unpacked")?;
    // Spark and Hive write instants in this type, which cannot say so.
    let int96 = builder.parquet_schema().columns().iter().filter(|column| column.physical_type() == Type::INT96);
    let instants = int96.map(|column| column.name().to_owned()).collect_vec();
    // The reader's batches lack the file's own metadata, which names the equipment.
    let metadata = builder.schema().metadata().clone();
    let restore = move |batch: RecordBatch| {
        let schema = batch.schema_ref().as_ref().clone().with_metadata(metadata.clone());
        batch.with_schema(Arc::new(schema))
    };
    let batches = builder.with_batch_size(CELLS_PER_BLOCK / columns).build().map_err(damaged)?;
    open(batches.map(move |batch| batch.and_then(&restore).map_err(damaged)), &instants, rules)
}

/// The timestamps in the columns named in `instants` are in UTC, whether or not their type names a zone.
pub(super) fn open(
    mut batches: impl Iterator<Item = Result<RecordBatch>> + Send + 'static,
    instants: &[String],
    rules: &Rules,
) -> Result<Source> {
    let first = batches.find(|batch| !batch.as_ref().is_ok_and(|batch| batch.num_rows() == 0));
    let first = first.ok_or_else(|| no_rows("the file has no rows"))??;
    let schema = first.schema();
    limits::check(schema.fields().len(), limits::COLUMNS, "columns")?;
    let looks = first.columns().iter().map(look).collect_vec();
    let layout = Arc::new(Layout::new(schema.fields().iter().map(heading), &looks, rules)?);
    let is_utc = layout.time.is_some_and(|time| instants.contains(schema.field(time).name()));
    let equipment = Equipment {
        kind: schema.metadata().get("kind").and_then(|kind| kind.parse().ok()),
        refrigerant: schema.metadata().get("refrigerant").and_then(|name| name.parse().ok()),
        metering: schema.metadata().get("metering").and_then(|name| name.parse().ok()),
    };
    let (shared, mut rows_before) = (Arc::clone(&layout), 0);
    let blocks = std::iter::once(Ok(first)).chain(batches).map(move |batch| {
        let mut grid = to_grid(batch?, &shared, is_utc)?;
        grid.lines.set(0, rows_before + 1);
        rows_before += grid.rows;
        Ok(grid)
    });
    Ok(Source { equipment, ..Source::new(layout, blocks) })
}

fn heading(field: &FieldRef) -> Heading {
    let stated = |keys: &[&str]| {
        field
            .metadata()
            .iter()
            .find(|(key, _)| keys.iter().any(|it| it.eq_ignore_ascii_case(key)))
            .map(|it| it.1.trim())
    };
    Heading {
        text: field.name().trim().to_owned(),
        point: stated(&["role"]).and_then(|name| name.parse().ok()),
        unit: stated(&["unit", "units", "unit_of_measurement"]).map(str::to_owned),
    }
}

fn look(array: &ArrayRef) -> Look {
    match array.data_type() {
        _ if array.logical_null_count() == array.len() => Look::Empty,
        DataType::Timestamp(_, Some(_)) => Look::DateAndTime,
        _ if let Some(first) = cells::numbers(&array.slice(0, 1)) => Look::of_number(first[0]),
        _ => cells::strings(&array.slice(0, array.len().min(LOOK_ROWS)))
            .map_or(Look::Nothing, |cells| Look::of(&cells.iter().flatten().filter(|it| !it.is_empty()).collect_vec())),
    }
}

fn to_grid(batch: RecordBatch, layout: &Layout, is_utc: bool) -> Result<Grid> {
    let mut grid = Grid::new(layout.uses.len());
    grid.rows = batch.num_rows();
    if let Some(time) = layout.time {
        grid.stamps = stamps(batch.column(time), layout.time_of_day.map(|column| batch.column(column)), is_utc)?;
    }
    for ((cells, used), array) in grid.columns.iter_mut().zip(&layout.uses).zip(batch.into_parts().1) {
        match used {
            Use::Sensor => *cells = readings(array)?,
            Use::Text => texts(&array)?
                .iter()
                .enumerate()
                .for_each(|(row, text)| push_text(cells, row, text.unwrap_or_default())),
            Use::Unread => {}
        }
    }
    Ok(grid)
}

fn stamps(array: &ArrayRef, time_of_day: Option<&ArrayRef>, is_utc: bool) -> Result<Vec<Stamp>> {
    Ok(match time_of_day {
        None if let Some(times) = cells::times(array) => {
            let is_instant = is_utc || matches!(array.data_type(), DataType::Timestamp(_, Some(_)));
            let stamp = |&time| match time {
                NO_TIME => Stamp::Unreadable,
                _ if is_instant => Stamp::Instant(time),
                _ => Stamp::Wall(time),
            };
            times.iter().map(stamp).collect()
        }
        None if let Some(numbers) = cells::numbers(array) => {
            let stamp = |&number: &f64| if number.is_finite() { Stamp::Number(number) } else { Stamp::Unreadable };
            numbers.iter().map(stamp).collect()
        }
        None => texts(array)?.iter().map(|text| Stamp::parse(text.unwrap_or_default().as_bytes())).collect(),
        Some(time_of_day) => {
            let (dates, times) = (texts(array)?, texts(time_of_day)?);
            let cells =
                dates.iter().zip(&times).map(|(date, time)| (date.unwrap_or_default(), time.unwrap_or_default()));
            cells.map(|(date, time)| Stamp::parse_pair(date.as_bytes(), time.as_bytes())).collect()
        }
    })
}

fn readings(array: ArrayRef) -> Result<Cells> {
    let mut cells = Cells::default();
    if let Some(numbers) = cells::numbers(&array) {
        // With no other owner, the decoder's memory is taken over and not copied.
        drop(array);
        cells.numbers = numbers.into();
    } else {
        for text in &texts(&array)? {
            push_reading(&mut cells, text.unwrap_or_default().as_bytes(), Some(DecimalMark::Point));
        }
    }
    Ok(cells)
}

fn texts(array: &ArrayRef) -> Result<StringArray> {
    cells::strings(array).ok_or_else(|| Error::invalid(format!("cells of the type {} have no text", array.data_type())))
}
