//! A unit's record on its way to the next generation.

use subcool_core::{Error, ErrorKind, Millis, Result, day_of};
use subcool_incidents::Coverage;
use subcool_proto::Incident;

use super::is_units_own;
use crate::baseline::Rule;
use crate::record::packs::{Packs, Part};
use crate::record::standing::coverage;
use crate::record::stored::{Baseline, Entry, Period, Stretch, UnitRecord};

/// The watch takes a unit over from a frozen baseline once it can judge this much of a day itself.
const HANDOVER_HOURS: f64 = 1.0;

#[derive(Debug, Default)]
pub(super) struct Update {
    pub record: UnitRecord,
    /// Rising. At first the days that have changed; after `load_from`, all from the first of them on.
    pub entries: Vec<Entry>,
    /// The starts of the days whose readings have changed.
    pub new_days: Vec<Millis>,
    pub new_rows: usize,
    pub partial_days: Vec<(Millis, Part)>,
    pub token: Option<Part>,
    /// The earliest time from which the watch would now judge it otherwise.
    pub changed_from: Option<Millis>,
    /// What its detector now finds, if it has judged anything, and where the readings behind that begin.
    pub findings: Option<(Vec<Incident>, Millis)>,
    /// Its rule has changed, so the baseline that judged it row by row no longer does.
    pub has_left_series: bool,
    /// Its readings could not be taken in, and will be offered again.
    pub is_behind: bool,
    /// Damage has shown in its cohort, so its history is checked first.
    pub is_suspect: bool,
}

impl Update {
    pub(super) fn change_from(&mut self, time: Option<Millis>) {
        self.changed_from = self.changed_from.into_iter().chain(time.map(day_of)).min();
    }

    /// Keeps an error that is only this unit's in its record.
    pub(super) fn contain(&mut self, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(error) if is_units_own(&error) => self.record.failure = error.to_string(),
            other => other?,
        }
        Ok(())
    }

    /// Makes `entries` the whole history from `day` on, or from the first new day if that is earlier.
    pub(super) async fn load_from(&mut self, day: Millis, packs: &Packs) -> Result<()> {
        let from = self.entries.first().map_or(day, |first| first.start.min(day));
        match self.record.entries(packs, from..Millis::MAX).await {
            Ok(stored) => {
                // The sort is stable, so of two entries for one day the new one is first, and stays.
                self.entries.extend(stored);
                self.entries.sort_by_key(|entry| entry.start);
                self.entries.dedup_by_key(|entry| entry.start);
                Ok(())
            }
            Err(error) => self.suffer(error),
        }
    }

    /// The unit's record stays as it is until the damage is mended. Tonight's files are then read again.
    pub(super) fn suffer(&mut self, error: Error) -> Result<()> {
        if error.kind() != ErrorKind::Damaged {
            return Err(error);
        }
        self.record.damage = error.to_string();
        self.record.intake.files.clear();
        (self.entries, self.partial_days, self.is_behind) = (Vec::new(), Vec::new(), true);
        Ok(())
    }

    /// Takes the stretches that cannot be read out of the history, and gives them with the error of one.
    pub(super) async fn take_damaged(&mut self, packs: &Packs) -> Result<(Vec<Stretch>, Option<Error>)> {
        let (mut lost, mut damage) = (Vec::new(), None);
        for stretch in std::mem::take(&mut self.record.history) {
            match packs.read(stretch.entries).await {
                Ok(_) => self.record.history.push(stretch),
                Err(error) if error.kind() == ErrorKind::Damaged => {
                    lost.push(stretch);
                    damage = Some(error);
                }
                Err(error) => return Err(error),
            }
        }
        Ok((lost, damage))
    }

    /// A frozen baseline that the manifest does not ask for sees its open incidents through, and then makes way.
    pub(super) fn hand_over(&mut self, rule: &Rule) {
        let record = &mut self.record;
        let last_day = record.recent_days.last().map(|day| coverage(day.start, &day.seconds));
        let is_ready = record.is_watched && Coverage::of(&last_day).judged_hours() >= HANDOVER_HOURS;
        if is_ready && record.ledger.open_since().is_none() && record.series.take().is_some() {
            // Only a baseline that the manifest still states is the unit's from now on.
            if !matches!(rule, Rule::First { .. } | Rule::Between { .. }) {
                record.baseline = Baseline { origin: record.baseline.origin, ..Baseline::default() };
            }
            self.change_from(self.record.intake.last_row);
        }
    }

    /// Takes in the manifest's rule, which applies from now on: earlier healthy periods and incidents stay.
    pub(super) fn follow_rule(&mut self, rule: &Rule, is_fresh: bool) {
        let record = &mut self.record;
        let origin =
            if is_fresh { record.intake.first_row } else { record.baseline.origin.or(record.intake.first_row) };
        if let Some(rule) = rule.fingerprint().filter(|&rule| rule != record.baseline.rule) {
            record.baseline = Baseline { rule, ..Baseline::default() };
            self.has_left_series = record.series.take().is_some();
        }
        record.baseline.origin = origin;
        if let Rule::Shared(model) = rule {
            record.baseline.model.clone_from(model);
        }
        let healthy = &mut record.notes.healthy;
        if is_fresh {
            healthy.clear();
        }
        let stated =
            origin.and_then(|origin| rule.healthy_period(origin)).map(|it| Period { start: it.start, end: it.end });
        if let Some(stated) = stated.filter(|stated| healthy.last() != Some(stated)) {
            healthy.retain(|earlier| earlier.start < stated.start);
            healthy.push(stated);
            self.change_from(Some(stated.start));
        }
    }
}
