//! One unit's readings of one day, out of objects that hold many units.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use quick_cache::Weighter;
use quick_cache::sync::Cache;
use subcool_core::{Error, ErrorKind, Millis, Result};
use subcool_ingest::{Sample, Samples};

use crate::batch::Units;
use crate::folder::{Folder, Object, Opened};

/// Units with neighbouring names share a row group, and are mostly read one after another.
const ROW_GROUP_CACHE_BYTES: u64 = 128 << 20;
const FOOTER_CACHE_BYTES: u64 = 64 << 20;

/// Objects are merged at most every few seconds, so a listing that is out of date this often means something else.
const LISTINGS: usize = 5;

/// A group's objects, as they were when listed or have since been merged.
#[derive(Debug)]
pub(crate) struct Shelf {
    folder: Folder,
    days: Mutex<BTreeMap<Millis, Arc<[Object]>>>,
    footers: Cache<u64, Arc<Opened>, ByMemory>,
    row_groups: Cache<(u64, usize), Arc<Units>, ByMemory>,
}

impl Shelf {
    pub(crate) async fn list(folder: Folder) -> Result<Self> {
        let days = folder.list(None).await?.into_iter().map(|(day, objects)| (day, objects.into())).collect();
        Ok(Self {
            folder,
            days: Mutex::new(days),
            footers: Cache::with_weighter(64, FOOTER_CACHE_BYTES, ByMemory),
            row_groups: Cache::with_weighter(64, ROW_GROUP_CACHE_BYTES, ByMemory),
        })
    }

    pub(crate) fn days(&self) -> MutexGuard<'_, BTreeMap<Millis, Arc<[Object]>>> {
        self.days.lock().expect("no holder panics")
    }

    pub(crate) async fn open(&self, object: &Object) -> Result<Arc<Opened>> {
        self.footers.get_or_insert_async(&object.id, async { self.folder.open(object).await.map(Arc::new) }).await
    }

    /// Gives each of a day's objects to `visit`. If one has been merged away, it gives those that are there now too.
    ///
    /// A damaged object is passed over, and its error comes back.
    pub(crate) async fn each<T, F: Future<Output = Result<T>>>(
        &self,
        day: Millis,
        visit: impl Fn(Object) -> F,
    ) -> Result<(Vec<T>, Option<Error>)> {
        'listing: for _ in 0..LISTINGS {
            let (objects, mut found, mut damage) =
                (self.days().get(&day).cloned().unwrap_or_default(), Vec::new(), None);
            for object in objects.iter() {
                match visit(object.clone()).await {
                    Ok(more) => found.push(more),
                    Err(error) if error.kind() == ErrorKind::Damaged => damage = damage.or(Some(error)),
                    Err(error) if error.kind() == ErrorKind::NotFound => {
                        let listed = self.folder.list(Some(day)).await?.remove(&day).unwrap_or_default();
                        self.days().insert(day, listed.into());
                        continue 'listing;
                    }
                    Err(error) => return Err(error),
                }
            }
            return Ok((found, damage));
        }
        Err(Error::new(ErrorKind::Unavailable, "pushed readings keep moving while they are read"))
    }

    pub(crate) async fn samples(&self, unit: &str, day: Millis) -> Result<(Samples, Option<Error>)> {
        let own = |object: Object| async move {
            let opened = self.open(&object).await?;
            let Some(row_group) = opened.footer.row_group_of(unit) else { return Ok(None) };
            let read = async { self.folder.row_group(&object, &opened, row_group).await.map(Arc::new) };
            Ok(self.row_groups.get_or_insert_async(&(object.id, row_group), read).await?.0.get(unit).cloned())
        };
        let ((parts, damage), mut all) = (self.each(day, own).await?, Samples::new());
        for (point, mut samples) in parts.into_iter().flatten().flatten() {
            all.entry(point).or_default().append(&mut samples);
        }
        Ok((all, damage))
    }
}

#[derive(Clone)]
struct ByMemory;

impl Weighter<u64, Arc<Opened>> for ByMemory {
    fn weight(&self, _: &u64, opened: &Arc<Opened>) -> u64 {
        opened.bytes as u64
    }
}

impl Weighter<(u64, usize), Arc<Units>> for ByMemory {
    fn weight(&self, _: &(u64, usize), units: &Arc<Units>) -> u64 {
        const BYTES_PER_POINT: usize = 128;
        let points: usize = units.0.values().map(Samples::len).sum();
        (units.readings() * size_of::<Sample>() + points * BYTES_PER_POINT) as u64
    }
}
