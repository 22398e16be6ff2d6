//! The pages of a fleet run and of `detect`, as files.

use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;
use subcool_core::{Error, Result};
use subcool_incidents::UnitSystem;
use subcool_monitor::Fleet;
use subcool_proto::time::timestamp_millis;
use subcool_proto::{FleetOutcome, FleetSummary, UnitOutcome, UnitStatus};
use subcool_runtime::spawn;

use crate::archive::Archive;
use crate::charts::{History, Resolution, Thinner};
use crate::fleet::FleetPage;

/// How many of a page's most urgent units get charts.
const CHARTED_UNITS: usize = 60;
const CHARTED_AT_ONCE: usize = 3;

/// The page of a run of `fleet`. The findings of `outcome` are in `units`, and `manifest` is the path that the user gave.
pub async fn fleet_run(outcome: &FleetOutcome, fleet: &Fleet, units: UnitSystem, manifest: &str) -> Result<String> {
    // The most urgent unit's come last, and so lead the list.
    let events = outcome.units.iter().rev().flat_map(|unit| &unit.events);
    let mut page = FleetPage::new(outcome, events, Some(manifest));
    if outcome.units.iter().all(|unit| unit.findings.is_none()) {
        return page.render();
    }
    let (resolution, now) = (Resolution::among(outcome.units.len()), fleet.start());
    let archive = Arc::new(Archive::new(fleet.record(), Some(Arc::new(fleet.clone())), resolution, units).await?);
    let charted = outcome.units.iter().enumerate().filter(|(_, unit)| unit.findings.is_some()).take(CHARTED_UNITS);
    let read = |(place, unit): (usize, &UnitOutcome)| {
        let (archive, unit) = (Arc::clone(&archive), unit.clone());
        async move { Ok::<_, Error>((place, archive.unit(&unit, now).await)) }
    };
    let mut reads = stream::iter(charted.map(read).collect_vec()).map(spawn).buffer_unordered(CHARTED_AT_ONCE);
    while let Some((place, read)) = reads.try_next().await? {
        match read {
            Ok((timeline, history)) => page.units[place].fill_in(&outcome.units[place], &timeline, history),
            Err(error) if error.is_transient() => return Err(error),
            Err(error) => page.units[place].data_faults.push(format!("Its charts could not be drawn: {error}")),
        }
    }
    page.render()
}

/// The page of the units that one call of `detect` judged, each with its rows. Their findings are in `units`.
pub fn detection(judged: Vec<(UnitOutcome, Thinner)>, units: UnitSystem, currency: &str) -> Result<String> {
    let urgency = |unit: &UnitOutcome| (unit.status() != UnitStatus::Faulty, unit.status() == UnitStatus::Healthy);
    let (outcomes, rows): (Vec<_>, Vec<_>) = judged.into_iter().sorted_by_key(|(unit, _)| urgency(unit)).unzip();
    let last_rows = outcomes.iter().filter_map(|unit| unit.findings.as_ref()?.last_row_time);
    let summary = FleetSummary {
        fleet: if let [only] = &outcomes[..] { only.unit.clone() } else { "Detection".to_owned() },
        last_row_time: last_rows.max_by_key(|&time| timestamp_millis(time)),
        currency: currency.to_owned(),
        ..FleetSummary::default()
    };
    let outcome = FleetOutcome { summary: Some(summary), units: outcomes };
    let (mut page, resolution) = (FleetPage::new(&outcome, [].iter(), None), Resolution::among(rows.len()));
    for ((shown, unit), rows) in page.units.iter_mut().zip(&outcome.units).zip(rows).take(CHARTED_UNITS) {
        let history = unit.findings.as_ref().and_then(|findings| History::of_rows(rows, findings, resolution, units));
        shown.fill_in(unit, &[], history);
    }
    page.render()
}
