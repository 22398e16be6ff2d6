//! Brings a ledger into line with what a detector now finds.

use std::ops::Range;

use subcool_core::{DAY, Millis, incident_id};
use subcool_proto::{Event, Incident, IncidentState};

use super::{Entry, Ledger, confirm, enter, is_open, matching, millis, span};
use crate::{EventKind, severity_name};

/// Evidence this long after a repair is no longer what was left of the fault, or a slip in the time that was given.
const REPAIR_SETTLES: Millis = 2 * DAY;
/// Nobody needs to be told of an incident that had been over for this long when it was first found.
const HISTORIC: Millis = 7 * DAY;

/// What a detector makes of a unit.
#[derive(Debug)]
pub struct Judgement<'a> {
    /// All that are open, and any that have ended.
    pub findings: Vec<Incident>,
    /// Where the readings behind the findings begin. They say nothing against an incident from before then.
    pub since: Millis,
    pub last_row: Millis,
    /// Midnight UTC of each day whose readings are new, rising. Only these can add to the past.
    pub new_days: &'a [Millis],
    /// Whether the past was judged again on request, so that what has ended may change too.
    pub is_fresh: bool,
    /// The wall clock.
    pub now: Millis,
}

impl Judgement<'_> {
    fn has_new_rows_in(&self, period: Range<Millis>) -> bool {
        self.new_days.iter().any(|&day| day <= period.end && period.start < day + DAY)
    }
}

impl Ledger {
    /// Gives an event for each change.
    pub fn reconcile(&mut self, mut judgement: Judgement) -> Vec<Event> {
        let findings = std::mem::take(&mut judgement.findings);
        let paired = matching::pair(&self.entries, &findings);
        let mut events = Vec::new();
        for (position, entry) in self.entries.iter_mut().enumerate() {
            let incident = &entry.incident;
            let could_be_seen = judgement.since <= millis(incident.start_time);
            if is_open(incident) && could_be_seen && !paired.contains(&Some(position)) {
                entry.incident.end_time = incident.last_evidence_time;
                enter(&mut entry.incident, IncidentState::Cleared);
                let text = "The readings, judged again, no longer show it.";
                events.push(entry.event(EventKind::Ended, text, judgement.now));
            }
        }
        for (finding, known) in findings.into_iter().zip(paired) {
            match known {
                Some(known) => events.extend(self.entries[known].follow(finding, &judgement)),
                None if is_open(&finding) || judgement.is_fresh || judgement.has_new_rows_in(span(&finding)) => {
                    events.extend(self.open(finding, &judgement));
                }
                None => {}
            }
        }
        events.into_iter().map(|event| self.tell(event)).collect()
    }

    fn open(&mut self, finding: Incident, judgement: &Judgement) -> Vec<Event> {
        let mut entry = Entry::new(finding);
        let incident = &mut entry.incident;
        while self.has(&incident.id) {
            incident.id = incident_id(&incident.unit, millis(incident.start_time), &incident.id);
        }
        let historic = span(incident).end < judgement.last_row - HISTORIC;
        let end = incident.end_time.take();
        incident.set_state(IncidentState::New);
        let mut events = vec![entry.event(EventKind::Opened, &entry.incident.finding, judgement.now)];
        entry.incident.end_time = end;
        events.extend(end.map(|_| entry.end(judgement.now)));
        self.entries.push(entry);
        events.into_iter().map(|event| Event { historic, ..event }).collect()
    }
}

impl Entry {
    fn follow(&mut self, finding: Incident, judgement: &Judgement) -> Vec<Event> {
        self.finding_id.clone_from(&finding.id);
        let reopens = is_open(&finding) && millis(finding.last_evidence_time) > span(&self.incident).end;
        let may_change = is_open(&self.incident) || reopens || judgement.is_fresh && !is_open(&finding);
        if self.dismissed_through.is_some() || !may_change {
            return Vec::new();
        }
        let found_start = finding.start_time;
        let before = self.take_in(finding);
        let (incident, mut changes) = (&mut self.incident, Vec::new());
        if reopens {
            enter(incident, IncidentState::New);
            changes.push((EventKind::Reopened, format!("Later readings show that it goes on. {}", incident.finding)));
        }
        let onset = millis(found_start);
        if onset + DAY <= millis(before.start_time) && judgement.has_new_rows_in(onset..onset) {
            incident.start_time = found_start;
            changes.push((EventKind::Backdated, "Readings that came late show that it began earlier.".into()));
        }
        if incident.fault != before.fault {
            changes.push((EventKind::Renamed, format!("It was taken for {}. {}", before.fault, incident.finding)));
        }
        if incident.severity > self.worst_severity {
            self.worst_severity = incident.severity;
            if incident.state() == IncidentState::Shelved {
                enter(incident, IncidentState::New);
            }
            let severity = severity_name(incident.severity());
            changes.push((EventKind::Escalated, format!("Its severity is now {severity}. {}", incident.finding)));
        }
        let outlasts_repair = millis(incident.last_evidence_time) >= millis(incident.repair_time) + REPAIR_SETTLES;
        if incident.state() == IncidentState::Verifying && outlasts_repair {
            enter(incident, IncidentState::New);
            changes
                .push((EventKind::RepairFailed, format!("It is still there after the repair. {}", incident.finding)));
        }
        let ends = is_open(&before) && !is_open(incident);
        let mut events: Vec<_> =
            changes.into_iter().map(|(kind, text)| self.event(kind, text, judgement.now)).collect();
        events.extend(ends.then(|| self.end(judgement.now)));
        events
    }

    /// Takes a finding's latest figures, but nothing that was given once or said by a person. Gives what it replaces.
    fn take_in(&mut self, finding: Incident) -> Incident {
        self.found_fault.clone_from(&finding.fault);
        let known = &self.incident;
        let mut next = Incident {
            id: known.id.clone(),
            start_time: known.start_time,
            raise_time: known.raise_time,
            state: known.state,
            shelve_end_time: known.shelve_end_time,
            repair_time: known.repair_time,
            ..finding
        };
        if known.confirmed {
            confirm(&mut next, &known.fault);
        }
        std::mem::replace(&mut self.incident, next)
    }

    fn end(&mut self, now: Millis) -> Event {
        let (state, text) = match self.incident.state() {
            IncidentState::Verifying => (IncidentState::Fixed, "The readings confirm the repair."),
            _ => (IncidentState::Cleared, "The readings are normal again."),
        };
        enter(&mut self.incident, state);
        self.event(EventKind::Ended, text, now)
    }
}
