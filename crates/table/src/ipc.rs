//! Tables as the Arrow IPC streams that gRPC messages carry.

use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_array::RecordBatch;
use arrow_buffer::Buffer;
use arrow_ipc::reader::StreamDecoder;
use arrow_ipc::writer::StreamWriter;
use bytes::Bytes;
use subcool_core::{Error, Result};

use crate::{Column, Table};

/// Chunks stay well below the 4 MiB that gRPC clients accept by default.
const CHUNK_BYTES: usize = 1 << 20;

/// Null and boolean columns take next to no bytes on the wire, so a message's size does not bound its cells.
const MAX_CELLS_PER_STREAM: usize = 1 << 24;

impl Table {
    /// Slices of about 1 MiB, each to be sent in one message. An empty table gives one, which carries its columns.
    pub fn chunks(&self) -> impl Iterator<Item = Self> + Send + use<> {
        let (table, step) = (self.clone(), self.chunk_rows());
        (0..self.rows().max(1)).step_by(step).map(move |start| table.slice(start..table.rows().min(start + step)))
    }

    /// How many rows each of the [`chunks`](Self::chunks) has.
    pub fn chunk_rows(&self) -> usize {
        let cell_bytes = |column: &Column| {
            let longest_name = column.as_texts().and_then(|texts| texts.names().iter().map(String::len).max());
            size_of::<f64>() + longest_name.unwrap_or(0)
        };
        CHUNK_BYTES.div_ceil(self.columns().iter().map(cell_bytes).sum::<usize>().max(1))
    }

    /// One complete IPC stream. A table with no columns gives no bytes.
    pub fn to_ipc(&self) -> Bytes {
        if self.columns().is_empty() {
            return Bytes::new();
        }
        let batch = self.to_record_batch();
        let buffer = Vec::with_capacity(self.columns().len() * (self.rows() * 33 / 4 + 512));
        let written = StreamWriter::try_new(buffer, batch.schema_ref())
            .and_then(|mut writer| writer.write(&batch).and_then(|()| writer.into_inner()));
        written.expect("writing a valid batch to memory cannot fail").into()
    }

    /// Reads one complete, uncompressed IPC stream from any sender.
    pub fn from_ipc(bytes: Bytes) -> Result<Self> {
        // Arrow's decoder panics on some inconsistent lengths and offsets.
        catch_unwind(AssertUnwindSafe(|| decode(bytes)))
            .unwrap_or_else(|_| Err(malformed("its lengths or offsets are inconsistent")))
            .map_err(|error| error.on_field("rows"))
    }
}

fn decode(bytes: Bytes) -> Result<Table> {
    if bytes.is_empty() {
        return Ok(Table::default());
    }
    check_messages(&bytes)?;
    let (mut decoder, mut buffer, mut parts) = (StreamDecoder::new(), Buffer::from(bytes), Vec::new());
    while let Some(batch) = decoder.decode(&mut buffer).map_err(malformed)? {
        parts.push(Table::from_record_batch(&batch)?);
    }
    decoder.finish().map_err(malformed)?;
    match decoder.schema() {
        Some(schema) if parts.is_empty() => Table::from_record_batch(&RecordBatch::new_empty(schema)),
        Some(_) => Table::concat(&parts),
        None => Err(malformed("it has no schema")),
    }
}

/// Walks the message headers, so that nothing is allocated on the word of a length that the bytes do not back.
fn check_messages(mut rest: &[u8]) -> Result<()> {
    let cut_short = || malformed("it is cut short, or is in the file format and not the stream format");
    let mut cells = 0_usize;
    while !rest.is_empty() {
        let (length, after) =
            rest.strip_prefix(&[0xff; 4]).unwrap_or(rest).split_first_chunk().ok_or_else(cut_short)?;
        let (header, body) = after.split_at_checked(u32::from_le_bytes(*length) as usize).ok_or_else(cut_short)?;
        if header.is_empty() {
            break;
        }
        let message = arrow_ipc::root_as_message(header).map_err(malformed)?;
        rest = body.get(message.bodyLength() as usize..).ok_or_else(cut_short)?;
        let dictionary = message.header_as_dictionary_batch().and_then(|dictionary| dictionary.data());
        let Some(batch) = message.header_as_record_batch().or(dictionary) else { continue };
        if batch.compression().is_some() {
            return Err(Error::invalid("compressed Arrow IPC is not accepted; write the stream with no compression"));
        }
        cells = batch.nodes().iter().flatten().fold(cells, |sum, node| sum.saturating_add(node.length() as usize));
        if cells > MAX_CELLS_PER_STREAM {
            return Err(Error::invalid(format!("one message may hold at most {MAX_CELLS_PER_STREAM} cells")));
        }
    }
    Ok(())
}

fn malformed(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the rows are not a valid Arrow IPC stream: {cause}"))
}
