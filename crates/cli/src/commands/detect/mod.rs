mod output;
mod summary;

use std::path::PathBuf;

use clap::Args;
use subcool_core::{Error, Millis, Result};
use subcool_export::Format;
use subcool_incidents::incident_table;
use subcool_ingest::{Reader, Readings};
use subcool_monitor::{Moment, Survey};
use subcool_proto::{DetectOptions, RowDetail};

use self::output::Output;
use crate::input::InputArgs;
use crate::settings::Settings;
use crate::unit_system::UnitArgs;

/// Find and name faults in readings, with no labels and no baseline to choose
///
/// Each row gets a state, and faults that last become incidents. Nothing is remembered from one call to the next.
#[derive(Debug, Args)]
pub(crate) struct Detect {
    /// Compare with a stored baseline, as NAME or NAME@VERSION [default: learn what is normal from the input]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,

    /// Take only the readings from this date or time on, in the zone of --timezone
    #[arg(long, value_name = "TIME")]
    from: Option<Moment>,

    /// Take only the readings up to the end of this date, or before this time
    #[arg(long, value_name = "TIME")]
    to: Option<Moment>,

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

    /// The currency of that price, such as USD, for the report
    #[arg(long, value_name = "NAME", default_value = "", hide_default_value = true, requires = "energy_price")]
    currency: String,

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

impl Detect {
    pub(crate) async fn run(self, settings: &Settings) -> Result<()> {
        self.incidents.as_deref().map(Format::of).transpose()?;
        let mut output = Output::new(self.out.as_deref(), self.report.is_some())?;
        let needs_store = self.model.is_some() || self.diagnosis_model.is_some();
        let gateway = settings.gateway_storing(needs_store)?;
        let mut survey = Survey::new(gateway, self.model.as_deref().unwrap_or_default(), self.options()?)?;

        if self.model.is_some() {
            let mut chunks = self.input.chunks().await?;
            while let Some(readings) = chunks.next().await? {
                output.judge(&mut survey, &self.in_period(readings)?).await?;
            }
        } else {
            output.judge(&mut survey, &self.in_period(self.input.read().await?)?).await?;
        }
        let mut units = survey.finish();
        if units.is_empty() {
            return Err(Error::invalid("no row lies between --from and --to"));
        }
        let findings = units.iter_mut().filter_map(|unit| unit.outcome.findings.as_mut());
        let atmosphere_kpa = self.reader()?.atmosphere_kpa();
        for findings in findings {
            findings.atmosphere_kpa = atmosphere_kpa;
            self.shown.units.convert_findings(findings);
        }
        if let Some((path, page)) =
            self.report.as_ref().zip(output.finish(&units, self.shown.units, &self.reader()?.zone(), &self.currency)?)
        {
            subcool_export::write_file(path, page.as_bytes())?;
        }
        if let Some(path) = &self.incidents {
            let findings = units.iter().flat_map(|unit| &unit.outcome.findings);
            subcool_export::write(path, &incident_table(findings.flat_map(|findings| &findings.incidents)))?;
        }
        summary::print(settings, &units)
    }

    fn reader(&self) -> Result<Reader> {
        self.input.reading.reader(self.input.reading.options())
    }

    fn in_period(&self, readings: Readings) -> Result<Readings> {
        if self.from.is_none() && self.to.is_none() {
            return Ok(readings);
        }
        let zone = self.reader()?.zone();
        readings.within(
            self.from.map_or(Millis::MIN, |it| it.start(&zone))..self.to.map_or(Millis::MAX, |it| it.end(&zone)),
        )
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
            // The reader has checked it, as far as the profile wants.
            skip_mapping_check: true,
        })
    }
}
