mod summary;
mod unit;

use std::collections::HashMap;
use std::path::PathBuf;

use clap::Args;
use subcool_console::UnitDetail;
use subcool_core::{Error, Result};
use subcool_export::{Format, TableWriter};
use subcool_incidents::incident_table;
use subcool_ingest::{Readings, UnitReadings};
use subcool_proto::{DetectOptions, RowDetail};
use subcool_runtime::Channel;
use subcool_store::Store;
use subcool_table::{Column, Table, Texts};

use self::unit::Unit;
use crate::input::InputArgs;
use crate::settings::Settings;
use crate::unit_system::UnitArgs;

/// Find and name faults by comparing readings with a healthy baseline
///
/// Each row gets a state, and faults that last become incidents. Nothing is remembered from one call to the next.
#[derive(Debug, Args)]
pub(crate) struct Detect {
    /// A stored baseline, as NAME or NAME@VERSION [default: learn from the start of the input]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,

    /// Write each row's state, beliefs and likely fault to a .csv, .parquet or .json file
    #[arg(long, value_name = "ROWS")]
    out: Option<PathBuf>,

    /// Also write each sensor's reading, expected value and band to --out, as --report does
    #[arg(long, requires = "out")]
    expected: bool,

    /// Write the incidents to a .csv, .parquet or .json file
    #[arg(long, value_name = "FILE")]
    incidents: Option<PathBuf>,

    /// Write a page with the findings and charts
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// The sensitivity, as a nominal budget of false incidents; more finds slighter faults [default: 0.1]
    #[arg(long, value_name = "N")]
    false_incidents_per_year: Option<f64>,

    /// The price of one kWh, to put a cost on each incident
    #[arg(long, value_name = "PRICE")]
    energy_price: Option<f64>,

    /// Your own fault patterns, in the form that `subcool patterns` prints
    #[arg(long, value_name = "FILE")]
    patterns: Option<PathBuf>,

    /// A model from `subcool train` that refines the likely fault
    #[arg(long, value_name = "NAME")]
    diagnosis_model: Option<String>,

    #[command(flatten)]
    shown: UnitArgs,

    #[command(flatten)]
    input: InputArgs,
}

/// The units met so far, in order.
struct Units {
    gateway: Channel,
    model: Option<String>,
    options: DetectOptions,
    units: Vec<Unit>,
    by_name: HashMap<String, usize>,
}

impl Detect {
    pub(crate) async fn run(self, settings: &Settings) -> Result<()> {
        self.incidents.as_deref().map(Format::of).transpose()?;
        let mut writer = self.out.as_deref().map(TableWriter::create).transpose()?;
        let options = self.options()?;
        let needs_store = self.model.is_some() || self.diagnosis_model.is_some();
        let gateway = settings.gateway_over(|| if needs_store { settings.store() } else { Ok(Store::in_memory()) })?;
        let mut units = Units { gateway, model: self.model.clone(), options, units: vec![], by_name: HashMap::new() };

        if self.model.is_some() {
            let mut chunks = self.input.chunks().await?;
            while let Some(readings) = chunks.next().await? {
                units.judge(&readings, writer.as_mut(), self.report.is_some()).await?;
            }
        } else {
            // Which part is the start depends on the whole.
            units.judge(&self.input.read().await?, writer.as_mut(), self.report.is_some()).await?;
        }
        writer.map(TableWriter::finish).transpose()?;
        units.units.iter_mut().for_each(|unit| self.shown.units.convert_findings(&mut unit.findings));
        self.write_findings(&units.units)?;
        summary::print(settings, &units.units)
    }

    fn options(&self) -> Result<DetectOptions> {
        let read = |path: &PathBuf| std::fs::read_to_string(path).map_err(|it| Error::from(it).about(path.display()));
        let detail = match &self.out {
            _ if self.expected || self.report.is_some() => RowDetail::Sensors,
            Some(_) => RowDetail::Verdicts,
            None => RowDetail::None,
        };
        Ok(DetectOptions {
            false_incidents_per_year: self.false_incidents_per_year,
            energy_price: self.energy_price,
            patterns: self.patterns.as_ref().map(read).transpose()?.unwrap_or_default(),
            diagnosis_model: self.diagnosis_model.clone().unwrap_or_default(),
            detail: detail.into(),
            learning_end_time: None,
        })
    }

    fn write_findings(&self, units: &[Unit]) -> Result<()> {
        if let Some(path) = &self.incidents {
            subcool_export::write(path, &incident_table(units.iter().flat_map(|unit| &unit.findings.incidents)))?;
        }
        if let Some(path) = &self.report {
            let detail = |unit: &Unit| {
                Ok(UnitDetail {
                    name: unit.name.clone(),
                    findings: unit.findings.clone(),
                    rows: self.shown.units.convert_rows(&Table::concat(&unit.kept)?)?,
                })
            };
            let details: Vec<_> = units.iter().map(detail).collect::<Result<_>>()?;
            subcool_export::write_file(path, subcool_console::units(&details, false)?.as_bytes())?;
        }
        Ok(())
    }
}

impl Units {
    async fn judge(&mut self, readings: &Readings, writer: Option<&mut TableWriter>, keep: bool) -> Result<()> {
        let mut results = Vec::new();
        for series in &readings.series {
            let rows = self.judge_series(series, keep).await.map_err(|error| error.about(&series.name))?;
            let unit = Column::texts("unit", Texts::from_codes(vec![0; rows.rows()], [&series.name]));
            results.push(if readings.series.len() > 1 { rows.with_columns([unit])? } else { rows });
        }
        writer.map_or(Ok(()), |writer| writer.write(&readings.in_input_order(&results)?))
    }

    async fn judge_series(&mut self, series: &UnitReadings, keep: bool) -> Result<Table> {
        let index = *self.by_name.entry(series.name.clone()).or_insert(self.units.len());
        if index == self.units.len() {
            self.units.push(match &self.model {
                Some(model) => Unit::new(&series.name, model),
                None => Unit::learn_from_start(&self.gateway, series).await?,
            });
        }
        let unit = &mut self.units[index];
        let rows = unit.judge(&self.gateway, &series.table, &self.options).await?;
        unit.kept.extend(keep.then(|| rows.clone()));
        Ok(rows)
    }
}
