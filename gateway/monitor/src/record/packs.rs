//! The bulk of a cohort's record: many units' bytes in one object, each part with a checksum of its own.
//!
//! A run fetches a pack once for all its units. One unit's page fetches only that unit's parts.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use object_store::{ObjectStoreExt, PutPayload};
use subcool_core::{Error, Result};
use subcool_store::{Key, storage_error};
use tokio::sync::OnceCell;

use super::folder::Folder;
use super::stored::{Extent, PackId};
use crate::fingerprint::checksum;

#[derive(Debug)]
pub(crate) struct PackWriter {
    id: PackId,
    parts: Vec<Bytes>,
    length: u64,
}

#[derive(Debug)]
pub(crate) struct Packs {
    folder: Folder,
    /// `None` if parts are fetched one by one.
    whole: Option<Mutex<HashMap<PackId, Arc<OnceCell<Bytes>>>>>,
}

impl PackId {
    pub(super) fn key(self, folder: &Folder) -> Key {
        let name = format!("{:010}.{:016x}.pack", self.generation, self.nonce);
        folder.key(["cohorts", &self.cohort.to_string(), &name])
    }
}

impl PackWriter {
    pub(crate) fn new(cohort: u32, generation: u64) -> Self {
        let nonce = RandomState::new().hash_one((cohort, generation));
        Self { id: PackId { cohort, generation, nonce }, parts: Vec::new(), length: 0 }
    }

    pub(crate) fn add(&mut self, part: Part) -> Extent {
        let extent = Extent { pack: self.id, offset: self.length, length: part.0.len() as u64, checksum: part.1 };
        self.length += extent.length;
        self.parts.push(part.0);
        extent
    }

    pub(super) fn keep_in_memory(self, folder: &Folder) {
        folder.unwritten.lock().expect("no holder panics").insert(self.id, self.parts.concat().into());
    }

    pub(super) async fn write(self, folder: &Folder) -> Result<()> {
        if !self.parts.is_empty() {
            let payload = PutPayload::from_iter(self.parts);
            folder.store.objects().put(&self.id.key(folder), payload).await.map_err(storage_error)?;
        }
        Ok(())
    }
}

/// Bytes with their checksum, which is best worked out on the thread that made them.
#[derive(Debug)]
pub(crate) struct Part(Bytes, u64);

impl Part {
    pub(crate) fn new(bytes: impl Into<Bytes>) -> Self {
        let bytes = bytes.into();
        let checksum = checksum(&bytes);
        Self(bytes, checksum)
    }
}

impl Packs {
    pub(crate) fn for_cohort(folder: &Folder) -> Self {
        Self { folder: folder.clone(), whole: Some(Mutex::default()) }
    }

    pub(crate) fn for_one_unit(folder: &Folder) -> Self {
        Self { folder: folder.clone(), whole: None }
    }

    pub(crate) async fn read(&self, extent: Extent) -> Result<Bytes> {
        let (key, objects) = (extent.pack.key(&self.folder), self.folder.store.objects());
        let range = extent.offset..extent.offset + extent.length;
        if let Some(pack) = self.folder.unwritten.lock().expect("no holder panics").get(&extent.pack) {
            return Ok(pack.slice(range.start as usize..range.end as usize));
        }
        let found = match &self.whole {
            _ if range.is_empty() => Ok(Bytes::new()),
            None => objects.get_range(&key, range).await,
            Some(packs) => {
                let pack = Arc::clone(packs.lock().expect("no holder panics").entry(extent.pack).or_default());
                let pack = pack.get_or_try_init(|| async { objects.get(&key).await?.bytes().await }).await;
                let within = |pack: &Bytes, place: u64| pack.len().min(place as usize);
                pack.map(|pack| pack.slice(within(pack, range.start)..within(pack, range.end)))
            }
        };
        match found {
            Ok(bytes) if checksum(&bytes) == extent.checksum => Ok(bytes),
            Ok(_) => Err(Error::damaged(format!("`{key}` in the store is damaged"))),
            Err(object_store::Error::NotFound { .. }) => Err(Error::damaged(format!("`{key}` is gone from the store"))),
            Err(error) => Err(storage_error(error)),
        }
    }
}
