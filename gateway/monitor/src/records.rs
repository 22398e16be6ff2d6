//! What fleet runs keep in the store.
//!
//! ```text
//! fleets/<fleet>/units/<unit>               its checkpoint
//! fleets/<fleet>/runs/<run>/plan            the models and units of a named run
//! fleets/<fleet>/runs/<run>/units/<unit>    its outcome in that run
//! ```

use std::collections::{BTreeSet, HashSet};

use futures::{StreamExt, TryStreamExt, stream};
use subcool_core::{Error, Result};
use subcool_proto::{FleetOutcome, FleetPlan, PlannedUnit, UnitCheckpoint, UnitOutcome};
use subcool_store::{Key, Name, Store};

use crate::fingerprint::fingerprint;
use crate::{Manifest, outcome};

const CONCURRENT_READS: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct Records {
    store: Store,
    pub fleet: Name,
}

/// A named run as far as it has got.
#[derive(Debug)]
pub struct RecordedRun {
    /// A unit with no result yet counts as failed, and its reason names its shard.
    pub outcome: FleetOutcome,
    /// The shards that have units with no result, as `I/N`.
    pub unfinished_shards: Vec<String>,
}

/// Gathers the results of a named run, whichever processes made them.
pub async fn recorded_run(store: &Store, manifest: &Manifest, run_id: &str) -> Result<RecordedRun> {
    let (records, run) = (&Records::new(store, manifest), &Name::new("run", run_id)?);
    let plan = records.plan(run, manifest).await?;
    let plan = plan.ok_or_else(|| Error::not_found(format!("the fleet `{}` has no run `{run}`", manifest.name)))?;
    let read =
        |planned: PlannedUnit| async move { Ok::<_, Error>((records.result(run, &planned.unit).await?, planned)) };
    let results: Vec<_> = stream::iter(plan.units).map(read).buffered(CONCURRENT_READS).try_collect().await?;

    let count = plan.shard_count.max(1) as usize;
    let (mut units, mut unfinished) = (Vec::new(), BTreeSet::new());
    for (position, (result, PlannedUnit { unit, group })) in results.into_iter().enumerate() {
        units.push(result.unwrap_or_else(|| {
            let shard = position % count;
            unfinished.insert(shard);
            outcome::failed(&unit, &group, format!("it has no result: shard {shard}/{count} has not finished"))
        }));
    }
    let unfinished_shards = unfinished.iter().map(|shard| format!("{shard}/{count}")).collect();
    Ok(RecordedRun { outcome: outcome::conclude(manifest, run_id, units), unfinished_shards })
}

impl Records {
    pub(crate) fn new(store: &Store, manifest: &Manifest) -> Self {
        Self { store: store.clone(), fleet: manifest.name.clone() }
    }

    pub(crate) async fn checkpoint(&self, unit: &Name) -> Result<Option<UnitCheckpoint>> {
        self.store.read(&self.key(["units", unit.as_str()])).await
    }

    /// Any checkpoint is a sound place to go on from, so of two racing runs either may write last.
    pub(crate) async fn save_checkpoint(&self, unit: &Name, checkpoint: &UnitCheckpoint) -> Result<()> {
        self.store.replace(&self.key(["units", unit.as_str()]), checkpoint).await
    }

    /// The checkpoints of all units but `known` ones.
    pub(crate) async fn other_checkpoints(&self, known: &[&str]) -> Result<Vec<UnitCheckpoint>> {
        let known: HashSet<_> = known.iter().map(|unit| self.key(["units", unit])).collect();
        let mut keys = self.store.list(&self.key(["units"])).await?;
        keys.retain(|key| !known.contains(key));
        let reads = stream::iter(keys).map(|key| async move { self.store.read(&key).await });
        let found: Vec<_> = reads.buffered(CONCURRENT_READS).try_collect().await?;
        Ok(found.into_iter().flatten().collect())
    }

    pub(crate) async fn plan(&self, run: &Name, manifest: &Manifest) -> Result<Option<FleetPlan>> {
        match self.store.read::<FleetPlan>(&self.key(["runs", run.as_str(), "plan"])).await? {
            Some(plan) if plan.manifest_fingerprint != manifest.fingerprint => Err(Error::precondition(format!(
                "the run `{run}` was started with another manifest; give a new run id"
            ))
            .on_field("run_id")),
            plan => Ok(plan),
        }
    }

    /// Stores `plan` unless the run has one, and says whether it did.
    pub(crate) async fn propose_plan(&self, run: &Name, plan: &FleetPlan) -> Result<bool> {
        self.store.create(&self.key(["runs", run.as_str(), "plan"]), plan).await
    }

    pub(crate) async fn result(&self, run: &Name, unit: &str) -> Result<Option<UnitOutcome>> {
        self.store.read(&self.result_key(run, unit)).await
    }

    pub(crate) async fn save_result(&self, run: &Name, outcome: &UnitOutcome) -> Result<()> {
        self.store.replace(&self.result_key(run, &outcome.unit), outcome).await
    }

    fn result_key(&self, run: &Name, unit: &str) -> Key {
        // A unit that failed for its name has a result too.
        let step =
            Name::new("unit", unit).map_or_else(|_| format!("@{:x}", fingerprint(unit)), |name| name.to_string());
        self.key(["runs", run.as_str(), "units", &step])
    }

    fn key<const N: usize>(&self, steps: [&str; N]) -> Key {
        Key::from_iter(["fleets", self.fleet.as_str()].into_iter().chain(steps))
    }
}
