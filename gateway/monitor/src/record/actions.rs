//! People's actions. Each is an object of its own, so it never competes with a run, which takes it in later.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use futures::{StreamExt, TryStreamExt, stream};
use subcool_core::{Error, Millis, Result, day_after};
use subcool_proto::time::timestamp_millis;
use subcool_proto::{ActionKind, Event};

use super::folder::{Folder, Log};
use super::stored::{StoredAction, StoredRuling, UnitRecord};

const CONCURRENT_READS: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct ActionLog {
    pub log: Log,
    /// An action that could not be read is `None`.
    read: Arc<Mutex<BTreeMap<u64, Option<Arc<StoredAction>>>>>,
}

/// The actions after some number, up to the last.
#[derive(Debug)]
pub(crate) struct Actions {
    last: u64,
    by_unit: BTreeMap<String, Vec<(u64, Arc<StoredAction>)>>,
}

/// An action that a unit's record has just taken in.
#[derive(Debug)]
pub(crate) struct Taken {
    pub number: u64,
    pub log_length: u64,
    pub event: Event,
    /// From when it changes what the watch makes of the unit.
    pub matters_from: Option<Millis>,
}

impl ActionLog {
    pub(crate) fn new(folder: &Folder) -> Self {
        Self { log: folder.log("actions"), read: Arc::default() }
    }

    pub(crate) async fn length(&self) -> Result<u64> {
        let known = self.known().keys().next_back().copied();
        self.log.length(known.unwrap_or(0)).await
    }

    /// Those that any of `records` has yet to take in, of a log that has `length`.
    pub(crate) async fn news_for(&self, records: &BTreeMap<String, UnitRecord>, length: u64) -> Result<Actions> {
        let first = records.values().map(|record| record.actions_through).min().unwrap_or(length) + 1;
        let unread: Vec<_> = (first..=length).filter(|number| !self.known().contains_key(number)).collect();
        let read = |number| async move { Ok::<_, Error>((number, self.log.read(number).await?.map(Arc::new))) };
        let read: Vec<_> = stream::iter(unread).map(read).buffered(CONCURRENT_READS).try_collect().await?;

        let (mut known, mut by_unit) = (self.known(), BTreeMap::<_, Vec<_>>::new());
        known.extend(read);
        for (&number, stored) in known.range(first..).take_while(|(number, _)| **number <= length) {
            if let Some(stored) = stored.as_ref().filter(|stored| records.contains_key(&stored.action.unit)) {
                by_unit.entry(stored.action.unit.clone()).or_default().push((number, Arc::clone(stored)));
            }
        }
        Ok(Actions { last: length, by_unit })
    }

    fn known(&self) -> std::sync::MutexGuard<'_, BTreeMap<u64, Option<Arc<StoredAction>>>> {
        self.read.lock().expect("no holder panics")
    }
}

impl Actions {
    pub(crate) fn apply_to(&self, unit: &str, record: &mut UnitRecord) -> Vec<Taken> {
        let seen = record.actions_through;
        record.actions_through = seen.max(self.last);
        let news = self.by_unit.get(unit).into_iter().flatten().filter(|(number, _)| *number > seen);
        news.map(|(number, stored)| take(record, *number, stored)).collect()
    }
}

/// What an action's event is known by in the log of events.
pub(crate) fn source_of(action: u64) -> String {
    format!("action {action}")
}

pub(super) fn take(record: &mut UnitRecord, number: u64, stored: &StoredAction) -> Taken {
    let (action, notes) = (&stored.action, &mut record.notes);
    // A ruling on an incident that has ended would hit whatever fault stands in its place now.
    let was_open = record.ledger.has_open(&action.incident_id);
    let event = record.ledger.apply(action, stored.time, stored.last_row);
    let service = action.time.map(timestamp_millis);
    let service = service.filter(|_| matches!(action.kind(), ActionKind::Repaired | ActionKind::Serviced));
    notes.services.extend(service);
    notes.services.sort_unstable();

    // A ruling is on what the person saw, so it holds from the readings after those, however old they are.
    let mut ruled = None;
    if let (Some(found), Some(incident)) = (record.ledger.as_found(&action.incident_id), &event.incident)
        && was_open
        && (matches!(action.kind(), ActionKind::Dismiss | ActionKind::Confirm) || !action.fault.is_empty())
    {
        let ([circuit, point, fault], time) = (found.map(str::to_owned), day_after(stored.last_row));
        let confirmed = incident.confirmed.then(|| incident.fault.clone());
        notes.rulings.push(StoredRuling { time, circuit, point, fault, confirmed });
        ruled = Some(time);
    }
    Taken { number, log_length: stored.log_length, event, matters_from: service.into_iter().chain(ruled).min() }
}
