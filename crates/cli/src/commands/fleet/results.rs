//! The files that a fleet run leaves.

use futures::future;
use subcool_core::{Millis, Result, now};
use subcool_export::{Format, encode};
use subcool_incidents::{UnitSystem, incident_table};
use subcool_monitor::{Fleet, all_incidents, unit_table};
use subcool_proto::FleetOutcome;
use subcool_store::{Store, is_url};

use crate::output::printable;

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
        subcool_console::fleet_run(&self.outcome, fleet, self.units, self.manifest).await
    }
}
