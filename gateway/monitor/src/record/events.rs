//! A fleet's events, in one order that never changes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures::{Stream, StreamExt, TryStreamExt, stream};
use subcool_core::{Error, Result};
use subcool_proto::Event;

use super::folder::{Folder, Log};
use super::stored::Batch;
use crate::fingerprint::fingerprint;

const CONCURRENT_READS: usize = 16;

#[derive(Clone, Debug)]
pub(crate) struct EventLog {
    log: Log,
    fleet: String,
    known_length: Arc<AtomicU64>,
}

impl EventLog {
    pub(crate) fn new(folder: &Folder) -> Self {
        Self { log: folder.log("events"), fleet: folder.fleet.to_string(), known_length: Arc::default() }
    }

    /// In batches.
    pub(crate) async fn length(&self) -> Result<u64> {
        let length = self.log.length(self.known_length.load(Ordering::Relaxed)).await?;
        self.known_length.fetch_max(length, Ordering::Relaxed);
        Ok(length)
    }

    /// The cursor that stands after every event so far.
    pub(crate) async fn end(&self) -> Result<String> {
        Ok(self.length().await?.to_string())
    }

    /// Adds the events of `source`, which came to be when the log had `length` batches, unless it has them already.
    pub(crate) async fn append(&self, source: String, length: u64, events: Vec<Event>) -> Result<Vec<Event>> {
        let (batch, mut number) = (Batch { source, events }, length + 1);
        while !batch.events.is_empty() {
            match self.log.read::<Batch>(number).await? {
                Some(found) if found.source == batch.source => return Ok(self.numbered(number, found)),
                None if self.log.claim(number, &batch).await? => return Ok(self.numbered(number, batch)),
                // Whoever was quicker may have been adding the same.
                None if self.log.read::<Batch>(number).await?.is_some() => {}
                _ => number += 1,
            }
        }
        Ok(Vec::new())
    }

    /// The events after `cursor`, as far as the log reaches now.
    pub(crate) async fn after(&self, cursor: &str) -> Result<impl Stream<Item = Result<Event>> + Send + use<>> {
        let (first, seen) = parse_cursor(cursor)?;
        let (length, log) = (self.length().await?, self.clone());
        if first > length {
            let problem = format!("the fleet `{}` has no event `{cursor:.80}`", self.fleet);
            return Err(Error::invalid(problem).on_field("after"));
        }
        let read = move |number| {
            let log = log.clone();
            async move {
                let events = log.numbered(number, log.log.read(number).await?.unwrap_or_default());
                Ok::<_, Error>(stream::iter(events).skip(if number == first { seen } else { 0 }).map(Ok))
            }
        };
        Ok(stream::iter(first.max(1)..=length).map(read).buffered(CONCURRENT_READS).try_flatten())
    }

    /// An id ends in a hash, because receivers tell repeats by it, whichever fleet or store they come from.
    fn numbered(&self, number: u64, batch: Batch) -> Vec<Event> {
        let identify = |(index, event): (usize, Event)| {
            let seconds = event.time.map_or(0, |time| time.seconds);
            let hash = fingerprint(&format!("{} {} {seconds}", self.fleet, event.unit)) as u32;
            Event { id: format!("{number:010}-{:06}-{hash:08x}", index + 1), fleet: self.fleet.clone(), ..event }
        };
        batch.events.into_iter().enumerate().map(identify).collect()
    }
}

/// The batch, and how many of its events have been seen.
fn parse_cursor(cursor: &str) -> Result<(u64, usize)> {
    if cursor.is_empty() {
        return Ok((0, 0));
    }
    let mut parts = cursor.split('-');
    let batch = parts.next().and_then(|batch| batch.parse().ok());
    let seen = parts.next().map_or(Some(usize::MAX), |seen| seen.parse().ok());
    let refuse = || Error::invalid(format!("`{cursor:.80}` is not a cursor; give the `id` of an event"));
    batch.zip(seen).ok_or_else(|| refuse().on_field("after"))
}
