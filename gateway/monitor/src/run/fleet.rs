//! Which cohorts this process takes, and how they are scheduled.

use std::collections::{BTreeMap, HashSet};
use std::num::NonZero;
use std::sync::Arc;

use futures::future::BoxFuture;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt, stream};
use subcool_core::{Error, Millis, Result, now};
use subcool_proto::time::{timestamp, timestamp_millis};
use subcool_proto::{FleetPlan, PlannedUnit, Shard, UnitOutcome, UnitStatus};
use subcool_runtime::{Channel, note_newest_reading, spawn};
use subcool_store::Store;

use super::cohort::CohortRun;
use super::roll::{Roll, pin_models};
use super::{Run, Unit};
use crate::manifest::Manifest;
use crate::outcome::last_row;
use crate::place::Place;
use crate::record::Record;
use crate::record::generations::Listing;
use crate::record::runs::NamedRun;
use crate::source::Readers;

/// Enough for one cohort to be judged on each core while others wait for the store.
const MOST_COHORTS_AT_ONCE: usize = 8;
const MOST_SHARDS: u32 = 10_000;

#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    /// Names the run. Each unit's outcome is then stored, and finished units are skipped on a restart.
    pub run_id: Option<String>,
    pub shard: Option<Shard>,
    /// Reads every file again, and judges the whole history again.
    pub fresh: bool,
    /// Stores nothing. The fleet's own [`record`](Fleet::record) still shows what a run would have stored.
    pub dry: bool,
    /// The wall clock. Default: the system's.
    pub now: Option<Millis>,
}

/// A manifest with its models pinned and its units found.
#[derive(Clone, Debug)]
pub struct Fleet {
    pub(super) run: Arc<Run>,
    pub(super) cohorts: BTreeMap<u32, Vec<Arc<Unit>>>,
    /// The record as it was before any file was listed.
    listings: BTreeMap<u32, Listing>,
    named: Option<NamedRun>,
    shard: Option<Shard>,
    shard_count: u32,
    first_start: Millis,
}

impl Fleet {
    /// Checks all that `manifest` names. Only then are its new units, and the plan of a named run, stored.
    pub fn open<'a>(
        manifest: &'a Manifest,
        place: &'a Place,
        gateway: &'a Channel,
        store: &'a Store,
        options: &'a RunOptions,
    ) -> BoxFuture<'a, Result<Self>> {
        // Boxed, it is compiled here and not again in each crate that awaits it.
        Box::pin(Self::call_roll(manifest, place, gateway, store, options))
    }

    async fn call_roll(
        manifest: &Manifest,
        place: &Place,
        gateway: &Channel,
        store: &Store,
        options: &RunOptions,
    ) -> Result<Self> {
        let (now, record) = (options.now.unwrap_or_else(now), Record::new(store, manifest.name())?);
        let named = options.run_id.as_deref().map(|id| NamedRun::new(&record, id)).transpose()?;
        check_shard(options)?;
        let listings = record.generations.list_all().await?;
        let roll = Roll { manifest, place, record: &record, listings: &listings, is_fresh: options.fresh };
        // If another process is quicker with the roster or the plan, the next round follows it.
        let (roster, units, shard_count, planned_start) = loop {
            let plan = if let Some(named) = &named { named.plan(manifest).await? } else { None };
            let models =
                if let Some(plan) = &plan { plan.models.clone() } else { pin_models(manifest, gateway).await? };
            let shard_count = agreed_count(options.shard, plan.as_ref())?;
            let (number, known) = record.roster().await?;
            let (roster, units) = roll.call(&models, (number > 0).then_some(&*known)).await?;
            if !options.dry && (number == 0 || roster != *known) && !record.propose_roster(number, &roster).await? {
                continue;
            }
            if let Some(named) = named.as_ref().filter(|_| plan.is_none() && !options.dry) {
                let planned = |unit: &Unit| PlannedUnit { unit: unit.name.clone(), group: unit.group.name.clone() };
                let (units, start_time) = (units.iter().map(planned).collect(), Some(timestamp(now)));
                let plan =
                    FleetPlan { manifest_fingerprint: manifest.fingerprint, models, units, shard_count, start_time };
                if !named.propose_plan(&plan).await? {
                    continue;
                }
            }
            break (Arc::new(roster), units, shard_count, plan.and_then(|plan| plan.start_time));
        };
        let mut cohorts = BTreeMap::<_, Vec<_>>::new();
        for unit in units {
            cohorts.entry(roster.members[&unit.name].cohort).or_default().push(Arc::new(unit));
        }
        let (gateway, readers, actions) = (gateway.clone(), Readers::default(), record.actions.length().await?);
        let run = Arc::new(Run {
            gateway,
            record,
            roster,
            readers,
            actions,
            now,
            is_fresh: options.fresh,
            is_dry: options.dry,
        });
        let first_start = planned_start.map_or(now, timestamp_millis);
        Ok(Self {
            run,
            first_start,
            cohorts,
            listings,
            named: named.filter(|_| !options.dry),
            shard: options.shard,
            shard_count,
        })
    }

    pub fn record(&self) -> &Record {
        &self.run.record
    }

    /// The wall clock when it was opened.
    pub fn start(&self) -> Millis {
        self.run.now
    }

    /// As [`start`](Self::start), but for a named run that is started again, its first start.
    pub fn first_start(&self) -> Millis {
        self.first_start
    }

    /// How many units [`run`](Self::run) takes.
    pub fn unit_count(&self) -> usize {
        self.own_cohorts().map(|(_, units)| units.len()).sum()
    }

    /// Each unit's outcome, as it is known. An error means that no further unit could be judged either.
    pub fn run(&self) -> BoxStream<'static, Result<UnitOutcome>> {
        let start = |(&id, units): (&u32, &Vec<Arc<Unit>>)| {
            let listing = self.listings.get(&id).cloned().unwrap_or_default();
            run_cohort(CohortRun { run: Arc::clone(&self.run), id, units: units.clone() }, listing, self.named.clone())
        };
        let cohorts: Vec<_> = self.own_cohorts().map(start).collect();
        let at_once = MOST_COHORTS_AT_ONCE.min(1 + std::thread::available_parallelism().map_or(1, NonZero::get));
        let outcomes = stream::iter(cohorts).map(spawn).buffer_unordered(at_once);

        let (named, count) = (self.named.clone(), self.shard_count);
        let shards = self.shard.map_or(0..count, |shard| shard.index..shard.index + 1);
        let (mut outcomes, run) = (outcomes.boxed(), Arc::clone(&self.run));
        Box::pin(async_stream::try_stream! {
            let mut newest = None;
            while let Some(cohort) = outcomes.try_next().await? {
                for outcome in cohort {
                    newest = newest.max(last_row(&outcome));
                    yield outcome;
                }
            }
            newest.inspect(|&time| note_newest_reading(run.record.fleet(), time));
            if let Some(named) = named {
                for index in shards {
                    named.finish(Shard { index, count }).await?;
                }
            }
        })
    }

    /// Leaves out every unit but `name` and the siblings that it is judged with.
    pub fn retain_siblings(&mut self, name: &str) -> Result<()> {
        self.unit(name)?;
        self.cohorts.retain(|_, units| units.iter().any(|unit| unit.name == name));
        Ok(())
    }

    pub(super) fn unit(&self, name: &str) -> Result<&Unit> {
        let siblings = self.run.roster.members.get(name).and_then(|member| self.cohorts.get(&member.cohort));
        let found = siblings.and_then(|units| units.iter().find(|unit| unit.name == name));
        found.map(|unit| &**unit).ok_or_else(|| Error::not_found(format!("the manifest has no unit `{name}`")))
    }

    fn own_cohorts(&self) -> impl Iterator<Item = (&u32, &Vec<Arc<Unit>>)> {
        self.cohorts.iter().filter(|(id, _)| self.shard.is_none_or(|shard| **id % shard.count == shard.index))
    }
}

fn check_shard(options: &RunOptions) -> Result<()> {
    let problem = match options.shard {
        Some(Shard { index, count }) if index >= count => {
            format!("there is no shard {index}/{count}: shards count from 0, to one less than their number")
        }
        Some(Shard { count, .. }) if count > MOST_SHARDS => format!("a run may have at most {MOST_SHARDS} shards"),
        Some(_) if options.run_id.is_none() => "the shards of a run need a run id in common".into(),
        _ => return Ok(()),
    };
    Err(Error::invalid(problem).on_field("shard"))
}

fn agreed_count(shard: Option<Shard>, plan: Option<&FleetPlan>) -> Result<u32> {
    match (shard.map(|shard| shard.count), plan.map(|plan| plan.shard_count.max(1))) {
        (Some(asked), Some(planned)) if asked != planned => {
            let problem = format!("this run was started with {planned} shards, not {asked}; give a new run id");
            Err(Error::precondition(problem).on_field("shard"))
        }
        (asked, planned) => Ok(planned.or(asked).unwrap_or(1)),
    }
}

/// A named run that is started again leaves its finished units as they were, and tries the failed ones again.
async fn run_cohort(cohort: CohortRun, listing: Listing, named: Option<NamedRun>) -> Result<Vec<UnitOutcome>> {
    let Some(named) = named else { return cohort.advance(listing, &HashSet::new()).await };
    let mut earlier = named.results(cohort.id).await?.unwrap_or_default();
    let finished = earlier.iter().filter(|unit| unit.status() != UnitStatus::Failed);
    let finished: HashSet<_> = finished.map(|unit| unit.unit.clone()).collect();
    if cohort.units.iter().all(|unit| finished.contains(&unit.name)) {
        return Ok(earlier);
    }
    let mut outcomes = cohort.advance(listing, &finished).await?;
    for outcome in &mut outcomes {
        if let Some(earlier) = earlier.iter_mut().find(|earlier| earlier.unit == outcome.unit) {
            outcome.new_rows += earlier.new_rows;
            outcome.events.splice(0..0, std::mem::take(&mut earlier.events));
        }
    }
    named.save_results(cohort.id, outcomes).await
}
