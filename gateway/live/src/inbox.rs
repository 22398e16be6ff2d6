//! Takes pushed readings for one fleet.

use std::io::Read;
use std::sync::Arc;

use bytes::Bytes;
use flate2::read::MultiGzDecoder;
use itertools::Itertools;
use subcool_core::{Error, ErrorKind, Result, now};
use subcool_ingest::Reader;
use subcool_store::{Name, Store};
use tokio::sync::{Semaphore, mpsc, oneshot};

use crate::batch::{Batch, MAX_READINGS, check_count, check_name, check_time, entry};
use crate::commit::{Write, keep_storing};
use crate::compaction::keep_merging;
use crate::folder::{Folder, blocking};
use crate::lines::{LineRules, Precision, Routes};

/// The size of one write, before and after decompression.
pub const MAX_BODY_BYTES: usize = 32 << 20;

/// A write takes several times its size while it is parsed.
const PARSED_AT_ONCE: usize = 2;
/// A receipt names this many problems, each in at most this many letters.
const NAMED_PROBLEMS: (usize, usize) = (20, 200);

/// A group that takes pushed readings.
#[derive(Clone, Debug)]
pub struct LiveGroup {
    pub name: String,
    pub lines: LineRules,
    pub reader: Reader,
}

/// What became of a write.
#[derive(Debug, Default)]
pub struct Receipt {
    /// These are in the store.
    pub readings: usize,
    /// Lines or rows that are not.
    pub refused: usize,
    /// Why, for the first few.
    pub problems: Vec<String>,
}

impl Receipt {
    fn refuse(&mut self, count: usize, problem: impl FnOnce() -> String) {
        self.refused += count;
        if count > 0 && self.problems.len() < NAMED_PROBLEMS.0 {
            self.problems.push(problem().chars().take(NAMED_PROBLEMS.1).collect());
        }
    }
}

/// Any number of servers may each have one for the same fleet and store.
#[derive(Debug)]
pub struct Inbox {
    fleet: Name,
    groups: Vec<LiveGroup>,
    routes: Arc<Routes>,
    parsers: Arc<Semaphore>,
    /// For readings that wait to be stored.
    room: Arc<Semaphore>,
    writes: mpsc::UnboundedSender<Write>,
}

impl Inbox {
    /// Starts the tasks that store and merge, which end when this is dropped.
    pub fn open(store: &Store, fleet: &str, groups: Vec<LiveGroup>) -> Result<Self> {
        let fleet = Name::new("fleet", fleet)?;
        if let Some(LiveGroup { name, .. }) = groups.iter().find(|group| group.reader.options().interval.is_some()) {
            return Err(Error::invalid(format!("group `{name}`: pushed readings have times, so remove `interval`")));
        }
        let routes = Arc::new(Routes::new(groups.iter().map(|group| (group.name.as_str(), &group.lines)))?);
        let folders: Arc<[_]> = groups.iter().map(|group| Folder::new(store, &fleet, &group.name)).collect();
        let ((writes, waiting), (written, to_merge)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        tokio::spawn(keep_storing(Arc::clone(&folders), waiting, written));
        tokio::spawn(keep_merging(folders, to_merge));
        let [parsers, room] = [PARSED_AT_ONCE, MAX_READINGS].map(|permits| Arc::new(Semaphore::new(permits)));
        Ok(Self { fleet, groups, routes, parsers, room, writes })
    }

    /// Fails unless this takes readings for `fleet`.
    pub fn check_fleet(&self, fleet: &str) -> Result<()> {
        if fleet != self.fleet.as_str() {
            return Err(Error::not_found(format!("this server takes no readings for the fleet `{fleet:.80}`")));
        }
        if self.groups.is_empty() {
            return Err(Error::not_found(format!("the fleet `{fleet}` has no group with `live = true`")));
        }
        Ok(())
    }

    /// Stores the sound lines of InfluxDB line protocol, and names the others.
    pub async fn write_lines(&self, body: Bytes, is_gzipped: bool, precision: Precision) -> Result<Receipt> {
        let routes = Arc::clone(&self.routes);
        self.write(move |receipt| {
            let body = if is_gzipped { gunzip(&body)? } else { body };
            routes.parse(&body, precision, now(), |line, error| receipt.refuse(1, || format!("line {line}: {error}")))
        })
        .await
    }

    /// Stores a table that is laid out as the group's files would be. `unit` names the unit where no column does.
    pub async fn write_table(&self, group: &str, unit: &str, rows: Bytes) -> Result<Receipt> {
        let is_meant = |it: &&LiveGroup| it.name == group || (group.is_empty() && self.groups.len() == 1);
        let (group, LiveGroup { reader, .. }) = self.groups.iter().find_position(is_meant).ok_or_else(|| {
            let names = self.groups.iter().map(|group| &group.name).join(", ");
            Error::not_found(format!("there is no live group `{group:.80}`, only {names}")).on_field("group")
        })?;
        let (reader, unit) = (reader.clone(), unit.to_owned());
        self.write(move |receipt| {
            let (mut batch, now) = (Batch::default(), now());
            let (units, report) = reader.samples_in(rows, 2 * MAX_READINGS).map_err(|error| error.on_field("rows"))?;
            receipt.refuse(report.garbled_times + report.unnamed_rows, || report.row_warnings().join("; "));
            for (own, samples) in units {
                let unit = own.as_ref().unwrap_or(&unit);
                check_name("unit", unit)
                    .map_err(|it| it.about("give `unit`, or a column of units").on_field("unit"))?;
                for (point, samples) in samples {
                    check_name("point", &point)?;
                    for sample in samples {
                        match check_time(sample.time, now) {
                            Ok(()) => entry(batch.samples(group, unit, sample.time), &point).push(sample),
                            Err(error) => receipt.refuse(1, || format!("a reading of `{point}` of {unit}: {error}")),
                        }
                    }
                }
            }
            check_count(batch.readings()).map(|()| batch)
        })
        .await
    }

    async fn write(&self, parse: impl FnOnce(&mut Receipt) -> Result<Batch> + Send + 'static) -> Result<Receipt> {
        let parser = Arc::clone(&self.parsers).acquire_owned().await.map_err(Error::internal)?;
        let parsed = blocking(move || {
            let mut receipt = Receipt::default();
            let batch = parse(&mut receipt)?;
            Ok((Receipt { readings: batch.readings(), ..receipt }, batch, parser))
        });
        let (receipt, batch, parser) = parsed.await?;
        if receipt.readings == 0 {
            return Ok(receipt);
        }
        let room = Arc::clone(&self.room).acquire_many_owned(receipt.readings as u32).await.map_err(Error::internal)?;
        drop(parser);
        let (stored, outcome) = oneshot::channel();
        let stopped = || Error::new(ErrorKind::Unavailable, "the server is stopping");
        self.writes.send(Write { batch, room, stored }).map_err(|_| stopped())?;
        outcome.await.map_err(|_| stopped())?.map(|()| receipt)
    }
}

fn gunzip(body: &[u8]) -> Result<Bytes> {
    let mut text = Vec::new();
    let read = MultiGzDecoder::new(body).take(MAX_BODY_BYTES as u64 + 1).read_to_end(&mut text);
    if read.map_err(|error| Error::invalid(format!("the body is not valid gzip: {error}")))? > MAX_BODY_BYTES {
        return Err(Error::invalid(format!("one write may have at most {MAX_BODY_BYTES} bytes, once unpacked")));
    }
    Ok(text.into())
}
