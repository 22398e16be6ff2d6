//! Merges a day's many small objects into few.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use subcool_core::{ErrorKind, MINUTE, Millis, Result, now};
use tokio::sync::mpsc::{self, error::TryRecvError};

use crate::batch::Units;
use crate::folder::{Folder, Object};

const LOOK_EVERY: Duration = Duration::from_secs(5);

/// An object with this many readings is left as it is. A merge holds up to twice as many in memory.
const FULL_READINGS: usize = 1 << 20;
/// While a day is still written to, fewer objects than this are not worth a merge.
const FEWEST_BUSY: usize = 8;
/// A day with no new object for this long is merged as far as it can be.
const QUIET: Millis = 5 * MINUTE;
const REQUESTS_AT_ONCE: usize = 8;

/// Looks after the days that are `written` to, and those that earlier servers left, until no more can be.
pub(crate) async fn keep_merging(folders: Arc<[Folder]>, mut written: mpsc::UnboundedReceiver<(usize, Millis)>) {
    let mut unsettled = BTreeSet::new();
    for (group, folder) in folders.iter().enumerate() {
        match folder.list(None).await {
            Ok(days) => {
                unsettled.extend(days.into_iter().filter(|(_, it)| !is_settled(it)).map(|(day, _)| (group, day)))
            }
            Err(error) => tracing::warn!(%error, "pushed readings could not be listed"),
        }
    }
    loop {
        loop {
            match written.try_recv() {
                Ok(day) => _ = unsettled.insert(day),
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => return,
            }
        }
        for (group, day) in unsettled.clone() {
            match merge_day(&folders[group], day, now()).await {
                Ok(true) => _ = unsettled.remove(&(group, day)),
                Ok(false) => {}
                Err(error) => tracing::warn!(%error, "pushed readings could not be merged; none is lost"),
            }
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
}

fn is_settled(objects: &[Object]) -> bool {
    objects.iter().filter(|object| object.readings < FULL_READINGS).count() < 2
}

/// Says whether nothing is left to merge.
async fn merge_day(folder: &Folder, day: Millis, now: Millis) -> Result<bool> {
    let mut damaged = Vec::new();
    loop {
        let mut objects = folder.list(Some(day)).await?.remove(&day).unwrap_or_default();
        objects.retain(|object| !damaged.contains(&object.id));
        let is_settled = is_settled(&objects);
        let parts = worth_merging(objects, now);
        if parts.is_empty() {
            return Ok(is_settled);
        }
        let read = |object: Object| async move { (read_whole(folder, &object).await, object) };
        let (mut reads, mut all, mut merged) =
            (stream::iter(parts).map(read).buffer_unordered(REQUESTS_AT_ONCE), Units::default(), Vec::new());
        while let Some((units, object)) = reads.next().await {
            match units {
                Ok(units) => {
                    all.absorb(units);
                    merged.push(object);
                }
                // Another server is at the same work.
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
                Err(error) if error.kind() == ErrorKind::Damaged => damaged.push(object.id),
                Err(error) => return Err(error),
            }
        }
        if merged.len() > 1 {
            folder.put(day, all).await?;
            let delete = |object: Object| async move { folder.delete(&object).await };
            stream::iter(merged).map(delete).buffer_unordered(REQUESTS_AT_ONCE).try_collect::<()>().await?;
        }
    }
}

/// While a day is busy, an object is merged only with at least as many other readings, so each is rewritten few times.
fn worth_merging(mut objects: Vec<Object>, now: Millis) -> Vec<Object> {
    let is_quiet = objects.iter().all(|object| now - object.written > QUIET);
    objects.retain(|object| object.readings < FULL_READINGS);
    objects.sort_by_key(|object| object.readings);
    let mut total: usize = objects.iter().map(|object| object.readings).sum();
    while let Some(largest) = objects.pop_if(|it| total > 2 * FULL_READINGS || (!is_quiet && 2 * it.readings > total)) {
        total -= largest.readings;
    }
    let is_enough = objects.len() >= if is_quiet || total >= FULL_READINGS { 2 } else { FEWEST_BUSY };
    if is_enough { objects } else { Vec::new() }
}

async fn read_whole(folder: &Folder, object: &Object) -> Result<Units> {
    let (opened, mut units) = (Arc::new(folder.open(object).await?), Units::default());
    for row_group in opened.footer.row_groups() {
        units.absorb(folder.row_group(object, &opened, row_group).await?);
    }
    Ok(units)
}

#[cfg(test)]
mod tests {
    use subcool_core::DAY;
    use subcool_ingest::Sample;
    use subcool_store::{Name, Store};

    use super::*;
    use crate::batch::entry;
    use crate::shelf::Shelf;

    const SOME_DAY: Millis = 20_000 * DAY;

    /// A minute of 700 units, of which every write has one more: enough for several row groups once merged.
    async fn folder_of(writes: Millis) -> Folder {
        let folder = Folder::new(&Store::in_memory(), &Name::new("fleet", "f").unwrap(), "g");
        for minute in 0..writes {
            let mut units = Units::default();
            for (unit, minute) in (0..700).flat_map(|unit| [(unit, minute), (unit, minute + 1)]) {
                let sample = Sample { time: SOME_DAY + minute * MINUTE, number: (unit * minute) as f64, word: None };
                entry(entry(&mut units.0, &format!("u{unit}")), "power").push(sample);
            }
            folder.put(SOME_DAY, units).await.unwrap();
        }
        folder
    }

    async fn readings(folder: &Folder) -> Vec<usize> {
        folder.list(None).await.unwrap()[&SOME_DAY].iter().map(|object| object.readings).collect()
    }

    #[tokio::test]
    async fn servers_that_merge_at_once_keep_each_reading_and_a_reader_follows() {
        let folder = folder_of(99).await;
        let shelf = Shelf::list(folder.clone()).await.unwrap();
        let (first, second) = tokio::join!(merge_day(&folder, SOME_DAY, now()), merge_day(&folder, SOME_DAY, now()));
        assert!(first.is_ok() && second.is_ok());
        assert!(merge_day(&folder, SOME_DAY, now() + DAY).await.unwrap());
        assert_eq!(readings(&folder).await, [70_000]);
        for unit in [0, 350, 699] {
            let (samples, damage) = shelf.samples(&format!("u{unit}"), SOME_DAY).await.unwrap();
            assert!(damage.is_none());
            assert!(samples["power"].iter().map(|it| it.number).eq((0..100).map(|minute| f64::from(unit * minute))));
        }
    }

    #[tokio::test]
    async fn a_few_objects_wait_until_their_day_is_quiet() {
        let folder = folder_of(3).await;
        assert!(!merge_day(&folder, SOME_DAY, now()).await.unwrap());
        assert_eq!(readings(&folder).await, [1400; 3]);
        assert!(merge_day(&folder, SOME_DAY, now() + DAY).await.unwrap());
        assert_eq!(readings(&folder).await, [2800]);
    }
}
