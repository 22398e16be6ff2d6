//! Reads what is new of one unit, and works it into the unit's days.

use std::collections::BTreeMap;

use itertools::Itertools;
use subcool_core::{DAY, ErrorKind, Millis, Result, date, day_of};
use subcool_table::Table;

use super::{Run, Unit};
use crate::days::{Known, Merged, merge};
use crate::period::times;
use crate::record::packs::{Packs, Part};
use crate::record::stored::UnitRecord;
use crate::source::{Left, Rows, Wanted};
use crate::strays::set_aside;

/// The rows of a day with room for more are kept while it is among this many, and no older than this. That covers
/// both edges of a late week, and bounds what a logger with a gap in every day leaves in the store.
const PARTIAL_DAYS_KEPT: usize = 8;
const PARTIAL_DAYS_AGE: Millis = 45 * DAY;

const NEW_PROFILE: &str = "its profile or time zone has changed, which applies to new files; --fresh reads the \
                           others again";

pub(super) struct Taken {
    pub rows: Rows,
    /// Without `partial_days`.
    pub days: Merged,
    pub partial_days: Vec<(Millis, Part)>,
}

impl Run {
    /// Changes `record` only if it succeeds.
    pub(super) async fn take_in(&self, unit: &Unit, record: &mut UnitRecord, packs: &Packs) -> Result<Taken> {
        let new = Wanted::New(&record.intake.files);
        let (mut rows, mut days) =
            self.read_days(unit, record, packs, if self.is_fresh { Wanted::All } else { new }).await?;
        if !days.unmerged.is_empty() && !rows.is_all {
            drop((rows, days));
            (rows, days) = self.read_days(unit, record, packs, Wanted::All).await?;
        }
        if let Some(&first) = days.unmerged.first() {
            let (count, first) = (days.unmerged.len(), date(first));
            rows.notes.push(format!(
                "{count} days from {first} on stay as they were: the files now hold less of them than was read before"
            ));
        }

        let intake = &mut record.intake;
        intake.pushed = std::mem::take(&mut rows.pushed);
        days.partial_days.retain(|_| !unit.source.gives_whole_days());
        let (first, last) = (times(&rows.table).first().copied(), days.entries.last().map(|entry| entry.last_time));
        // Rows that were all set aside are read again with the next ones, which may show them to be right after all.
        if first.is_some() || rows.held.is_none() {
            intake.files = std::mem::take(&mut rows.files);
            intake.held = rows.held.take().unwrap_or_else(|| intake.held.clone());
        }
        if first.is_some() || !rows.notes.is_empty() {
            intake.notes = rows.notes.drain(..).unique().collect();
        }
        if first.is_some() {
            intake.profile = unit.group.profile_fingerprint;
        } else if ![0, unit.group.profile_fingerprint].contains(&intake.profile)
            && !intake.notes.iter().any(|note| note == NEW_PROFILE)
        {
            intake.notes.push(NEW_PROFILE.into());
        }
        if last > intake.last_row {
            (intake.last_row, intake.last_arrival, intake.is_told_silent) = (last, self.now, false);
        }
        intake.first_row = intake.first_row.into_iter().chain(first).min();
        intake.has_roles |= days.has_roles;
        for (sensor, count) in std::mem::take(&mut days.dropped_readings) {
            *intake.dropped_readings.entry(sensor).or_default() += count;
        }

        intake.partial_days.retain(|kept| days.entries.binary_search_by_key(&kept.start, |it| it.start).is_err());
        let partial = intake.partial_days.iter().map(|it| it.start).chain(days.partial_days.iter().map(|it| it.0));
        let oldest =
            partial.sorted().nth_back(PARTIAL_DAYS_KEPT - 1).max(intake.last_row.map(|it| it - PARTIAL_DAYS_AGE));
        intake.partial_days.retain(|kept| Some(kept.start) >= oldest);
        let partial_days = days.partial_days.drain(..).filter(|(start, _)| Some(*start) >= oldest);
        let partial_days = partial_days.map(|(start, rows)| (start, Part::new(rows.to_ipc()))).collect();
        Ok(Taken { rows, days, partial_days })
    }

    /// The unit's rows, without those of a wrong clock.
    pub(super) async fn read_believable(&self, unit: &Unit, record: &UnitRecord, wanted: Wanted<'_>) -> Result<Rows> {
        let left = Left { by_files: &record.intake.held, by_pushed: &record.intake.pushed };
        let mut rows = self.read(unit, wanted, if self.is_fresh { Left::default() } else { left }).await?;
        let known = record.intake.first_row.zip(record.intake.last_row).map(|(first, last)| first..=last);
        let (table, note) = set_aside(std::mem::take(&mut rows.table), known, self.now);
        rows.table = table;
        rows.notes.extend(note);
        Ok(rows)
    }

    async fn read_days(
        &self,
        unit: &Unit,
        record: &UnitRecord,
        packs: &Packs,
        wanted: Wanted<'_>,
    ) -> Result<(Rows, Merged)> {
        let rows = self.read_believable(unit, record, wanted).await?;
        let (table, is_fresh) = (rows.table.clone(), self.is_fresh);
        let known = known_days(record, packs, times(&table)).await?;
        let bytes = table.rows() * table.columns().len() * size_of::<f32>();
        Ok((rows, self.readers.pool.step_through(bytes, move || merge(&table, &known, is_fresh)).await?))
    }
}

async fn known_days(record: &UnitRecord, packs: &Packs, times: &[Millis]) -> Result<Known> {
    let Some((&first, &last)) = times.first().zip(times.last()) else { return Ok(Known::default()) };
    let entries = record.entries(packs, first..last + 1).await?.into_iter().map(|entry| (entry.start, entry)).collect();
    let mut partial_days = BTreeMap::new();
    for kept in record.intake.partial_days.iter().filter(|kept| (day_of(first)..=last).contains(&kept.start)) {
        match packs.read(kept.rows).await {
            // The fuller of the two versions of the day then stands.
            Err(error) if error.kind() == ErrorKind::Damaged => {}
            bytes => partial_days.extend([(kept.start, Table::from_ipc(bytes?)?)]),
        }
    }
    Ok(Known { entries, partial_days, last_row: record.intake.last_row })
}
