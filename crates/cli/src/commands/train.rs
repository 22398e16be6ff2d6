use std::path::PathBuf;

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use subcool_core::{Error, Result};
use subcool_export::write_file;
use subcool_proto::classification_service_client::ClassificationServiceClient;
use subcool_proto::{Candidate, ClassScore, ClassifierMethod, ExportTreesRequest, TrainRequest, TrainResponse};
use subcool_runtime::{answer, call_job, limited};

use crate::input::InputArgs;
use crate::labelled::LabelArgs;
use crate::method::MethodArgs;
use crate::output::{percent, print_result, row_use, text_table};
use crate::progress::progress_bar;
use crate::settings::Settings;

/// Learn to name faults from tickets or labelled rows
///
/// Stopped and unsettled rows are left out. Every column of numbers is a sensor, so leave out with --ignore any that
/// is not, such as a fault's severity.
#[derive(Debug, Args)]
pub(crate) struct Train {
    /// The name to store the classifier under
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    model: String,

    #[command(flatten)]
    labels: LabelArgs,

    /// Write a page that shows what was compared
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Write the trees of xgboost or xgboost-select in XGBoost's own format
    #[arg(long, value_name = "FILE.json")]
    export_trees: Option<PathBuf>,

    #[command(flatten)]
    method: MethodArgs,

    #[command(flatten)]
    input: InputArgs,
}

impl Train {
    pub(crate) async fn run(self, settings: &Settings) -> Result<()> {
        let training = self.method.settings(settings.seed);
        let has_trees = matches!(training.method(), ClassifierMethod::Xgboost | ClassifierMethod::XgboostSelect);
        if self.export_trees.is_some() && !has_trees {
            return Err(Error::invalid("--export-trees needs the method xgboost or xgboost-select"));
        }
        let mut client = limited!(ClassificationServiceClient::new(settings.gateway()?));
        let (rows, labelling) = self.labels.read(&self.input).await?;
        let request = TrainRequest {
            model: self.model,
            labelling: Some(labelling),
            settings: Some(training),
            ..Default::default()
        };
        let (response, _) = call_job(request, &rows, &progress_bar(), |upload| client.train(upload)).await?;
        print_result(settings, &response, summary)?;
        if let Some(path) = &self.report {
            write_file(path, subcool_console::training(&response, &self.input.files)?.as_bytes())?;
        }
        if let (Some(path), Some(model)) = (&self.export_trees, response.model) {
            write_file(path, &answer(client.export_trees(ExportTreesRequest { model: model.reference }).await)?.json)?;
        }
        Ok(())
    }
}

fn summary(response: &TrainResponse) -> String {
    let (model, report) = (response.model.clone().unwrap_or_default(), response.report.clone().unwrap_or_default());
    let candidate = |candidate: &Candidate| {
        let Candidate { name, settings, mean_recall, weight, reason, .. } = candidate.clone();
        [name, settings, percent(mean_recall), format!("{weight:.2}"), reason]
    };
    let class = |class: &ClassScore| {
        let rows = report.class_rows.get(&class.label).copied().unwrap_or_default();
        [class.label.clone(), rows.to_string(), class.recall.map_or("-".to_owned(), percent)]
    };
    let mut lines = vec![
        format!(
            "Stored {}: {}, {} classes, {} sensors.",
            model.reference,
            model.method,
            model.classes.len(),
            model.sensors.len()
        ),
        row_use("Learnt from", report.row_use.as_ref()),
        String::new(),
        text_table(["candidate", "settings", "mean recall", "weight", "why"], report.candidates.iter().map(candidate)),
        String::new(),
        text_table(["class", "rows", "held-out recall"], report.held_out.iter().flat_map(|it| &it.classes).map(class)),
        String::new(),
        format!("Mean recall {} on {}.", percent(report.mean_recall), report.validation),
        "The folds also chose the settings; `subcool evaluate` gives a fair score.".to_owned(),
    ];
    lines.extend(report.selection.map(|selection| format!("It reads {}.", selection.chosen.join(", "))));
    // The first note says in words what the table shows.
    lines.extend(model.notes.into_iter().skip(1));
    lines.join("\n")
}
