//! What people's actions do to a ledger.

use chrono::DateTime;
use subcool_core::{DAY, Error, Millis, Result, UNKNOWN};
use subcool_proto::{Action, ActionKind, Event, IncidentState};

use super::{Entry, Ledger, confirm, enter, is_open, millis, span};
use crate::EventKind;

const MAX_NAME_BYTES: usize = 200;
const MAX_NOTE_BYTES: usize = 4000;

/// An incident ends when the readings are normal, and the repair behind that may be logged some days on.
const LATE_PAPERWORK: Millis = 7 * DAY;

/// Refuses an action that lacks something, whatever it is about.
pub fn check_action(action: &Action) -> Result<()> {
    use ActionKind::*;
    let refuse = |field, problem: &str| Err(Error::invalid(problem).on_field(field));
    let limits = [("by", &action.by, MAX_NAME_BYTES), ("fault", &action.fault, MAX_NAME_BYTES)];
    for (field, text, limit) in limits.into_iter().chain([("note", &action.note, MAX_NOTE_BYTES)]) {
        if text.len() > limit {
            return refuse(field, &format!("`{field}` may have at most {limit} bytes"));
        }
    }
    let has_time = action.time.is_some_and(|time| DateTime::from_timestamp(time.seconds, 0).is_some());
    match action.kind() {
        Unspecified => refuse("kind", "an action needs a kind"),
        Serviced if action.unit.is_empty() => refuse("unit", "a service needs the name of its unit"),
        kind if kind != Serviced && action.incident_id.is_empty() => refuse("incident_id", "give the incident's id"),
        Shelve | Repaired | Serviced if !has_time => refuse("time", "this action needs a time"),
        Note if action.note.trim().is_empty() => refuse("note", "a note needs some words"),
        Confirm | Repaired => Ok(()),
        _ if !action.fault.is_empty() => refuse("fault", "only a confirmation or a repair names a fault"),
        _ => Ok(()),
    }
}

impl Ledger {
    /// Refuses an action that makes no sense at the time `now`, for a unit whose readings end at `last_row`.
    pub fn allow(&self, action: &Action, now: Millis, last_row: Millis) -> Result<()> {
        use ActionKind::*;
        let (kind, time) = (action.kind(), millis(action.time));
        let refuse_time = |problem: String| Err(Error::invalid(problem).on_field("time"));
        if matches!(kind, Repaired | Serviced) && time > now.max(last_row) + DAY {
            return refuse_time(format!("{} is in the future", date(time)));
        }
        let Some(Entry { incident, .. }) = self.entry(&action.incident_id) else { return Ok(()) };
        let (id, state, lasted) = (&incident.id, incident.state(), span(incident));
        let is_too_late = match kind {
            Acknowledge | Shelve => !is_open(incident),
            Dismiss => matches!(state, IncidentState::Dismissed | IncidentState::Fixed),
            Confirm | Repaired => state == IncidentState::Dismissed,
            _ => false,
        };
        match kind {
            _ if is_too_late => Err(Error::precondition(format!("the incident `{id}` has ended as {state}"))),
            Shelve if time <= now => refuse_time(format!("{} has passed; shelve it until a later date", date(time))),
            Repaired if time + DAY < lasted.start => {
                refuse_time(format!("the incident began on {}, after that repair", date(lasted.start)))
            }
            Repaired if time - LATE_PAPERWORK > lasted.end => {
                refuse_time(format!("the incident had ended on {}, long before that repair", date(lasted.end)))
            }
            Confirm if action.fault.is_empty() && incident.fault == UNKNOWN => {
                Err(Error::invalid("its fault is unknown, so a confirmation has to name it").on_field("fault"))
            }
            _ => Ok(()),
        }
    }

    /// Takes in an action from the time `done`, when the unit's readings ended at `last_row`.
    ///
    /// It was allowed then. If a run has ended the incident since, the action is kept, and changes what it still can.
    pub fn apply(&mut self, action: &Action, done: Millis, last_row: Millis) -> Event {
        let event = match self.entries.iter_mut().find(|entry| entry.incident.id == action.incident_id) {
            Some(entry) => {
                entry.act(action, last_row);
                entry.event(kind_of(action), in_words(action, &entry.incident.fault), done)
            }
            None => Event {
                kind: kind_of(action).to_string(),
                time: Some(subcool_proto::time::timestamp(done)),
                unit: action.unit.clone(),
                incident_id: action.incident_id.clone(),
                text: in_words(action, &action.fault),
                ..Default::default()
            },
        };
        self.tell(Event { by: action.by.clone(), note: action.note.clone(), ..event })
    }
}

impl Entry {
    fn act(&mut self, action: &Action, last_row: Millis) {
        let incident = &mut self.incident;
        if action.kind() == ActionKind::Confirm || !action.fault.is_empty() {
            let fault = if action.fault.is_empty() { incident.fault.clone() } else { action.fault.clone() };
            confirm(incident, &fault);
        }
        match (action.kind(), incident.state()) {
            (ActionKind::Acknowledge, IncidentState::New | IncidentState::Shelved)
            | (ActionKind::Confirm, IncidentState::New) => enter(incident, IncidentState::Acknowledged),
            (ActionKind::Shelve, _) if is_open(incident) => {
                enter(incident, IncidentState::Shelved);
                incident.shelve_end_time = action.time;
            }
            (ActionKind::Dismiss, _) => {
                self.dismissed_through = Some(last_row.min(span(incident).end));
                enter(incident, IncidentState::Dismissed);
                incident.end_time = incident.end_time.or(incident.last_evidence_time);
                incident.confirmed = false;
            }
            (ActionKind::Repaired, state) if state != IncidentState::Dismissed => {
                enter(incident, if is_open(incident) { IncidentState::Verifying } else { IncidentState::Fixed });
                incident.repair_time = action.time;
            }
            _ => {}
        }
    }
}

fn kind_of(action: &Action) -> EventKind {
    match action.kind() {
        ActionKind::Acknowledge => EventKind::Acknowledged,
        ActionKind::Shelve => EventKind::Shelved,
        ActionKind::Dismiss => EventKind::Dismissed,
        ActionKind::Confirm => EventKind::Confirmed,
        ActionKind::Repaired => EventKind::Repaired,
        ActionKind::Serviced => EventKind::Serviced,
        ActionKind::Note | ActionKind::Unspecified => EventKind::Noted,
    }
}

fn in_words(action: &Action, fault: &str) -> String {
    let date = date(millis(action.time));
    match action.kind() {
        ActionKind::Acknowledge => "It was acknowledged.".into(),
        ActionKind::Shelve => format!("It was shelved until {date}."),
        ActionKind::Dismiss => "It was dismissed as no fault.".into(),
        ActionKind::Confirm => format!("It was confirmed as {fault}."),
        ActionKind::Repaired => format!("It was repaired on {date}."),
        ActionKind::Serviced => format!("The unit was serviced on {date}."),
        ActionKind::Note | ActionKind::Unspecified => "A note was added.".into(),
    }
}

fn date(time: Millis) -> impl std::fmt::Display {
    DateTime::from_timestamp_millis(time).unwrap_or_default().format("%F %R UTC")
}
