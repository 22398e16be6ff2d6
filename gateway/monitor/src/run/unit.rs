//! One unit's part of a run, up to where it is judged with its siblings.

use subcool_core::{Error, ErrorKind, Result};

use super::update::Update;
use super::{Run, Unit};
use crate::plan::{Facts, Plan, plan};
use crate::record::packs::Packs;
use crate::record::stored::Stretch;

impl Run {
    pub(super) async fn update(&self, unit: &Unit, update: &mut Update, packs: &Packs) -> Result<()> {
        let is_damaged = !update.record.damage.is_empty();
        if !self.is_fresh && !is_damaged && !update.is_suspect {
            return self.update_sound(unit, update, packs).await;
        }
        // With not even a list of its days, there is no telling whether the files hold them all.
        if !self.is_fresh && is_damaged && update.record.intake.last_row.is_none() {
            update.is_behind = true;
            return Ok(());
        }
        let before = update.record.clone();
        let (lost, damage) = update.take_damaged(packs).await?;
        update.record.damage.clear();
        update.record.intake.files.retain(|_| lost.is_empty());
        update.change_from(update.record.intake.first_row.filter(|_| self.is_fresh || is_damaged));
        self.update_sound(unit, update, packs).await?;
        let is_read_again = |it: &Stretch| [it.first_day, it.last_day].iter().all(|day| update.new_days.contains(day));
        match damage.filter(|_| !self.is_fresh && !lost.iter().all(is_read_again)) {
            Some(error) => {
                *update = Update { record: before, ..Update::default() };
                update.suffer(error)
            }
            None => Ok(()),
        }
    }

    async fn update_sound(&self, unit: &Unit, update: &mut Update, packs: &Packs) -> Result<()> {
        let (judged_to, had_history) = (update.record.intake.last_row, !update.record.history.is_empty());
        let taken = match self.take_in(unit, &mut update.record, packs).await {
            Ok(taken) => taken,
            Err(error) if error.kind() == ErrorKind::Damaged => return update.suffer(error),
            Err(error) => {
                update.is_behind = true;
                return update.contain(Err(error));
            }
        };
        update.record.failure = taken.rows.failure.as_ref().map(Error::to_string).unwrap_or_default();
        update.new_days = taken.days.entries.iter().map(|entry| entry.start).collect();
        update.change_from(update.new_days.first().copied());
        (update.entries, update.new_rows, update.partial_days) =
            (taken.days.entries, taken.days.new_rows, taken.partial_days);

        let rule = unit.group.rule_of(&unit.name);
        update.follow_rule(rule, self.is_fresh);
        if !rule.is_frozen() {
            update.hand_over(rule);
        }
        let record = &mut update.record;
        let can_be_watched = record.intake.has_roles && !rule.is_frozen();
        let facts = Facts {
            can_be_watched,
            is_refined: !unit.group.options.diagnosis_model.is_empty(),
            has_model: !record.baseline.model.is_empty(),
            has_tried_to_learn: record.baseline.is_tried,
            has_series: record.series.is_some(),
            // Format 1 kept no days, so the rows that it judged cannot be told from late ones.
            has_late_rows: taken.days.late_from.is_some() && had_history,
            is_fresh: self.is_fresh,
        };
        if !std::mem::replace(&mut record.is_watched, can_be_watched) && can_be_watched {
            update.change_from(update.record.intake.first_row);
        }
        if update.record.intake.last_row.is_none() {
            return Ok(());
        }
        update.record.baseline.awaited.clear();
        let judged = match plan(rule, facts) {
            Plan::Watch => Ok(()),
            Plan::WatchAndLearn => self.learn_beside(unit, &mut update.record, taken.rows).await,
            plan => self.judge_rows(unit, update, packs, plan, (taken.rows, judged_to)).await,
        };
        update.contain(judged)
    }
}
