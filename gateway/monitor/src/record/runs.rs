//! The plan and the results of a named run, on which its shards and restarts agree.

use std::collections::{BTreeSet, HashMap};

use futures::{StreamExt, TryStreamExt, stream};
use subcool_core::{Error, Millis, Result};
use subcool_proto::time::timestamp_millis;
use subcool_proto::{FleetOutcome, FleetPlan, PlannedUnit, Shard, UnitOutcome, UnitStatus};
use subcool_store::{Key, Name, Store};

use super::folder::{Folder, unless_damaged};
use super::{CONCURRENT_READS, Record};
use crate::manifest::Manifest;
use crate::outcome::conclude;

#[derive(Clone, Debug)]
pub(crate) struct NamedRun {
    folder: Folder,
    id: Name,
}

/// A named run as far as it has got.
#[derive(Debug)]
pub struct RecordedRun {
    /// A unit with no result yet counts as failed, and its reason names its shard.
    pub outcome: FleetOutcome,
    /// As `I/N`.
    pub unfinished_shards: Vec<String>,
    /// By the wall clock.
    pub start: Millis,
}

/// Gathers the results of a named run, whichever processes made them.
pub async fn recorded_run(store: &Store, manifest: &Manifest, run_id: &str, now: Millis) -> Result<RecordedRun> {
    let record = Record::new(store, manifest.name())?;
    let run = &NamedRun::new(&record, run_id)?;
    let no_run = || Error::not_found(format!("the fleet `{}` has no run `{run_id}`", manifest.name));
    let plan = run.plan(manifest).await?.ok_or_else(no_run)?;
    let (count, is_format_1) = (plan.shard_count.max(1), plan.start_time.is_none());
    let (roster, keys) = (record.roster().await?.1, store.list(&run.key("")).await?);
    let record = if roster.members.is_empty() { record } else { record.snapshot().await? };

    let read = |cohort| async move { run.results(cohort).await.map(Option::unwrap_or_default) };
    let cohorts: Vec<_> = roster.cohorts().into_keys().collect();
    let results: Vec<_> = stream::iter(cohorts).map(read).buffered(CONCURRENT_READS).try_concat().await?;
    let mut results: HashMap<_, _> = results.into_iter().map(|result| (result.unit.clone(), result)).collect();
    let is_unfinished = |&index: &u32| !is_format_1 && !keys.contains(&run.shard_key(index));
    let (mut units, mut unfinished) = (Vec::new(), (0..count).filter(is_unfinished).collect::<BTreeSet<_>>());
    for (position, PlannedUnit { unit, group }) in plan.units.into_iter().enumerate() {
        let result = match results.remove(&unit) {
            None if is_format_1 => record.folder.inherited_result(&run.id, &unit).await?,
            result => result,
        };
        if let Some(result) = result {
            units.push(result);
            continue;
        }
        let shard = roster.members.get(&unit).map_or(position as u32, |member| member.cohort) % count;
        unfinished.insert(shard);
        // Its incidents are listed even so.
        let known = match record.last_outcome(&roster, &unit, now).await? {
            Some(known) => known,
            None => UnitOutcome { unit, group, ..Default::default() },
        };
        let reason = format!("it has no result: shard {shard}/{count} has not finished");
        units.push(UnitOutcome { status: UnitStatus::Failed.into(), reason, ..known });
    }
    Ok(RecordedRun {
        outcome: conclude(manifest, run_id, units),
        unfinished_shards: unfinished.iter().map(|shard| format!("{shard}/{count}")).collect(),
        start: plan.start_time.map_or(now, timestamp_millis),
    })
}

impl NamedRun {
    pub(crate) fn new(record: &Record, id: &str) -> Result<Self> {
        Ok(Self { folder: record.folder.clone(), id: Name::new("run", id)? })
    }

    pub(crate) async fn plan(&self, manifest: &Manifest) -> Result<Option<FleetPlan>> {
        match self.folder.store.read::<FleetPlan>(&self.key("plan")).await? {
            Some(plan) if plan.manifest_fingerprint != manifest.fingerprint => {
                let problem = format!("the run `{}` was started with another manifest; give a new run id", self.id);
                Err(Error::precondition(problem).on_field("run_id"))
            }
            plan => Ok(plan),
        }
    }

    /// Stores `plan` unless the run has another, and says whether it did.
    pub(crate) async fn propose_plan(&self, plan: &FleetPlan) -> Result<bool> {
        self.folder.claim(&self.key("plan"), plan).await
    }

    pub(crate) async fn results(&self, cohort: u32) -> Result<Option<Vec<UnitOutcome>>> {
        let read = self.folder.store.read::<FleetOutcome>(&self.key(&format!("cohort-{cohort}"))).await;
        Ok(unless_damaged(read)?.map(|results| results.units))
    }

    pub(crate) async fn save_results(&self, cohort: u32, units: Vec<UnitOutcome>) -> Result<Vec<UnitOutcome>> {
        let results = FleetOutcome { summary: None, units };
        self.folder.store.replace(&self.key(&format!("cohort-{cohort}")), &results).await?;
        Ok(results.units)
    }

    pub(crate) async fn finish(&self, shard: Shard) -> Result<()> {
        self.folder.store.replace(&self.shard_key(shard.index), &shard).await
    }

    fn shard_key(&self, index: u32) -> Key {
        self.key(&format!("shard-{index}"))
    }

    fn key(&self, name: &str) -> Key {
        self.folder.key(["runs", &self.id.step(), name])
    }
}
