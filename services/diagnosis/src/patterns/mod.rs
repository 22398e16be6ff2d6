//! Follows faults through time, and names them from the pattern of residuals, with no labels.
//!
//! This is the gRPC adapter. `following` takes a step: `episodes` and `instruments` decide when evidence is an incident,
//! `trends` averages it, `naming` names it and `incidents` describes it.

mod episodes;
mod following;
mod incidents;
mod instruments;
mod levels;
mod naming;
mod trends;
mod tuning;

use subcool_core::{Error, MINUTE, Result};
use subcool_hvac::{EquipmentKind, Metering, Role};
use subcool_patterns::{self as library, Circumstances, Condenser, Witnesses};
use subcool_proto::pattern_service_server::{PatternService, PatternServiceServer};
use subcool_proto::time::duration_millis;
use subcool_proto::{
    DescribePatternsRequest, DescribePatternsResponse, DetectableFault, FollowFaultsRequest, FollowFaultsResponse,
    InstrumentState, SensorLevels,
};
use subcool_runtime::{Context, Pool, limited, respond};
use subcool_table::{Column, Table};
use tonic::service::RoutesBuilder;
use tonic::{Request, Response, Status};

use self::episodes::Delays;
use self::following::{Follower, Verdicts};
use self::levels::{Comparison, Levels, Sensor};
use self::naming::Namer;

pub(crate) fn add_routes(routes: &mut RoutesBuilder, context: &Context) {
    routes.add_service(limited!(PatternServiceServer::new(Patterns { pool: context.pool.clone() })));
}

struct Patterns {
    pool: Pool,
}

#[tonic::async_trait]
impl PatternService for Patterns {
    async fn follow_faults(
        &self,
        request: Request<FollowFaultsRequest>,
    ) -> Result<Response<FollowFaultsResponse>, Status> {
        let request = request.into_inner();
        respond(self.pool.step_through(prost::Message::encoded_len(&request), || follow_faults(request)).await)
    }

    async fn describe_patterns(
        &self,
        request: Request<DescribePatternsRequest>,
    ) -> Result<Response<DescribePatternsResponse>, Status> {
        respond(self.pool.step(|| describe_patterns(&request.into_inner())).await)
    }
}

fn kind(name: &str) -> Result<Option<EquipmentKind>> {
    (!name.is_empty()).then(|| library::parse_kind(name).map_err(|error| error.on_field("kind"))).transpose()
}

fn condenser(is_air_cooled: bool) -> Condenser {
    if is_air_cooled { Condenser::Air } else { Condenser::Water }
}

fn describe_patterns(request: &DescribePatternsRequest) -> Result<DescribePatternsResponse> {
    let own = library::parse(&request.patterns)?;
    let faults = library::detectable(
        &library::select_for(&own, kind(&request.kind)?, condenser(request.is_air_cooled)),
        &request.sensors,
    );
    let on_wire = |Witnesses { fault, seen_by, missing }| DetectableFault {
        fault,
        detectable: !seen_by.is_empty(),
        seen_by,
        missing,
    };
    Ok(DescribePatternsResponse {
        faults: faults.into_iter().map(on_wire).collect(),
        built_in: library::BUILT_IN_TEXT.to_owned(),
        named_sensors: own.iter().flat_map(|pattern| pattern.moves()).map(|(sensor, _)| sensor.to_owned()).collect(),
    })
}

fn follow_faults(request: FollowFaultsRequest) -> Result<FollowFaultsResponse> {
    let (table, machine) = (Table::from_ipc(request.rows)?, request.machine.unwrap_or_default());
    let levels = request.levels.map(|levels| read_levels(levels, table.rows())).transpose()?.unwrap_or_default();
    if request.instruments.iter().any(|log| log.states.len() != table.rows()) {
        return Err(other_rows("instruments"));
    }
    let mut rows = Verdicts {
        states: table.states()?,
        clock: table.time().map(AsRef::as_ref).zip(table.numbers("observed").ok().map(AsRef::as_ref)),
        beliefs: table.numbers("belief_fault")?,
        strengths: table.numbers("strength")?,
        votes: &request.votes,
    };
    let own = library::parse(&request.patterns)?;
    let patterns = library::select_for(&own, kind(&machine.kind)?, condenser(machine.is_air_cooled));
    let sensors: Vec<_> = levels.sensors.iter().map(|sensor| sensor.name.as_str()).collect();
    let circumstances =
        Circumstances { metering: machine.metering.parse().ok().or(Some(Metering::Valve)), ..Circumstances::default() };
    let mut follower = Follower {
        unit: &request.unit,
        assumed_refrigerant: &machine.assumed_refrigerant,
        delays: Delays::new(request.sampling_interval.map_or(MINUTE, duration_millis), request.fluctuation),
        levels: &levels,
        namer: Namer::new(&patterns, &sensors, &machine.assumed_sensors, circumstances),
        episode: request.episode,
        instruments: request.instrument_episodes,
        likely_faults: request.names_rows.then(|| vec![None; table.rows()]),
        incidents: Vec::new(),
    };
    follower.resume();
    follower.follow_machine(&rows);
    for log in &request.instruments {
        let states = log.states.iter().map(|&state| InstrumentState::try_from(i32::from(state)).unwrap_or_default());
        follower.follow_instrument(&mut rows, &log.sensor, states);
    }
    let incidents = follower.take_incidents();
    let names = follower.likely_faults.map(|names| Column::texts("likely_fault", names.into_iter().collect()));
    Ok(FollowFaultsResponse {
        rows: Table::new([Column::states(&rows.states)].into_iter().chain(names).collect())?.to_ipc(),
        incidents,
        episode: follower.episode,
        instrument_episodes: follower.instruments,
    })
}

fn read_levels(levels: subcool_proto::Levels, rows: usize) -> Result<Levels> {
    let [readings, expected, deviations] = [levels.readings, levels.expected, levels.deviations].map(Table::from_ipc);
    let tables = [readings?, expected?, deviations?];
    if tables.iter().any(|table| !table.columns().is_empty() && table.rows() != rows) {
        return Err(other_rows("levels"));
    }
    let read = |SensorLevels { sensor: name, fluctuating_rows }| {
        let comparison = match tables.each_ref().map(|table| table.numbers(&name).ok().cloned()) {
            [Some(readings), Some(expected), Some(deviations)] => Some(Comparison { readings, expected, deviations }),
            _ => None,
        };
        let unit = tables[0].column(&name).map(|column| column.unit.clone()).unwrap_or_default();
        Sensor { point: name.parse().ok(), name, unit, comparison, fluctuating_rows }
    };
    Ok(Levels { sensors: levels.sensors.into_iter().map(read).collect(), modes: tables[0].role(Role::Mode).cloned() })
}

fn other_rows(field: &str) -> Error {
    Error::invalid("they are not of the same rows as the verdicts").on_field(field)
}
