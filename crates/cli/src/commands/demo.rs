use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;
use subcool_core::{DAY, Millis, Result, Work, date};
use subcool_monitor::{Fleet, Manifest, Place, RunOptions, conclude};
use subcool_proto::time::timestamp_millis;
use subcool_proto::{FleetOutcome, Incident};
use subcool_simulator::{Fault, Layout, MANIFEST, Member, START};
use subcool_store::Store;

use super::fleet::summary::{headline, without_verdict};
use super::fleet::{Folder, Results, judge_all};
use crate::incident_text::fault_and_place;
use crate::output::{print_result, text_table};
use crate::progress::progress_bar;
use crate::settings::Settings;
use crate::unit_system::UnitArgs;

/// Simulate a fleet's year in service, find its faults, and compare them with what was injected
///
/// The detector sees the readings only, and is told of no healthy period. Your store is not touched.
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
        let simulated = subcool_simulator::Fleet { seed: settings.seed, ..subcool_simulator::Fleet::in_service() };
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

/// Each injected fault beside the incident that found it, then any other incident, and a tally.
fn compare(outcome: &FleetOutcome, members: &[Member]) -> String {
    let (mut rows, mut others) = (Vec::new(), Vec::new());
    let (mut found, mut named, mut false_alarms) = (0, 0, 0);
    for Member { name, unit, .. } in members {
        let findings = outcome.units.iter().filter(|it| it.unit == *name).filter_map(|it| it.findings.as_ref());
        let mut incidents = findings.flat_map(|findings| &findings.incidents).collect_vec();
        for fault in &unit.faults {
            let injected = fault.defect.name(unit.kind);
            let is_sensors = |incident: &Incident| incident.fault == subcool_core::SENSOR_FAULT;
            // Beside a second fault, an instrument's incident does not stand for the machine's, nor the other way.
            let may_be_it = |it: &Incident| unit.faults.len() == 1 || is_sensors(it) == fault.defect.sensor().is_some();
            let candidates = incidents.iter().positions(|it| was_raised_during(it, fault) && may_be_it(it));
            let best = candidates.min_by_key(|&place| incidents[place].fault != injected);
            let incident = best.map(|place| incidents.remove(place));
            found += usize::from(incident.is_some());
            named += usize::from(incident.is_some_and(|incident| incident.fault == injected));
            let from = if fault.onset < START { "the start".to_owned() } else { day_text(fault.onset) };
            let truth = [name.clone(), injected.to_owned(), from, fault.repair.map(day_text).unwrap_or_default()];
            let missed = || ["(missed)", "", ""].map(String::from);
            rows.push(truth.into_iter().chain(incident.map_or_else(missed, cells)));
        }
        for incident in incidents {
            let is_false = !unit.faults.iter().any(|fault| was_raised_during(incident, fault));
            false_alarms += usize::from(is_false);
            let truth = [name.as_str(), if is_false { "nothing" } else { "(as above)" }, "", ""].map(String::from);
            others.push(truth.into_iter().chain(cells(incident)));
        }
    }
    let injected = rows.len();
    let header = ["unit", "injected", "from", "repaired", "found as", "raised", "ended"];
    format!(
        "{}\n\nFound {found} of {injected} injected faults, and named {named} rightly. \
         Incidents raised while a unit was healthy: {false_alarms}.",
        text_table(header, rows.into_iter().chain(others))
    )
}

/// A day is judged once it is over, so an incident may be raised on the day after a repair.
fn was_raised_during(incident: &Incident, fault: &Fault) -> bool {
    let present = fault.onset..fault.repair.map_or(Millis::MAX, |repair| repair + DAY);
    incident.raise_time.is_some_and(|time| present.contains(&timestamp_millis(time)))
}

fn cells(incident: &Incident) -> [String; 3] {
    let day = |time: Option<_>| time.map(timestamp_millis).map(day_text).unwrap_or_default();
    [fault_and_place(incident), day(incident.raise_time), day(incident.end_time)]
}

fn day_text(time: Millis) -> String {
    date(time).to_string()
}
