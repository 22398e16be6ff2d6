use std::path::PathBuf;

use clap::{Args, ValueEnum};
use subcool_core::Result;
use subcool_export::{TableWriter, write_file};
use subcool_proto::exploration_service_client::ExplorationServiceClient;
use subcool_proto::{
    AugmentRequest, AugmentResponse, GenerateRequest, GeneratedClass, GeneratorMethod, GeneratorSettings,
};
use subcool_runtime::{Channel, call_job, limited};
use subcool_table::Table;

use crate::input::InputArgs;
use crate::output::{print_result, text_table};
use crate::progress::progress_bar;
use crate::settings::{Settings, positive};

const TUNING: &str = "Tuning";

/// Generate fault rows where labelled ones are few
///
/// The output holds the real, settled rows and then the new ones; its column `origin` tells them apart. With --model and
/// no FILE, it holds new rows from a stored generator.
#[derive(Debug, Args)]
#[command(mut_arg("files", |files| files.required(false).required_unless_present("model").requires("label")))]
pub(crate) struct Augment {
    /// The column that names each row's fault
    #[arg(long, value_name = "COLUMN", requires = "files")]
    label: Option<String>,

    /// The file to write: .csv, .parquet or .json
    #[arg(long, value_name = "ROWS")]
    out: PathBuf,

    /// Rows to generate for each fault
    #[arg(long, value_name = "N", default_value_t = 1500, value_parser = clap::value_parser!(u32).range(1..))]
    per_class: u32,

    /// How rows are generated
    #[arg(long, value_enum, default_value_t = Method::Clcgan, requires = "files")]
    method: Method,

    /// The label of healthy rows, of which none are generated
    #[arg(long, value_name = "LABEL", default_value = "normal", requires = "files")]
    healthy_label: String,

    /// The rows are samples that are known to be settled, whatever their times
    #[arg(long, requires = "files")]
    settled: bool,

    /// Store the generator under this name or, with no FILE, draw from it [default: nothing is stored]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    model: Option<String>,

    /// Write a page that compares real and generated rows
    #[arg(long, value_name = "FILE.html", requires = "files")]
    report: Option<PathBuf>,

    /// Steps of a GAN's training [default: 2000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), requires = "files", help_heading = TUNING)]
    iterations: Option<u32>,

    /// A GAN's learning rate [default: 0.0003]
    #[arg(long, value_name = "RATE", value_parser = positive, requires = "files", help_heading = TUNING)]
    learning_rate: Option<f64>,

    /// How strongly a GAN's rows are drawn to their fault's centre [default: 0.01]
    #[arg(long, value_name = "WEIGHT", value_parser = positive, requires = "files", help_heading = TUNING)]
    centre_weight: Option<f64>,

    /// For severities, the sensors that state the operating conditions [default: by their roles]
    #[arg(long, value_name = "SENSOR", value_delimiter = ',', requires = "files", help_heading = TUNING)]
    drivers: Vec<String>,

    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Method {
    /// A conditional GAN with a moving centre loss
    Clcgan,
    /// The same, with centres that stay at the real means
    FixedCentre,
    /// The same, with no centre loss
    PlainGan,
    /// Healthy rows plus 0.3 to 1.3 times each fault's mean effect
    Severities,
    /// Each faulty row's own difference from health, 0.3 to 1.3 times as strong
    PairedSeverities,
}

impl Augment {
    pub(crate) async fn run(self, settings: &Settings) -> Result<()> {
        // A file that cannot be written is refused before the fit.
        TableWriter::create(&self.out)?;
        let gateway = settings.gateway_storing(self.model.is_some())?;
        let client = limited!(ExplorationServiceClient::new(gateway));
        match &self.label {
            Some(label) => self.fit(label, client, settings).await,
            None => self.sample(client, settings).await,
        }
    }

    async fn fit(&self, label: &str, mut client: ExplorationServiceClient<Channel>, settings: &Settings) -> Result<()> {
        let rows = self.input.read_runs(&[label]).await?.stacked()?;
        let request = AugmentRequest {
            settings: Some(self.generator_settings(label, settings.seed)),
            model: self.model.clone().unwrap_or_default(),
            settled: self.settled,
            ..Default::default()
        };
        let (response, rows) = call_job(request, &rows, &progress_bar(), |upload| client.augment(upload)).await?;
        subcool_export::write(&self.out, &rows)?;
        if let (Some(path), Some(report)) = (&self.report, &response.report) {
            write_file(path, subcool_console::augmentation(report, &rows, label, &self.input.files)?.as_bytes())?;
        }
        print_result(settings, &response, |response| self.summary(response, rows.rows()))
    }

    async fn sample(&self, mut client: ExplorationServiceClient<Channel>, settings: &Settings) -> Result<()> {
        let model = self.model.clone().unwrap_or_default();
        let request = GenerateRequest { model, rows_per_class: self.per_class, seed: settings.seed };
        let (response, rows) =
            call_job(request, &Table::default(), &progress_bar(), |upload| client.generate(upload)).await?;
        subcool_export::write(&self.out, &rows)?;
        print_result(settings, &response, |response| {
            let model = response.model.as_ref().map_or("", |model| &model.reference);
            format!("Wrote {} rows generated by {model} to {}.", rows.rows(), self.out.display())
        })
    }

    fn generator_settings(&self, label: &str, seed: u64) -> GeneratorSettings {
        let method = match self.method {
            Method::Clcgan => GeneratorMethod::Clcgan,
            Method::FixedCentre => GeneratorMethod::FixedCentre,
            Method::PlainGan => GeneratorMethod::PlainGan,
            Method::Severities => GeneratorMethod::Severities,
            Method::PairedSeverities => GeneratorMethod::PairedSeverities,
        };
        GeneratorSettings {
            method: method.into(),
            label_column: label.into(),
            healthy_label: self.healthy_label.clone(),
            rows_per_class: self.per_class,
            seed,
            iterations: self.iterations.unwrap_or_default(),
            learning_rate: self.learning_rate.unwrap_or_default(),
            centre_weight: self.centre_weight.unwrap_or_default(),
            drivers: self.drivers.clone(),
            ..Default::default()
        }
    }

    fn summary(&self, response: &AugmentResponse, rows: usize) -> String {
        let report = response.report.clone().unwrap_or_default();
        let generated: u64 = report.classes.iter().map(|class| class.generated_rows).sum();
        let row = |class: &GeneratedClass| {
            [
                class.label.clone(),
                class.real_rows.to_string(),
                format!("{:.2}", class.spread_ratio),
                format!("{:.0}% ({:.0}%)", 100.0 * class.overlap, 100.0 * class.real_overlap),
                format!("{:.2} ({:.2})", class.nearest_real_distance, class.real_neighbour_distance),
            ]
        };
        let mut lines = vec![
            format!("Wrote {} real and {generated} generated rows to {}.\n", rows as u64 - generated, self.out.display()),
            text_table(["fault", "real rows", "spread", "overlap", "to nearest real row"], report.classes.iter().map(row)),
            "\nSpread is the generated rows' over the real rows'. Overlap is the share of generated rows that lie nearest to\n\
             another class. In brackets are the real rows' own figures."
                .into(),
        ];
        let doubtful = report.classes.iter().filter(|class| !class.warning.is_empty());
        lines.extend(
            doubtful.map(|class| format!("Do not rely on the generated rows of {}. {}", class.label, class.warning)),
        );
        lines.extend(report.notes);
        lines.extend(response.model.iter().map(|model| format!("Stored the generator as {}.", model.reference)));
        lines.join("\n")
    }
}
