use std::sync::Arc;

use itertools::Itertools;
use subcool_core::Millis;
use subcool_hvac::Equipment;
use subcool_table::NO_TIME;

use crate::grid::{Cells, Lines, Words};
use crate::meaning::Meaning;
use crate::report::Report;

/// Rows of one unit from one file, in the file's order.
#[derive(Debug, Default)]
pub(crate) struct Frame {
    pub file: String,
    /// From the unit column.
    pub unit: Option<String>,
    /// `NO_TIME` where a row's time cannot be read.
    pub times: Option<Vec<Millis>>,
    /// Each row's place among all the rows of the input.
    pub origins: Vec<usize>,
    /// The line in the file of each of those places.
    pub lines: Arc<Lines>,
    pub sensors: Vec<(Arc<Meaning>, Cells)>,
    pub texts: Vec<(String, Words)>,
    /// Whether this is one point out of a long table.
    pub is_long: bool,
    pub equipment: Equipment,
    pub report: Report,
}

impl Frame {
    /// A copy with the sensors for which `keep` holds, if there are any.
    pub(crate) fn with_sensors(&self, mut keep: impl FnMut(&Meaning) -> bool) -> Option<Self> {
        let sensors = self.sensors.iter().filter(|(meaning, _)| keep(meaning)).cloned().collect_vec();
        (!sensors.is_empty()).then(|| Self {
            file: self.file.clone(),
            unit: self.unit.clone(),
            times: self.times.clone(),
            origins: self.origins.clone(),
            lines: Arc::clone(&self.lines),
            sensors,
            texts: self.texts.clone(),
            report: self.report.clone(),
            ..*self
        })
    }

    /// The given rows as a frame of their own.
    pub(crate) fn take(&mut self, rows: &[usize]) -> Self {
        let times = self.times.as_ref().map(|times| rows.iter().map(|&row| times[row]).collect_vec());
        let garbled_times = times.iter().flatten().filter(|&&time| time == NO_TIME).count();
        let garbled_lines =
            self.report.garbled_lines.drain(..garbled_times.min(self.report.garbled_lines.len())).collect();
        Self {
            file: self.file.clone(),
            unit: self.unit.clone(),
            times,
            origins: rows.iter().map(|&row| self.origins[row]).collect(),
            sensors: self.sensors.iter().map(|(meaning, cells)| (Arc::clone(meaning), cells.take(rows))).collect(),
            lines: Arc::clone(&self.lines),
            texts: self.texts.iter().map(|(name, words)| (name.clone(), words.take(rows))).collect(),
            is_long: self.is_long,
            equipment: self.equipment,
            report: Report { input_rows: rows.len(), garbled_times, garbled_lines, ..self.report.clone() },
        }
    }
}
