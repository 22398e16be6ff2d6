//! All that is known of a fleet. It does not depend on the fleet's files staying, and no run can undo another's work.
//!
//! ```text
//! fleets/<fleet>/rosters/<number>                   which units there are, and the cohort of each
//! fleets/<fleet>/cohorts/<cohort>/<number>.head     a generation: its units' incidents, and where the rest lies
//! fleets/<fleet>/cohorts/<cohort>/<number>.*.pack   their days, partial days and detectors' states
//! fleets/<fleet>/actions/<number>                   what a person did
//! fleets/<fleet>/events/<number>                    the events of one generation or action
//! fleets/<fleet>/runs/<run>/                        the plan and the results of a named run
//! fleets/<fleet>/marks/                             how far each webhook and each results folder has got
//! ```

pub(crate) mod actions;
mod events;
pub(crate) mod folder;
mod format_1;
pub(crate) mod generations;
pub(crate) mod history;
mod marks;
pub(crate) mod packs;
pub(crate) mod roster;
pub(crate) mod runs;
pub(crate) mod standing;
pub(crate) mod stored;
mod views;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use futures::{StreamExt, TryStreamExt, stream};
use subcool_core::{Error, Millis, Result};
use subcool_store::{Name, Store};

use self::actions::ActionLog;
use self::events::EventLog;
use self::folder::Folder;
use self::generations::{Generations, Head, Listing};
use self::packs::PackWriter;
use self::stored::{Cohort, Roster, UnitRecord};
pub use self::views::UnitView;

const CONCURRENT_READS: usize = 16;

/// Later than any roster or generation that is stored.
const SUPPOSED: u64 = 9_999_999_999;

/// A fleet's record in a store. Clones share what has been read.
#[derive(Clone, Debug)]
pub struct Record {
    pub(crate) folder: Folder,
    pub(crate) generations: Generations,
    pub(crate) actions: ActionLog,
    cache: Arc<Mutex<Cache>>,
    /// If set, views go by this rather than look at what the store has now.
    snapshot: Option<Arc<Snapshot>>,
}

/// What there was to read at one moment.
#[derive(Debug)]
struct Snapshot {
    roster: Arc<Roster>,
    listings: BTreeMap<u32, Listing>,
    actions: u64,
}

#[derive(Debug, Default)]
struct Cache {
    roster: (u64, Arc<Roster>),
    heads: HashMap<u32, Arc<Head>>,
}

impl Record {
    pub fn new(store: &Store, fleet: &str) -> Result<Self> {
        let folder = Folder { store: store.clone(), fleet: Name::new("fleet", fleet)?, unwritten: Arc::default() };
        let generations = Generations { events: EventLog::new(&folder), folder: folder.clone() };
        Ok(Self { actions: ActionLog::new(&folder), folder, generations, cache: Arc::default(), snapshot: None })
    }

    pub fn fleet(&self) -> &str {
        self.folder.fleet.as_str()
    }

    /// The latest roster and its number, which is 0 if there is none.
    pub(crate) async fn roster(&self) -> Result<(u64, Arc<Roster>)> {
        let (log, known) = (self.folder.log("rosters"), self.cache().roster.clone());
        let number = log.length(known.0).await?;
        if number == known.0 {
            return Ok(known);
        }
        let roster = match log.read(number).await? {
            Some(roster) => roster,
            None => self.recover_roster().await?,
        };
        let latest = (number, Arc::new(roster));
        self.cache().roster = latest.clone();
        Ok(latest)
    }

    /// Stores the roster after number `known`, and says whether no other run was quicker.
    pub(crate) async fn propose_roster(&self, known: u64, roster: &Roster) -> Result<bool> {
        self.folder.log("rosters").claim(known + 1, roster).await
    }

    /// From now on this record and its clones show `cohort` as if it had been stored.
    pub(crate) fn suppose(&self, roster: &Arc<Roster>, id: u32, cohort: &Cohort, packs: [PackWriter; 2]) {
        packs.into_iter().for_each(|pack| pack.keep_in_memory(&self.folder));
        let mut cache = self.cache();
        cache.roster = (SUPPOSED, Arc::clone(roster));
        cache.heads.insert(id, Arc::new(Head { generation: SUPPOSED, cohort: cohort.clone(), ..Head::default() }));
    }

    /// The head that `listing` shows, which is read only once.
    pub(crate) async fn cached_head(&self, id: u32, listing: Option<&Listing>) -> Result<Arc<Head>> {
        let generation = listing.map_or(0, Listing::generation);
        if let Some(known) = self.cache().heads.get(&id).filter(|known| known.generation >= generation) {
            return Ok(Arc::clone(known));
        }
        let Some(listing) = listing else { return Ok(Arc::default()) };
        let head = Arc::new(self.generations.head(id, listing).await?);
        self.cache().heads.insert(id, Arc::clone(&head));
        Ok(head)
    }

    /// The records of `units`, which are members of the cohort with this `head`, wherever they were last kept.
    pub(crate) async fn records(
        &self,
        roster: &Roster,
        head: &Head,
        units: &[&str],
        now: Millis,
    ) -> Result<BTreeMap<String, UnitRecord>> {
        let find = |unit: String| async move {
            let moves = roster.members[&unit].former_cohorts.len() as u32;
            let record = match (head.cohort.units.get(&unit), &head.damage) {
                (Some(record), _) if record.moves >= moves => record.clone(),
                (_, Some(damage)) => UnitRecord { damage: damage.to_string(), moves, ..Default::default() },
                // It is new to this cohort's watch.
                _ => UnitRecord { moves, is_watched: false, ..self.earlier_record(roster, &unit, now).await? },
            };
            Ok::<_, Error>((unit, record))
        };
        let units: Vec<_> = units.iter().map(|&unit| unit.to_owned()).collect();
        stream::iter(units).map(find).buffered(CONCURRENT_READS).try_collect().await
    }

    async fn earlier_record(&self, roster: &Roster, unit: &str, now: Millis) -> Result<UnitRecord> {
        for &id in roster.members[unit].former_cohorts.iter().rev() {
            let head = self.cached_head(id, Some(&self.generations.list(id).await?)).await?;
            if let Some(record) = head.cohort.units.get(unit) {
                return Ok(record.clone());
            }
        }
        let inherited = if roster.inherits { self.folder.inherited_record(unit, now).await? } else { None };
        Ok(inherited.unwrap_or_default())
    }

    async fn recover_roster(&self) -> Result<Roster> {
        let mut roster = Roster { inherits: true, ..Roster::default() };
        for (id, listing) in self.generations.list_all().await? {
            roster.recover(id, &self.generations.head(id, &listing).await?.cohort);
        }
        Ok(roster)
    }

    fn cache(&self) -> std::sync::MutexGuard<'_, Cache> {
        self.cache.lock().expect("no holder panics")
    }
}
