//! Reads what release 0.1 stored: a checkpoint for each unit, and a result for each unit of a named run.

use futures::{StreamExt, TryStreamExt, stream};
use subcool_core::{Error, ErrorKind, Millis, Result};
use subcool_incidents::{Ledger, recover_words};
use subcool_proto::time::timestamp_millis;
use subcool_proto::{Findings, UnitCheckpoint, UnitOutcome};
use subcool_store::{Key, Name};

use super::folder::{Folder, unless_damaged};
use super::stored::{Baseline, Intake, StoredSeries, UnitRecord};
use crate::fingerprint::fingerprint;

const CONCURRENT_READS: usize = 32;

impl Folder {
    /// The checkpoints that can be read, and whether there are any at all.
    pub(crate) async fn checkpoints(&self) -> Result<(Vec<UnitCheckpoint>, bool)> {
        let keys = self.store.list(&self.key(["units"])).await?;
        let any = !keys.is_empty();
        let read = |key: Key| async move { unless_damaged(self.store.read(&key).await) };
        let found: Vec<_> = stream::iter(keys).map(read).buffered(CONCURRENT_READS).try_collect().await?;
        Ok((found.into_iter().flatten().collect(), any))
    }

    /// The record that goes on from a unit's checkpoint. No file counts as read, so those that are left make its history.
    pub(crate) async fn inherited_record(&self, unit: &str, now: Millis) -> Result<Option<UnitRecord>> {
        let Ok(name) = Name::new("unit", unit) else { return Ok(None) };
        let checkpoint: UnitCheckpoint = match self.store.read(&self.key(["units", &name.step()])).await {
            Ok(Some(checkpoint)) => checkpoint,
            Err(error) if error.kind() == ErrorKind::Damaged => {
                return Ok(Some(UnitRecord { damage: error.to_string(), ..Default::default() }));
            }
            other => return other.map(|_| None),
        };
        let mut findings = checkpoint.findings.unwrap_or_default();
        let ledger = take_ledger(&mut findings);
        let [first_row, last_row] =
            [checkpoint.first_row_time, findings.last_row_time].map(|it| it.map(timestamp_millis));
        let (rule, model) = (checkpoint.baseline_fingerprint, findings.model.clone());
        Ok(Some(UnitRecord {
            ledger,
            intake: Intake { first_row, last_row, last_arrival: now, ..Default::default() },
            baseline: Baseline { rule, origin: first_row, model, is_tried: true, ..Default::default() },
            series: Some(StoredSeries { findings, token: None, inherited_token: checkpoint.state_token }),
            ..Default::default()
        }))
    }

    pub(crate) async fn inherited_result(&self, run: &Name, unit: &str) -> Result<Option<UnitOutcome>> {
        let step = Name::new("unit", unit).map_or_else(|_| format!("@{:x}", fingerprint(unit)), |it| it.step().into());
        let read = self.store.read::<UnitOutcome>(&self.key(["runs", &run.step(), "units", &step])).await;
        let mut result = unless_damaged(read)?;
        if let Some(findings) = result.as_mut().and_then(|result| result.findings.as_mut()) {
            findings.incidents = take_ledger(findings).incidents(0, None);
        }
        Ok::<_, Error>(result)
    }
}

fn take_ledger(findings: &mut Findings) -> Ledger {
    findings.incidents.iter_mut().for_each(recover_words);
    Ledger::inherit(std::mem::take(&mut findings.incidents))
}
