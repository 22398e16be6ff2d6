//! What can be known of a unit's faults before any reading is seen.

use std::collections::BTreeSet;

use subcool_core::{Error, Result};
use subcool_hvac::{Equipment, Point, Refrigerant};
use subcool_proto::{
    DescribePatternsRequest, ListDerivedSensorsRequest, ListDerivedSensorsResponse, ListDetectableFaultsRequest,
    ListDetectableFaultsResponse,
};
use subcool_runtime::answer;
use subcool_table::{Column, TIME, Table};

use super::Detector;

impl Detector {
    pub(super) async fn detectable_faults(
        &self,
        request: ListDetectableFaultsRequest,
    ) -> Result<ListDetectableFaultsResponse> {
        let equipment = Equipment {
            kind: parse("kind", &request.kind)?,
            refrigerant: parse::<Refrigerant>("refrigerant", &request.refrigerant)?,
            metering: None,
        };
        let names: BTreeSet<_> = request.sensors.iter().filter(|name| *name != TIME).collect();
        let (roles, plain): (Vec<_>, Vec<_>) = names.into_iter().partition(|name| name.parse::<Point>().is_ok());
        let mut sensors = ListDerivedSensorsResponse::default();
        if !roles.is_empty() {
            let columns = roles.into_iter().map(|role| Column::numbers(role, Vec::new())).collect();
            let rows = Table::new(columns)?.with_equipment(equipment).to_ipc();
            sensors = answer(self.features().list_derived_sensors(ListDerivedSensorsRequest { rows }).await)?;
        }
        // A pattern names a role, which any circuit may have.
        let roles = sensors.judged_sensors.iter().filter_map(|name| name.parse().ok());
        sensors.judged_sensors.extend(roles.map(|point: Point| point.role.to_string()).collect::<Vec<_>>());
        // A user's pattern may name a sensor that has no role.
        sensors.judged_sensors.extend(plain.into_iter().cloned());
        let request = DescribePatternsRequest {
            sensors: sensors.judged_sensors,
            kind: sensors.kind,
            is_air_cooled: sensors.is_air_cooled,
            patterns: request.patterns,
        };
        let faults = answer(self.patterns().describe_patterns(request).await)?.faults;
        Ok(ListDetectableFaultsResponse { derived_sensors: sensors.derived_sensors, faults })
    }

    /// The sensors that a user's `patterns` name, once those are known to have no mistake.
    pub(super) async fn named_sensors(&self, patterns: &str) -> Result<Vec<String>> {
        if patterns.is_empty() {
            return Ok(Vec::new());
        }
        let request = DescribePatternsRequest { patterns: patterns.to_owned(), ..Default::default() };
        Ok(answer(self.patterns().describe_patterns(request).await)?.named_sensors)
    }

    pub(super) async fn built_in_patterns(&self) -> Result<String> {
        Ok(answer(self.patterns().describe_patterns(DescribePatternsRequest::default()).await)?.built_in)
    }
}

fn parse<T: std::str::FromStr>(field: &str, name: &str) -> Result<Option<T>> {
    let refuse = |_| Error::invalid(format!("`{name:.40}` is not a known {field}")).on_field(field);
    (!name.is_empty()).then(|| name.parse().map_err(refuse)).transpose()
}
