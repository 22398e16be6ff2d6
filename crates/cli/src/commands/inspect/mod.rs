mod summary;
mod text;

use std::collections::HashMap;
use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;
use subcool_core::Result;
use subcool_export::{TableWriter, write_file};
use subcool_ingest::{ReadOptions, Readings};
use subcool_proto::detection_service_client::DetectionServiceClient;
use subcool_runtime::{answer, limited};
use subcool_table::{Column, Table};
use tokio::task::block_in_place;

use self::summary::{ShownUnits, Summary};
use crate::input::InputArgs;
use crate::output::{print, printable};
use crate::settings::Settings;
use crate::unit_system::UnitArgs;

/// Show what is understood of input files, and what their sensors can reveal
///
/// A mapping error, such as swapped sensors, is shown and then ends the command with exit code 2, unless the command
/// only drafts a profile.
#[derive(Debug, Args)]
pub(crate) struct Inspect {
    #[command(flatten)]
    input: InputArgs,

    /// Write the clean readings, in time order, to this .csv, .parquet or .json file
    #[arg(long, value_name = "CLEAN")]
    out: Option<PathBuf>,

    /// Draft a profile, to correct and reuse for all like units
    #[arg(long, value_name = "FILE")]
    write_profile: Option<PathBuf>,

    #[command(flatten)]
    shown: UnitArgs,
}

impl Inspect {
    pub(crate) async fn run(self, settings: &Settings) -> Result<()> {
        let mut writer = self.out.as_deref().map(TableWriter::create).transpose()?;
        let reading = &self.input.reading;
        let reader = reading.reader(ReadOptions { report_mapping_errors: true, ..reading.options() })?;
        let chunks = reader.chunks(self.input.load_files().await?);
        let units = ShownUnits { system: self.shown.units, atmosphere_kpa: reader.atmosphere_kpa() };
        let mut summaries = block_in_place(|| Self::summarise(chunks, units, writer.as_mut()))?;
        add_faults(&mut summaries, settings).await?;
        if settings.json {
            print(&format!(
                "{:#}",
                serde_json::json!({ "units": summaries.iter().map(Summary::to_json).collect_vec() })
            ))?;
        } else {
            print(&printable(&summaries.iter().map(text::describe).join("\n\n")))?;
        }
        if let Some(path) = &self.write_profile {
            let sensors = summaries.iter().flat_map(|summary| &summary.report.sensors);
            let equipment = summaries.iter().map(|summary| summary.equipment).all_equal_value().unwrap_or_default();
            write_file(path, reader.draft_profile(equipment, sensors).as_bytes())?;
        }
        let only_drafts = self.write_profile.is_some() && writer.is_none();
        match summaries.iter().find(|summary| !summary.report.mapping_errors.is_empty()) {
            Some(summary) if !only_drafts => Err(summary.report.mapping_error().about(&summary.name)),
            _ => writer.map_or(Ok(()), TableWriter::finish),
        }
    }

    fn summarise(
        chunks: impl Iterator<Item = Result<Readings>>,
        units: ShownUnits,
        mut writer: Option<&mut TableWriter>,
    ) -> Result<Vec<Summary>> {
        let (mut summaries, mut places) = (Vec::new(), HashMap::new());
        for chunk in chunks {
            let chunk = chunk?;
            if let Some(writer) = &mut writer {
                writer.write(&Self::clean_table(&chunk, units)?)?;
            }
            for series in chunk.series {
                let place = *places.entry(series.name.clone()).or_insert_with(|| {
                    summaries.push(Summary::new(&series, units));
                    summaries.len() - 1
                });
                summaries[place].add(series);
            }
        }
        Ok(summaries)
    }

    /// All units' readings, with the roles in one order. US units are stated in the headers, so they read back rightly.
    fn clean_table(readings: &Readings, units: ShownUnits) -> Result<Table> {
        let convert = |column: &Column| {
            let unit = units.of(&column.name);
            let Some((unit, numbers)) = unit.zip(column.as_numbers()) else { return column.clone() };
            Column::numbers(format!("{} ({})", column.name, unit.symbol), unit.convert_all(numbers))
        };
        let all = readings.stacked()?;
        let columns =
            all.columns().iter().sorted_by_key(|it| (it.as_times().is_none(), it.point().is_none(), it.point()));
        let table = Table::new(columns.map(convert).collect())?.with_equipment(all.equipment());
        if matches!(&readings.series[..], [only] if only.report.unit_column.is_none()) {
            return Ok(table);
        }
        let names =
            readings.series.iter().flat_map(|series| std::iter::repeat_n(Some(&series.name), series.table.rows()));
        table.with_columns([Column::texts("unit", names.collect())])
    }
}

/// Asks the gateway once for each distinct set of sensors.
async fn add_faults(summaries: &mut [Summary], settings: &Settings) -> Result<()> {
    let mut client = limited!(DetectionServiceClient::new(settings.gateway()?));
    let mut answers = HashMap::new();
    for summary in summaries {
        let request = summary.faults_request();
        if !answers.contains_key(&request) {
            answers.insert(request.clone(), answer(client.list_detectable_faults(request.clone()).await)?);
        }
        summary.faults = answers[&request].clone();
    }
    Ok(())
}
