use std::path::PathBuf;

use clap::{Args, value_parser};
use subcool_core::Result;
use subcool_export::write_file;
use subcool_proto::classification_service_client::ClassificationServiceClient;
use subcool_proto::exploration_service_client::ExplorationServiceClient;
use subcool_proto::{ClassScore, EmbedRequest, EvaluateRequest, EvaluateResponse, MapSettings};
use subcool_runtime::{Channel, call_job, limited};
use subcool_table::{Column, TIME, Table};

use crate::input::InputArgs;
use crate::labelled::{LabelArgs, UNIT_COLUMN};
use crate::method::MethodArgs;
use crate::output::{percent, print_result, printable, row_use, text_table};
use crate::progress::progress_bar;
use crate::settings::Settings;

/// Score a classifier on labelled rows, or a method by cross-validation
///
/// No row is scored by a model that was fitted on it. Given the rows that --model was trained on, or no --model at
/// all, it trains anew in each fold and stores nothing.
#[derive(Debug, Args)]
pub(crate) struct Evaluate {
    /// The classifier: NAME or NAME@VERSION [default: cross-validate --method]
    #[arg(long, value_name = "NAME", conflicts_with_all = MethodArgs::IDS)]
    model: Option<String>,

    #[command(flatten)]
    labels: LabelArgs,

    /// Cross-validate in this many folds, even on rows that are new to --model [default: 5, where it is needed]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(2..=20))]
    folds: Option<u32>,

    /// The unit's own baseline, if it is not the unit that the classifier was trained on
    #[arg(long, value_name = "NAME", requires = "model", conflicts_with_all = ["folds", "per_unit"])]
    baseline: Option<String>,

    /// Diagnose each row on its own [default: weigh it with the six hours to each side]
    #[arg(long)]
    each_row: bool,

    /// Write a page with the confusion matrix and a map of the classes
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    #[command(flatten)]
    method: MethodArgs,

    #[command(flatten)]
    input: InputArgs,
}

impl Evaluate {
    pub(crate) async fn run(self, settings: &Settings) -> Result<()> {
        let gateway = settings.gateway()?;
        let mut client = limited!(ClassificationServiceClient::new(gateway.clone()));
        let (rows, labelling) = self.labels.read(&self.input).await?;
        let request = EvaluateRequest {
            model: self.model.unwrap_or_default(),
            labelling: Some(labelling),
            settings: Some(self.method.settings(settings.seed)),
            folds: self.folds.unwrap_or_default(),
            baseline: self.baseline.unwrap_or_default(),
            each_row: self.each_row,
            with_rows: self.report.is_some(),
            ..Default::default()
        };
        let (response, scored) = call_job(request, &rows, &progress_bar(), |upload| client.evaluate(upload)).await?;
        print_result(settings, &response, summary)?;
        let Some(path) = &self.report else { return Ok(()) };
        let map = match map(gateway, &rows, &scored, &response, settings.seed).await {
            Err(error) if error.is_bad_input() => {
                eprintln!("note: the report has no map: {}", printable(&error.to_string()));
                None
            }
            other => Some(other?),
        };
        write_file(path, subcool_console::evaluation(&response, map.as_ref(), &self.input.files)?.as_bytes())
    }
}

/// The `scored` rows on a two-dimensional map of the model's sensors, each with what identifies it.
async fn map(gateway: Channel, rows: &Table, scored: &Table, response: &EvaluateResponse, seed: u64) -> Result<Table> {
    let numbers = scored.numbers("row")?;
    let rows = rows.take(&numbers.iter().map(|&number| number as usize).collect::<Vec<_>>());
    let is_read = |name: &String| response.model.as_ref().is_none_or(|model| model.sensors.contains(name));
    let readings = rows.select(|column| column.as_numbers().is_some() && is_read(&column.name));
    let request = EmbedRequest { settings: Some(MapSettings { seed, ..Default::default() }), ..Default::default() };
    let mut client = limited!(ExplorationServiceClient::new(gateway));
    let (_, points) = call_job(request, &readings, &progress_bar(), |upload| client.embed(upload)).await?;
    let from_one = || Column::numbers("row", numbers.iter().map(|number| number + 1.0).collect::<Vec<_>>());
    let identity =
        [Column::texts("unit", rows.texts(UNIT_COLUMN)?.clone()), rows.column(TIME).cloned().unwrap_or_else(from_one)];
    scored.select(|column| column.as_texts().is_some()).with_columns(identity)?.with_columns(points.columns().to_vec())
}

fn summary(response: &EvaluateResponse) -> String {
    let scores = response.evaluation.clone().unwrap_or_default();
    let share = |share: Option<f64>| share.map_or("-".to_owned(), percent);
    let measures = [
        ("accuracy", Some(scores.accuracy), "rows named rightly"),
        ("mean recall", Some(scores.mean_recall), "the same, with every class counting equally"),
        ("false alarms", scores.false_alarms, "healthy rows called a fault or unknown"),
        ("misses", scores.misses, "faulty rows called healthy"),
        ("misdiagnoses", scores.misdiagnoses, "faulty rows called another fault"),
        ("unknown", Some(scores.unknown), "rows unlike their likeliest class"),
        ("calibration error", Some(scores.calibration_error), "the mean gap between confidence and being right"),
    ];
    let measures = measures.map(|(name, value, meaning)| [name.to_owned(), share(value), meaning.to_owned()]);
    let header = ["", "class", "rows", "recall", "precision"].map(String::from).into_iter();
    let header =
        header.chain((1..=scores.classes.len()).map(|number| format!("as {number}"))).chain(["unknown".into()]);
    let class = |(index, class): (usize, &ClassScore)| {
        let facts = [
            (index + 1).to_string(),
            class.label.clone(),
            class.row_count.to_string(),
            share(class.recall),
            share(class.precision),
        ];
        facts.into_iter().chain(class.confusion.iter().map(u64::to_string)).collect::<Vec<_>>()
    };
    let parts = [
        format!("{}\n{}", response.protocol, row_use("Scored", response.row_use.as_ref())),
        text_table(["measure", "value", "share of"], measures),
        text_table(header, scores.classes.iter().enumerate().map(class)),
        response.notes.join("\n"),
    ];
    parts.join("\n\n")
}
