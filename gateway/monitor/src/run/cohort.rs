//! Takes one cohort's record to its next generation.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;
use subcool_core::{Millis, Result};
use subcool_proto::{Event, UnitOutcome};
use subcool_runtime::spawn;

use super::update::Update;
use super::watching::is_watched;
use super::{Run, Unit};
use crate::record::actions::source_of;
use crate::record::generations::{Head, Listing};
use crate::record::packs::{PackWriter, Packs};
use crate::record::stored::{Cohort, PartialDay};

/// Enough to keep the cores busy while other units wait for storage.
const UNITS_AT_ONCE: usize = 16;

type Updates = BTreeMap<String, Update>;

pub(super) struct CohortRun {
    pub run: Arc<Run>,
    pub id: u32,
    /// Its members that are not hidden.
    pub units: Vec<Arc<Unit>>,
}

impl CohortRun {
    /// `listing` is from before the run looked for files. The files of `finished` units are left alone.
    pub(super) async fn advance(&self, mut listing: Listing, finished: &HashSet<String>) -> Result<Vec<UnitOutcome>> {
        let (run, generations, first_seen) = (&*self.run, &self.run.record.generations, listing.generation());
        let mut is_mending = false;
        loop {
            let head = generations.head(self.id, &listing).await?;
            if head.is_untold && !run.is_dry {
                generations.tell(self.id, head.generation, &head.cohort).await?;
            }
            let mut updates = self.begin(&head).await?;
            // A later run has seen later files, and perhaps a later manifest.
            let is_overtaken = head.generation != first_seen && head.cohort.run_start > run.now;
            if is_overtaken || head.damage.is_some() && !run.is_fresh {
                return Ok(self.outcomes(&updates, Vec::new()));
            }

            let damaged = |updates: &Updates| updates.values().filter(|it| !it.record.damage.is_empty()).count();
            let known_damage = damaged(&updates);
            updates.values_mut().for_each(|update| update.is_suspect = is_mending);
            let mut packs = [(); 2].map(|()| PackWriter::new(self.id, head.generation + 1));
            let mut next = self.judge(&head.cohort, &mut updates, finished, &mut packs).await?;
            // What has been lost from the store may still be in the files.
            if damaged(&updates) > known_damage && !std::mem::replace(&mut is_mending, true) {
                continue;
            }
            let events = if run.is_dry {
                run.record.suppose(&run.roster, self.id, &next, packs);
                Some(std::mem::take(&mut next.outbox))
            } else if next.outbox.is_empty() && is_same(&head.cohort, &next) {
                Some(Vec::new())
            } else {
                generations.add(self.id, &head, &mut next, packs).await?
            };
            match events {
                Some(events) => return Ok(self.outcomes(&updates, events)),
                None => listing = generations.list(self.id).await?,
            }
        }
    }

    /// The members' records, with what people have done since.
    async fn begin(&self, head: &Head) -> Result<Updates> {
        let (run, record) = (&*self.run, &self.run.record);
        let members = run.roster.members.iter().filter(|(_, member)| member.cohort == self.id);
        let members = members.map(|(unit, _)| unit.as_str()).collect_vec();
        let records = record.records(&run.roster, head, &members, run.now).await?;
        let actions = record.actions.news_for(&records, run.actions).await?;
        let mut updates = Updates::new();
        for (unit, record) in records {
            let mut update = Update { record, ..Update::default() };
            for taken in actions.apply_to(&unit, &mut update.record) {
                update.change_from(taken.matters_from);
                if !run.is_dry {
                    // Whoever recorded it may have been cut off before its event was in the log.
                    run.record
                        .generations
                        .events
                        .append(source_of(taken.number), taken.log_length, vec![taken.event])
                        .await?;
                }
            }
            updates.insert(unit, update);
        }
        Ok(updates)
    }

    /// The next generation, of the records as it leaves them in `updates`.
    async fn judge(
        &self,
        before: &Cohort,
        updates: &mut Updates,
        finished: &HashSet<String>,
        [history, recent]: &mut [PackWriter; 2],
    ) -> Result<Cohort> {
        let (run, group) = (&*self.run, &self.units[0].group);
        let packs = Arc::new(Packs::for_cohort(&run.record.folder));
        let mut next = Cohort {
            group: group.name.clone(),
            run_start: run.now,
            checkpoints: before.checkpoints.clone(),
            eras: before.eras.clone(),
            shared_files: before.shared_files.clone(),
            ..Cohort::default()
        };
        let last_row = updates.values().filter_map(|update| update.record.intake.last_row).max();
        next.take_settings(&group.options, last_row, run.is_fresh);
        self.update_units(updates, finished, &packs).await?;
        for update in updates.values_mut() {
            let partial_days = &mut update.record.intake.partial_days;
            partial_days.extend(
                update.partial_days.drain(..).map(|(start, rows)| PartialDay { start, rows: recent.add(rows) }),
            );
            partial_days.sort_by_key(|day| day.start);
            if let Some((series, token)) = update.record.series.as_mut().zip(update.token.take()) {
                series.token = Some(recent.add(token));
            }
        }

        let changed_from = updates.values().filter(|it| is_watched(&it.record)).filter_map(|it| it.changed_from).min();
        if let Some(day) = changed_from {
            let rewound = next.rewind(if run.is_fresh { Millis::MIN } else { day }, &packs).await?;
            for update in updates.values_mut().filter(|update| is_watched(&update.record)) {
                update.load_from(rewound.next_day, &packs).await?;
            }
            let mut work = (next, std::mem::take(updates), std::mem::replace(recent, PackWriter::new(0, 0)));
            let judge = move || work.0.judge(rewound, &mut work.1, &mut work.2).map(|()| work);
            (next, *updates, *recent) = run.readers.pool.step(judge).await?;
        }

        let joins_stretches = updates.values().any(|update| update.record.is_fragmented());
        for update in updates.values_mut().filter(|update| update.record.damage.is_empty()) {
            let short = update.record.short_stretches().first().filter(|_| joins_stretches);
            if short.is_some() || !update.entries.is_empty() && !update.record.is_watched {
                update.load_from(short.map_or(Millis::MAX, |stretch| stretch.first_day), &packs).await?;
            }
            update.record.rewrite_history(std::mem::take(&mut update.entries), history)?;
        }
        for unit in &self.units {
            let update = updates.get_mut(&unit.name).expect("every member has an update");
            let refined = run.refine(unit, update).await;
            update.contain(refined)?;
            next.outbox.append(&mut run.conclude(unit, update));
        }
        if finished.is_empty() && !updates.values().any(|update| update.is_behind) {
            next.shared_files = self.units[0].source.taken_by_group();
        }

        // A record that could not be read at all is looked for again next time.
        let is_kept = |update: &Update| update.record.damage.is_empty() || update.record.intake.last_row.is_some();
        next.units
            .extend(updates.iter().filter(|(_, it)| is_kept(it)).map(|(unit, it)| (unit.clone(), it.record.clone())));
        let departed = before.units.iter().filter(|(unit, _)| !updates.contains_key(*unit));
        next.units.extend(departed.map(|(unit, record)| (unit.clone(), record.clone())));
        Ok(next)
    }

    async fn update_units(&self, updates: &mut Updates, finished: &HashSet<String>, packs: &Arc<Packs>) -> Result<()> {
        let mut tasks = Vec::new();
        for unit in self.units.iter().filter(|unit| !finished.contains(&unit.name)) {
            let mut update = updates.remove(&unit.name).expect("every member has an update");
            let (run, unit, packs) = (Arc::clone(&self.run), Arc::clone(unit), Arc::clone(packs));
            tasks.push(async move {
                run.update(&unit, &mut update, &packs).await?;
                Ok((unit.name.clone(), update))
            });
        }
        updates.append(&mut stream::iter(tasks).map(spawn).buffer_unordered(UNITS_AT_ONCE).try_collect().await?);
        Ok(())
    }

    fn outcomes(&self, updates: &Updates, events: Vec<Event>) -> Vec<UnitOutcome> {
        let events = events.into_iter().map(|event| (event.unit.clone(), Event { incident: None, ..event }));
        let mut events = events.into_group_map();
        let outcome = |unit: &Arc<Unit>| {
            let update = &updates[&unit.name];
            UnitOutcome {
                new_rows: update.new_rows as u64,
                events: events.remove(&unit.name).unwrap_or_default(),
                ..update.record.outcome(&unit.name, &self.run.roster, self.run.now)
            }
        };
        self.units.iter().map(outcome).collect()
    }
}

fn is_same(before: &Cohort, next: &Cohort) -> bool {
    (&before.units, &before.checkpoints, &before.eras, &before.shared_files)
        == (&next.units, &next.checkpoints, &next.eras, &next.shared_files)
}
