//! The objects of one group.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use chrono::NaiveDate;
use futures::TryStreamExt;
use itertools::Itertools;
use object_store::{ObjectMeta, ObjectStore, ObjectStoreExt};
use parquet::errors::ParquetError;
use subcool_core::{DAY, Error, Millis, Result, date, now};
use subcool_store::{Key, Name, Store, storage_error};

use crate::batch::Units;
use crate::encoding::{Footer, encode};

/// One request for this much of an object's end gives most footers, and most small objects whole.
const TAIL_BYTES: u64 = 128 << 10;

#[derive(Clone, Debug)]
pub(crate) struct Folder {
    objects: Arc<dyn ObjectStore>,
    prefix: Key,
}

/// What an object's key says of it.
#[derive(Clone, Debug)]
pub(crate) struct Object {
    pub key: Key,
    pub size: u64,
    pub day: Millis,
    pub written: Millis,
    pub readings: usize,
    /// Random, so that no two writers ever choose one key.
    pub id: u64,
}

/// An object whose footer has been read.
#[derive(Debug)]
pub(crate) struct Opened {
    pub footer: Footer,
    /// All of it, if it is small.
    whole: Option<Bytes>,
    /// About how much memory this takes.
    pub bytes: usize,
}

impl Object {
    fn of(ObjectMeta { location: key, size, .. }: ObjectMeta) -> Option<Self> {
        let (name, date) = key.as_ref().rsplit('/').next_tuple()?;
        let day = Millis::from(date.parse::<NaiveDate>().ok()?.to_epoch_days()) * DAY;
        let (written, readings, id) = name.strip_suffix(".parquet")?.split('-').collect_tuple()?;
        let id = u64::from_str_radix(id, 16).ok()?;
        Some(Self { size, day, written: written.parse().ok()?, readings: readings.parse().ok()?, id, key })
    }

    fn damaged(&self, cause: impl Display) -> Error {
        Error::damaged(format!("`{}` in the store is damaged: {cause}; restore it, or delete it", self.key))
    }
}

impl Folder {
    pub(crate) fn new(store: &Store, fleet: &Name, group: &str) -> Self {
        Self { objects: Arc::clone(store.objects()), prefix: Key::from_iter(["fleets", &fleet.step(), "live", group]) }
    }

    /// The objects of every day, or of one.
    pub(crate) async fn list(&self, day: Option<Millis>) -> Result<BTreeMap<Millis, Vec<Object>>> {
        let prefix = day.map_or_else(|| self.prefix.clone(), |day| self.prefix.clone().join(date(day).to_string()));
        let (mut listing, mut days) = (self.objects.list(Some(&prefix)), BTreeMap::<_, Vec<_>>::new());
        while let Some(found) = listing.try_next().await.map_err(storage_error)? {
            if let Some(object) = Object::of(found) {
                days.entry(object.day).or_default().push(object);
            }
        }
        Ok(days)
    }

    /// The readings are durable once this succeeds.
    pub(crate) async fn put(&self, day: Millis, mut units: Units) -> Result<()> {
        let encoded = blocking(move || {
            units.tidy();
            Ok((units.readings(), encode(&units).map_err(Error::internal)?))
        });
        let (readings, bytes) = encoded.await?;
        // A merged object sorts after its parts, so a listing that comes too late for them still finds it.
        let name = format!("{:013}-{readings}-{:016x}.parquet", now(), rand::random::<u64>());
        self.objects
            .put(&self.prefix.clone().join(date(day).to_string()).join(name), bytes.into())
            .await
            .map_err(storage_error)?;
        Ok(())
    }

    pub(crate) async fn delete(&self, object: &Object) -> Result<()> {
        match self.objects.delete(&object.key).await {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => Ok(()),
            Err(error) => Err(storage_error(error)),
        }
    }

    pub(crate) async fn open(&self, object: &Object) -> Result<Opened> {
        let mut count = TAIL_BYTES.min(object.size);
        loop {
            let tail = self.fetch(object, object.size - count..object.size).await?;
            match Footer::decode(&tail, object.size) {
                Ok(footer) => {
                    let bytes =
                        tail.len() + footer.units().map(|unit| 2 * unit.len() + size_of::<String>()).sum::<usize>();
                    return Ok(Opened { footer, whole: (count == object.size).then_some(tail), bytes });
                }
                Err(ParquetError::NeedMoreData(more)) if (count + 1..=object.size).contains(&(more as u64)) => {
                    count = more as u64;
                }
                Err(error) => return Err(object.damaged(error)),
            }
        }
    }

    pub(crate) async fn row_group(&self, object: &Object, opened: &Arc<Opened>, row_group: usize) -> Result<Units> {
        let range = opened.footer.bytes_of(row_group);
        let bytes = match &opened.whole {
            _ if range.end > object.size => return Err(object.damaged("it is cut short")),
            Some(whole) => whole.slice(range.start as usize..range.end as usize),
            None => self.fetch(object, range).await?,
        };
        let opened = Arc::clone(opened);
        let decoded = blocking(move || opened.footer.decode_row_group(row_group, bytes).map_err(Error::internal));
        decoded.await.map_err(|error| object.damaged(error))
    }

    async fn fetch(&self, object: &Object, range: Range<u64>) -> Result<Bytes> {
        if range.is_empty() {
            return Ok(Bytes::new());
        }
        self.objects.get_range(&object.key, range).await.map_err(storage_error)
    }
}

pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}
