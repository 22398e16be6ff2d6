//! Arrow's stream and file formats.

use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_buffer::Buffer;
use arrow_ipc::Block;
use arrow_ipc::convert::try_fb_to_schema;
use arrow_ipc::reader::{FileDecoder, StreamDecoder, read_footer_length};
use subcool_core::Result;

use super::damaged;
use crate::content::Content;
use crate::limits;

/// The footer's length and the format's mark.
const TRAILER_BYTES: usize = 10;

pub(super) fn stream_batches(
    content: &Content,
    limit: u64,
) -> Result<impl Iterator<Item = Result<RecordBatch>> + use<>> {
    let (mut file, mut decoder) = (BufReader::new(content.reader()?), StreamDecoder::new());
    let mut next_batch = move || {
        while let Some(mut message) = next_message(&mut file, limit)? {
            if let Some(batch) = decoder.decode(&mut message).map_err(damaged)? {
                return Ok(Some(batch));
            }
        }
        Ok(None)
    };
    Ok(std::iter::from_fn(move || next_batch().transpose()))
}

/// Goes by the footer, since not every writer puts a valid stream before it.
pub(super) fn file_batches(content: &Content, limit: u64) -> Result<impl Iterator<Item = Result<RecordBatch>> + use<>> {
    let (content, size) = (content.clone(), content.size()?);
    let tail = |count: usize| -> Result<Vec<u8>> {
        let (start, mut bytes) =
            (size.checked_sub(count as u64).ok_or_else(|| damaged("it has no footer"))?, Vec::new());
        content.reader_from(start)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    let trailer = tail(TRAILER_BYTES)?.try_into().map_err(|_| damaged("it is still being written"))?;
    let footer = tail(read_footer_length(trailer).map_err(damaged)? + TRAILER_BYTES)?;
    let footer = arrow_ipc::root_as_footer(&footer).map_err(damaged)?;
    let schema = try_fb_to_schema(footer.schema().ok_or_else(|| damaged("it has no schema"))?).map_err(damaged)?;
    let mut decoder = FileDecoder::new(Arc::new(schema), footer.version());
    let message = move |block: &Block| {
        let mut file = BufReader::new(content.reader_from(block.offset() as u64)?);
        next_message(&mut file, limit)?.ok_or_else(|| damaged("a part of it is missing"))
    };
    for block in footer.dictionaries().into_iter().flatten() {
        decoder.read_dictionary(block, &message(block)?).map_err(damaged)?;
    }
    let blocks: Vec<Block> = footer.recordBatches().into_iter().flatten().copied().collect();
    let batch = move |block: Block| decoder.read_record_batch(&block, &message(&block)?).map_err(damaged);
    Ok(blocks.into_iter().map(batch).filter_map(Result::transpose))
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
