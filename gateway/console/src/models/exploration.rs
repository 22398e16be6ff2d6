//! The pages of `augment` and `embed`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::layout::{Block, Chart, ChartStyle, Figure, ModelPage, Section, Series, TextTable};
use itertools::Itertools;
use subcool_core::Result;
use subcool_proto::{GanLosses, GeneratedClass, GeneratorMethod, GeneratorReport, MapMethod, MapMetric, MapReport};
use subcool_table::{Column, Table};

use crate::words::{capitalised, class_name, count, percent, sensor_name};

/// The classes of a map share this many points.
const MAP_POINTS: usize = 6000;
const MAP_CLASSES: usize = 24;
const POINTS_OF_ONE_KIND: usize = 300;

/// `rows` are those of `Augment`.
pub fn augmentation(report: &GeneratorReport, rows: &Table, label: &str, inputs: &[String]) -> Result<String> {
    let (labels, origins) = (rows.texts(label)?, rows.texts("origin")?);
    let (real, generated): (Vec<_>, Vec<_>) = (0..rows.rows()).partition(|&row| origins.get(row) == Some("real"));
    let comparisons = report.classes.iter().filter_map(|class| {
        let in_class = |row: &usize| labels.get(*row) == Some(&class.label);
        let (own, others): (Vec<_>, Vec<_>) = real.iter().copied().partition(in_class);
        comparison(&class.label, rows, &own, &generated.iter().copied().filter(in_class).collect_vec(), &others)
    });
    let mut sections = vec![
        Section::new(
            "Real against generated rows",
            "Each fault is drawn on the two sensors that set it apart most. Good generated rows cover the real ones \
             and spread about as far. Large classes are sampled.",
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
    let learnt_from: u64 = report.classes.iter().map(|class| class.real_rows).sum();
    ModelPage {
        subject: "Generated fault rows".into(),
        title: format!("{} rows were generated from {} real fault rows", count(generated.len()), count(learnt_from)),
        lead: format!("Made by {method}. Generated rows are not measurements: never score a model on them."),
        sections,
        notes: report.notes.iter().map(|note| capitalised(note)).collect(),
        ..ModelPage::default()
    }
    .render(inputs)
}

/// `rows` are those of `Embed`, or of `Place`, which gives no report.
pub fn embedding(report: Option<&MapReport>, rows: &Table, inputs: &[String]) -> Result<String> {
    let mut page = ModelPage {
        subject: "Map of rows".into(),
        title: format!("A map of {} rows", count(rows.rows())),
        lead: "Each row was placed on a stored map.".into(),
        sections: map_section(rows).into_iter().collect(),
        ..ModelPage::default()
    };
    if let Some(report) = report {
        let settings = report.settings.clone().unwrap_or_default();
        let method = if settings.method() == MapMethod::Pca { "principal component analysis" } else { "t-SNE" };
        let metric = match settings.metric() {
            MapMetric::Unspecified | MapMetric::Euclidean => "Euclidean distance",
            MapMetric::Mahalanobis => "Mahalanobis distance",
            MapMetric::WithinClass => "a distance learnt from the labels, which itself pushes the classes apart",
        };
        page.lead = format!("Made by {method} from {} sensors, with {metric}.", report.sensors.len());
        page.notes = report.notes.iter().map(|note| capitalised(note)).collect();
        let kept = "of a row's 10 nearest stay nearest on the map";
        page.figures.push(Figure::new("Neighbours kept", percent(report.neighbours_kept), kept));
        page.figures.extend(report.kl_divergence.map(|divergence| {
            Figure::new("KL divergence", format!("{divergence:.2}"), "how much the map distorts; lower is better")
        }));
        if let [first, second, ..] = report.explained_variance[..] {
            page.figures.push(Figure::new("Variance shown", percent(first + second), "by the two dimensions drawn"));
        }
        page.figures.extend(
            (settings.dimensions > 2)
                .then(|| Figure::new("Dimensions", count(settings.dimensions), "of which the first two are drawn")),
        );
    }
    page.render(inputs)
}

/// Draws `x1` and `x2`, by the first text column if there is one.
pub(super) fn map_section(rows: &Table) -> Option<Section> {
    let (x, y) = (rows.numbers("x1").ok()?, rows.numbers("x2").ok()?);
    let labels = rows.columns().iter().find_map(Column::as_texts);
    let mut classes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for row in 0..rows.rows() {
        classes.entry(labels.map_or(Some("rows"), |labels| labels.get(row))).or_default().push(row);
    }
    let smallest = classes.iter().sorted_by_key(|(_, rows)| Reverse(rows.len())).skip(MAP_CLASSES);
    for label in smallest.map(|(&label, _)| label).collect_vec() {
        let rows = classes.remove(&label).unwrap_or_default();
        classes.entry(None).or_default().extend(rows);
    }
    let each = MAP_POINTS.div_ceil(classes.len().max(1));
    let series = classes.iter().map(|(label, rows)| Series {
        faint: label.is_none(),
        ..points(&class_name(label.unwrap_or("other rows")), x, y, rows, each)
    });
    let chart = Chart {
        title: String::new(),
        style: ChartStyle::Map,
        x_label: "x1 (no unit)".into(),
        y_label: "x2 (no unit)".into(),
        series: series.collect(),
    };
    let guide = "Rows with like readings lie close together. Classes that mingle here may still differ in ways that two \
                 dimensions cannot show. Large classes are sampled. Choose a name in the key to hide or show it.";
    Some(Section::new("The rows as a map", guide, Block::Charts { charts: vec![chart] }))
}

/// At most `most` of `rows`, evenly spaced.
fn points(name: &str, x: &[f64], y: &[f64], rows: &[usize], most: usize) -> Series {
    let drawn = rows.iter().copied().filter(|&row| x[row].is_finite() && y[row].is_finite()).collect_vec();
    let drawn = drawn.iter().step_by(drawn.len().div_ceil(most).max(1));
    Series {
        name: name.to_owned(),
        faint: false,
        x: drawn.clone().map(|&row| x[row]).collect(),
        y: drawn.map(|&row| y[row]).collect(),
    }
}

/// With a single sensor, that one is on both axes.
fn comparison(label: &str, rows: &Table, real: &[usize], generated: &[usize], others: &[usize]) -> Option<Chart> {
    let by_separation = rows.sensors().map(|(column, values)| (separation(values, real, others), column, values));
    let mut best = by_separation.sorted_by_key(|(separation, ..)| Reverse(*separation));
    let first = best.next()?;
    let ((_, x_column, x), (_, y_column, y)) = (first, best.next().unwrap_or(first));
    let axis_label = |Column { name, unit, .. }: &Column| match unit.as_str() {
        "" => sensor_name(name),
        unit => format!("{} ({unit})", sensor_name(name)),
    };
    let series = |name, rows| points(name, x, y, rows, POINTS_OF_ONE_KIND);
    Some(Chart {
        title: class_name(label),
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
        ]
    });
    let header = ["Fault", "Real rows", "Generated", "Spread", "Overlap (real)", "Distance (real)"];
    let guide = "Spread is 1 when generated rows vary as much as real ones, and near 0 when they have collapsed to a \
                 point. Overlap is the share that lie nearest to another fault. Distance is to the nearest real row: \
                 near 0, they are mere copies. In brackets are the same figures among the real rows.";
    let table = TextTable { numeric: (1..header.len()).collect(), ..TextTable::new(header, rows) };
    Section::new("How good they are", guide, Block::Table(table))
}

fn losses(losses: &[GanLosses]) -> Section {
    let series = |name: &str, loss: fn(&GanLosses) -> f64| Series {
        name: name.into(),
        faint: false,
        x: losses.iter().map(|point| point.iteration.into()).collect(),
        y: losses.iter().map(loss).collect(),
    };
    let chart = |title: &str, y_label: &str, series| Chart {
        title: title.into(),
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
