//! Cuts a series' messages into the chunks that one step takes, in time order.

use bytes::Bytes;
use futures::stream::BoxStream;
use futures::{Stream, StreamExt};
use subcool_core::{Millis, Result};
use subcool_table::Table;

use super::ordering;

pub(super) struct Message {
    pub rows: Bytes,
    pub wants_token: bool,
}

pub(super) struct Piece {
    pub chunk: Table,
    /// The same rows. There are none if it has no columns.
    pub encoded: Bytes,
    /// Set on a message's last piece.
    pub end: Option<MessageEnd>,
}

#[derive(Clone, Copy)]
pub(super) struct MessageEnd {
    pub skipped_rows: u64,
    pub wants_token: bool,
}

pub(super) type Pieces = BoxStream<'static, Result<Piece>>;

/// Each message gives at least one piece. `last_time` is where the series stands.
pub(super) fn cut(
    messages: impl Stream<Item = Result<Message>> + Send + 'static,
    mut last_time: Option<Millis>,
    checks_mapping: bool,
) -> Pieces {
    let pieces = async_stream::try_stream! {
        for await message in messages {
            let Message { rows, wants_token } = message?;
            let received = Table::from_ipc(rows.clone())?;
            // Later on, readings that make no sense are a sensor's failure, and must not stop the judging.
            if last_time.is_none() && checks_mapping {
                subcool_ingest::check_readings(&received)?;
            }
            let reordered = ordering::after(&received, last_time)?;
            let table = reordered.as_ref().unwrap_or(&received);
            last_time = table.time().and_then(|times| times.last().copied()).or(last_time);
            let end = MessageEnd { skipped_rows: (received.rows() - table.rows()) as u64, wants_token };
            let mut chunks = table.chunks().peekable();
            while let Some(chunk) = chunks.next() {
                // Most messages are one chunk in order, whose bytes can go on as they came.
                let is_whole = reordered.is_none() && chunk.rows() == table.rows();
                let encoded = if is_whole { rows.clone() } else { chunk.to_ipc() };
                yield Piece { chunk, encoded, end: chunks.peek().is_none().then_some(end) };
            }
        }
    };
    pieces.boxed()
}
