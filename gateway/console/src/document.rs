//! Pages that are read from top to bottom: headline figures, then sections of tables and charts.

use serde::Serialize;
use subcool_core::Result;

use crate::page;
use crate::rounded::Rounded;

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Document {
    /// What kind of report this is.
    pub subject: String,
    /// What it was made from, and when.
    pub source: String,
    pub simulated: bool,
    /// The result in one sentence.
    pub title: String,
    /// How the result came about.
    pub lead: String,
    /// What the reader must know before trusting the rest.
    pub warnings: Vec<String>,
    pub figures: Vec<Figure>,
    pub sections: Vec<Section>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Figure {
    label: String,
    value: String,
    meaning: String,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Section {
    heading: String,
    /// How to read it.
    guide: String,
    block: Block,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Block {
    Table(TextTable),
    Confusion(Confusion),
    /// Laid out side by side where there is room.
    Charts {
        charts: Vec<Chart>,
    },
}

/// The first cell names its row. What follows a line break in a cell is set small.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct TextTable {
    pub header: Vec<String>,
    /// The columns that hold numbers.
    pub numeric: Vec<usize>,
    pub rows: Vec<Vec<String>>,
    /// The rows that stand out.
    pub marked: Vec<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Confusion {
    pub diagnoses: Vec<String>,
    /// Each true class, with how many of its rows got each diagnosis.
    pub rows: Vec<(String, Vec<u64>)>,
    pub greatest_mistake: u64,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Chart {
    pub title: String,
    pub warning: String,
    pub style: ChartStyle,
    pub x_label: String,
    pub y_label: String,
    pub series: Vec<Series>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ChartStyle {
    /// Over rising, whole values of x. A line may mark one of them.
    Lines {
        mark: Option<usize>,
    },
    Points,
    /// Points, with each series' name written on it.
    Map,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Series {
    pub name: String,
    /// Drawn in grey, as a background to the others.
    pub faint: bool,
    pub x: Rounded,
    pub y: Rounded,
    /// What identifies each point, if anything does.
    pub about: Vec<String>,
}

impl Figure {
    pub(crate) fn new(label: impl Into<String>, value: impl Into<String>, meaning: impl Into<String>) -> Self {
        Self { label: label.into(), value: value.into(), meaning: meaning.into() }
    }
}

impl TextTable {
    pub(crate) fn new<const COLUMNS: usize>(
        header: [&str; COLUMNS],
        rows: impl Iterator<Item = [String; COLUMNS]>,
    ) -> Self {
        Self { header: header.map(String::from).into(), rows: rows.map(Vec::from).collect(), ..Self::default() }
    }
}

impl Section {
    pub(crate) fn new(heading: impl Into<String>, guide: impl Into<String>, block: Block) -> Self {
        Self { heading: heading.into(), guide: guide.into(), block }
    }
}

impl Document {
    /// It has a script only if it has charts.
    pub(crate) fn render(&self) -> Result<String> {
        let blocks = self.sections.iter().map(|section| &section.block);
        let charts = blocks.flat_map(|block| if let Block::Charts { charts } = block { &charts[..] } else { &[] });
        let charts: Vec<_> = charts.collect();
        page::render("document.html", self, if charts.is_empty() { &[] } else { page::MODEL_SCRIPT }, charts)
    }
}
