//! The gRPC adapter.

use std::sync::Arc;

use prost::Message;
use strum::VariantNames;
use subcool_core::{Progress, Result, State, Work};
use subcool_hvac::Refrigerant;
use subcool_proto::feature_service_server::FeatureService;
use subcool_proto::time::{duration, timestamp_millis};
use subcool_proto::{
    ComputeResidualsRequest, ComputeResidualsResponse, ExtractFeaturesRequest, ExtractFeaturesResponse,
    FitFeaturesRequest, FitFeaturesResponse, GateRowsRequest, GateRowsResponse, ListDerivedSensorsRequest,
    ListDerivedSensorsResponse,
};
use subcool_runtime::{Context, Replies, respond, serve_job};
use subcool_store::ArtifactCache;
use subcool_table::{Column, TIME, Table, Texts};
use tonic::{Request, Response, Status, Streaming};

use crate::fit::{self, Fitted};
use crate::model::Model;
use crate::readings::Readings;
use crate::step::{self, Step};
use crate::{derived, drivers, sensor};

const STATE: &str = "state";

#[derive(Clone)]
pub(crate) struct Features {
    context: Context,
    models: ArtifactCache<Model>,
}

impl Features {
    pub(crate) fn new(context: &Context) -> Self {
        Self { context: context.clone(), models: ArtifactCache::new(context.store.clone()) }
    }

    async fn fit(
        self,
        request: FitFeaturesRequest,
        rows: Table,
        progress: Progress,
    ) -> Result<(FitFeaturesResponse, Table)> {
        let fit = move |work: &Work| fit::fit(&rows, request.fluctuation.as_ref(), work);
        let Fitted { model, features, steadiness, healthy_rows, notes } = self.context.pool.fit(&progress, fit).await?;
        let response = FitFeaturesResponse {
            sensors: model.measured.iter().map(|sensor| sensor.name.clone()).collect(),
            sampling_interval: model.interval.map(duration),
            artifact: self.context.store.put_artifact(&model.into_stored()).await?,
            healthy_rows: healthy_rows as u64,
            notes,
            steadiness,
            ..Default::default()
        };
        Ok((response, Table::new(features)?))
    }

    async fn extract(&self, request: ExtractFeaturesRequest) -> Result<ExtractFeaturesResponse> {
        let model = self.models.get(&request.artifact, Model::checked).await?;
        self.context.pool.step_through(request.rows.len(), move || extract(&model, request)).await
    }

    async fn residuals(self, request: ComputeResidualsRequest, rows: Table, progress: Progress) -> Result<Table> {
        let stored = match request.healthy_column.as_str() {
            "" => Some(self.models.get(&request.artifact, Model::checked).await?),
            _ => None,
        };
        let compute = move |work: &Work| {
            let model = match stored {
                Some(model) => model,
                None => Arc::new(fit::fit(&healthy_rows(&rows, &request.healthy_column)?, None, work)?.model),
            };
            step::residuals(&model, &rows)
        };
        self.context.pool.fit(&progress, compute).await
    }
}

fn extract(model: &Model, request: ExtractFeaturesRequest) -> Result<ExtractFeaturesResponse> {
    let mut memory = model.memory(&request.state)?;
    let mut step = Step::run(model, &Table::from_ipc(request.rows)?, &mut memory, request.with_levels)?;
    let mut timeline = Vec::new();
    if let Some(ticks) = &step.ticks {
        let learning_end = request.learning_end_time.map(timestamp_millis);
        let learnt = step.states.iter_mut().zip(ticks).take_while(|(_, tick)| Some(tick.time) <= learning_end);
        for (state, _) in learnt.filter(|(state, _)| matches!(state, State::Normal | State::OutOfRange)) {
            *state = State::Learning;
        }
        timeline.push(Column::time(ticks.iter().map(|tick| tick.time).collect::<Vec<_>>()));
        timeline.push(Column::numbers("observed", ticks.iter().map(|tick| tick.observed as f64).collect::<Vec<_>>()));
    }
    timeline.push(state_column(&step.states));
    Ok(ExtractFeaturesResponse {
        rows: Table::new(step.features)?.to_ipc(),
        timeline: Table::new(timeline)?.to_ipc(),
        absolute_readings: Table::new(step.absolute_readings)?.to_ipc(),
        levels: Table::new(step.levels.unwrap_or_default())?.to_ipc(),
        state: memory.encode_to_vec().into(),
        dropped_readings: step.dropped,
        missing_sensors: step.missing,
        kind: model.kind.map(|kind| kind.to_string()).unwrap_or_default(),
    })
}

fn state_column(states: &[State]) -> Column {
    let codes = states.iter().map(|&state| state as u32).collect();
    Column::texts(STATE, Texts::from_codes(codes, State::VARIANTS.iter().copied()))
}

fn gate(rows: &Table) -> Result<Table> {
    let mut gated = fit::gate(rows)?;
    gated.readings.columns.truncate(gated.measured.len());
    gated.readings.columns.retain(|column| column.name != STATE);
    let columns = std::iter::once(state_column(&gated.states)).chain(gated.readings.columns);
    // The refrigerant may be a guess, which lets the caller derive what a baseline of these rows would.
    Ok(Table::new(columns.collect())?
        .with_equipment(subcool_hvac::Equipment { refrigerant: gated.refrigerant, ..rows.equipment() }))
}

/// The rows in which `marker` is 1, as independent samples.
fn healthy_rows(rows: &Table, marker: &str) -> Result<Table> {
    let marks = rows.numbers(marker).map_err(|error| error.on_field("healthy_column"))?;
    let healthy: Vec<_> = (0..rows.rows()).filter(|&row| marks[row] == 1.0).collect();
    Ok(rows.select(|column| column.name != marker && column.name != TIME).take(&healthy))
}

fn list_derived(request: ListDerivedSensorsRequest) -> Result<ListDerivedSensorsResponse> {
    let table = Table::from_ipc(request.rows)?.slice(0..0);
    let mut readings = Readings::of(&table)?;
    let measured = readings.columns.len();
    // A fit would find the refrigerant from the pressures, and any of them allows the same sensors.
    derived::add_derived(&mut readings, Some(Refrigerant::R134a));
    let kind = table.equipment().kind.or_else(|| drivers::likely_kind(readings.names()));
    let drivers = drivers::choose(kind, |name| readings.get(name).is_some());
    let names = || readings.names().map(String::from);
    Ok(ListDerivedSensorsResponse {
        derived_sensors: names().skip(measured).collect(),
        judged_sensors: names().filter(|name| !drivers.contains(name) && !sensor::is_code(name)).collect(),
        kind: kind.map(|kind| kind.to_string()).unwrap_or_default(),
    })
}

#[tonic::async_trait]
impl FeatureService for Features {
    type FitFeaturesStream = Replies<FitFeaturesResponse>;
    type GateRowsStream = Replies<GateRowsResponse>;
    type ComputeResidualsStream = Replies<ComputeResidualsResponse>;

    async fn fit_features(
        &self,
        request: Request<Streaming<FitFeaturesRequest>>,
    ) -> Result<Response<Self::FitFeaturesStream>, Status> {
        let service = self.clone();
        serve_job(request, |request, rows, progress| service.fit(request, rows, progress))
    }

    async fn extract_features(
        &self,
        request: Request<ExtractFeaturesRequest>,
    ) -> Result<Response<ExtractFeaturesResponse>, Status> {
        respond(self.extract(request.into_inner()).await)
    }

    async fn gate_rows(
        &self,
        request: Request<Streaming<GateRowsRequest>>,
    ) -> Result<Response<Self::GateRowsStream>, Status> {
        let pool = self.context.pool.clone();
        serve_job(request, |_, rows, progress| async move {
            Ok((GateRowsResponse::default(), pool.fit(&progress, move |_| gate(&rows)).await?))
        })
    }

    async fn compute_residuals(
        &self,
        request: Request<Streaming<ComputeResidualsRequest>>,
    ) -> Result<Response<Self::ComputeResidualsStream>, Status> {
        let service = self.clone();
        serve_job(request, |request, rows, progress| async move {
            Ok((ComputeResidualsResponse::default(), service.residuals(request, rows, progress).await?))
        })
    }

    async fn list_derived_sensors(
        &self,
        request: Request<ListDerivedSensorsRequest>,
    ) -> Result<Response<ListDerivedSensorsResponse>, Status> {
        respond(self.context.pool.step(move || list_derived(request.into_inner())).await)
    }
}
