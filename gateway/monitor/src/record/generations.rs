//! A cohort's record is a row of numbered generations. Each is written once, so of two runs that start from the same
//! one, only one can add the next.
//!
//! A generation is written in four steps, and a run may be killed after any of them:
//!
//! 1. its packs, which nothing refers to yet;
//! 2. its head, which makes it the record;
//! 3. its events, in the fleet's log;
//! 4. a copy of its head, which says that step 3 is done, and stands in for a damaged head.

use std::collections::{BTreeMap, HashSet};

use futures::{StreamExt, future, stream};
use subcool_core::{Error, ErrorKind, Result};
use subcool_proto::Event;
use subcool_store::Key;

use super::events::EventLog;
use super::folder::Folder;
use super::packs::PackWriter;
use super::stored::{Cohort, Extent};

const HEAD: &str = "head";
const COPY: &str = "copy";

/// The objects in one cohort's folder.
#[derive(Clone, Debug, Default)]
pub(crate) struct Listing(Vec<Key>);

/// A cohort's latest generation, which is number 0 if there is none.
#[derive(Debug, Default)]
pub(crate) struct Head {
    pub generation: u64,
    pub cohort: Cohort,
    /// Whether the run that wrote it may have been killed before its events were in the log.
    pub is_untold: bool,
    /// Set if no generation could be read.
    pub damage: Option<Error>,
}

#[derive(Clone, Debug)]
pub(crate) struct Generations {
    pub folder: Folder,
    pub events: EventLog,
}

impl Listing {
    pub(crate) fn generation(&self) -> u64 {
        self.heads().next().map_or(0, |(generation, _)| generation)
    }

    /// Heads and their copies, the latest first.
    fn heads(&self) -> impl Iterator<Item = (u64, &Key)> {
        let heads = self.0.iter().rev().filter(|key| matches!(key.extension(), Some(HEAD | COPY)));
        heads.filter_map(|key| Some((generation_of(key)?, key)))
    }
}

impl Generations {
    pub(crate) async fn list_all(&self) -> Result<BTreeMap<u32, Listing>> {
        let mut listings = BTreeMap::<_, Listing>::new();
        for key in self.folder.store.list(&self.folder.key(["cohorts"])).await? {
            let cohort = key.as_ref().rsplit('/').nth(1).and_then(|step| step.parse().ok());
            if let Some(cohort) = cohort {
                listings.entry(cohort).or_default().0.push(key);
            }
        }
        Ok(listings)
    }

    pub(crate) async fn list(&self, id: u32) -> Result<Listing> {
        self.folder.store.list(&self.folder.key(["cohorts", &id.to_string()])).await.map(Listing)
    }

    /// The head that `listing` shows or, if later runs have cleared that away, theirs.
    pub(crate) async fn head(&self, id: u32, listing: &Listing) -> Result<Head> {
        let mut listing = listing.clone();
        loop {
            let (generation, mut damage) = (listing.generation(), None);
            for (number, key) in listing.heads() {
                match self.folder.store.read(key).await {
                    Ok(Some(cohort)) => {
                        damage.inspect(|damage| tracing::warn!("{damage}; going on from `{key}`"));
                        let is_untold = number == generation && !listing.0.contains(&self.key(id, number, COPY));
                        return Ok(Head { generation, cohort, is_untold, damage: None });
                    }
                    Ok(None) => {}
                    Err(error) if error.kind() == ErrorKind::Damaged => damage = damage.or(Some(error)),
                    Err(error) => return Err(error),
                }
            }
            if generation == 0 || damage.is_some() {
                return Ok(Head { generation, damage, ..Head::default() });
            }
            listing = self.list(id).await?;
        }
    }

    /// Adds `next` after `head`, and gives its events as the log has them. `None` if another run was quicker.
    pub(crate) async fn add(
        &self,
        id: u32,
        head: &Head,
        next: &mut Cohort,
        packs: [PackWriter; 2],
    ) -> Result<Option<Vec<Event>>> {
        let generation = head.generation + 1;
        future::try_join_all(packs.map(|pack| pack.write(&self.folder))).await?;
        if !next.outbox.is_empty() {
            next.log_length = self.events.length().await?;
        }
        if !self.folder.claim(&self.key(id, generation, HEAD), next).await? {
            return Ok(None);
        }
        // The number may have been free only because later runs had cleared it away.
        let listing = self.list(id).await?;
        if listing.generation() != generation {
            return Ok(None);
        }
        let events = self.tell(id, generation, next).await?;
        self.clear_away(listing, generation, [&head.cohort, next]).await;
        Ok(Some(events))
    }

    /// Takes the last two steps of writing a generation. Taking them again changes nothing.
    pub(crate) async fn tell(&self, id: u32, generation: u64, cohort: &Cohort) -> Result<Vec<Event>> {
        let source = format!("cohort {id}, generation {generation}");
        let events = self.events.append(source, cohort.log_length, cohort.outbox.clone()).await?;
        self.folder.store.create(&self.key(id, generation, COPY), cohort).await?;
        Ok(events)
    }

    /// Keeps the generation before too, for those who are still reading it. What is left now goes next time.
    async fn clear_away(&self, listing: Listing, generation: u64, kept: [&Cohort; 2]) {
        let needed: HashSet<_> = kept.into_iter().flat_map(extents).map(|extent| extent.pack).collect();
        let needed: HashSet<_> = needed.into_iter().map(|pack| pack.key(&self.folder)).collect();
        let is_spent = |key: &Key| match (generation_of(key), key.extension()) {
            (Some(number), Some(HEAD | COPY)) => number + 1 < generation,
            (Some(number), _) => number <= generation && !needed.contains(key),
            (None, _) => false,
        };
        let spent: Vec<_> = listing.0.into_iter().filter(is_spent).map(Ok).collect();
        self.folder.store.objects().delete_stream(stream::iter(spent).boxed()).count().await;
    }

    fn key(&self, id: u32, generation: u64, extension: &str) -> Key {
        self.folder.key(["cohorts", &id.to_string(), &format!("{generation:010}.{extension}")])
    }
}

fn generation_of(key: &Key) -> Option<u64> {
    key.filename()?.split('.').next()?.parse().ok()
}

fn extents(cohort: &Cohort) -> impl Iterator<Item = Extent> {
    let of_units = cohort.units.values().flat_map(|unit| {
        let history = unit.history.iter().map(|stretch| stretch.entries);
        let partial_days = unit.intake.partial_days.iter().map(|day| day.rows);
        history.chain(partial_days).chain(unit.series.as_ref().and_then(|series| series.token))
    });
    of_units.chain(cohort.checkpoints.iter().map(|checkpoint| checkpoint.watch))
}
