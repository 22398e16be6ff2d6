//! Names the likely fault from the pattern of residuals, with no labels.

use subcool_core::Result;
use subcool_hvac::EquipmentKind;
use subcool_proto::pattern_service_server::{PatternService, PatternServiceServer};
use subcool_proto::{
    DescribePatternsRequest, DescribePatternsResponse, DetectableFault, FaultAdvice, MatchPatternsRequest,
    MatchPatternsResponse,
};
use subcool_runtime::{Context, Pool, limited, respond};
use subcool_table::{Column, Table};
use tonic::service::RoutesBuilder;
use tonic::{Request, Response, Status};

use subcool_patterns::{
    self as library, Cause, Circumstances, Matcher, Naming, Pattern, Residual, SENSOR_FAULT, UNKNOWN, Witnesses,
};

/// The code that the reader gives to the mode `heat`.
const HEATING: f64 = 102.0;

pub(crate) fn add_routes(routes: &mut RoutesBuilder, context: &Context) {
    routes.add_service(limited!(PatternServiceServer::new(Patterns { pool: context.pool.clone() })));
}

struct Patterns {
    pool: Pool,
}

#[tonic::async_trait]
impl PatternService for Patterns {
    async fn match_patterns(
        &self,
        request: Request<MatchPatternsRequest>,
    ) -> Result<Response<MatchPatternsResponse>, Status> {
        let request = request.into_inner();
        respond(self.pool.step_through(prost::Message::encoded_len(&request), || match_patterns(request)).await)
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

fn describe_patterns(request: &DescribePatternsRequest) -> Result<DescribePatternsResponse> {
    let own = library::parse(&request.patterns)?;
    let faults = library::detectable(&library::select(&own, kind(&request.kind)?), &request.sensors);
    let on_wire = |Witnesses { fault, seen_by, missing }| DetectableFault {
        fault,
        detectable: !seen_by.is_empty(),
        seen_by,
        missing,
    };
    Ok(DescribePatternsResponse {
        faults: faults.into_iter().map(on_wire).collect(),
        built_in: library::BUILT_IN_TEXT.to_owned(),
    })
}

fn match_patterns(request: MatchPatternsRequest) -> Result<MatchPatternsResponse> {
    let own = library::parse(&request.patterns)?;
    let patterns = library::select(&own, kind(&request.kind)?);
    let namings = name_rows(&patterns, &Table::from_ipc(request.rows)?);
    let advice = |pattern: &&Pattern| {
        let advice = FaultAdvice { description: pattern.description.clone(), check_first: pattern.check_first.clone() };
        (pattern.fault.clone(), advice)
    };
    // Of a fault's patterns, the first has the last word.
    let advice = patterns.iter().rev().filter(|pattern| pattern.fault != SENSOR_FAULT).map(advice).collect();
    Ok(MatchPatternsResponse { rows: to_table(&namings)?.to_ipc(), advice })
}

fn name_rows<'a>(patterns: &[&'a Pattern], table: &Table) -> Vec<Naming<'a>> {
    let column = |part: &str, sensor: &str| table.column(&format!("{part}_{sensor}")).and_then(Column::as_numbers);
    let levels =
        |sensor: &str| Some([column("reading", sensor)?, column("expected", sensor)?, column("deviation", sensor)?]);
    let flags = |prefix: &str| -> Vec<_> {
        table.sensors().filter(|(column, _)| column.name.starts_with(prefix)).map(|(_, values)| values).collect()
    };
    let matcher = Matcher::new(patterns, |sensor| levels(sensor).is_some());
    let sensors: Vec<_> = matcher.sensors.iter().filter_map(|sensor| levels(sensor)).collect();
    let (frozen, fluctuating, modes) = (flags("frozen_"), flags("fluctuating_"), column("reading", "mode"));

    let name = |row: usize| {
        let residuals = sensors.iter().map(|[reading, expected, deviation]| Residual {
            change: reading[row] - expected[row],
            expected: expected[row],
            deviation: deviation[row],
        });
        let circumstances = Circumstances {
            has_frozen: frozen.iter().any(|share| share[row] > 0.5),
            fluctuates: fluctuating.iter().any(|share| share[row] > 0.5),
            heats: modes.is_some_and(|modes| modes[row].round() == HEATING),
            metering: Some(subcool_hvac::Metering::Valve),
        };
        matcher.name(&residuals.collect::<Vec<_>>(), circumstances)
    };
    (0..table.rows()).map(name).collect()
}

fn to_table(namings: &[Naming]) -> Result<Table> {
    let words = |part: usize| {
        namings.iter().map(move |naming| {
            Some(match naming.cause {
                Cause::Pattern(it) => [it.fault.as_str(), &it.description, &it.check_first][part],
                Cause::FrozenSensor => {
                    [SENSOR_FAULT, "a frozen sensor", "Check the sensor, its wiring and its input."][part]
                }
                Cause::Unknown => [UNKNOWN, "", ""][part],
            })
        })
    };
    let numbers = |cell: fn(&Naming) -> f64| namings.iter().map(cell).collect::<Vec<_>>();
    Table::new(vec![
        Column::texts("fault", words(0).collect()),
        Column::numbers("confidence", numbers(|it| it.confidence)),
        Column::texts("runner_up", namings.iter().map(|it| it.runner_up.map(|(fault, _)| fault)).collect()),
        Column::numbers("runner_up_confidence", numbers(|it| it.runner_up.map_or(0.0, |(_, probability)| probability))),
        Column::texts("description", words(1).collect()),
        Column::texts("check_first", words(2).collect()),
    ])
}
