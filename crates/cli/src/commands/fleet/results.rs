//! The files that a fleet run leaves.

use futures::{StreamExt, stream};
use subcool_console::{DETAILED_UNITS, UnitCharts};
use subcool_core::Result;
use subcool_export::{Format, encode};
use subcool_incidents::{UnitSystem, incident_table};
use subcool_monitor::{Fleet, unit_table};
use subcool_proto::{FleetOutcome, UnitOutcome};
use subcool_store::Store;

use crate::output::printable;

/// A fleet's outcome in the user's units of measure.
pub(crate) struct Results<'a> {
    pub outcome: FleetOutcome,
    units: UnitSystem,
    /// The manifest's path, which the report quotes.
    manifest: &'a str,
}

impl<'a> Results<'a> {
    pub(crate) fn new(mut outcome: FleetOutcome, units: UnitSystem, manifest: &'a str) -> Self {
        let findings = outcome.units.iter_mut().filter_map(|unit| unit.findings.as_mut());
        findings.for_each(|findings| units.convert_findings(findings));
        Self { outcome, units, manifest }
    }

    pub(crate) async fn write(&self, folder: &Store, fleet: &Fleet) -> Result<()> {
        let findings = self.outcome.units.iter().filter_map(|unit| unit.findings.as_ref());
        let incidents = incident_table(findings.flat_map(|findings| findings.incidents.iter().rev()));
        folder.write_file("units.csv", encode(Format::Csv, &unit_table(&self.outcome.units))?).await?;
        folder.write_file("incidents.csv", encode(Format::Csv, &incidents)?).await?;
        folder.write_file("report.html", self.report(fleet).await?.into_bytes()).await
    }

    pub(super) async fn report(&self, fleet: &Fleet) -> Result<String> {
        let draw = async |unit: &UnitOutcome| match self.charts(fleet, unit).await {
            Ok(charts) => Some((unit.unit.clone(), charts)),
            Err(error) => {
                eprintln!("note: {}", printable(&format!("the report has no charts for {}: {error}", unit.unit)));
                None
            }
        };
        let most_urgent = self.outcome.units.iter().filter(|unit| unit.findings.is_some()).take(DETAILED_UNITS);
        let charts = stream::iter(most_urgent).map(draw).buffer_unordered(3).filter_map(std::future::ready);
        subcool_console::fleet(&self.outcome, charts.collect().await, self.manifest)
    }

    async fn charts(&self, fleet: &Fleet, unit: &UnitOutcome) -> Result<UnitCharts> {
        let (findings, rows) = fleet.detail(unit).await?;
        Ok(UnitCharts::of(&findings, &self.units.convert_rows(&rows)?))
    }
}
