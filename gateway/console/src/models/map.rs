//! The page of `embed`, and the map that `evaluate` shows too.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use subcool_core::Result;
use subcool_proto::{MapMethod, MapMetric, MapReport};
use subcool_table::{Column, Table};

use super::made_from;
use super::scatter::Scatter;
use crate::document::{Block, Chart, ChartStyle, Document, Figure, Section, Series};
use crate::words::{capitalised, class_name, count, percent};

/// The classes of a map share this many points.
const MAP_POINTS: usize = 12_000;
/// As many as have a colour and a shape of their own.
const MAP_CLASSES: usize = 72;

/// `rows` are those of `Embed`, or of `Place`, which gives no report.
pub fn embedding(report: Option<&MapReport>, rows: &Table, inputs: &[String]) -> Result<String> {
    let mut page = Document {
        subject: "Map of rows".into(),
        title: format!("A map of {} rows", count(rows.rows())),
        lead: "Each row was placed on a stored map.".into(),
        sections: map_section(rows).into_iter().collect(),
        ..made_from(inputs)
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
    page.render()
}

/// Draws `x1` and `x2`, by the first text column if there is one.
pub(super) fn map_section(table: &Table) -> Option<Section> {
    let scatter = Scatter { table, x: table.numbers("x1").ok()?, y: table.numbers("x2").ok()? };
    let labels = table.columns().iter().find_map(Column::as_texts);
    let mut classes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for row in 0..table.rows() {
        classes.entry(labels.map_or(Some("rows"), |labels| labels.get(row))).or_default().push(row);
    }
    let named = classes.iter().filter(|(label, _)| label.is_some());
    let smallest =
        named.sorted_by_key(|(_, rows)| Reverse(rows.len())).skip(MAP_CLASSES).map(|(&it, _)| it).collect_vec();
    for label in &smallest {
        let rows = classes.remove(label).unwrap_or_default();
        classes.entry(None).or_default().extend(rows);
    }
    let is_crowded = table.rows() > MAP_POINTS;
    let each = if is_crowded { MAP_POINTS.div_ceil(classes.len()) } else { usize::MAX };
    let series = classes.iter().map(|(label, rows)| Series {
        faint: label.is_none(),
        ..scatter.series(&class_name(label.unwrap_or("other rows")), rows, each)
    });
    let chart = Chart {
        title: String::new(),
        warning: match smallest.len() {
            0 => String::new(),
            grey => format!(
                "A map can tell {MAP_CLASSES} classes apart, so the {grey} smallest are grey. Point at a row for its class."
            ),
        },
        style: ChartStyle::Map,
        x_label: "x1 (no unit)".into(),
        y_label: "x2 (no unit)".into(),
        series: series.collect(),
    };
    let guide = format!(
        "Rows with like readings lie close together. Classes that mingle here may still differ in ways that two \
         dimensions cannot show. {} Point at a row, or use the arrow keys, to identify it. Drag a box or pinch to zoom. \
         Choose a name in the key to hide or show it.",
        if is_crowded {
            "Crowded places are thinned, but every row that stands apart is drawn."
        } else {
            "Every row is drawn."
        }
    );
    Some(Section::new("The rows as a map", guide, Block::Charts { charts: vec![chart] }))
}
