//! A fleet in words, for the terminal.

use std::cmp::Reverse;

use itertools::Itertools;
use subcool_core::{DAY, now};
use subcool_incidents::{EventKind, is_open};
use subcool_monitor::{all_incidents, open_incident};
use subcool_proto::time::timestamp_millis;
use subcool_proto::{Event, FleetOutcome, Incident, UnitOutcome, UnitStatus};

use crate::incident_text::{FAULT_HEADER, fault_row, in_full};
use crate::output::{minute, text_table};

const LISTED_ROWS: usize = 20;
const LISTED_NOTES: usize = 8;

/// Readings that end this many days ago are not last night's.
const OLD_DAYS: i64 = 3;

pub(super) fn after_run(outcome: &FleetOutcome) -> String {
    format!("{}\n\n{}", changes(&outcome.units), standing(outcome))
}

pub(super) fn standing(outcome: &FleetOutcome) -> String {
    let open = all_incidents(&outcome.units).filter(|incident| is_open(incident)).collect_vec();
    let row = |it: &&Incident| fault_row(it).into_iter().chain([it.state().to_string(), it.id.clone()]);
    let header = FAULT_HEADER.into_iter().chain(["state", "id"]);
    let table = (!open.is_empty()).then(|| listed(header, open.iter().map(row), "--out lists them all"));
    let first = outcome.units.iter().find_map(open_incident);
    let first = first.map(|it| format!("{}: {}\nCheck first: {}", it.unit, it.finding, it.check_first));
    let parts = [Some(headline(outcome)), table, first, without_verdict(&outcome.units), notes(&outcome.units)];
    parts.into_iter().flatten().join("\n\n")
}

pub(super) fn one_unit(outcome: &FleetOutcome) -> String {
    let incidents = all_incidents(&outcome.units).map(|it| Some(format!("{}: {}", it.state(), in_full(it))));
    let parts = [Some(headline(outcome)), without_verdict(&outcome.units), notes(&outcome.units)];
    parts.into_iter().chain(incidents).flatten().join("\n\n")
}

pub(crate) fn headline(outcome: &FleetOutcome) -> String {
    let summary = outcome.summary.clone().unwrap_or_default();
    let simulated = if summary.simulated { " (simulated data)" } else { "" };
    let up_to = summary.last_row_time.map(timestamp_millis).map(|time| match (now() - time) / DAY {
        days @ OLD_DAYS.. if !summary.simulated => format!(", readings up to {}, {days} days ago", minute(time)),
        _ => format!(", readings up to {}", minute(time)),
    });
    format!(
        "Fleet {}{simulated}{}\n{} faulty, {} healthy, {} not judged, {} failed",
        summary.fleet,
        up_to.unwrap_or_default(),
        summary.faulty,
        summary.healthy,
        summary.not_judged,
        summary.failed
    )
}

/// The units that failed or were not judged, with their reasons.
pub(crate) fn without_verdict(units: &[UnitOutcome]) -> Option<String> {
    let units =
        units.iter().filter(|it| matches!(it.status(), UnitStatus::Failed | UnitStatus::NotJudged)).collect_vec();
    let rows = units.iter().map(|it| [it.unit.clone(), it.status().to_string(), it.reason.clone()]);
    (!units.is_empty()).then(|| listed(["unit", "status", "reason"], rows, "--out lists them all"))
}

fn changes(units: &[UnitOutcome]) -> String {
    let events = units.iter().flat_map(|unit| unit.events.iter().map(move |event| (unit, event)));
    let (historic, mut events): (Vec<_>, Vec<_>) = events.partition(|(_, event)| event.historic);
    events.sort_by_key(|(_, event)| event.kind.parse::<EventKind>().ok());
    let counts = events.iter().map(|(_, event)| &event.kind).dedup_with_count();
    let mut counts = counts.map(|(count, kind)| format!("{count} {}", kind.replace('_', " "))).collect_vec();
    let historic = historic.iter().unique_by(|(_, event)| &event.incident_id).count();
    counts.extend((historic > 0).then(|| format!("{historic} found that ended long ago")));
    let row = |&(unit, event): &(&UnitOutcome, &Event)| {
        let incident = all_incidents(std::slice::from_ref(unit)).find(|incident| incident.id == event.incident_id);
        let change = match incident.filter(|_| event.kind.parse() == Ok(EventKind::Ended)) {
            Some(incident) => format!("ended as {}", incident.state()),
            None => event.kind.replace('_', " "),
        };
        [unit.unit.clone(), change, incident.map(|it| it.fault.clone()).unwrap_or_default(), event.incident_id.clone()]
    };
    let table = listed(["unit", "change", "fault", "id"], events.iter().map(row), "`fleet events` lists them all");
    match counts.join(", ") {
        counts if counts.is_empty() => "Since the last run: no change.".into(),
        counts if events.is_empty() => format!("Since the last run: {counts}."),
        counts => format!("Since the last run: {counts}.\n{table}"),
    }
}

/// Each note once, the commonest first.
fn notes(units: &[UnitOutcome]) -> Option<String> {
    let notes = units.iter().flat_map(|unit| unit.notes.iter().map(|note| (note, &unit.unit))).into_group_map();
    let notes = notes.into_iter().sorted_by_key(|(note, units)| (Reverse(units.len()), *note)).collect_vec();
    let line = |(note, units): &(&String, Vec<&String>)| match units.len() {
        1 => format!("note: {}: {note}", units[0]),
        count => format!("note: {} and {} more: {note}", units[0], count - 1),
    };
    let more = (notes.len() > LISTED_NOTES).then(|| "... and more, in the `notes` column of units.csv".to_owned());
    (!notes.is_empty()).then(|| notes.iter().take(LISTED_NOTES).map(line).chain(more).join("\n"))
}

fn listed<Row: IntoIterator<Item = String>>(
    header: impl IntoIterator<Item = &'static str>,
    rows: impl ExactSizeIterator<Item = Row>,
    way_to_the_rest: &str,
) -> String {
    let more = rows.len().saturating_sub(LISTED_ROWS);
    let table = text_table(header, rows.take(LISTED_ROWS));
    if more > 0 { format!("{table}\n... and {more} more; {way_to_the_rest}") } else { table }
}
