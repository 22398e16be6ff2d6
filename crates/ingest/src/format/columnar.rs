//! Parquet and Arrow IPC.

use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, TimestampMillisecondType};
use arrow_array::{Array, ArrayRef, RecordBatch, StringArray};
use arrow_buffer::Buffer;
use arrow_cast::cast;
use arrow_ipc::reader::StreamDecoder;
use arrow_schema::{DataType, TimeUnit};
use itertools::Itertools;
use parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};
use parquet::file::metadata::ParquetStatisticsPolicy::SkipAll;
use parquet::file::reader::ChunkReader;
use subcool_core::{Error, Result};
use subcool_hvac::Equipment;

use super::rows::{push_reading, push_text};
use super::{Source, damaged};
use crate::content::{Content, Opened};
use crate::grid::{Cells, Grid};
use crate::layout::{Layout, Look, Use};
use crate::time::Stamp;
use crate::{DecimalMark, ReadOptions, limits};

const CELLS_PER_BLOCK: usize = 1 << 20;
const LOOK_ROWS: usize = 30;

pub(super) fn open_parquet(content: &Content, options: &ReadOptions) -> Result<Source> {
    let batches = match content.open()? {
        Opened::Memory(bytes) => parquet_batches(bytes),
        Opened::File(file) => parquet_batches(file),
    };
    open(batches?.map(|batch| batch.map_err(damaged)), options)
}

fn parquet_batches(file: impl ChunkReader + 'static) -> Result<ParquetRecordBatchReader> {
    let options = ArrowReaderOptions::new().with_column_stats_policy(SkipAll).with_size_stats_policy(SkipAll);
    let builder = ParquetRecordBatchReaderBuilder::try_new_with_options(file, options).map_err(damaged)?;
    let columns = builder.parquet_schema().num_columns().max(1);
    limits::check(columns, limits::COLUMNS, "columns")?;
    let groups = builder.metadata().row_groups().iter();
    let cells =
        groups.fold(0_u64, |sum, group| sum.saturating_add((group.num_rows() as u64).saturating_mul(columns as u64)));
    limits::check(cells.saturating_mul(8), limits::FILE_BYTES, "bytes, once unpacked")?;
    builder.with_batch_size(CELLS_PER_BLOCK / columns).build().map_err(damaged)
}

/// Reads the stream format, and the file format, which is a stream between a mark and a footer.
pub(super) fn open_ipc(content: &Content, options: &ReadOptions) -> Result<Source> {
    let limit = limits::expanded_bytes(content.size()?);
    let mut file = BufReader::new(content.reader()?);
    let start = file.fill_buf()?.windows(4).position(|bytes| bytes == [0xff; 4]);
    file.consume(start.ok_or_else(|| damaged("it has no schema"))?);
    let mut decoder = StreamDecoder::new();
    let mut next_batch = move || {
        while let Some(mut message) = next_message(&mut file, limit)? {
            if let Some(batch) = decoder.decode(&mut message).map_err(damaged)? {
                return Ok(Some(batch));
            }
        }
        Ok(None)
    };
    open(std::iter::from_fn(move || next_batch().transpose()), options)
}

/// One IPC message, checked so that the decoder allocates nothing on the word of a length alone.
fn next_message(file: &mut impl BufRead, limit: u64) -> Result<Option<Buffer>> {
    if file.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let mut extend = |bytes: &mut Vec<u8>, count: u64| match file.take(count).read_to_end(bytes)? as u64 == count {
        true => Ok(()),
        false => Err(damaged("it ends inside a message")),
    };
    let mut header = Vec::new();
    extend(&mut header, 8)?;
    let length = u32::from_le_bytes([header[4], header[5], header[6], header[7]]);
    if length == 0 {
        return Ok(None);
    }
    extend(&mut header, length.into())?;
    let message = arrow_ipc::root_as_message(&header[8..]).map_err(damaged)?;
    let mut bytes = header.clone();
    extend(&mut bytes, message.bodyLength() as u64)?;
    let dictionary = message.header_as_dictionary_batch().and_then(|dictionary| dictionary.data());
    if let Some(batch) = message.header_as_record_batch().or(dictionary) {
        let cell_bytes = batch.nodes().into_iter().flatten().map(|node| (node.length() as u64).saturating_mul(8));
        // A compressed buffer starts with its size once unpacked.
        let buffers =
            batch.buffers().into_iter().flatten().filter(|it| batch.compression().is_some() && it.length() > 0);
        let unpacked =
            buffers.filter_map(|buffer| bytes[header.len()..].get(buffer.offset() as usize..)?.first_chunk());
        let unpacked = unpacked.map(|size| i64::from_le_bytes(*size).max(0) as u64);
        limits::check(cell_bytes.chain(unpacked).fold(0, u64::saturating_add), limit, "bytes, once unpacked")?;
    }
    Ok(Some(Buffer::from_vec(bytes)))
}

fn open(
    mut batches: impl Iterator<Item = Result<RecordBatch>> + Send + 'static,
    options: &ReadOptions,
) -> Result<Source> {
    let first = batches.next().ok_or_else(|| Error::invalid("the file has no rows"))??;
    let schema = first.schema();
    limits::check(schema.fields().len(), limits::COLUMNS, "columns")?;
    let headers = schema.fields().iter().map(|field| field.name().trim().to_owned()).collect();
    let layout = Layout::new(headers, &first.columns().iter().map(look).collect_vec(), options)?;
    let equipment = Equipment {
        kind: schema.metadata().get("kind").and_then(|kind| kind.parse().ok()),
        refrigerant: schema.metadata().get("refrigerant").and_then(|name| name.parse().ok()),
        metering: schema.metadata().get("metering").and_then(|name| name.parse().ok()),
    };
    let (shared, mut rows_before) = (layout.clone(), 0);
    let blocks = std::iter::once(Ok(first)).chain(batches).map(move |batch| {
        let mut grid = to_grid(&batch?, &shared)?;
        grid.set_line(0, rows_before + 1);
        rows_before += grid.rows;
        Ok(grid)
    });
    Ok(Source { equipment, ..Source::new(layout, blocks) })
}

fn holds_numbers(array: &ArrayRef) -> bool {
    array.data_type().is_numeric() || matches!(array.data_type(), DataType::Boolean | DataType::Null)
}

fn look(array: &ArrayRef) -> Look {
    match array.data_type() {
        _ if holds_numbers(array) => Look::Numbers,
        DataType::Timestamp(_, Some(_)) => Look::DateAndTime,
        _ => texts(&array.slice(0, array.len().min(LOOK_ROWS)))
            .map_or(Look::Nothing, |cells| Look::of(&cells.iter().flatten().collect_vec())),
    }
}

fn to_grid(batch: &RecordBatch, layout: &Layout) -> Result<Grid> {
    let mut grid = Grid::new(layout.uses.len());
    grid.rows = batch.num_rows();
    if let Some(time) = layout.time {
        grid.stamps = stamps(batch.column(time), layout.time_of_day.map(|column| batch.column(column)))?;
    }
    for ((cells, used), array) in grid.columns.iter_mut().zip(&layout.uses).zip(batch.columns()) {
        match used {
            Use::Sensor => *cells = readings(array)?,
            Use::Text => {
                texts(array)?.iter().enumerate().for_each(|(row, text)| push_text(cells, row, text.unwrap_or_default()))
            }
            Use::Unread => {}
        }
    }
    Ok(grid)
}

fn stamps(array: &ArrayRef, time_of_day: Option<&ArrayRef>) -> Result<Vec<Stamp>> {
    Ok(match (array.data_type(), time_of_day) {
        (DataType::Timestamp(_, zone), None) => {
            let times = convert(array, &DataType::Timestamp(TimeUnit::Millisecond, zone.clone()))?;
            let stamp = |time| if zone.is_some() { Stamp::Instant(time) } else { Stamp::on_wall(time) };
            times
                .as_primitive::<TimestampMillisecondType>()
                .iter()
                .map(|time| time.map_or(Stamp::Unreadable, stamp))
                .collect()
        }
        (_, None) if holds_numbers(array) => {
            let stamp = |number: f64| if number.is_finite() { Stamp::Number(number) } else { Stamp::Unreadable };
            numbers(array)?.into_iter().map(stamp).collect()
        }
        (_, None) => texts(array)?.iter().map(|text| Stamp::parse(text.unwrap_or_default().as_bytes())).collect(),
        (_, Some(time_of_day)) => {
            let (dates, times) = (texts(array)?, texts(time_of_day)?);
            let cells =
                dates.iter().zip(&times).map(|(date, time)| (date.unwrap_or_default(), time.unwrap_or_default()));
            cells.map(|(date, time)| Stamp::parse_pair(date.as_bytes(), time.as_bytes())).collect()
        }
    })
}

fn readings(array: &ArrayRef) -> Result<Cells> {
    let mut cells = Cells::default();
    if holds_numbers(array) {
        cells.numbers = numbers(array)?;
    } else {
        for text in &texts(array)? {
            push_reading(&mut cells, text.unwrap_or_default().as_bytes(), Some(DecimalMark::Point));
        }
    }
    Ok(cells)
}

fn numbers(array: &ArrayRef) -> Result<Vec<f64>> {
    let numbers = convert(array, &DataType::Float64)?;
    let numbers = numbers.as_primitive::<Float64Type>();
    Ok(match numbers.null_count() {
        0 => numbers.values().to_vec(),
        _ => numbers.iter().map(|number| number.unwrap_or(f64::NAN)).collect(),
    })
}

fn texts(array: &ArrayRef) -> Result<StringArray> {
    Ok(convert(array, &DataType::Utf8)?.as_string::<i32>().clone())
}

fn convert(array: &ArrayRef, to: &DataType) -> Result<ArrayRef> {
    if array.data_type() == to { Ok(Arc::clone(array)) } else { cast(array, to).map_err(Error::invalid) }
}
