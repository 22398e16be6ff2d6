//! The gRPC adapter.

use std::sync::Arc;

use prost::Message;
use subcool_core::{Progress, Result, State, Work};
use subcool_hvac::{Equipment, EquipmentKind, Refrigerant, Role};
use subcool_proto::feature_service_server::FeatureService;
use subcool_proto::time::{duration, timestamp_millis};
use subcool_proto::{
    ComputeResidualsRequest, ComputeResidualsResponse, ExtractFeaturesRequest, ExtractFeaturesResponse,
    FitFeaturesRequest, FitFeaturesResponse, GateRowsRequest, GateRowsResponse, KnownEquipment,
    ListDerivedSensorsRequest, ListDerivedSensorsResponse, MeasuredSensor, SensorLevels,
};
use subcool_runtime::{Context, Replies, respond, serve_job};
use subcool_store::ArtifactCache;
use subcool_table::{Column, TIME, Table};
use tonic::{Request, Response, Status, Streaming};

use crate::fit::{self, Fitted};
use crate::model::{Method, Model};
use crate::readings::Readings;
use crate::step::{self, Levels, Step, Wishes};
use crate::{derived, drivers, evidence};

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
    let wishes = Wishes { named_sensors: &request.named_sensors, followed_instruments: &request.followed_instruments };
    let table = Table::from_ipc(request.rows)?;
    let mut step = Step::run(model, &table, &mut memory, wishes)?;
    let mut timeline = Vec::new();
    if let Some(ticks) = &step.ticks {
        let learning_end = request.learning_end_time.map(timestamp_millis);
        let learnt = step.running.states.iter_mut().zip(ticks).take_while(|(_, tick)| Some(tick.time) <= learning_end);
        for (state, _) in learnt.filter(|(state, _)| matches!(state, State::Normal | State::OutOfRange)) {
            *state = State::Learning;
        }
        timeline.push(Column::time(ticks.iter().map(|tick| tick.time).collect::<Vec<_>>()));
        timeline.push(Column::numbers("observed", ticks.iter().map(|tick| tick.observed as f64).collect::<Vec<_>>()));
    }
    timeline.push(Column::states(&step.running.states));

    let is_loud = |quiet: f64| {
        let mut features = step.features.iter().filter_map(Column::as_numbers);
        features.any(|values| values.iter().fold(false, |any, value| any | (value.abs() > quiet)))
    };
    let needs_levels = request.with_levels || request.quiet_up_to.is_none_or(is_loud);
    if !request.with_levels && matches!(model.method, Method::Fluctuation(_)) {
        // With nothing expected of them, they are only for show.
        step.levels.readings.clear();
    }
    let stated = table.equipment().refrigerant;
    let assumed = model.refrigerant.filter(|&guess| model.refrigerant_is_assumed && stated != Some(guess));
    let improved = step.improved.iter().map(|sensor| {
        format!("`{sensor}` has changed for the better, which is no fault. After a service, store a new baseline.")
    });
    let mut notes: Vec<_> = assumed.map(derived::assumption).into_iter().chain(improved).collect();
    notes.sort_unstable();
    Ok(ExtractFeaturesResponse {
        rows: Table::new(step.features)?.to_ipc(),
        timeline: Table::new(timeline)?.to_ipc(),
        absolute_readings: Table::new(step.absolute_readings)?.to_ipc(),
        levels: needs_levels.then(|| levels_on_wire(step.levels)).transpose()?,
        state: memory.encode_to_vec().into(),
        dropped_readings: step.dropped,
        missing_sensors: step.missing,
        machine: Some(machine(model, assumed)),
        instruments: step.instruments,
        notes,
    })
}

fn levels_on_wire(Levels { sensors, readings, expected, deviations }: Levels) -> Result<subcool_proto::Levels> {
    let on_wire = |(sensor, rows): (String, Vec<usize>)| SensorLevels {
        sensor,
        fluctuating_rows: rows.into_iter().map(|row| row as u32).collect(),
    };
    Ok(subcool_proto::Levels {
        sensors: sensors.into_iter().map(on_wire).collect(),
        readings: Table::new(readings)?.to_ipc(),
        expected: Table::new(expected)?.to_ipc(),
        deviations: Table::new(deviations)?.to_ipc(),
    })
}

fn machine(model: &Model, assumed: Option<Refrigerant>) -> KnownEquipment {
    let measured = model.measured.iter().map(|sensor| sensor.name.as_str());
    KnownEquipment {
        kind: name(model.kind),
        metering: name(model.metering),
        is_air_cooled: drivers::has(&model.settle_rule.drivers, Role::OutdoorTemp),
        assumed_refrigerant: name(assumed),
        assumed_sensors: assumed.map(|guess| derived::resting_on(guess, measured)).unwrap_or_default(),
    }
}

fn name(known: Option<impl ToString>) -> String {
    known.map(|it| it.to_string()).unwrap_or_default()
}

fn gate(rows: &Table) -> Result<Table> {
    let gated = crate::gate::gate(rows)?;
    let sensors = gated.screened.into_iter().filter(|column| column.name != Column::STATE);
    let columns = std::iter::once(Column::states(&gated.running.states)).chain(sensors);
    // The refrigerant may be a guess, which lets the caller derive what a baseline of these rows would.
    Ok(Table::new(columns.collect())?.with_equipment(Equipment { refrigerant: gated.refrigerant, ..rows.equipment() }))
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
    let sensor = |name: &str| MeasuredSensor { name: name.to_owned(), ..Default::default() };
    let measured: Vec<_> = readings.names().map(sensor).collect();
    let kind = table.equipment().kind.or_else(|| EquipmentKind::of_roles(table.points().map(|(point, _)| point.role)));
    // A fit would find the refrigerant from the pressures, and any of them allows the same sensors.
    derived::add_derived(&mut readings, Some(Refrigerant::R134a));
    let drivers = drivers::choose(kind, &readings, &[]);
    let is_evidence = evidence::rule(&measured, &drivers, &[]);
    let names = || readings.names().map(String::from);
    Ok(ListDerivedSensorsResponse {
        derived_sensors: names().skip(measured.len()).collect(),
        judged_sensors: names().filter(|name| is_evidence(name)).collect(),
        kind: name(kind),
        is_air_cooled: drivers::has(&drivers, Role::OutdoorTemp),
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
