//! What `detect` prints.

use itertools::Itertools;
use serde_json::{Value, json};
use subcool_core::{Error, Result};
use subcool_incidents::{Coverage, Status, severity_name};
use subcool_proto::time::timestamp_millis;
use subcool_proto::{Findings, Incident, to_json};

use super::unit::{Learnt, Unit};
use crate::commands::baseline::grounds;
use crate::output::{self, minute, printable};
use crate::settings::Settings;

/// The rest are in `--incidents`.
const INCIDENTS_SHOWN: usize = 10;

pub(super) fn print(settings: &Settings, units: &[Unit]) -> Result<()> {
    if settings.json {
        let units: Vec<_> = units.iter().map(as_json).try_collect().map_err(Error::internal)?;
        return output::print(&format!("{:#}", json!({ "units": units })));
    }
    output::print(&printable(&units.iter().map(in_words).join("\n\n")))
}

fn as_json(Unit { name, findings, learnt, .. }: &Unit) -> serde_json::Result<Value> {
    let status = Status::of(&findings.days, &findings.incidents);
    Ok(json!({
        "unit": name,
        "status": status.name(),
        "reason": status.reason(),
        "judged_share": Coverage::of(&findings.days).judged_share(),
        "learnt_from": learnt.as_ref().map(learnt_part),
        "findings": to_json(findings)?,
    }))
}

fn in_words(Unit { name, findings, learnt, .. }: &Unit) -> String {
    let mut lines = vec![match Status::of(&findings.days, &findings.incidents) {
        Status::NotJudged(reason) => format!("{name} is not judged: {reason}."),
        status => format!("{name} is {}.", status.name()),
    }];
    lines.push(match learnt {
        Some(learnt) => format!("Baseline: learnt from {}, which is taken to be healthy.", learnt_part(learnt)),
        None => format!("Baseline: {}.", findings.model),
    });
    lines.extend(coverage(findings));
    let hidden = findings.incidents.len().saturating_sub(INCIDENTS_SHOWN);
    lines.extend((hidden > 0).then(|| format!("\n{hidden} earlier incidents are not shown; --incidents writes all.")));
    lines.extend(findings.incidents[hidden..].iter().map(incident));
    lines.join("\n")
}

fn learnt_part(Learnt { baseline, period }: &Learnt) -> String {
    let period = period.map(|(first, last)| format!(", {} to {}", minute(first), minute(last))).unwrap_or_default();
    format!("{} at the start{period}", grounds(baseline))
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
    facts.into_iter().filter(|(_, text)| !text.is_empty()).map(|(name, text)| format!("{name}: {text}.")).collect()
}

fn incident(incident: &Incident) -> String {
    let time = |time: Option<_>| time.map(timestamp_millis).map(minute).unwrap_or_default();
    let course = match incident.end_time {
        Some(_) => format!("ended {}", time(incident.end_time)),
        None => format!("still open, last evidence {}", time(incident.last_evidence_time)),
    };
    let mut facts = vec![format!("{} severity", severity_name(incident.severity()))];
    facts.extend((incident.confidence > 0.0).then(|| format!("confidence {:.0}%", 100.0 * incident.confidence)));
    facts.extend(
        (!incident.runner_up.is_empty())
            .then(|| format!("runner-up {} ({:.0}%)", incident.runner_up, 100.0 * incident.runner_up_confidence)),
    );
    facts.extend(incident.extra_energy_kwh.map(|energy| format!("{energy:.0} kWh extra")));
    facts.extend(incident.extra_cost.map(|cost| format!("costing {cost:.2}")));
    format!(
        "\n{} ({}): since {}, {course}\n  {}\n  {}\n  {}",
        incident.fault,
        incident.id,
        time(incident.start_time),
        incident.finding,
        incident.check_first,
        facts.join(", "),
    )
}
