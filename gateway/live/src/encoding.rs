//! Readings as Parquet: one in each row, sorted by unit, so that a unit's can be read without the others.

use std::io::Cursor;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::builder::{Float64Builder, StringDictionaryBuilder, TimestampMillisecondBuilder};
use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int32Type, TimestampMillisecondType};
use arrow_array::{ArrayRef, RecordBatch, StringArray};
use bytes::Bytes;
use itertools::Itertools;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::basic::{Compression, Encoding};
use parquet::errors::ParquetError;
use parquet::file::metadata::{KeyValue, ParquetMetaDataReader};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::reader::{ChunkReader, Length};
use subcool_ingest::{Sample, Samples};

use crate::batch::{Units, entry};

type Result<T> = std::result::Result<T, ParquetError>;

/// A row group ends with the unit that takes it past this many rows.
const ROW_GROUP_ROWS: usize = 1 << 15;

/// The footer's key for the units of each row group, as JSON.
const UNITS_KEY: &str = "subcool.units";

pub(crate) fn encode(units: &Units) -> Result<Vec<u8>> {
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
        .set_max_row_group_row_count(None)
        .set_column_dictionary_enabled("time".into(), false)
        .set_column_encoding("time".into(), Encoding::DELTA_BINARY_PACKED);
    let mut writer = ArrowWriter::try_new(Vec::new(), record_batch(&[])?.schema(), Some(properties.build()))?;
    let (mut rest, mut index) = (units.0.iter().peekable(), Vec::new());
    while rest.peek().is_some() {
        let mut rows = 0;
        let has_room = |(_, samples): &(_, &Samples)| {
            rows += samples.values().map(Vec::len).sum::<usize>();
            rows < ROW_GROUP_ROWS
        };
        let group = rest.by_ref().take_while_inclusive(has_room).collect_vec();
        writer.write(&record_batch(&group)?)?;
        writer.flush()?;
        index.push(group.into_iter().map(|(unit, _)| unit.as_str()).collect_vec());
    }
    writer.append_key_value_metadata(KeyValue::new(UNITS_KEY.to_owned(), serde_json::json!(index).to_string()));
    writer.into_inner()
}

fn record_batch(units: &[(&String, &Samples)]) -> Result<RecordBatch> {
    let [mut unit_names, mut points, mut words] = [(); 3].map(|()| StringDictionaryBuilder::<Int32Type>::new());
    let (mut times, mut numbers) = (TimestampMillisecondBuilder::new().with_timezone("UTC"), Float64Builder::new());
    for (unit, (point, samples)) in units.iter().flat_map(|(unit, all)| all.iter().map(move |it| (unit, it))) {
        unit_names.append_n(unit, samples.len())?;
        points.append_n(point, samples.len())?;
        for Sample { time, number, word } in samples {
            times.append_value(*time);
            numbers.append_option(Some(*number).filter(|number| !number.is_nan()));
            words.append_option(word.as_deref());
        }
    }
    let columns: [(_, ArrayRef, _); 5] = [
        ("time", Arc::new(times.finish()), false),
        ("unit", Arc::new(unit_names.finish()), false),
        ("point", Arc::new(points.finish()), false),
        ("value", Arc::new(numbers.finish()), true),
        ("text", Arc::new(words.finish()), true),
    ];
    Ok(RecordBatch::try_from_iter_with_nullable(columns)?)
}

/// What an object's end says of the rest.
#[derive(Debug)]
pub(crate) struct Footer {
    metadata: ArrowReaderMetadata,
    /// The units of each row group; rising.
    units: Vec<Vec<String>>,
}

impl Footer {
    /// Fails with `NeedMoreData` if `tail`, the end of an object of `size` bytes, is too short.
    pub(crate) fn decode(tail: &Bytes, size: u64) -> Result<Self> {
        let mut reader = ParquetMetaDataReader::new();
        reader.try_parse_sized(tail, size)?;
        let metadata = reader.finish()?;
        let index = metadata.file_metadata().key_value_metadata().into_iter().flatten().find(|it| it.key == UNITS_KEY);
        let units: Option<Vec<_>> = index.and_then(|index| serde_json::from_str(index.value.as_ref()?).ok());
        let units = units.filter(|units| units.len() == metadata.num_row_groups()).ok_or_else(foreign)?;
        Ok(Self { units, metadata: ArrowReaderMetadata::try_new(Arc::new(metadata), ArrowReaderOptions::new())? })
    }

    pub(crate) fn units(&self) -> impl Iterator<Item = &String> {
        self.units.iter().flatten()
    }

    pub(crate) fn row_groups(&self) -> Range<usize> {
        0..self.units.len()
    }

    pub(crate) fn row_group_of(&self, unit: &str) -> Option<usize> {
        self.units.iter().position(|units| units.binary_search_by(|own| own.as_str().cmp(unit)).is_ok())
    }

    pub(crate) fn bytes_of(&self, row_group: usize) -> Range<u64> {
        let columns = self.metadata.metadata().row_group(row_group).columns().iter().map(|column| column.byte_range());
        let ends = columns.flat_map(|(start, length)| [start, start.saturating_add(length)]);
        ends.minmax().into_option().map_or(0..0, |(start, end)| start..end)
    }

    /// `bytes` are those of the row group alone.
    pub(crate) fn decode_row_group(&self, row_group: usize, bytes: Bytes) -> Result<Units> {
        let window = Window { start: self.bytes_of(row_group).start, bytes };
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(window, self.metadata.clone());
        let mut units = Units::default();
        for batch in builder.with_row_groups(vec![row_group]).with_batch_size(2 * ROW_GROUP_ROWS).build()? {
            append(&batch?, &mut units).ok_or_else(foreign)?;
        }
        Ok(units)
    }
}

fn append(batch: &RecordBatch, units: &mut Units) -> Option<()> {
    let names =
        |column: &str| batch.column_by_name(column)?.as_dictionary_opt::<Int32Type>()?.downcast_dict::<StringArray>();
    let (unit_names, points) = (names("unit")?, names("point")?);
    let times = batch.column_by_name("time")?.as_primitive_opt::<TimestampMillisecondType>()?.values();
    let numbers = batch.column_by_name("value")?.as_primitive_opt::<Float64Type>()?;
    let sample = |((&time, number), word): ((_, Option<f64>), Option<&str>)| Sample {
        time,
        number: number.unwrap_or(f64::NAN),
        word: word.map(Into::into),
    };
    let mut samples = times.iter().zip(numbers).zip(names("text")?).map(sample);
    for (count, (unit, point)) in unit_names.keys().values().iter().zip(points.keys().values()).dedup_with_count() {
        let (unit, point) = (unit_names.values().value(*unit as usize), points.values().value(*point as usize));
        entry(entry(&mut units.0, unit), point).extend(samples.by_ref().take(count));
    }
    Some(())
}

fn foreign() -> ParquetError {
    ParquetError::General("it was not written by Subcool".to_owned())
}

/// Part of an object, which answers to positions in the whole.
struct Window {
    start: u64,
    bytes: Bytes,
}

impl Window {
    fn from(&self, position: u64) -> Result<Bytes> {
        let inside = position.checked_sub(self.start).filter(|&at| at <= self.bytes.len() as u64);
        inside.map(|at| self.bytes.slice(at as usize..)).ok_or_else(foreign)
    }
}

impl Length for Window {
    fn len(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }
}

impl ChunkReader for Window {
    type T = Cursor<Bytes>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        self.from(start).map(Cursor::new)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        self.from(start)?.get_bytes(0, length)
    }
}
