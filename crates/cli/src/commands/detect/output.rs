//! Where the results for each row go.

use std::collections::HashMap;
use std::path::Path;

use subcool_console::Thinner;
use subcool_core::Result;
use subcool_export::TableWriter;
use subcool_incidents::UnitSystem;
use subcool_ingest::{Readings, Zone};
use subcool_monitor::{RowResults, Survey, Surveyed};
use subcool_proto::UnitOutcome;
use subcool_table::Table;
use tokio::task::block_in_place;

pub(super) struct Output {
    writer: Option<TableWriter>,
    /// By unit, if there is to be a report.
    charted: Option<HashMap<String, Thinner>>,
}

impl Output {
    pub(super) fn new(rows: Option<&Path>, has_report: bool) -> Result<Self> {
        Ok(Self { writer: rows.map(TableWriter::create).transpose()?, charted: has_report.then(HashMap::new) })
    }

    /// Has `survey` judge the next part of the input.
    pub(super) async fn judge(&mut self, survey: &mut Survey, input: &Readings) -> Result<()> {
        let (mut written, Self { writer, charted }) = (RowResults::default(), self);
        // A stored baseline gives every row the same columns, so one unit's need not be gathered first.
        let is_streamed = survey.has_stored_baseline() && input.series.len() == 1 && input.is_in_input_order();
        let mut take = |position: usize, results: Table, readings: &Table| {
            if let Some(charted) = charted {
                let place = charted.len();
                let rows = charted.entry(input.series[position].name.clone());
                rows.or_insert_with(|| Thinner::for_unit(place)).push(&results, readings);
            }
            match writer {
                Some(writer) if is_streamed => block_in_place(|| writer.write(&results))?,
                Some(_) => written.push(position, results),
                None => {}
            }
            Ok(())
        };
        survey.judge(&input.series, &mut take).await?;
        let writer = writer.as_mut().filter(|_| !is_streamed && !input.series.is_empty());
        writer.map_or(Ok(()), |writer| writer.write(&written.in_input_order(input)?))
    }

    /// Gives the report, if there is to be one.
    pub(super) fn finish(
        self,
        units: &[Surveyed],
        system: UnitSystem,
        zone: &Zone,
        currency: &str,
    ) -> Result<Option<String>> {
        self.writer.map(TableWriter::finish).transpose()?;
        let Some(mut charted) = self.charted else { return Ok(None) };
        let with_rows = |Surveyed { outcome, .. }: &Surveyed| {
            let rows = charted.remove(&outcome.unit).unwrap_or_else(|| Thinner::for_unit(0));
            (UnitOutcome { timezone: zone.name().to_owned(), ..outcome.clone() }, rows)
        };
        subcool_console::detection(units.iter().map(with_rows).collect(), system, currency).map(Some)
    }
}
