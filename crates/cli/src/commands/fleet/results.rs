//! The files that a fleet run leaves.

use std::collections::HashMap;

use futures::{StreamExt, stream};
use subcool_core::Result;
use subcool_export::{Format, encode};
use subcool_findings::incident_table;
use subcool_fleet::{Fleet, unit_table};
use subcool_proto::{FleetOutcome, UnitOutcome};
use subcool_store::Store;

use crate::output::printable;
use crate::reports::{self, DETAILED_UNITS, UnitCharts};

/// `manifest` is the manifest's path, which the report quotes.
pub(crate) async fn write_results(folder: &Store, fleet: &Fleet, outcome: &FleetOutcome, manifest: &str) -> Result<()> {
    let findings = outcome.units.iter().filter_map(|unit| unit.findings.as_ref());
    let incidents = incident_table(findings.flat_map(|findings| findings.incidents.iter().rev()));
    folder.write_file("units.csv", encode(Format::Csv, &unit_table(&outcome.units))?).await?;
    folder.write_file("incidents.csv", encode(Format::Csv, &incidents)?).await?;
    folder
        .write_file("report.html", reports::fleet(outcome, charts(fleet, outcome).await, manifest)?.into_bytes())
        .await
}

pub(super) async fn charts(fleet: &Fleet, outcome: &FleetOutcome) -> HashMap<String, UnitCharts> {
    let draw = async |unit: &UnitOutcome| match fleet.detail(unit).await {
        Ok((findings, rows)) => Some((unit.unit.clone(), UnitCharts::of(&findings, &rows))),
        Err(error) => {
            eprintln!("note: {}", printable(&format!("the report has no charts for {}: {error}", unit.unit)));
            None
        }
    };
    let most_urgent = outcome.units.iter().filter(|unit| unit.findings.is_some()).take(DETAILED_UNITS);
    stream::iter(most_urgent).map(draw).buffer_unordered(3).filter_map(std::future::ready).collect().await
}
