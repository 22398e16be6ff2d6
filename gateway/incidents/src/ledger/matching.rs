//! Tells which of a detector's findings are incidents that have been reported already.

use std::cmp::Reverse;

use subcool_core::SENSOR_FAULT;
use subcool_proto::Incident;

use super::{Entry, is_open, millis, span};

/// For each finding, the position of its entry. No entry is given twice.
pub(super) fn pair(entries: &[Entry], findings: &[Incident]) -> Vec<Option<usize>> {
    let mut pairs = Vec::new();
    for (found, finding) in findings.iter().enumerate() {
        for (known, entry) in entries.iter().enumerate().filter(|(_, entry)| may_be(entry, finding)) {
            let likeness = (
                entry.finding_id == finding.id,
                is_open(&entry.incident) == is_open(finding),
                entry.found_fault == finding.fault,
                Reverse(millis(entry.incident.start_time).abs_diff(millis(finding.start_time))),
            );
            pairs.push((likeness, known, found));
        }
    }
    pairs.sort_unstable();
    let mut paired = vec![None; findings.len()];
    for (_, known, found) in pairs.into_iter().rev() {
        if paired[found].is_none() && !paired.contains(&Some(known)) {
            paired[found] = Some(known);
        }
    }
    paired
}

fn may_be(entry: &Entry, finding: &Incident) -> bool {
    let incident = &entry.incident;
    let is_worse = |seen| millis(finding.last_evidence_time) > seen && finding.severity > entry.worst_severity;
    if entry.dismissed_through.is_some_and(is_worse) {
        return false;
    }
    let raised = millis(finding.raise_time);
    if entry.finding_id == finding.id {
        return entry.dismissed_through.is_none_or(|seen| raised <= seen);
    }
    let is_same_part = incident.circuit == finding.circuit
        && incident.point == finding.point
        && (entry.found_fault == SENSOR_FAULT) == (finding.fault == SENSOR_FAULT);
    let known = span(incident);
    is_same_part && raised <= entry.dismissed_through.unwrap_or(known.end) && span(finding).end >= known.start
}
