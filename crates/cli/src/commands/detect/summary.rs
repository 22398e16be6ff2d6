//! What `detect` prints.

use itertools::Itertools;
use serde_json::{Value, json};
use subcool_core::{Error, Result};
use subcool_incidents::Coverage;
use subcool_monitor::Surveyed;
use subcool_proto::{Findings, UnitStatus, to_json};

use crate::commands::baseline::grounds;
use crate::incident_text::in_full;
use crate::output::{self, minute, printable};
use crate::settings::Settings;

/// The rest are in `--incidents`.
const INCIDENTS_SHOWN: usize = 10;

pub(super) fn print(settings: &Settings, units: &[Surveyed]) -> Result<()> {
    if settings.json {
        let units: Vec<_> = units.iter().map(as_json).try_collect().map_err(Error::internal)?;
        return output::print(&format!("{:#}", json!({ "units": units })));
    }
    output::print(&printable(&units.iter().map(in_words).join("\n\n")))
}

fn as_json(unit: &Surveyed) -> serde_json::Result<Value> {
    let (outcome, findings) = (&unit.outcome, unit.outcome.findings.clone().unwrap_or_default());
    Ok(json!({
        "unit": outcome.unit,
        "status": outcome.status().to_string(),
        "reason": outcome.reason,
        "judged_share": Coverage::of(&findings.days).judged_share(),
        "learnt_from": learnt_part(unit),
        "notes": outcome.notes,
        "findings": to_json(&findings)?,
    }))
}

fn in_words(unit: &Surveyed) -> String {
    let (outcome, findings) = (&unit.outcome, unit.outcome.findings.clone().unwrap_or_default());
    let mut lines = vec![match outcome.status() {
        UnitStatus::NotJudged => format!("{} is not judged: {}.", outcome.unit, outcome.reason),
        status => format!("{} is {status}.", outcome.unit),
    }];
    lines.push(match (learnt_part(unit), &*findings.model) {
        (Some(part), _) => format!("Baseline: learnt from {part}, which is taken to be healthy."),
        (None, "") => "Compared with: physics, its own past, and any units like it in the input.".into(),
        (None, model) => format!("Baseline: {model}."),
    });
    lines.extend(coverage(&findings));
    lines.extend(outcome.notes.iter().map(|note| format!("Note: {note}")));
    let hidden = findings.incidents.len().saturating_sub(INCIDENTS_SHOWN);
    lines.extend((hidden > 0).then(|| format!("\n{hidden} earlier incidents are not shown; --incidents writes all.")));
    lines.extend(findings.incidents[hidden..].iter().map(|incident| format!("\n{}", in_full(incident))));
    lines.join("\n")
}

fn learnt_part(Surveyed { learnt, learnt_from, .. }: &Surveyed) -> Option<String> {
    let period = learnt_from.as_ref().map(|it| format!(", {} to {}", minute(*it.start()), minute(*it.end())));
    Some(format!("{} at the start{}", grounds(learnt.as_ref()?), period.unwrap_or_default()))
}

fn coverage(findings: &Findings) -> Vec<String> {
    let counted = |counts: &std::collections::BTreeMap<String, u64>| {
        counts.iter().sorted_by(|a, b| b.1.cmp(a.1)).map(|(name, count)| format!("{count} {name}")).join(", ")
    };
    let coverage = Coverage::of(&findings.days);
    let (judged, observed, reasons) = (coverage.judged_hours(), coverage.observed_hours(), coverage.reasons());
    let facts = [
        ("Rows", counted(&findings.row_counts)),
        ("Judged", if observed > 0.0 { format!("{judged:.1} of {observed:.1} hours") } else { String::new() }),
        ("Not judged", reasons),
        ("Readings dropped as impossible or wild", counted(&findings.dropped_readings)),
        ("Sensors of the baseline that are missing", findings.missing_sensors.join(", ")),
    ];
    let facts = facts.into_iter().filter(|(_, text)| !text.is_empty()).map(|(name, text)| format!("{name}: {text}."));
    facts.chain(findings.notes.iter().cloned()).collect()
}
