//! Fits generators and draws rows from them.

use subcool_core::{Error, Progress, Result};
use subcool_proto::augmentation_service_client::AugmentationServiceClient;
use subcool_proto::{
    AugmentRequest, AugmentResponse, FitGeneratorRequest, GenerateRequest, GenerateResponse, GeneratorMethod,
    GeneratorReport, GeneratorSettings, ModelKind, ModelManifest, SampleGeneratorRequest,
};
use subcool_runtime::{call_job, limited};
use subcool_table::{Column, Table, Texts};

use super::{Exploration, without_sparse_sensors};
use crate::gating::Gated;
use crate::labels::healthy_label;
use crate::residuals::{DRIVER, against_own_rows, unless_too_few};

const STAGE: &str = "augmentation";
const ORIGIN: &str = "origin";

impl Exploration {
    pub(super) async fn fit_generator(
        self,
        request: AugmentRequest,
        rows: Table,
        progress: Progress,
    ) -> Result<(AugmentResponse, Table)> {
        let (name, mut settings) = (request.model, request.settings.unwrap_or_default());
        self.store.check_publishable(&name, ModelKind::Generator).await?;
        let mut notes = Vec::new();
        let real = settled_rows(&self.gate(&rows, &settings.label_column, request.settled).await?, &mut notes)?;
        let classes = real.texts(&settings.label_column).map_err(|error| error.on_field("settings.label_column"))?;
        settings.healthy_label = healthy_label(&settings.healthy_label, classes.names())?;
        let mut examples = real.clone();
        let shifts = matches!(settings.method(), GeneratorMethod::Severities | GeneratorMethod::PairedSeverities);
        if shifts && settings.drivers.is_empty() {
            examples = self.with_drivers(examples, &mut settings, &mut notes).await?;
        }

        let mut client = limited!(AugmentationServiceClient::new(self.services.augmentation));
        let seed = settings.seed;
        let request = FitGeneratorRequest { settings: Some(settings), store: !name.is_empty(), ..Default::default() };
        let (fit, generated) = call_job(request, &examples, &progress, |upload| client.fit_generator(upload)).await?;
        let mut report = fit.report.unwrap_or_default();
        report.notes.splice(..0, notes);
        report.sensors.retain(|sensor| real.column(sensor).is_some());
        let origin = Column::texts(ORIGIN, Texts::from_codes(vec![0; real.rows()], ["real"]));
        let result = Table::concat(&[real.with_columns([origin])?, measured_only(&generated, &report.sensors)])?;

        let mut response = AugmentResponse::default();
        if !name.is_empty() {
            let manifest = ModelManifest { name, seed, data_digest: rows.digest(), ..manifest(fit.artifact, &report) };
            response.model = Some(self.store.publish(manifest).await?);
        }
        Ok((AugmentResponse { report: Some(report), ..response }, result))
    }

    pub(super) async fn sample_generator(
        self,
        request: GenerateRequest,
        progress: Progress,
    ) -> Result<(GenerateResponse, Table)> {
        let (model, artifact) = self.load(&request.model, ModelKind::Generator, STAGE).await?;
        let mut client = limited!(AugmentationServiceClient::new(self.services.augmentation));
        let request = SampleGeneratorRequest { artifact, rows_per_class: request.rows_per_class, seed: request.seed };
        let (_, rows) =
            call_job(request, &Table::default(), &progress, |upload| client.sample_generator(upload)).await?;
        let rows = measured_only(&rows, &model.sensors);
        Ok((GenerateResponse { model: Some(model), ..Default::default() }, rows))
    }

    /// Sets the drivers to those of a healthy model of `rows`, and adds any that is derived, such as a chiller's load.
    async fn with_drivers(
        &self,
        rows: Table,
        settings: &mut GeneratorSettings,
        notes: &mut Vec<String>,
    ) -> Result<Table> {
        let healthy = rows.texts(&settings.label_column)?.iter().map(|label| label == Some(&settings.healthy_label));
        let residuals = against_own_rows(&self.features(), healthy.collect(), &rows).await;
        let residuals = unless_too_few(residuals)?.unwrap_or_default();
        let drivers =
            residuals.sensors().filter_map(|(column, values)| Some((column.name.strip_prefix(DRIVER)?, values)));
        let drivers: Vec<_> = drivers.map(|(name, values)| Column::numbers(name, values.clone())).collect();
        settings.drivers = drivers.iter().map(|driver| driver.name.clone()).collect();
        notes.push(match settings.drivers.join(", ").as_str() {
            "" => "No operating conditions could be learnt, so faults are compared with all healthy rows alike.".into(),
            names => format!("Faults are compared with healthy rows at the same {names}."),
        });
        rows.clone().with_columns(drivers.into_iter().filter(|driver| rows.column(&driver.name).is_none()))
    }
}

fn settled_rows(gated: &Gated, notes: &mut Vec<String>) -> Result<Table> {
    let settled = gated.settled_rows();
    if settled.is_empty() {
        let message =
            "no row is running and settled; if the rows are samples known to be settled, say so with --settled";
        return Err(Error::invalid(message).on_field("rows"));
    }
    let left_out = gated.states.len() - settled.len();
    if left_out > 0 {
        notes.push(format!("Rows left out because the unit was stopped or unsettled: {left_out}."));
    }
    Ok(without_sparse_sensors(&gated.readings.take(&settled), notes))
}

fn measured_only(rows: &Table, sensors: &[String]) -> Table {
    rows.select(|column| column.as_numbers().is_none() || sensors.contains(&column.name))
}

fn manifest(artifact: String, report: &GeneratorReport) -> ModelManifest {
    let scores = report.classes.iter().flat_map(|class| {
        [("spread_ratio", class.spread_ratio), ("overlap", class.overlap)]
            .map(|(measure, score)| (format!("{measure} {}", class.label), score))
    });
    ModelManifest {
        kind: ModelKind::Generator.into(),
        method: report.method().to_string(),
        sensors: report.sensors.clone(),
        row_count: report.classes.iter().map(|class| class.real_rows).sum(),
        stages: [(STAGE.into(), artifact)].into(),
        scores: scores.collect(),
        notes: report.notes.clone(),
        classes: report.classes.iter().map(|class| class.label.clone()).collect(),
        ..Default::default()
    }
}
