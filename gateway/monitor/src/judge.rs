//! Brings one unit up to date.

use std::sync::Arc;

use subcool_core::{Error, Millis, Result};
use subcool_ingest::InputFile;
use subcool_proto::time::timestamp;
use subcool_proto::{Findings, RowDetail, UnitCheckpoint, UnitOutcome};
use subcool_runtime::{Channel, Pool};
use subcool_store::Name;
use subcool_table::Table;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::baseline::Baseline;
use crate::discovery::{Source, load};
use crate::fingerprint::fingerprint;
use crate::group::Group;
use crate::records::Records;
use crate::series::Series;
use crate::{checkpoint, outcome};

/// Units are judged side by side until their files add up to this. A larger unit is judged alone.
const FILE_BYTES_IN_FLIGHT: u32 = 32 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Unit {
    pub name: String,
    pub group: Arc<Group>,
    pub source: Source,
}

#[derive(Debug)]
pub(crate) struct Judge {
    pub gateway: Channel,
    pub records: Records,
    readers: Pool,
    memory: Semaphore,
}

/// Readings, and the share of memory that they hold.
struct Held<'a> {
    rows: Table,
    _memory: Option<SemaphorePermit<'a>>,
}

impl Judge {
    pub(crate) fn new(gateway: Channel, records: Records) -> Self {
        Self { gateway, records, readers: Pool::default(), memory: Semaphore::new(FILE_BYTES_IN_FLIGHT as usize) }
    }

    /// Judges what is new since the unit's checkpoint, or everything if `fresh`, and stores the next checkpoint.
    pub(crate) async fn update(&self, unit: &Unit, fresh: bool) -> Result<UnitOutcome> {
        let name = Name::new("unit", &unit.name)?;
        let saved = if fresh { None } else { self.records.checkpoint(&name).await? };
        let now = UnitCheckpoint {
            unit: unit.name.clone(),
            source_fingerprint: unit.group.source_fingerprint,
            settings_fingerprint: unit.group.settings_fingerprint,
            baseline_fingerprint: unit.group.baseline_of(&unit.name).fingerprint(),
            file_fingerprints: files(unit).iter().map(file_fingerprint).collect(),
            ..Default::default()
        };
        let same_baseline = saved.as_ref().is_some_and(|it| it.baseline_fingerprint == now.baseline_fingerprint);
        let same_settings = saved.as_ref().is_some_and(|it| it.settings_fingerprint == now.settings_fingerprint);
        let known = saved.as_ref().filter(|_| same_baseline && same_settings).map(|it| &it.file_fingerprints[..]);
        let is_new = |file: &&InputFile| !known.unwrap_or_default().contains(&file_fingerprint(file));
        let new_files: Vec<_> = files(unit).iter().filter(is_new).cloned().collect();
        if new_files.is_empty() && matches!(unit.source, Source::Files(_)) {
            let saved = saved.ok_or_else(|| Error::not_found("no file matches it any more"))?;
            return Ok(outcome::judged(unit, saved.findings.unwrap_or_default(), 0));
        }

        let mut held = self.read(unit, &new_files).await?;
        let has_all_history = saved.as_ref().is_some_and(|saved| checkpoint::reaches_back(saved, &held.rows));
        if has_all_history && new_files.len() < files(unit).len() {
            drop(held);
            held = self.read(unit, files(unit)).await?;
        }
        let rows = &held.rows;
        let may_continue = |saved: &UnitCheckpoint| {
            same_baseline && (!has_all_history || same_settings && checkpoint::is_continued_by(saved, rows))
        };
        let (next, new_rows) = match saved {
            Some(saved) if may_continue(&saved) => self.resume(unit, saved, now, rows).await?,
            _ if rows.rows() == 0 => return Ok(outcome::not_judged(unit, "its files hold no readings".into())),
            earlier => match self.baseline(unit, rows).await? {
                Baseline::Pending(reason) => return Ok(outcome::not_judged(unit, reason)),
                Baseline::Ready { model, learnt_rows } => {
                    let first = times(rows)[0];
                    let kept = earlier.map(|earlier| checkpoint::incidents_before(earlier, first)).unwrap_or_default();
                    let mut series = Series::new(unit, Findings { model, ..kept }, RowDetail::None);
                    series.judge_history(&self.gateway, rows, learnt_rows).await?;
                    let start = UnitCheckpoint { first_row_time: Some(timestamp(first)), ..now };
                    (series.into_checkpoint(start, rows), rows.rows())
                }
            },
        };
        self.records.save_checkpoint(&name, &next).await?;
        Ok(outcome::judged(unit, next.findings.unwrap_or_default(), new_rows))
    }

    /// Judges the unit's latest readings again, sensor by sensor, against the baseline `model`. Stores nothing.
    pub(crate) async fn detail(&self, unit: &Unit, model: &str, from: Millis) -> Result<(Findings, Table)> {
        // A file that was last written before `from` has no later rows, unless the logger's clock is ahead.
        let recent: Vec<_> = files(unit).iter().filter(|file| file.modified >= from).cloned().collect();
        let held = self.read(unit, if recent.is_empty() { files(unit) } else { &recent }).await?;
        let first = times(&held.rows).partition_point(|&time| time < from);
        let mut series =
            Series::new(unit, Findings { model: model.to_owned(), ..Default::default() }, RowDetail::Sensors);
        series.judge(&self.gateway, &held.rows.slice(first..held.rows.rows())).await?;
        Ok((series.findings, Table::concat(&series.results)?))
    }

    async fn resume(
        &self,
        unit: &Unit,
        saved: UnitCheckpoint,
        now: UnitCheckpoint,
        rows: &Table,
    ) -> Result<(UnitCheckpoint, usize)> {
        let rows = rows.slice(checkpoint::rows_already_judged(&saved, rows)..rows.rows());
        let UnitCheckpoint { first_row_time, rows_fingerprint, state_token, findings, .. } = saved;
        let mut series = Series::new(unit, findings.unwrap_or_default(), RowDetail::None).after(state_token);
        series.judge(&self.gateway, &rows).await?;
        Ok((series.into_checkpoint(UnitCheckpoint { first_row_time, rows_fingerprint, ..now }, &rows), rows.rows()))
    }

    async fn baseline(&self, unit: &Unit, history: &Table) -> Result<Baseline> {
        let name = format!("{}.{}", self.records.fleet, unit.name);
        unit.group.baseline_of(&unit.name).apply(&self.gateway, &name, history).await
    }

    async fn read(&self, unit: &Unit, files: &[InputFile]) -> Result<Held<'_>> {
        let held = if let Source::Rows(rows) = &unit.source {
            Held { rows: rows.clone(), _memory: None }
        } else {
            let bytes = files.iter().map(|file| file.size).sum::<u64>().min(FILE_BYTES_IN_FLIGHT.into());
            let memory = self.memory.acquire_many(bytes as u32).await.map_err(Error::internal)?;
            let (files, group, name) = (load(files).await?, Arc::clone(&unit.group), unit.name.clone());
            let series =
                self.readers.step_through(bytes as usize, move || group.reader.read_unit(&name, &files)).await?;
            Held { rows: series.table, _memory: Some(memory) }
        };
        if held.rows.time().is_none() {
            return Err(Error::invalid("its readings have no times; if they are evenly spaced, set `read.interval`"));
        }
        Ok(held)
    }
}

fn files(unit: &Unit) -> &[InputFile] {
    if let Source::Files(files) = &unit.source { files } else { &[] }
}

fn times(rows: &Table) -> &[Millis] {
    rows.time().map_or(&[], |times| times)
}

fn file_fingerprint(file: &InputFile) -> u64 {
    fingerprint(&format!("{} {} {}", file.name, file.size, file.modified))
}
