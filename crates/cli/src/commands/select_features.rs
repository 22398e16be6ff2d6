use std::path::PathBuf;

use clap::{Args, value_parser};
use subcool_core::Result;
use subcool_export::write_file;
use subcool_proto::classification_service_client::ClassificationServiceClient;
use subcool_proto::{SelectFeaturesRequest, SelectFeaturesResponse};
use subcool_runtime::{call_job, limited};

use crate::input::InputArgs;
use crate::labelled::LabelArgs;
use crate::output::{percent, print_result, row_use, text_table};
use crate::progress::progress_bar;
use crate::settings::Settings;

/// Find the few sensors that tell the faults apart
///
/// Five XGBoost rankings are merged by greedy search. The choice is the fewest sensors whose accuracy, on rows that
/// took no part in the ranking, is close to the best. Its accuracy is then measured with those sensors alone. Nothing is
/// stored.
#[derive(Debug, Args)]
pub(crate) struct SelectFeatures {
    #[command(flatten)]
    labels: LabelArgs,

    /// Choose the best so many [default: the fewest that come close to the best]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=24), visible_alias = "best")]
    sensors: Option<u32>,

    /// Write a page with accuracy against the number of sensors
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    #[command(flatten)]
    input: InputArgs,
}

impl SelectFeatures {
    pub(crate) async fn run(self, settings: &Settings) -> Result<()> {
        let mut client = limited!(ClassificationServiceClient::new(settings.gateway()?));
        let (rows, labelling) = self.labels.read(&self.input).await?;
        let request = SelectFeaturesRequest {
            labelling: Some(labelling),
            seed: settings.seed,
            sensor_count: self.sensors.unwrap_or_default(),
            ..Default::default()
        };
        let (response, _) = call_job(request, &rows, &progress_bar(), |upload| client.select_features(upload)).await?;
        print_result(settings, &response, summary)?;
        self.report.map_or(Ok(()), |path| {
            write_file(&path, subcool_console::selection(&response, &self.input.files)?.as_bytes())
        })
    }
}

fn summary(response: &SelectFeaturesResponse) -> String {
    let selection = response.selection.clone().unwrap_or_default();
    let merged = selection.rankings.first().cloned().unwrap_or_default();
    let accuracies = merged.xgboost_accuracy.iter().zip(&merged.adaboost_accuracy);
    let row = |(place, (sensor, (&xgboost, &adaboost))): (usize, (&String, (&f64, &f64)))| {
        let chosen = match place {
            _ if place < selection.condition_count as usize => "yes, for the operating conditions",
            _ if place < selection.chosen.len() => "yes",
            _ => "",
        };
        [(place + 1).to_string(), sensor.clone(), percent(xgboost), percent(adaboost), chosen.to_owned()]
    };
    let rows = merged.sensors.iter().zip(accuracies).enumerate().map(row);
    let best = merged.xgboost_accuracy.iter().copied().fold(0.0, f64::max);
    let loss = merged.xgboost_accuracy[..selection.chosen.len()].last().map_or(0.0, |chosen| best - chosen);
    format!(
        "Chosen: {}.\nWith these alone, the mean recall is {}.\nIn the table, they are {:.1} points below its best.\n{}\n\n{}\n\n{}",
        selection.chosen.join(", "),
        percent(selection.chosen_recall),
        100.0 * loss,
        row_use("Used", response.row_use.as_ref()),
        text_table(["sensors", "adding", "XGBoost", "AdaBoost", "chosen"], rows),
        response.notes.join("\n"),
    )
}
