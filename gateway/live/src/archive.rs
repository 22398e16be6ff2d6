//! Pushed readings as the monitor reads them: a whole UTC day at a time, as it would read nightly files.
//!
//! How points are logged shows only over hours, so a day that has grown is read again from its start. What is found
//! then does not depend on how the readings were cut into writes and runs.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use subcool_core::{DAY, Error, Millis, Result, date, day_of};
use subcool_ingest::{Held, LONGEST_HOLD, Reader, UnitReadings, stack};
use subcool_store::{Name, Store};
use subcool_table::Table;
use tokio::sync::Semaphore;

use crate::folder::{Folder, Object, blocking};
use crate::shelf::Shelf;

/// Late readings of the last few days are usual, and must not need a week to be read again.
const REMEMBERED_DAYS: usize = 4;
const UNITS_AT_ONCE: usize = 4;

/// One group's pushed readings, for one run.
#[derive(Debug)]
pub struct Archive {
    shelf: Shelf,
    reader: Reader,
    /// The days of each unit that have new readings.
    grown: BTreeMap<String, BTreeSet<Millis>>,
    taken: Vec<u64>,
    /// Nothing says which units a damaged object held.
    damage: Option<Error>,
    readers: Semaphore,
}

#[derive(Clone, Copy, Debug)]
pub enum Days<'a> {
    /// Those with new readings, after the `progress` that the last reading gave.
    New(&'a [u8]),
    Since(Millis),
}

/// Whole days of one unit.
#[derive(Debug, Default)]
pub struct Pushed {
    /// In time order, and perhaps with no columns.
    pub table: Table,
    /// Whether these are all of its days.
    pub is_all: bool,
    pub progress: Vec<u8>,
    pub notes: Vec<String>,
    pub failure: Option<Error>,
}

#[derive(Default, Deserialize, Serialize)]
struct Progress {
    /// What was held at the start of each of the latest days.
    held: BTreeMap<Millis, Held>,
    /// The days since the last one that could be read. They are tried again, since the profile may be corrected.
    failed: BTreeSet<Millis>,
}

impl Archive {
    /// `known`, which rises, holds what [`taken`](Self::taken) gave in the last run.
    pub async fn open(store: &Store, fleet: &Name, group: &str, reader: Reader, known: &[u64]) -> Result<Self> {
        let shelf = Shelf::list(Folder::new(store, fleet, group)).await?;
        let (mut grown, mut taken, mut damage) = (BTreeMap::<_, BTreeSet<_>>::new(), Vec::new(), None);
        let days = shelf.days().keys().copied().collect_vec();
        for day in days {
            let shelf = &shelf;
            let news = |object: Object| async move {
                let is_new = known.binary_search(&object.id).is_err();
                Ok((object.id, if is_new { Some(shelf.open(&object).await?) } else { None }))
            };
            let (objects, error) = shelf.each(day, news).await?;
            for unit in objects.iter().flat_map(|(_, opened)| opened).flat_map(|opened| opened.footer.units()).unique()
            {
                grown.entry(unit.clone()).or_default().insert(day);
            }
            taken.extend(objects.iter().map(|(id, _)| id));
            damage = damage.or(error);
        }
        Ok(Self { shelf, reader, grown, taken, damage, readers: Semaphore::new(UNITS_AT_ONCE) })
    }

    /// The units that have new readings.
    pub fn units(&self) -> impl Iterator<Item = &String> {
        self.grown.keys()
    }

    /// Numbers for the objects that this run takes in.
    pub fn taken(&self) -> impl Iterator<Item = u64> {
        self.taken.iter().copied()
    }

    pub async fn read(&self, unit: &str, wanted: Days<'_>) -> Result<Pushed> {
        let _turn = self.readers.acquire().await.map_err(Error::internal)?;
        let stored: BTreeSet<Millis> = self.shelf.days().keys().copied().collect();
        let (mut progress, changed): (Progress, BTreeSet<_>) = match wanted {
            Days::Since(time) => (Progress::default(), stored.range(day_of(time.max(0))..).copied().collect()),
            Days::New(progress) => {
                // Without it, the week before is read again.
                let progress: Progress = serde_json::from_slice(progress).unwrap_or_default();
                let changed = self.grown.get(unit).into_iter().flatten().chain(&progress.failed).copied().collect();
                (progress, changed)
            }
        };
        // A value that is held changes the days after it too.
        let days: BTreeSet<_> =
            changed.iter().flat_map(|&day| stored.range(day..=day + LONGEST_HOLD)).copied().collect();
        let mut pushed = Pushed { is_all: days.len() == stored.len(), ..Pushed::default() };
        let (mut held, mut tables, mut previous, mut damage) = (Held::default(), Vec::new(), None, self.damage.clone());
        for day in days {
            if previous.replace(day).is_none_or(|previous| stored.range(..day).next_back() != Some(&previous)) {
                held = self.held_at(unit, day, &progress, &stored).await?;
            }
            let before = held.clone();
            let Some(read) = self.read_day(unit, day, &mut held, &mut damage).await? else { continue };
            match read {
                Ok(UnitReadings { table, report, .. }) => {
                    progress.held.extend([(day, before), (day + DAY, held.clone())]);
                    progress.failed.retain(|&failed| failed > day);
                    pushed
                        .notes
                        .extend(pushed.failure.take().map(|error| error.to_string()).into_iter().chain(report.notes));
                    tables.push(within_day(&table, day));
                }
                Err(error) => {
                    progress.failed.insert(day);
                    pushed.failure = Some(error.about(format_args!("the readings pushed for {}", date(day))));
                }
            }
        }
        progress.held = progress.held.into_iter().tail(REMEMBERED_DAYS).collect();
        Ok(Pushed {
            table: if tables.is_empty() { Table::default() } else { stack(&tables)? },
            progress: serde_json::to_vec(&progress).map_err(Error::internal)?,
            notes: pushed.notes.into_iter().unique().collect(),
            failure: pushed.failure.or(damage),
            ..pushed
        })
    }

    async fn held_at(&self, unit: &str, day: Millis, progress: &Progress, stored: &BTreeSet<Millis>) -> Result<Held> {
        if let Some((_, held)) = progress.held.range(..=day).next_back() {
            return Ok(held.clone());
        }
        let mut held = Held::default();
        for earlier in stored.range(day - LONGEST_HOLD..day).copied().collect_vec() {
            self.read_day(unit, earlier, &mut held, &mut None).await?;
        }
        Ok(held)
    }

    /// `None` if the unit has no readings that day. The inner error is about them, and the outer about the store.
    async fn read_day(
        &self,
        unit: &str,
        day: Millis,
        held: &mut Held,
        damage: &mut Option<Error>,
    ) -> Result<Option<Result<UnitReadings>>> {
        let (samples, error) = self.shelf.samples(unit, day).await?;
        *damage = damage.take().or(error);
        if samples.is_empty() {
            return Ok(None);
        }
        let (reader, unit, mut after) = (self.reader.clone(), unit.to_owned(), std::mem::take(held));
        let (read, after) = blocking(move || Ok((reader.read_samples(&unit, samples, &mut after), after))).await?;
        *held = after;
        Ok(Some(read))
    }
}

/// A poll just before midnight may be rounded into the next day, which has its own rows.
fn within_day(table: &Table, day: Millis) -> Table {
    table.slice(0..table.time().map_or(0, |times| times.partition_point(|&time| time < day + DAY)))
}
