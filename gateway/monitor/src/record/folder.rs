//! A fleet's part of the store.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use futures::TryStreamExt;
use subcool_core::{ErrorKind, Result};
use subcool_store::{Key, Name, Store, Stored, storage_error};

use super::stored::PackId;

#[derive(Clone, Debug)]
pub(crate) struct Folder {
    pub store: Store,
    pub fleet: Name,
    /// The packs of a run that stores nothing.
    pub unwritten: Arc<Mutex<HashMap<PackId, Bytes>>>,
}

/// Objects that are numbered from 1 with no gap, and never change.
#[derive(Clone, Debug)]
pub(crate) struct Log {
    store: Store,
    folder: Key,
}

impl Folder {
    pub(crate) fn key<const N: usize>(&self, steps: [&str; N]) -> Key {
        Key::from_iter(["fleets", &*self.fleet.step()].into_iter().chain(steps))
    }

    pub(crate) fn log(&self, name: &str) -> Log {
        Log { store: self.store.clone(), folder: self.key([name]) }
    }

    /// Writes `message` unless `key` holds another, and says whether `key` now holds it.
    pub(crate) async fn claim<M: Stored>(&self, key: &Key, message: &M) -> Result<bool> {
        claim(&self.store, key, message).await
    }
}

impl Log {
    /// The last number, of a log that is known to reach `known`.
    pub(crate) async fn length(&self, known: u64) -> Result<u64> {
        let listing = self.store.objects().list_with_offset(Some(&self.folder), &self.key(known));
        let numbers = listing.map_ok(|object| object.location.filename().and_then(|name| name.parse().ok()));
        let longest = |length: u64, number: Option<u64>| std::future::ready(Ok(length.max(number.unwrap_or(0))));
        numbers.try_fold(known, longest).await.map_err(storage_error)
    }

    /// `None` also for a damaged object, which must not stand in the way of those after it.
    pub(crate) async fn read<M: Stored>(&self, number: u64) -> Result<Option<M>> {
        unless_damaged(self.store.read(&self.key(number)).await)
    }

    pub(crate) async fn claim<M: Stored>(&self, number: u64, message: &M) -> Result<bool> {
        claim(&self.store, &self.key(number), message).await
    }

    fn key(&self, number: u64) -> Key {
        self.folder.clone().join(format!("{number:010}"))
    }
}

/// A write whose answer was lost is sent again, and then finds its own object.
async fn claim<M: Stored>(store: &Store, key: &Key, message: &M) -> Result<bool> {
    if store.create(key, message).await? {
        return Ok(true);
    }
    let found = unless_damaged(store.read::<M>(key).await)?;
    Ok(found.is_some_and(|found| found.encode_to_vec() == message.encode_to_vec()))
}

/// Logs a damaged object, and goes on as if it were not there.
pub(crate) fn unless_damaged<T>(read: Result<Option<T>>) -> Result<Option<T>> {
    match read {
        Err(error) if error.kind() == ErrorKind::Damaged => {
            tracing::warn!("{error}");
            Ok(None)
        }
        other => other,
    }
}
