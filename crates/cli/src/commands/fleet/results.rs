//! The files that a fleet run leaves.

use futures::{StreamExt, future, stream};
use subcool_console::{DETAILED_UNITS, UnitCharts};
use subcool_core::{DAY, Millis, Result};
use subcool_export::{Format, encode};
use subcool_incidents::{UnitSystem, incident_table};
use subcool_monitor::{Fleet, all_incidents, now, open_incident, unit_table};
use subcool_proto::time::timestamp_millis;
use subcool_proto::{FleetOutcome, UnitOutcome};
use subcool_store::{Store, is_url};

use crate::output::printable;

/// How much of the end of a unit's readings its charts show, unless an open incident began before that.
const CHARTED: Millis = 35 * DAY;
/// Before an onset, they show this much of the healthy time.
const LEAD_IN: Millis = 14 * DAY;

/// Where results go.
pub(crate) struct Folder {
    /// The same from any working folder.
    location: String,
    store: Store,
}

impl Folder {
    pub(crate) fn open_all(locations: &[String]) -> Result<Vec<Self>> {
        let open = |given: &String| {
            let location =
                if is_url(given) { given.clone() } else { std::path::absolute(given)?.display().to_string() };
            Ok(Self { location: location.trim_end_matches('/').to_owned(), store: Store::open(given)? })
        };
        locations.iter().map(open).collect()
    }
}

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

    /// Leaves alone a folder that has the results of a run that began after `run_start`.
    pub(crate) async fn write(&self, folders: &[Folder], fleet: &Fleet, run_start: Millis) -> Result<()> {
        if folders.is_empty() {
            return Ok(());
        }
        let files = [
            ("units.csv", encode(Format::Csv, &unit_table(&self.outcome.units))?),
            ("incidents.csv", encode(Format::Csv, &incident_table(all_incidents(&self.outcome.units)))?),
            ("report.html", self.report(fleet).await?.into_bytes()),
        ];
        for Folder { location, store } in folders {
            if !fleet.record().claim_results(location, run_start, now()).await? {
                eprintln!("note: {} has the results of a later run, and is left as it is", printable(location));
                continue;
            }
            future::try_join_all(files.iter().map(|(name, bytes)| store.write_file(*name, bytes.clone()))).await?;
        }
        Ok(())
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
        let last_row = unit.findings.as_ref().and_then(|findings| findings.last_row_time).map_or(0, timestamp_millis);
        let onset = open_incident(unit).and_then(|incident| incident.start_time).map_or(last_row, timestamp_millis);
        let (findings, rows) =
            fleet.detail(&unit.unit, (last_row - CHARTED).min(onset - LEAD_IN)..last_row + 1).await?;
        Ok(UnitCharts::of(&findings, &self.units.convert_rows(&rows)?))
    }
}
