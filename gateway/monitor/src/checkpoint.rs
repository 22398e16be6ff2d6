//! What a unit carries from one run to the next.

use subcool_core::Millis;
use subcool_proto::time::timestamp_millis;
use subcool_proto::{Findings, UnitCheckpoint};
use subcool_table::Table;

use crate::fingerprint::rows_fingerprint;

const KEPT_DAYS: usize = 35;
const KEPT_INCIDENTS: usize = 100;

/// Whether `rows` start no later than the first row ever judged, so that all could be judged again with nothing lost.
pub(crate) fn reaches_back(checkpoint: &UnitCheckpoint, rows: &Table) -> bool {
    let first = rows.time().and_then(|times| times.first().copied());
    first.zip(checkpoint.first_row_time).is_some_and(|(first, judged)| first <= timestamp_millis(judged))
}

/// How many of `rows` are no later than the last row judged.
pub(crate) fn rows_already_judged(checkpoint: &UnitCheckpoint, rows: &Table) -> usize {
    let last = checkpoint.findings.as_ref().and_then(|findings| findings.last_row_time).map(timestamp_millis);
    rows.time().zip(last).map_or(0, |(times, last)| times.partition_point(|&time| time <= last))
}

/// Whether a unit's whole `history` starts with just the rows that were judged.
pub(crate) fn is_continued_by(checkpoint: &UnitCheckpoint, history: &Table) -> bool {
    rows_fingerprint(&history.slice(0..rows_already_judged(checkpoint, history))) == checkpoint.rows_fingerprint
}

/// The incidents that cannot be found again from readings that start at `time`. A new baseline ends an open one.
pub(crate) fn incidents_before(checkpoint: UnitCheckpoint, time: Millis) -> Findings {
    let mut incidents = checkpoint.findings.unwrap_or_default().incidents;
    incidents.retain(|incident| incident.start_time.is_some_and(|start| timestamp_millis(start) < time));
    for incident in &mut incidents {
        incident.end_time = incident.end_time.or(incident.last_evidence_time);
    }
    Findings { incidents, ..Default::default() }
}

/// Keeps a checkpoint's size from growing with the unit's age.
pub(crate) fn forget_oldest(findings: &mut Findings) {
    findings.days.drain(..findings.days.len().saturating_sub(KEPT_DAYS));
    findings.incidents.drain(..findings.incidents.len().saturating_sub(KEPT_INCIDENTS));
}
