//! One unit's incidents, and all that has happened to them. Nothing is ever taken out, and each change is an event.
//!
//! A ledger is stored, so a field's tag never changes its meaning.

mod acting;
mod matching;
mod reconciling;
#[cfg(test)]
mod tests;

use std::ops::Range;

use prost::Message;
use subcool_core::{DAY, Millis};
use subcool_proto::time::{timestamp, timestamp_millis};
use subcool_proto::{Event, Incident, IncidentState};

pub use self::acting::check_action;
pub use self::reconciling::Judgement;
use crate::{EventKind, finding_in_words};

/// A repair is credited with this much time at most: by then the fault would have been found in some other way.
const LONGEST_SAVING: Millis = 365 * DAY;

#[derive(Clone, Message, PartialEq)]
pub struct Ledger {
    /// In the order in which they were opened.
    #[prost(message, repeated, tag = "1")]
    entries: Vec<Entry>,
    /// Without their `incident`.
    #[prost(message, repeated, tag = "2")]
    timeline: Vec<Event>,
}

#[derive(Clone, Message, PartialEq)]
struct Entry {
    #[prost(message, required, tag = "1")]
    incident: Incident,
    /// What the detector last called the finding, which a judgement of the same past may change.
    #[prost(string, tag = "2")]
    finding_id: String,
    /// The fault's name in the latest finding, whatever a person has said.
    #[prost(string, tag = "3")]
    found_fault: String,
    /// The highest severity that has been told.
    #[prost(int32, tag = "4")]
    worst_severity: i32,
    /// For a dismissed incident, the end of the readings that the person could have seen.
    #[prost(int64, optional, tag = "5")]
    dismissed_through: Option<Millis>,
}

impl Ledger {
    /// A ledger of incidents that were reported before there was one. It tells of none of them again.
    pub fn inherit(incidents: Vec<Incident>) -> Self {
        let inherit = |mut incident: Incident| {
            incident.set_state(if is_open(&incident) { IncidentState::New } else { IncidentState::Cleared });
            Entry::new(incident)
        };
        Self { entries: incidents.into_iter().map(inherit).collect(), timeline: Vec::new() }
    }

    /// Every incident by its start, as it stands at the time `now` for a unit whose readings end at `last_row`.
    pub fn incidents(&self, now: Millis, last_row: Option<Millis>) -> Vec<Incident> {
        let mut incidents: Vec<_> = self.entries.iter().map(|entry| entry.standing(now, last_row)).collect();
        incidents.sort_by_key(|incident| millis(incident.start_time));
        incidents
    }

    pub fn timeline(&self) -> &[Event] {
        &self.timeline
    }

    pub fn has(&self, id: &str) -> bool {
        self.entry(id).is_some()
    }

    /// When the earliest open incident began.
    pub fn open_since(&self) -> Option<Millis> {
        let open = self.entries.iter().map(|entry| &entry.incident).filter(|incident| is_open(incident));
        open.map(|incident| millis(incident.start_time)).min()
    }

    /// The circuit, the point and the fault by which the detector knows an incident.
    pub fn as_found(&self, id: &str) -> Option<[&str; 3]> {
        self.entry(id).map(|entry| [&*entry.incident.circuit, &entry.incident.point, &entry.found_fault])
    }

    pub fn has_open(&self, id: &str) -> bool {
        self.entry(id).is_some_and(|entry| is_open(&entry.incident))
    }

    /// Records something about the unit as a whole.
    pub fn tell_of_unit(&mut self, unit: &str, kind: EventKind, text: String, now: Millis) -> Event {
        let time = Some(timestamp(now));
        self.tell(Event { kind: kind.to_string(), time, unit: unit.to_owned(), text, ..Default::default() })
    }

    /// Brings back the incidents whose shelving has run out.
    pub fn unshelve(&mut self, now: Millis) -> Vec<Event> {
        let mut events = Vec::new();
        for entry in self.entries.iter_mut().filter(|entry| is_due(&entry.incident, now)) {
            enter(&mut entry.incident, IncidentState::New);
            events.push(entry.event(EventKind::Unshelved, "It is still open, and its shelving has run out.", now));
        }
        events.into_iter().map(|event| self.tell(event)).collect()
    }

    /// Costs the open incidents at `price`. One that has ended keeps the cost that it had.
    pub fn reprice(&mut self, price: Option<f64>) {
        let incidents = self.entries.iter_mut().map(|entry| &mut entry.incident);
        for incident in incidents.filter(|it| is_open(it) || it.extra_cost.is_none()) {
            incident.extra_cost = incident.extra_energy_kwh.zip(price).map(|(energy, price)| energy * price);
        }
    }

    fn entry(&self, id: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.incident.id == id)
    }

    fn tell(&mut self, mut event: Event) -> Event {
        let incident = event.incident.take();
        self.timeline.push(event.clone());
        Event { incident, ..event }
    }
}

impl Entry {
    fn new(incident: Incident) -> Self {
        let (finding_id, found_fault) = (incident.id.clone(), incident.fault.clone());
        Self { finding_id, found_fault, worst_severity: incident.severity, dismissed_through: None, incident }
    }

    fn standing(&self, now: Millis, last_row: Option<Millis>) -> Incident {
        let mut incident = self.incident.clone();
        if is_due(&incident, now) {
            enter(&mut incident, IncidentState::New);
        }
        if let (IncidentState::Fixed, Some(energy)) = (incident.state(), incident.extra_energy_kwh) {
            let days = |span: Millis| span as f64 / DAY as f64;
            let repaired = millis(incident.repair_time);
            let daily = energy / days((millis(incident.last_evidence_time) - millis(incident.start_time)).max(DAY));
            let saved = daily * days((last_row.unwrap_or(repaired) - repaired).clamp(0, LONGEST_SAVING));
            (incident.saved_kwh_per_day, incident.saved_energy_kwh) = (Some(daily), Some(saved));
            incident.saved_cost =
                incident.extra_cost.map(|cost| if energy > 0.0 { saved * cost / energy } else { 0.0 });
        }
        incident
    }

    fn event(&self, kind: EventKind, text: impl Into<String>, now: Millis) -> Event {
        Event {
            kind: kind.to_string(),
            time: Some(timestamp(now)),
            unit: self.incident.unit.clone(),
            incident_id: self.incident.id.clone(),
            text: text.into(),
            incident: Some(self.standing(now, self.incident.end_time.map(timestamp_millis))),
            ..Default::default()
        }
    }
}

pub fn is_open(incident: &Incident) -> bool {
    incident.end_time.is_none()
}

/// Gives an incident a name that is not the detector's, whose words and advice were for another fault.
pub fn rename(incident: &mut Incident, fault: &str) {
    if incident.fault != fault {
        incident.runner_up = std::mem::replace(&mut incident.fault, fault.to_owned());
        incident.runner_up_confidence = 0.0;
        (incident.description, incident.check_first) = Default::default();
    }
    incident.finding = finding_in_words(incident);
}

fn confirm(incident: &mut Incident, fault: &str) {
    (incident.confirmed, incident.confidence) = (true, 1.0);
    rename(incident, fault);
    (incident.runner_up, incident.runner_up_confidence) = Default::default();
}

fn enter(incident: &mut Incident, state: IncidentState) {
    incident.set_state(state);
    incident.shelve_end_time = None;
}

fn is_due(incident: &Incident, now: Millis) -> bool {
    incident.state() == IncidentState::Shelved && millis(incident.shelve_end_time) <= now
}

/// From its onset to its end, which an open incident has not reached.
fn span(incident: &Incident) -> Range<Millis> {
    millis(incident.start_time)..incident.end_time.map_or(Millis::MAX, timestamp_millis)
}

fn millis(time: Option<prost_types::Timestamp>) -> Millis {
    time.map_or(0, timestamp_millis)
}
