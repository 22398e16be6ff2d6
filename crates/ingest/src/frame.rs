use itertools::Itertools;
use subcool_core::Millis;
use subcool_hvac::Equipment;
use subcool_table::NO_TIME;

use crate::Report;
use crate::grid::{Cells, Words};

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
    /// Headers and their cells.
    pub sensors: Vec<(String, Cells)>,
    pub texts: Vec<(String, Words)>,
    /// Whether this is one point out of a long table.
    pub is_long: bool,
    pub equipment: Equipment,
    pub report: Report,
}

impl Frame {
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
            sensors: self.sensors.iter().map(|(header, cells)| (header.clone(), cells.take(rows))).collect(),
            texts: self.texts.iter().map(|(name, words)| (name.clone(), words.take(rows))).collect(),
            is_long: self.is_long,
            equipment: self.equipment,
            report: Report { input_rows: rows.len(), garbled_times, garbled_lines, ..self.report.clone() },
        }
    }
}
