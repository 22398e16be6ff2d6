//! Where the results for each row go.

use std::collections::HashMap;
use std::path::Path;

use subcool_console::UnitDetail;
use subcool_core::Result;
use subcool_export::TableWriter;
use subcool_incidents::UnitSystem;
use subcool_ingest::{Readings, stack};
use subcool_monitor::{RowResults, Survey, Surveyed};
use subcool_table::Table;

pub(super) struct Output {
    writer: Option<TableWriter>,
    /// By unit, if there is to be a report.
    charted: Option<HashMap<String, Vec<Table>>>,
}

impl Output {
    pub(super) fn new(rows: Option<&Path>, has_report: bool) -> Result<Self> {
        Ok(Self { writer: rows.map(TableWriter::create).transpose()?, charted: has_report.then(HashMap::new) })
    }

    /// Has `survey` judge the next part of the input.
    pub(super) async fn judge(&mut self, survey: &mut Survey, input: &Readings) -> Result<()> {
        let (mut written, is_written, charted) = (RowResults::default(), self.writer.is_some(), &mut self.charted);
        let mut take = |position: usize, results: Table, _readings: &Table| {
            if let Some(charted) = charted {
                charted.entry(input.series[position].name.clone()).or_default().push(results.clone());
            }
            if is_written {
                written.push(position, results);
            }
            Ok(())
        };
        survey.judge(&input.series, &mut take).await?;
        self.writer
            .as_mut()
            .filter(|_| !input.series.is_empty())
            .map_or(Ok(()), |writer| writer.write(&written.in_input_order(input)?))
    }

    /// Gives the report, if there is to be one.
    pub(super) fn finish(self, units: &[Surveyed], system: UnitSystem) -> Result<Option<String>> {
        self.writer.map(TableWriter::finish).transpose()?;
        let Some(mut charted) = self.charted else { return Ok(None) };
        let detail = |Surveyed { outcome, .. }: &Surveyed| {
            let rows = system.convert_rows(&stack(&charted.remove(&outcome.unit).unwrap_or_default())?)?;
            Ok(UnitDetail { name: outcome.unit.clone(), findings: outcome.findings.clone().unwrap_or_default(), rows })
        };
        subcool_console::units(&units.iter().map(detail).collect::<Result<Vec<_>>>()?, false).map(Some)
    }
}
