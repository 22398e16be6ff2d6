//! One unit's summary, for a person to read.

use itertools::Itertools;
use subcool_ingest::{SensorReport, span};

use super::summary::{Range, Summary};
use crate::output::{minute, text_table};

pub(super) fn describe(summary: &Summary) -> String {
    let report = &summary.report;
    let unused = report.unused.iter().map(|(header, why)| format!("`{header}` is not used: {why}"));
    let sections = [
        overview(summary),
        sensors(summary),
        list("Notes", report.row_warnings().into_iter().chain(unused)),
        faults(summary),
        list("Mapping errors", report.mapping_errors.iter().cloned()),
    ];
    sections.iter().filter(|section| !section.is_empty()).join("\n\n")
}

fn overview(summary: &Summary) -> String {
    let kind = summary.equipment.kind.map_or("kind unknown".to_owned(), |kind| kind.to_string());
    let refrigerant = summary.equipment.refrigerant.map_or("refrigerant not stated".to_owned(), |it| it.to_string());
    let source =
        summary.report.files.iter().exactly_one().cloned().unwrap_or_else(|all| format!("{} files", all.count()));
    let title = format!("{} ({kind}, {refrigerant}), from {source}", summary.name);
    let Some(timeline) = &summary.timeline else {
        return format!("{title}\n{} rows with no time column, taken as independent, settled samples", summary.rows);
    };
    let interval = timeline.interval.map(|interval| format!(", every {}", span(interval))).unwrap_or_default();
    let gaps = timeline.longest_gap.map_or("No gaps".to_owned(), |(length, after)| {
        format!("Gaps: {}, the longest {} after {}", timeline.gaps, span(length), minute(after))
    });
    format!(
        "{title}\n{} rows{interval}, from {} to {}\n{gaps}",
        summary.rows,
        minute(timeline.start),
        minute(timeline.end)
    )
}

fn sensors(summary: &Summary) -> String {
    let row = |(sensor, range): (&SensorReport, Range)| {
        let remarks = [
            (!sensor.dropped.is_empty()).then(|| format!("dropped {}", sensor.describe_dropped())),
            (sensor.held > 0).then(|| format!("{} held, for up to {}", sensor.held, span(sensor.hold_limit))),
        ];
        [
            sensor.header.clone(),
            sensor.point.map_or("(plain)".to_owned(), |point| point.to_string()),
            if sensor.unit_is_assumed { "(assumed)".to_owned() } else { sensor.source_unit.clone() },
            if range.readings == 0 {
                String::new()
            } else {
                format!("{} to {} {}", short(range.lowest), short(range.highest), range.unit)
            },
            (summary.rows - range.readings).to_string(),
            remarks.into_iter().flatten().join("; "),
        ]
    };
    text_table(["column", "role", "stated unit", "range", "missing", ""], summary.sensors().map(row))
}

fn faults(summary: &Summary) -> String {
    let (named, others): (Vec<_>, Vec<_>) = summary.faults.faults.iter().partition(|fault| fault.detectable);
    if summary.report.sensors.iter().all(|sensor| sensor.point.is_none()) {
        return "No column has a role, so a change can be found but not named. A profile gives roles.".to_owned();
    }
    let sections = [
        list("Derived sensors", summary.faults.derived_sensors.chunks(5).map(|line| line.join(", "))),
        list(
            "Faults that these sensors can reveal",
            named.iter().map(|it| format!("{}, by {}", it.fault, it.seen_by.join(", "))),
        ),
        list(
            "Faults that need more sensors",
            others.iter().map(|it| format!("{}: {}", it.fault, it.missing.join(", "))),
        ),
    ];
    sections.iter().filter(|section| !section.is_empty()).join("\n\n")
}

fn list(title: &str, items: impl Iterator<Item = String>) -> String {
    let lines = items.map(|item| format!("\n  {item}")).join("");
    if lines.is_empty() { lines } else { format!("{title}:{lines}") }
}

/// About four significant digits.
fn short(number: f64) -> String {
    match number.abs() {
        size @ ..1e9 if size.fract() == 0.0 => format!("{}", number + 0.0),
        size @ 1e-3..1e9 => format!("{number:.*}", (3.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{number:.3e}"),
    }
}
