//! A fleet run: which units this process takes, and how they are scheduled and retried.

use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use futures::{Stream, StreamExt, stream};
use subcool_core::{DAY, Error, ErrorKind, Result};
use subcool_proto::time::timestamp_millis;
use subcool_proto::{Findings, Shard, UnitOutcome, UnitStatus};
use subcool_runtime::{Channel, in_this_call};
use subcool_store::{Name, Store};
use subcool_table::Table;
use tokio_util::task::AbortOnDropHandle;

use crate::judge::{Judge, Unit};
use crate::plan::planned_units;
use crate::records::Records;
use crate::{Manifest, Place, outcome};

/// Enough to keep the cores busy while other units wait for storage.
const UNITS_PER_CORE: usize = 8;

/// A service or the store may be restarting. These pauses add up to about a minute.
const RETRY_PAUSES_MS: [u64; 10] = [100, 200, 500, 1000, 2000, 4000, 8000, 15_000, 15_000, 15_000];

const DETAIL_SPAN: i64 = 35 * DAY;

#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    /// Names the run. Each unit's outcome is then stored, and finished units are skipped on a restart.
    pub run_id: Option<String>,
    pub shard: Option<Shard>,
    /// Judges all readings again, whatever earlier runs stored.
    pub fresh: bool,
}

/// A manifest with its models pinned and its units found.
#[derive(Debug)]
pub struct Fleet {
    judge: Arc<Judge>,
    units: Vec<Unit>,
    run: Option<Name>,
    shard: Shard,
    fresh: bool,
}

impl Fleet {
    /// Checks all that `manifest` names. Only then, for a named run, is its plan stored.
    pub async fn open(
        manifest: &Manifest,
        place: &Place,
        gateway: &Channel,
        store: &Store,
        options: &RunOptions,
    ) -> Result<Self> {
        let run = options.run_id.as_deref().map(|id| Name::new("run", id)).transpose()?;
        let shard = checked_shard(options)?;
        let judge = Judge::new(gateway.clone(), Records::new(store, manifest));
        let units = with_retries(|| planned_units(manifest, place, &judge, run.as_ref(), shard)).await?;
        Ok(Self { judge: Arc::new(judge), units, run, shard, fresh: options.fresh })
    }

    /// How many units [`run`](Self::run) takes.
    pub fn unit_count(&self) -> usize {
        self.own_units().count()
    }

    /// Each unit's outcome, as it is known. An error means that no further unit could be judged either.
    pub fn run(&self) -> impl Stream<Item = Result<UnitOutcome>> + Send + use<> {
        let (judge, run, fresh) = (Arc::clone(&self.judge), self.run.clone(), self.fresh);
        let start = move |unit: Unit| {
            let (judge, run) = (Arc::clone(&judge), run.clone());
            let task = async move { with_retries(|| run_unit(&judge, &unit, run.as_ref(), fresh)).await };
            let task = AbortOnDropHandle::new(tokio::spawn(in_this_call(task)));
            async { task.await.map_err(Error::internal)? }
        };
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        stream::iter(self.own_units().cloned().collect::<Vec<_>>()).map(start).buffer_unordered(UNITS_PER_CORE * cores)
    }

    /// Leaves out every unit but `name`.
    pub fn retain_unit(&mut self, name: &str) -> Result<()> {
        self.units.retain(|unit| unit.name == name);
        self.unit(name).map(|_| ())
    }

    /// The last five weeks of a judged unit, sensor by sensor.
    pub async fn detail(&self, outcome: &UnitOutcome) -> Result<(Findings, Table)> {
        let findings = outcome.findings.as_ref().ok_or_else(|| Error::precondition(&outcome.reason))?;
        let from = findings.last_row_time.map_or(0, timestamp_millis) - DETAIL_SPAN;
        let unit = self.unit(&outcome.unit)?;
        with_retries(|| self.judge.detail(unit, &findings.model, from)).await
    }

    fn unit(&self, name: &str) -> Result<&Unit> {
        let found = self.units.iter().find(|unit| unit.name == name);
        found.ok_or_else(|| Error::not_found(format!("the manifest has no unit `{name}`")))
    }

    fn own_units(&self) -> impl Iterator<Item = &Unit> {
        self.units.iter().skip(self.shard.index as usize).step_by(self.shard.count as usize)
    }
}

fn checked_shard(options: &RunOptions) -> Result<Shard> {
    let refuse = |message: String| Err(Error::invalid(message).on_field("shard"));
    match options.shard {
        None => Ok(Shard { index: 0, count: 1 }),
        Some(Shard { index, count }) if index >= count => {
            refuse(format!("there is no shard {index}/{count}: shards count from 0, to one less than their number"))
        }
        Some(_) if options.run_id.is_none() => refuse("the shards of a run need a run id in common".into()),
        Some(shard) => Ok(shard),
    }
}

async fn run_unit(judge: &Judge, unit: &Unit, run: Option<&Name>, fresh: bool) -> Result<UnitOutcome> {
    if let Some(run) = run
        && let Some(finished) = judge.records.result(run, &unit.name).await?
        && finished.status() != UnitStatus::Failed
    {
        return Ok(finished);
    }
    let outcome = match judge.update(unit, fresh).await {
        Ok(outcome) => outcome,
        Err(error) if error.is_bad_input() || matches!(error.kind(), ErrorKind::Damaged | ErrorKind::Internal) => {
            outcome::failed(&unit.name, &unit.group.name, error.to_string())
        }
        Err(error) => return Err(error),
    };
    if let Some(run) = run {
        judge.records.save_result(run, &outcome).await?;
    }
    Ok(outcome)
}

async fn with_retries<T, Attempt: Future<Output = Result<T>>>(attempt: impl Fn() -> Attempt) -> Result<T> {
    for pause in RETRY_PAUSES_MS {
        match attempt().await {
            Err(error) if error.is_transient() => tokio::time::sleep(Duration::from_millis(pause)).await,
            outcome => return outcome,
        }
    }
    attempt().await
}
