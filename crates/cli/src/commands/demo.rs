use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;
use subcool_core::{Result, Work};
use subcool_monitor::{Fleet, Manifest, Place, RunOptions, conclude, open_incident};
use subcool_proto::FleetOutcome;
use subcool_proto::time::timestamp_millis;
use subcool_simulator::{Layout, MANIFEST, Member};
use subcool_store::Store;

use super::fleet::summary::{headline, without_verdict};
use super::fleet::{Folder, Results, judge_all};
use crate::incident_text::{FAULT_HEADER, fault_row};
use crate::output::{minute, print_result, text_table};
use crate::progress::progress_bar;
use crate::settings::Settings;
use crate::unit_system::UnitArgs;

/// Simulate a mixed fleet, find its faults, and compare them with what was injected
///
/// The detector sees the readings only. Your store is not touched.
#[derive(Debug, Args)]
pub(crate) struct Demo {
    /// Where to write the simulated fleet and the results [default: a new temporary folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    shown: UnitArgs,
}

impl Demo {
    pub(crate) async fn run(self, settings: &Settings) -> Result<()> {
        let folder = match self.out {
            Some(folder) => folder,
            None => tempfile::Builder::new().prefix("subcool-demo-").tempdir()?.keep(),
        };
        let simulated = subcool_simulator::Fleet { seed: settings.seed, ..Default::default() };
        simulated.write(&folder, Layout::default(), &Work::new(progress_bar()))?;

        let manifest_path = folder.join(MANIFEST).to_string_lossy().into_owned();
        let (place, store) =
            (Place::of_manifest(&manifest_path)?, Store::open(&folder.join("store").to_string_lossy())?);
        let manifest = Manifest::parse(&place.read_text(MANIFEST).await?)?;
        let gateway = settings.gateway_over(|| Ok(store.clone()))?;
        let fleet = Fleet::open(&manifest, &place, &gateway, &store, &RunOptions::default()).await?;
        let outcome = conclude(&manifest, "", judge_all(&fleet).await?);
        let results = Results::new(outcome, self.shown.units, &manifest_path);
        results.write(&Folder::open_all(&[folder.to_string_lossy().into()])?, &fleet, fleet.start()).await?;

        let members = simulated.members()?;
        let quoted = |name| format!("\"{}\"", folder.join(name).display());
        let report = format!(
            "The report: {}\nThe console, at http://127.0.0.1:8080: subcool serve --fleet {} --store {} --http 127.0.0.1:8080",
            folder.join("report.html").display(),
            quoted(MANIFEST),
            quoted("store")
        );
        print_result(settings, &results.outcome, |outcome| {
            let parts = [Some(headline(outcome)), Some(compare(outcome, &members)), without_verdict(&outcome.units)];
            parts.into_iter().flatten().chain([report]).join("\n\n")
        })
    }
}

/// The ranked findings, each beside the fault that the simulator injected, and a tally.
fn compare(outcome: &FleetOutcome, members: &[Member]) -> String {
    let mut rows = Vec::new();
    let (mut injected_faults, mut found, mut named, mut false_alarms) = (0, 0, 0, 0);
    for unit in &outcome.units {
        let member = members.iter().find(|member| member.name == unit.unit).map(|member| &member.unit);
        let injected = member.and_then(|it| it.faults.first().map(|fault| (fault.defect.name(it.kind), fault.onset)));
        injected_faults += usize::from(injected.is_some());
        let incidents = unit.findings.iter().flat_map(|findings| &findings.incidents);
        let raised = incidents.filter_map(|incident| incident.raise_time).map(timestamp_millis);
        false_alarms += raised.filter(|&raised| injected.is_none_or(|(_, onset)| raised < onset)).count();
        let finding = match (open_incident(unit), injected) {
            (None, None) => continue,
            (None, Some(_)) => [&unit.unit, "(missed)", "", "", "", ""].map(str::to_owned),
            (Some(incident), _) => {
                found += usize::from(injected.is_some());
                named += usize::from(injected.is_some_and(|(fault, _)| incident.fault == fault));
                fault_row(incident)
            }
        };
        let (fault, onset) = injected.map_or(("nothing", String::new()), |(fault, onset)| (fault, minute(onset)));
        rows.push(finding.into_iter().chain([fault.to_owned(), onset]));
    }
    let table = text_table(FAULT_HEADER.into_iter().chain(["injected", "from"]), rows);
    format!(
        "{table}\n\nFound {found} of {injected_faults} injected faults, and named {named} rightly. \
         Incidents raised while a unit was healthy: {false_alarms}."
    )
}
