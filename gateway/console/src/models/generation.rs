//! The page of `augment`.

use std::cmp::Reverse;

use super::made_from;
use super::scatter::Scatter;
use crate::document::{Block, Chart, ChartStyle, Document, Section, Series, TextTable};
use itertools::Itertools;
use subcool_core::Result;
use subcool_proto::{GanLosses, GeneratedClass, GeneratorMethod, GeneratorReport};
use subcool_table::{Column, Table};

use crate::words::{capitalised, class_name, count, percent, sensor_name};

const POINTS_OF_ONE_KIND: usize = 300;

/// `rows` are those of `Augment`.
pub fn augmentation(report: &GeneratorReport, rows: &Table, label: &str, inputs: &[String]) -> Result<String> {
    let (labels, origins) = (rows.texts(label)?, rows.texts("origin")?);
    let (real, generated): (Vec<_>, Vec<_>) = (0..rows.rows()).partition(|&row| origins.get(row) == Some("real"));
    let comparisons = report.classes.iter().filter_map(|class| {
        let in_class = |row: &usize| labels.get(*row) == Some(&class.label);
        let (own, others): (Vec<_>, Vec<_>) = real.iter().copied().partition(in_class);
        comparison(class, rows, &own, &generated.iter().copied().filter(in_class).collect_vec(), &others)
    });
    let mut sections = vec![
        Section::new(
            "Real against generated rows",
            "Each fault is drawn on the two sensors that set it apart most. Good generated rows cover the real ones \
             and spread about as far. Crowded places are thinned.",
            Block::Charts { charts: comparisons.collect() },
        ),
        quality(&report.classes),
    ];
    sections.extend((!report.losses.is_empty()).then(|| losses(&report.losses)));

    let method = match report.method() {
        GeneratorMethod::Unspecified | GeneratorMethod::Clcgan => "CLCGAN, a conditional GAN with a moving centre loss",
        GeneratorMethod::FixedCentre => "a conditional GAN with a fixed centre loss",
        GeneratorMethod::PlainGan => "a plain conditional GAN",
        GeneratorMethod::Severities | GeneratorMethod::PairedSeverities => "shifting healthy rows towards each fault",
    };
    let warning =
        |class: &GeneratedClass| format!("Do not trust the rows of {}. {}", class_name(&class.label), class.warning);
    let learnt_from: u64 = report.classes.iter().map(|class| class.real_rows).sum();
    Document {
        subject: "Generated fault rows".into(),
        title: format!("{} rows were generated from {} real fault rows", count(generated.len()), count(learnt_from)),
        lead: format!("Made by {method}. Generated rows are not measurements: never score a model on them."),
        sections,
        notes: report.notes.iter().map(|note| capitalised(note)).collect(),
        warnings: report.classes.iter().filter(|class| !class.warning.is_empty()).map(warning).collect(),
        ..made_from(inputs)
    }
    .render()
}

/// With a single sensor, that one is on both axes.
fn comparison(
    class: &GeneratedClass,
    rows: &Table,
    real: &[usize],
    generated: &[usize],
    others: &[usize],
) -> Option<Chart> {
    let by_separation = rows.sensors().map(|(column, values)| (separation(values, real, others), column, values));
    let mut best = by_separation.sorted_by_key(|(separation, ..)| Reverse(*separation));
    let first = best.next()?;
    let ((_, x_column, x), (_, y_column, y)) = (first, best.next().unwrap_or(first));
    let axis_label = |Column { name, unit, .. }: &Column| match unit.as_str() {
        "" => sensor_name(name),
        unit => format!("{} ({unit})", sensor_name(name)),
    };
    let series = |name, own| Scatter { table: rows, x, y }.series(name, own, POINTS_OF_ONE_KIND);
    Some(Chart {
        title: class_name(&class.label),
        warning: class.warning.clone(),
        style: ChartStyle::Points,
        x_label: axis_label(x_column),
        y_label: axis_label(y_column),
        series: vec![
            Series { faint: true, ..series("other classes", others) },
            series("generated", generated),
            series("real", real),
        ],
    })
}

/// How far the share of pairs in which the row of `first` reads higher is from the share in which it reads lower.
/// Ranks keep one far-off class in `second` from making a sensor look telling.
fn separation(values: &[f64], first: &[usize], second: &[usize]) -> u64 {
    let known = |rows: &[usize]| rows.iter().map(|&row| values[row]).filter(|value| value.is_finite()).collect_vec();
    let mut second = known(second);
    second.sort_unstable_by(f64::total_cmp);
    let lead = |value: f64| {
        let below = second.partition_point(|&other| other < value);
        let above = second.len() - second.partition_point(|&other| other <= value);
        below as i64 - above as i64
    };
    known(first).into_iter().map(lead).sum::<i64>().unsigned_abs()
}

fn quality(classes: &[GeneratedClass]) -> Section {
    let rows = classes.iter().map(|class| {
        [
            class_name(&class.label),
            count(class.real_rows),
            count(class.generated_rows),
            format!("{:.2}", class.spread_ratio),
            format!("{} ({})", percent(class.overlap), percent(class.real_overlap)),
            format!("{:.2} ({:.2})", class.nearest_real_distance, class.real_neighbour_distance),
            percent(class.corrected),
            if class.warning.is_empty() { "✓ passed" } else { "✕ not to be trusted" }.to_owned(),
        ]
    });
    let header =
        ["Fault", "Real rows", "Generated", "Spread", "Overlap (real)", "Distance (real)", "Corrected", "Checks"];
    let guide = "Spread is 1 when generated rows vary as much as real ones, and near 0 when they have collapsed to a \
                 point. Overlap is the share that lie nearest to another class. Distance is to the nearest real row: \
                 near 0, they are mere copies. In brackets are the same figures among the real rows. \
                 Corrected rows had an impossible reading, which was moved to the nearest possible one.";
    let table = TextTable {
        numeric: (1..header.len() - 1).collect(),
        marked: classes.iter().positions(|class| !class.warning.is_empty()).collect(),
        ..TextTable::new(header, rows)
    };
    Section::new("How good they are", guide, Block::Table(table))
}

fn losses(losses: &[GanLosses]) -> Section {
    let series = |name: &str, loss: fn(&GanLosses) -> f64| Series {
        name: name.into(),
        faint: false,
        x: losses.iter().map(|point| point.iteration.into()).collect(),
        y: losses.iter().map(loss).collect(),
        about: Vec::new(),
    };
    let chart = |title: &str, y_label: &str, series| Chart {
        title: title.into(),
        warning: String::new(),
        style: ChartStyle::Lines { mark: None },
        x_label: "Iteration".into(),
        y_label: y_label.into(),
        series,
    };
    let players = vec![series("Generator", |it| it.generator), series("Discriminator", |it| it.discriminator)];
    let charts = vec![
        chart("The two networks", "Loss (no unit)", players),
        chart(
            "Distance from the class centres",
            "Mean square (standardised)",
            vec![series("Centre loss", |it| it.centre)],
        ),
    ];
    let guide = "The generator makes rows and the discriminator tells them from real ones. In a sound training both \
                 losses level off, and neither falls to zero.";
    Section::new("How the GAN trained", guide, Block::Charts { charts })
}
