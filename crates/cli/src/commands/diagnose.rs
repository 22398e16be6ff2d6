use std::path::PathBuf;

use clap::Args;
use subcool_core::Result;
use subcool_export::Format;
use subcool_proto::classification_service_client::ClassificationServiceClient;
use subcool_proto::{DiagnoseRequest, DiagnoseResponse, DiagnosisCount};
use subcool_runtime::{call_job, limited};

use crate::input::InputArgs;
use crate::labelled::{RUN_COLUMN, UNIT_COLUMN, stacked_runs};
use crate::output::{percent, print_result, row_use, text_table};
use crate::progress::progress_bar;
use crate::settings::Settings;

/// Name the fault of each row with a trained classifier
///
/// The output has one row for each input row: its state, its diagnosis (`unknown` if it is unlike its likeliest class, and
/// empty if the unit is stopped or unsettled), the confidence, the sensors that speak for it, and each class's
/// probability.
#[derive(Debug, Args)]
pub(crate) struct Diagnose {
    /// The classifier: NAME or NAME@VERSION
    #[arg(long, value_name = "NAME")]
    model: String,

    /// The unit's own baseline, if it is not the unit that the classifier was trained on
    #[arg(long, value_name = "NAME")]
    baseline: Option<String>,

    /// The file to write: .csv, .parquet or .json
    #[arg(long, value_name = "ROWS")]
    out: Option<PathBuf>,

    /// The rows are samples that are known to be settled, whatever their times
    #[arg(long)]
    settled: bool,

    /// Diagnose each row on its own [default: weigh it with the six hours to each side]
    #[arg(long)]
    each_row: bool,

    #[command(flatten)]
    input: InputArgs,
}

impl Diagnose {
    pub(crate) async fn run(self, settings: &Settings) -> Result<()> {
        self.out.as_deref().map(Format::of).transpose()?;
        let mut client = limited!(ClassificationServiceClient::new(settings.gateway()?));
        let readings = self.input.read_runs(&[""; 0]).await?;
        let request = DiagnoseRequest {
            model: self.model,
            baseline: self.baseline.unwrap_or_default(),
            run_column: RUN_COLUMN.to_owned(),
            unit_column: UNIT_COLUMN.to_owned(),
            settled: self.settled,
            each_row: self.each_row,
            ..Default::default()
        };
        let rows = stacked_runs(&readings)?;
        let (response, results) = call_job(request, &rows, &progress_bar(), |upload| client.diagnose(upload)).await?;
        if let Some(path) = &self.out {
            subcool_export::write(path, &readings.stacked_in_input_order(&results)?)?;
        }
        print_result(settings, &response, summary)
    }
}

fn summary(response: &DiagnoseResponse) -> String {
    let diagnosed: u64 = response.diagnoses.iter().map(|count| count.row_count).sum();
    let row = |count: &DiagnosisCount| {
        let DiagnosisCount { diagnosis, row_count, mean_confidence, sensors } = count.clone();
        let share = percent(row_count as f64 / diagnosed as f64);
        [diagnosis, row_count.to_string(), share, mean_confidence.map(percent).unwrap_or_default(), sensors]
    };
    let mut lines = vec![row_use(&format!("{} diagnosed", response.model), response.row_use.as_ref())];
    lines.extend(
        response.missing_readings.iter().map(|(sensor, rows)| format!("{sensor} has no reading in {rows} rows.")),
    );
    if diagnosed > 0 {
        let table =
            text_table(["diagnosis", "rows", "share", "confidence", "sensors"], response.diagnoses.iter().map(row));
        lines.push(format!("\n{table}"));
    }
    lines.extend(response.notes.iter().cloned());
    lines.join("\n")
}
