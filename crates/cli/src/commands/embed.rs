use std::path::PathBuf;

use clap::{Args, ValueEnum};
use subcool_core::Result;
use subcool_export::{TableWriter, write_file};
use subcool_ingest::Readings;
use subcool_proto::exploration_service_client::ExplorationServiceClient;
use subcool_proto::{EmbedRequest, EmbedResponse, MapMethod, MapMetric, MapReport, MapSettings, PlaceRequest};
use subcool_runtime::{call_job, limited};
use subcool_table::Table;

use crate::input::InputArgs;
use crate::output::print_result;
use crate::progress::progress_bar;
use crate::settings::{Settings, positive};

const TUNING: &str = "Tuning";

/// Map rows to a few dimensions, where similar rows lie together
///
/// The output has one row for each input row, with the coordinates x1 to xN.
#[derive(Debug, Args)]
pub(crate) struct Embed {
    /// The file to write: .csv, .parquet or .json
    #[arg(long, value_name = "ROWS")]
    out: PathBuf,

    /// The map's dimensions, 2 to 8
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u32).range(2..=8))]
    dims: u32,

    /// How the map is made
    #[arg(long, value_enum, default_value_t = Method::Tsne)]
    method: Method,

    /// How distance is measured [default: mahalanobis for tsne, which is Mt-SNE; euclidean for pca]
    #[arg(long, value_enum)]
    metric: Option<Metric>,

    /// A column of labels, which is copied to the output and colours the report
    #[arg(long, value_name = "COLUMN", required_if_eq("metric", "within-class"))]
    label: Option<String>,

    /// Store the map under this name [default: nothing is stored]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    model: Option<String>,

    /// Place the rows on the stored map that --model names, and fit nothing
    #[arg(long, requires = "model")]
    #[arg(conflicts_with_all = ["dims", "method", "metric", "iterations", "perplexity", "learning_rate", "momentum"])]
    place: bool,

    /// Write a page that shows the map
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Steps of t-SNE [default: 750]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = TUNING)]
    iterations: Option<u32>,

    /// About how many neighbours each row keeps close, 2 to 100 [default: 30]
    #[arg(long, value_name = "N", value_parser = positive, help_heading = TUNING)]
    perplexity: Option<f64>,

    /// The size of t-SNE's steps [default: grows with the rows]
    #[arg(long, value_name = "RATE", value_parser = positive, help_heading = TUNING)]
    learning_rate: Option<f64>,

    /// The share of each step that is carried into the next [default: 0.8]
    #[arg(long, value_name = "SHARE", value_parser = positive, help_heading = TUNING)]
    momentum: Option<f64>,

    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Method {
    /// Keeps each row's neighbours close
    Tsne,
    /// Keeps the directions in which the rows vary most
    Pca,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Metric {
    /// Every sensor counts alike, so load and weather shape the map
    Euclidean,
    /// Sensors that move together count once
    Mahalanobis,
    /// What varies within a class counts least; needs --label
    WithinClass,
}

impl Embed {
    pub(crate) async fn run(self, settings: &Settings) -> Result<()> {
        // A file that cannot be written is refused before the fit.
        TableWriter::create(&self.out)?;
        let gateway = settings.gateway_storing(self.model.is_some())?;
        let mut client = limited!(ExplorationServiceClient::new(gateway));
        let readings = self.input.read_runs(self.label.as_slice()).await?;
        let (rows, model) = (readings.stacked()?, self.model.clone().unwrap_or_default());
        if self.place {
            let request =
                PlaceRequest { model, label_column: self.label.clone().unwrap_or_default(), ..Default::default() };
            let (response, points) = call_job(request, &rows, &progress_bar(), |upload| client.place(upload)).await?;
            let written = self.write(&readings, &points, None)?;
            let model = response.model.as_ref().map_or("", |model| &model.reference);
            print_result(settings, &response, |_| format!("{written}\nThe map is {model}."))
        } else {
            let request =
                EmbedRequest { settings: Some(self.map_settings(settings.seed)), model, ..Default::default() };
            let (response, points) = call_job(request, &rows, &progress_bar(), |upload| client.embed(upload)).await?;
            let written = self.write(&readings, &points, response.report.as_ref())?;
            print_result(settings, &response, |response| format!("{written}\n{}", summary(response)))
        }
    }

    fn map_settings(&self, seed: u64) -> MapSettings {
        let method = match self.method {
            Method::Tsne => MapMethod::Tsne,
            Method::Pca => MapMethod::Pca,
        };
        let metric = match self.metric {
            None => MapMetric::Unspecified,
            Some(Metric::Euclidean) => MapMetric::Euclidean,
            Some(Metric::Mahalanobis) => MapMetric::Mahalanobis,
            Some(Metric::WithinClass) => MapMetric::WithinClass,
        };
        MapSettings {
            method: method.into(),
            metric: metric.into(),
            dimensions: self.dims,
            label_column: self.label.clone().unwrap_or_default(),
            seed,
            iterations: self.iterations.unwrap_or_default(),
            perplexity: self.perplexity.unwrap_or_default(),
            learning_rate: self.learning_rate.unwrap_or_default(),
            momentum: self.momentum.unwrap_or_default(),
        }
    }

    /// Writes the files, and says so. `points` has the rows of every series, one series after another.
    fn write(&self, readings: &Readings, points: &Table, report: Option<&MapReport>) -> Result<String> {
        let rows = readings.stacked_in_input_order(points)?;
        subcool_export::write(&self.out, &rows)?;
        if let Some(path) = &self.report {
            write_file(path, subcool_console::embedding(report, points, &self.input.files)?.as_bytes())?;
        }
        let placed = rows.numbers("x1")?.iter().filter(|x| !x.is_nan()).count();
        Ok(format!("Wrote the places of {placed} of {} rows to {}.", rows.rows(), self.out.display()))
    }
}

fn summary(response: &EmbedResponse) -> String {
    let report = response.report.clone().unwrap_or_default();
    let settings = report.settings.unwrap_or_default();
    let fit = match report.kl_divergence {
        Some(divergence) => format!("its KL divergence is {divergence:.3}"),
        None => format!("it holds {:.0}% of the variance", 100.0 * report.explained_variance.iter().sum::<f64>()),
    };
    let method = if settings.method() == MapMethod::Pca { "PCA" } else { "t-SNE" };
    let (metric, sensors) = (settings.metric().to_string().replace('_', "-"), report.sensors.len());
    let mut lines = vec![
        format!("It is a {method} map of {sensors} sensors by the {metric} metric."),
        format!("It keeps {:.0}% of each row's 10 nearest neighbours, and {fit}.", 100.0 * report.neighbours_kept),
    ];
    lines.extend(report.notes);
    lines.extend(response.model.iter().map(|model| format!("Stored the map as {}.", model.reference)));
    lines.join("\n")
}
