use std::collections::BTreeMap;

use clap::Args;
use itertools::Itertools;
use subcool_core::{Error, Millis, Result};
use subcool_ingest::parse_duration;
use subcool_monitor::Moment;
use subcool_proto::detection_service_client::DetectionServiceClient;
use subcool_proto::time::duration;
use subcool_proto::{ExpertValues, FitBaselineRequest, FluctuationSettings, ModelManifest};
use subcool_runtime::{Channel, call_job, limited};
use subcool_store::Name;
use subcool_table::{TIME, Table};

use crate::input::InputArgs;
use crate::output::print_result;
use crate::progress::progress_bar;
use crate::settings::Settings;

/// Learn a unit's healthy behaviour, for `detect` to compare with
///
/// Give readings from a time when the unit was healthy: a few hundred rows at least, and best a week or more. Stopped
/// and unsettled rows are left out. A name that exists gets a new version, and its old ones are kept.
#[derive(Debug, Args)]
pub(crate) struct Baseline {
    /// The name to store the baseline under
    #[arg(long, value_name = "NAME")]
    model: String,

    /// auto finds lasting offsets and fluctuation; fluctuation is the published method alone
    #[arg(long, value_parser = ["auto", "fluctuation"], default_value = "auto")]
    method: String,

    /// Learn only from this time on: a date or time in the zone of --timezone, or an RFC 3339 time
    #[arg(long, value_name = "TIME")]
    from: Option<Moment>,

    /// Learn only from before this time
    #[arg(long, value_name = "TIME")]
    until: Option<Moment>,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    fluctuation: FluctuationArgs,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "With --method fluctuation")]
struct FluctuationArgs {
    /// Rows in the prediction window [default: 10]
    #[arg(long, value_name = "ROWS", value_parser = clap::value_parser!(u32).range(2..))]
    window: Option<u32>,

    /// How fast older rows lose weight, between 0 and 1 [default: 0.2]
    #[arg(long, value_name = "SHARE")]
    smoothing: Option<f64>,

    /// Rows by which a recurring event may come early or late [default: 2]
    #[arg(long, value_name = "ROWS")]
    drift: Option<u32>,

    /// The time after which events recur [default: 1day]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    period: Option<Millis>,

    /// Periods compared, the present one included [default: 5]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    periods: Option<u32>,

    /// An expert's reference values: fluctuation up to R1 is normal, and from R2 up a fault [default: learnt]
    #[arg(long, value_name = "SENSOR=R1,R2", value_parser = parse_assignment::<2>)]
    reference: Vec<(String, [f64; 2])>,

    /// An expert's weight for a sensor's evidence [default: measured]
    #[arg(long, value_name = "SENSOR=W", value_parser = parse_assignment::<1>)]
    weight: Vec<(String, [f64; 1])>,

    /// An expert's reliability for a sensor's evidence [default: measured]
    #[arg(long, value_name = "SENSOR=R", value_parser = parse_assignment::<1>)]
    reliability: Vec<(String, [f64; 1])>,
}

impl Baseline {
    pub(crate) async fn run(self, settings: &Settings) -> Result<()> {
        Name::new("model", &self.model)?;
        let readings = self.input.read().await?;
        let [series] = readings.series.as_slice() else {
            return Err(Error::invalid(format!(
                "a baseline is of one unit, and the input holds {} ({}, ...); give one unit's rows, or use `fleet run`",
                readings.series.len(),
                readings.series.iter().take(2).map(|series| &series.name).join(", "),
            )));
        };
        let rows = self.healthy_period(&series.table).map_err(|error| error.about(&series.name))?;
        let request = FitBaselineRequest {
            model: self.model,
            method: self.method,
            fluctuation: self.fluctuation.settings(),
            expert_values: self.fluctuation.expert_values(),
            skip_mapping_check: true,
            ..Default::default()
        };
        let model = fit(&settings.gateway()?, request, &rows).await.map_err(|error| error.about(&series.name))?;
        print_result(settings, &model, |model| {
            format!("Stored {}, learnt from {}.\n{}", model.reference, grounds(model), model.notes.join("\n"))
        })
    }

    fn healthy_period(&self, table: &Table) -> Result<Table> {
        if self.from.is_none() && self.until.is_none() {
            return Ok(table.clone());
        }
        let (times, zone) = (table.times(TIME)?, self.input.reading.reader(self.input.reading.options())?.zone());
        let row_at = |time: Option<Moment>| {
            time.map(|it| it.start(&zone)).map(|time| times.partition_point(|&earlier| earlier < time))
        };
        let rows = row_at(self.from).unwrap_or(0)..row_at(self.until).unwrap_or(times.len());
        if rows.is_empty() {
            Err(Error::invalid("no row lies between --from and --until"))
        } else {
            Ok(table.slice(rows))
        }
    }
}

impl FluctuationArgs {
    fn settings(&self) -> Option<FluctuationSettings> {
        let settings = FluctuationSettings {
            window: self.window.unwrap_or_default(),
            smoothing: self.smoothing.unwrap_or_default(),
            drift: self.drift,
            periods: self.periods.unwrap_or_default(),
            period: self.period.map(duration),
        };
        Some(settings).filter(|settings| *settings != FluctuationSettings::default())
    }

    fn expert_values(self) -> BTreeMap<String, ExpertValues> {
        let mut values = BTreeMap::<_, ExpertValues>::new();
        for (sensor, [normal, fault]) in self.reference {
            let expert = values.entry(sensor).or_default();
            (expert.normal_reference, expert.fault_reference) = (Some(normal), Some(fault));
        }
        for (sensor, [weight]) in self.weight {
            values.entry(sensor).or_default().weight = Some(weight);
        }
        for (sensor, [reliability]) in self.reliability {
            values.entry(sensor).or_default().reliability = Some(reliability);
        }
        values
    }
}

async fn fit(gateway: &Channel, request: FitBaselineRequest, rows: &Table) -> Result<ModelManifest> {
    let mut client = limited!(DetectionServiceClient::new(gateway.clone()));
    let (response, _) = call_job(request, rows, &progress_bar(), |upload| client.fit_baseline(upload)).await?;
    Ok(response.model.unwrap_or_default())
}

/// How much healthy running stands behind a baseline.
pub(super) fn grounds(model: &ModelManifest) -> String {
    let hours = model.scores.get("healthy_hours").map(|hours| format!(" ({hours:.1} hours)")).unwrap_or_default();
    let healthy = model.scores.get("healthy_rows").copied().unwrap_or_default();
    format!("the {healthy} running, settled rows{hours} among {}", model.row_count)
}

fn parse_assignment<const N: usize>(text: &str) -> Result<(String, [f64; N]), String> {
    let parsed = text.rsplit_once('=').and_then(|(sensor, numbers)| {
        let numbers: Vec<_> = numbers.split(',').map(|number| number.trim().parse().ok()).collect::<Option<_>>()?;
        Some((sensor.trim().to_owned(), numbers.try_into().ok()?))
    });
    parsed.ok_or_else(|| format!("write it as in suction_pressure={}", (1..=N).map(|it| format!("0.{it}")).join(",")))
}
