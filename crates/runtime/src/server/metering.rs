//! Counts the messages of each call against the server's memory, before they are read.
//!
//! A stream's buffers keep the size of its largest message, so a call holds its largest share until it has ended and
//! its last byte has left. That also covers a caller who stops reading.

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use futures::StreamExt;
use http_body_util::{BodyExt, BodyStream, StreamBody};
use subcool_core::Result;
use tokio::sync::OwnedSemaphorePermit;
use tonic::body::Body;

use crate::budget::{Budget, Share};
use crate::limits::MAX_MESSAGE_BYTES;
use crate::lock::lock;
use crate::status::to_status;

/// A request is decoded, copied to a table and worked on, and its results are joined and encoded. With each sensor's
/// expected values, `Detect` was measured at about twenty times its request, and far less without.
const WORK_PER_REQUEST_BYTE: usize = 16;

/// Requests larger than this leave a part of the budget alone, so that they cannot starve live feeds and probes.
const SMALL_REQUEST_BYTES: usize = 256 << 10;
const KEPT_FOR_SMALL_REQUESTS: usize = 8;

/// What one open call holds of its server.
#[derive(Debug)]
pub(super) struct Meter {
    share: Mutex<Share>,
    _place: OwnedSemaphorePermit,
}

impl Meter {
    pub(super) fn new(budget: &Budget, place: OwnedSemaphorePermit) -> Arc<Self> {
        Arc::new(Self { share: Mutex::new(budget.share()), _place: place })
    }

    /// Fails with `RESOURCE_EXHAUSTED` at the first bytes of a message for which there is no room.
    pub(super) fn requests(self: Arc<Self>, body: Body) -> Body {
        let mut framing = Framing::default();
        let frames = BodyStream::new(body).map(move |frame| {
            let frame = frame?;
            let length = frame.data_ref().map_or(0, |data| framing.longest_announced(data));
            self.admit(length).map_err(to_status)?;
            Ok::<_, tonic::Status>(frame)
        });
        Body::new(StreamBody::new(frames))
    }

    pub(super) fn responses(self: Arc<Self>, body: Body) -> Body {
        Body::new(body.map_frame(move |frame| {
            frame.map_data(|data| {
                lock(&self.share).record(data.len());
                Bytes::from_owner(Unsent { data, _meter: Arc::clone(&self) })
            })
        }))
    }

    fn admit(&self, length: usize) -> Result<()> {
        // The decoder refuses this one unread, and a retry would not help.
        if length > MAX_MESSAGE_BYTES {
            return Ok(());
        }
        let mut share = lock(&self.share);
        let limit = share.budget.limit;
        let ceiling = if length > SMALL_REQUEST_BYTES { limit - limit / KEPT_FOR_SMALL_REQUESTS } else { limit };
        share.grow_within(length * WORK_PER_REQUEST_BYTE, ceiling)
    }
}

/// Bytes that keep their call's share for as long as the connection holds them.
struct Unsent {
    data: Bytes,
    _meter: Arc<Meter>,
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.data
    }
}

/// Follows gRPC's framing, in which each message comes after a flag and its length.
#[derive(Default)]
struct Framing {
    prefix: Vec<u8>,
    left_of_message: usize,
}

impl Framing {
    /// The length of the longest message whose prefix ends in `data`, the next bytes of the stream.
    fn longest_announced(&mut self, mut data: &[u8]) -> usize {
        let mut longest = 0;
        loop {
            let skipped = self.left_of_message.min(data.len());
            self.left_of_message -= skipped;
            let Some((&byte, rest)) = data[skipped..].split_first() else { return longest };
            data = rest;
            self.prefix.push(byte);
            if let [_flag, a, b, c, d] = self.prefix[..] {
                self.left_of_message = u32::from_be_bytes([a, b, c, d]) as usize;
                longest = longest.max(self.left_of_message);
                self.prefix.clear();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_are_found_wherever_the_stream_is_cut() {
        let message = |length: u32| [&[0][..], &length.to_be_bytes(), &vec![0xff; length as usize]].concat();
        let stream = [3, 0, 300, 7].map(message).concat();
        for size in 1..=5 {
            let mut framing = Framing::default();
            let found = stream.chunks(size).map(|data| framing.longest_announced(data)).filter(|&length| length > 0);
            assert_eq!(found.collect::<Vec<_>>(), [3, 300, 7]);
        }
        assert_eq!(Framing::default().longest_announced(&stream), 300);
    }
}
