//! One unit as the pages show it.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::Serialize;
use strum::VariantArray;
use subcool_core::{DAY, Millis, State};
use subcool_incidents::Coverage;
use subcool_monitor::recent_days;
use subcool_proto::time::timestamp_millis;
use subcool_proto::{self as proto, DayCoverage, Findings, UnitOutcome, UnitStatus};

use super::incident::{Event, Incident};
use crate::charts::History;
use crate::states::{letter, prevailing};
use crate::words::{count, legible, sensor_name};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Unit {
    pub(super) name: String,
    group: String,
    zone: String,
    status: String,
    pub(super) reason: String,
    pub(super) next_step: &'static str,
    /// The letter of its state on each of the page's days.
    strip: String,
    coverage: Option<RecentCoverage>,
    /// The open ones by severity, then the ended ones from the latest.
    incidents: Vec<Incident>,
    incidents_left_out: usize,
    pub(crate) data_faults: Vec<String>,
    /// The latest first.
    timeline: Vec<Event>,
    history: Option<History>,
}

/// The days that its status rests on, with the figures of `units.csv`.
#[derive(Clone, Debug, Serialize)]
struct RecentCoverage {
    first_day: Millis,
    last_day: Millis,
    judged_share: f64,
    /// The observed hours in each state, by its letter.
    hours: Vec<(char, f32)>,
}

impl Unit {
    /// It lists at most `most_ended` ended incidents, and all open ones.
    pub(crate) fn new(outcome: &UnitOutcome, days: &[Millis], most_ended: usize) -> Self {
        let none = Findings::default();
        let findings = outcome.findings.as_ref().unwrap_or(&none);
        let (open, ended): (Vec<_>, Vec<_>) = findings.incidents.iter().rev().partition(|it| it.end_time.is_none());
        let open = open.into_iter().sorted_by_key(|incident| Reverse(incident.severity));
        let recent = recent_days(findings);
        Self {
            name: outcome.unit.clone(),
            group: outcome.group.clone(),
            zone: if outcome.timezone.is_empty() { "UTC".to_owned() } else { outcome.timezone.clone() },
            status: outcome.status().to_string(),
            reason: legible(&outcome.reason),
            next_step: next_step(outcome, Coverage::of(recent)),
            strip: days.iter().map(|&day| day_letter(findings, day)).collect(),
            coverage: RecentCoverage::of(recent),
            incidents_left_out: ended.len().saturating_sub(most_ended),
            incidents: open.chain(ended.into_iter().take(most_ended)).map(Incident::from).collect(),
            data_faults: outcome.notes.iter().map(|note| legible(note)).chain(data_faults(findings)).collect(),
            timeline: Vec::new(),
            history: None,
        }
    }

    /// Adds what only its own page shows. `timeline` is in order of time.
    pub(crate) fn fill_in(&mut self, outcome: &UnitOutcome, timeline: &[proto::Event], history: Option<History>) {
        let incidents = outcome.findings.as_ref().map_or(&[][..], |findings| &findings.incidents);
        self.timeline = timeline.iter().rev().map(|event| Event::new(event, incidents)).collect();
        self.history = history;
    }
}

impl RecentCoverage {
    fn of(days: &[DayCoverage]) -> Option<Self> {
        let coverage = Coverage::of(days);
        let hours = State::VARIANTS.iter().map(|&state| (letter(state), coverage.hours(state) as f32));
        Some(Self {
            first_day: midnight(days.first()?),
            last_day: midnight(days.last()?),
            judged_share: (coverage.judged_share() * 1e3).round() / 1e3,
            hours: hours.filter(|&(_, hours)| hours > 0.0).collect(),
        })
    }
}

pub(super) fn midnight(day: &DayCoverage) -> Millis {
    day.start_time.map_or(0, timestamp_millis)
}

/// A judged day within an incident is a day in fault, also where only a sensor had failed and the machine was normal.
fn day_letter(findings: &Findings, start: Millis) -> char {
    let day =
        Coverage::of(findings.days.binary_search_by_key(&start, midnight).ok().map(|index| &findings.days[index]));
    let spans_the_day = |incident: &proto::Incident| {
        incident.start_time.is_some_and(|onset| timestamp_millis(onset) < start + DAY)
            && incident.last_evidence_time.is_some_and(|last| timestamp_millis(last) >= start)
    };
    if day.judged_hours() > 0.0 && findings.incidents.iter().any(spans_the_day) {
        return letter(State::Fault);
    }
    prevailing(|state| day.hours(state))
}

fn next_step(outcome: &UnitOutcome, recent: Coverage) -> &'static str {
    let unjudged = State::VARIANTS.iter().copied().filter(|state| !state.is_verdict() && recent.hours(*state) > 0.0);
    // A unit that is learning is also stopped or settling for much of the time.
    let weight = |state| if state == State::Learning { f64::INFINITY } else { recent.hours(state) };
    let obstacle = unjudged.max_by(|&a, &b| weight(a).total_cmp(&weight(b)));
    let is_untimed =
        outcome.findings.as_ref().is_some_and(|it| it.last_row_time.is_none() && !it.row_counts.is_empty());
    match (outcome.status(), obstacle.filter(|_| outcome.reason.contains(&recent.reasons()))) {
        (UnitStatus::Failed, _) => {
            "See what is wrong with `subcool inspect FILE`, then mend the file or its profile, or take the file away. \
             The next run tries again."
        }
        (UnitStatus::NotJudged, _) if is_untimed => {
            "Only rows with times make incidents. If these are evenly spaced, give `--interval`."
        }
        (UnitStatus::NotJudged, Some(State::Learning)) => {
            "Wait: it is judged once it has run for long enough to be learnt."
        }
        (UnitStatus::NotJudged, Some(State::Off)) => {
            "It has hardly run. If it should have, check its run status and power with `subcool inspect FILE`."
        }
        (UnitStatus::NotJudged, Some(State::Transient)) => {
            "It seldom runs steadily. Look for short cycling or hunting, or log it more often."
        }
        (UnitStatus::NotJudged, Some(State::OutOfRange)) => {
            "It runs in conditions that have not been learnt. If it is known to be healthy, give it a baseline that \
             covers them."
        }
        (UnitStatus::NotJudged, Some(_)) => {
            "Too many readings are missing or impossible. `subcool inspect FILE` shows which points, and why."
        }
        (UnitStatus::NotJudged, None) => {
            "Check that its logger and the export still deliver. New readings will decide."
        }
        _ => "",
    }
}

fn data_faults(findings: &Findings) -> impl Iterator<Item = String> {
    let dropped = findings.dropped_readings.iter().filter(|(_, readings)| **readings > 0);
    let dropped = dropped.map(|(sensor, readings)| format!("{} ({})", sensor_name(sensor), count(readings))).join(", ");
    let missing = findings.missing_sensors.iter().map(|sensor| sensor_name(sensor)).join(", ");
    let skipped = Some(findings.skipped_rows).filter(|&rows| rows > 0).map(count).unwrap_or_default();
    [
        ("Sensors of the baseline that these readings lack", missing),
        ("Impossible or wild readings that were left out", dropped),
        ("Rows that were skipped for coming late or twice", skipped),
    ]
    .into_iter()
    .filter(|(_, found)| !found.is_empty())
    .map(|(what, found)| format!("{what}: {found}."))
}
