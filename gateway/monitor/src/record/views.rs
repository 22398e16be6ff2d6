//! Reading a fleet's record, and adding to it what people do. None of it needs a manifest or a file.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::stored::Entry;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use subcool_condition::Verdict;
use subcool_core::{Error, Millis, Result};
use subcool_incidents::check_action;
use subcool_proto::{Action, ActionKind, Event, FleetOutcome, GetIncidentResponse, UnitOutcome};

use super::actions::{self, source_of};
use super::generations::Listing;
use super::history::JudgedDay;
use super::packs::Packs;
use super::stored::{Member, Roster, StoredAction, UnitRecord};
use super::{CONCURRENT_READS, Record, Snapshot};
use crate::outcome::{Heading, rank};

/// One unit in full.
#[derive(Clone, Debug)]
pub struct UnitView {
    pub outcome: UnitOutcome,
    /// The other units that it is judged with.
    pub siblings: Vec<String>,
    /// All that has happened to it and its incidents, the earliest first. Their `id` and `incident` are unset.
    pub timeline: Vec<Event>,
}

impl Record {
    /// A number that changes whenever a run or a person has stored something.
    pub async fn revision(&self) -> Result<u64> {
        let (roster, listings, actions) =
            futures::try_join!(self.roster(), self.generations.list_all(), self.actions.length())?;
        Ok(roster.0 + actions + listings.values().map(Listing::generation).sum::<u64>())
    }

    /// The record as it is now, to be asked about many units without looking for changes each time.
    pub async fn snapshot(&self) -> Result<Self> {
        Ok(Self { snapshot: Some(self.look().await?), ..self.clone() })
    }

    /// The fleet as it stands at the time `now`.
    pub async fn outcome(&self, now: Millis) -> Result<FleetOutcome> {
        let snapshot = self.look().await?;
        let roster = &snapshot.roster;
        let units = self.each_unit(&snapshot, now, |unit, record| Some(record.outcome(unit, roster, now))).await?;
        let (simulated, currency) = (roster.simulated, &roster.currency);
        Ok(rank(Heading { fleet: self.fleet(), run_id: "", simulated, currency }, units))
    }

    /// One unit. Unlike [`outcome`](Self::outcome), it does not compare its last reading with the other units'.
    pub async fn unit(&self, unit: &str, now: Millis) -> Result<UnitView> {
        let roster = self.known_roster().await?;
        let record = self.standing(&roster, unit, self.action_count().await?, now).await?;
        let cohort = roster.members[unit].cohort;
        let siblings = roster.members.iter().filter(|(name, it)| it.cohort == cohort && !it.is_hidden && *name != unit);
        let of_fleet = |event: &Event| Event { fleet: self.fleet().to_owned(), ..event.clone() };
        Ok(UnitView {
            outcome: record.outcome(unit, &roster, now),
            siblings: siblings.map(|(name, _)| name.clone()).collect(),
            timeline: record.ledger.timeline().iter().map(of_fleet).collect(),
        })
    }

    pub async fn incident(&self, id: &str, now: Millis) -> Result<GetIncidentResponse> {
        let UnitView { outcome, mut timeline, .. } = self.unit(&self.unit_with(id, now).await?, now).await?;
        timeline.retain(|event| event.incident_id == id);
        let incident = outcome.findings.unwrap_or_default().incidents.into_iter().find(|incident| incident.id == id);
        Ok(GetIncidentResponse { incident, timeline })
    }

    /// The days of a unit's history that `period` touches, rising.
    pub async fn days(&self, unit: &str, period: Range<Millis>) -> Result<Vec<JudgedDay>> {
        let entries = self.entries(unit, period).await?;
        entries.iter().map(|it| Ok(JudgedDay { day: it.decode_day()?, verdict: it.decode_verdict()? })).collect()
    }

    /// As [`days`](Self::days), but only each day's verdict, by its start.
    pub async fn verdicts(&self, unit: &str, period: Range<Millis>) -> Result<Vec<(Millis, Verdict)>> {
        self.entries(unit, period).await?.iter().map(|it| Ok((it.start, it.decode_verdict()?))).collect()
    }

    async fn entries(&self, unit: &str, period: Range<Millis>) -> Result<Vec<Entry>> {
        let record = self.standing(&*self.known_roster().await?, unit, 0, 0).await?;
        record.entries(&Packs::for_one_unit(&self.folder), period).await
    }

    /// The events after `cursor`, which is an event's id or empty, as far as there are any now.
    pub async fn events(&self, cursor: &str) -> Result<impl Stream<Item = Result<Event>> + Send + use<>> {
        self.known_roster().await?;
        self.generations.events.after(cursor).await
    }

    /// A cursor after which come at least the last `count` events, if there are so many.
    pub async fn cursor_before_last(&self, count: usize) -> Result<String> {
        // Each batch of the log has an event or more.
        Ok(self.generations.events.length().await?.saturating_sub(count as u64).to_string())
    }

    /// Checks and records what a person did at the time `now`.
    pub async fn act(&self, mut action: Action, now: Millis) -> Result<Event> {
        check_action(&action)?;
        match action.kind() {
            ActionKind::Serviced => action.incident_id.clear(),
            _ => action.unit = self.unit_with(&action.incident_id, now).await?,
        }
        let (roster, events) = (self.known_roster().await?, &self.generations.events);
        // If somebody else acts first, this action has to make sense after theirs.
        loop {
            let (length, log_length) = futures::try_join!(self.actions.length(), events.length())?;
            let mut record = self.standing(&roster, &action.unit, length, now).await?;
            let last_row = record.intake.last_row.unwrap_or(now);
            record.ledger.allow(&action, now, last_row)?;
            let (stored, number) =
                (StoredAction { action: action.clone(), time: now, last_row, log_length }, length + 1);
            if self.actions.log.claim(number, &stored).await? {
                let event = actions::take(&mut record, number, &stored).event;
                return Ok(events.append(source_of(number), log_length, vec![event]).await?.remove(0));
            }
        }
    }

    /// What the record says of a unit, if it is on `roster`.
    pub(super) async fn last_outcome(&self, roster: &Roster, unit: &str, now: Millis) -> Result<Option<UnitOutcome>> {
        if roster.members.get(unit).is_none_or(|member| member.is_hidden) {
            return Ok(None);
        }
        let record = self.standing(roster, unit, self.action_count().await?, now).await?;
        Ok(Some(record.outcome(unit, roster, now)))
    }

    async fn unit_with(&self, id: &str, now: Millis) -> Result<String> {
        let snapshot = self.look().await?;
        let mut units = self.each_unit(&snapshot, now, |unit, it| it.ledger.has(id).then(|| unit.to_owned())).await?;
        let refuse = || Error::not_found(format!("the fleet `{}` has no incident `{id:.80}`", self.fleet()));
        units.pop().ok_or_else(|| refuse().on_field("incident_id"))
    }

    async fn look(&self) -> Result<Arc<Snapshot>> {
        if let Some(snapshot) = &self.snapshot {
            return Ok(Arc::clone(snapshot));
        }
        let (roster, listings, actions) =
            futures::try_join!(self.known_roster(), self.generations.list_all(), self.actions.length())?;
        Ok(Arc::new(Snapshot { roster, listings, actions }))
    }

    async fn action_count(&self) -> Result<u64> {
        if let Some(snapshot) = &self.snapshot { Ok(snapshot.actions) } else { self.actions.length().await }
    }

    /// The roster, also of a fleet that only release 0.1 has run.
    async fn known_roster(&self) -> Result<Arc<Roster>> {
        if let Some(snapshot) = &self.snapshot {
            return Ok(Arc::clone(&snapshot.roster));
        }
        if let (1.., roster) = self.roster().await? {
            return Ok(roster);
        }
        let (checkpoints, inherits) = self.folder.checkpoints().await?;
        if !inherits {
            let fleet = self.fleet();
            let problem = format!("the store has no record of the fleet `{fleet}`; `subcool fleet run` starts one");
            return Err(Error::not_found(problem).on_field("fleet"));
        }
        let members = checkpoints.into_iter().map(|checkpoint| (checkpoint.unit, Member::default())).collect();
        Ok(Arc::new(Roster { members, inherits, ..Roster::default() }))
    }

    /// A unit's record, with the first `actions` of the fleet's taken in.
    async fn standing(&self, roster: &Roster, unit: &str, actions: u64, now: Millis) -> Result<UnitRecord> {
        let refuse = || Error::not_found(format!("the fleet `{}` has no unit `{unit:.80}`", self.fleet()));
        let member = roster.members.get(unit).filter(|it| !it.is_hidden).ok_or_else(|| refuse().on_field("unit"))?;
        let listing = match &self.snapshot {
            Some(snapshot) => snapshot.listings.get(&member.cohort).cloned().unwrap_or_default(),
            None => self.generations.list(member.cohort).await?,
        };
        let mut records = self.standings(roster, (member.cohort, &[unit]), Some(&listing), actions, now).await?;
        records.remove(unit).ok_or_else(refuse)
    }

    async fn standings(
        &self,
        roster: &Roster,
        (cohort, units): (u32, &[&str]),
        listing: Option<&Listing>,
        actions: u64,
        now: Millis,
    ) -> Result<BTreeMap<String, UnitRecord>> {
        let mut records = self.records(roster, &*self.cached_head(cohort, listing).await?, units, now).await?;
        let news = self.actions.news_for(&records, actions).await?;
        records.iter_mut().for_each(|(unit, record)| drop(news.apply_to(unit, record)));
        Ok(records)
    }

    /// What `pick` makes of each unit that is not hidden.
    async fn each_unit<T: Send>(
        &self,
        Snapshot { roster, listings, actions }: &Snapshot,
        now: Millis,
        pick: impl Fn(&str, &UnitRecord) -> Option<T> + Sync,
    ) -> Result<Vec<T>> {
        let (actions, pick) = (*actions, &pick);
        let mut reads = Vec::new();
        for (id, mut units) in roster.cohorts() {
            units.retain(|&unit| !roster.members[unit].is_hidden);
            reads.push(async move {
                let records = self.standings(roster, (id, &units), listings.get(&id), actions, now).await?;
                Ok::<Vec<_>, Error>(records.iter().filter_map(|(unit, record)| pick(unit, record)).collect())
            });
        }
        stream::iter(reads).buffered(CONCURRENT_READS).try_concat().await
    }
}
