use std::io::Write;
use std::path::Path;

use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use subcool_core::{Error, Result};
use subcool_table::Table;

use crate::text::{Syntax, TextEncoder};

/// A Parquet writer holds a whole row group in memory.
const CELLS_PER_ROW_GROUP: usize = 1 << 22;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Csv,
    Parquet,
    /// An array with one object for each row.
    Json,
    /// One object on each line.
    JsonLines,
}

impl Format {
    /// The format that a path's extension picks. Call it before long work, so that a slip costs nothing.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => Ok(Self::Csv),
            Some("parquet") => Ok(Self::Parquet),
            Some("json") => Ok(Self::Json),
            Some("jsonl") => Ok(Self::JsonLines),
            _ => Err(Error::invalid("the name must end in .csv, .parquet, .json or .jsonl").about(path.display())),
        }
    }
}

/// The bytes of a file that holds `table`.
pub fn encode(format: Format, table: &Table) -> Result<Vec<u8>> {
    let mut encoder = Encoder::new(format, table, Vec::new())?;
    encoder.write(table)?;
    encoder.finish()
}

pub(crate) enum Encoder<W: Write + Send> {
    Text(TextEncoder<W>),
    Parquet(Box<ArrowWriter<W>>),
}

impl<W: Write + Send> Encoder<W> {
    /// Starts a file with the columns of `shape`.
    pub(crate) fn new(format: Format, shape: &Table, sink: W) -> Result<Self> {
        let syntax = match format {
            Format::Csv => Syntax::Csv,
            Format::Json => Syntax::Json,
            Format::JsonLines => Syntax::JsonLines,
            Format::Parquet => return Self::parquet(shape, sink),
        };
        Ok(Self::Text(TextEncoder::new(syntax, shape, sink)?))
    }

    fn parquet(shape: &Table, sink: W) -> Result<Self> {
        let mut properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_max_row_group_row_count(Some(CELLS_PER_ROW_GROUP / shape.columns().len().max(1)))
            .set_dictionary_enabled(false);
        // Words repeat, but a dictionary of readings costs more time than it saves space.
        for column in shape.columns().iter().filter(|column| column.as_texts().is_some()) {
            properties = properties.set_column_dictionary_enabled(column.name.as_str().into(), true);
        }
        let writer = ArrowWriter::try_new(sink, shape.slice(0..0).to_record_batch().schema(), Some(properties.build()));
        Ok(Self::Parquet(Box::new(writer.map_err(Error::internal)?)))
    }

    pub(crate) fn write(&mut self, table: &Table) -> Result<()> {
        match self {
            Self::Text(encoder) => Ok(encoder.write(table)?),
            Self::Parquet(writer) => writer.write(&table.to_record_batch()).map_err(Error::internal),
        }
    }

    pub(crate) fn finish(self) -> Result<W> {
        match self {
            Self::Text(encoder) => Ok(encoder.finish()?),
            Self::Parquet(writer) => writer.into_inner().map_err(Error::internal),
        }
    }
}
