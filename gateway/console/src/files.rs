//! The pages of a fleet run and of `detect`, as files.

use std::collections::HashMap;

use itertools::Itertools;
use subcool_core::Result;
use subcool_incidents::{Status, UnitSystem};
use subcool_proto::time::timestamp_millis;
use subcool_proto::{Findings, FleetOutcome, FleetSummary, UnitOutcome, UnitStatus};
use subcool_table::Table;

use crate::charts::{History, Resolution, Thinner};
use crate::fleet::FleetPage;

/// How many of a fleet's most urgent units get charts.
pub const DETAILED_UNITS: usize = 60;

/// All that `Detect` gave for one unit under `ROW_DETAIL_SENSORS`.
#[derive(Clone, Debug)]
pub struct UnitDetail {
    pub name: String,
    pub findings: Findings,
    pub rows: Table,
}

/// A unit's charts. They are small, so that a fleet run can hold many.
#[derive(Clone, Debug)]
pub struct UnitCharts(Option<History>);

impl UnitCharts {
    /// `rows` are those of `Detect` under `ROW_DETAIL_SENSORS`.
    pub fn of(findings: &Findings, rows: &Table) -> Self {
        Self(history(findings, rows, Resolution::among(DETAILED_UNITS)))
    }
}

fn history(findings: &Findings, rows: &Table, resolution: Resolution) -> Option<History> {
    let mut thinner = Thinner::new(resolution.spans);
    thinner.push(rows, &Table::default());
    History::of_rows(thinner, findings, resolution, UnitSystem::Si)
}

/// The page of a fleet run. `charts` are by unit, and `manifest` is the path that the user gave.
pub fn fleet(outcome: &FleetOutcome, mut charts: HashMap<String, UnitCharts>, manifest: &str) -> Result<String> {
    let mut page = FleetPage::new(outcome, outcome.units.iter().flat_map(|unit| &unit.events), Some(manifest));
    for (place, unit) in outcome.units.iter().enumerate() {
        page.draw(place, charts.remove(&unit.unit).and_then(|charts| charts.0));
    }
    page.render()
}

/// The page of one unit, or of the few that one call of `detect` judged.
pub fn units(details: &[UnitDetail], simulated: bool) -> Result<String> {
    let judged = details.iter().map(|it| (it, Status::of(&it.findings.days, &it.findings.incidents)));
    let ranked =
        judged.sorted_by_key(|(_, status)| (*status != Status::Faulty, *status == Status::Healthy)).collect_vec();
    let units = ranked.iter().map(|(detail, status)| UnitOutcome {
        unit: detail.name.clone(),
        status: match status {
            Status::Healthy => UnitStatus::Healthy,
            Status::Faulty => UnitStatus::Faulty,
            Status::NotJudged(_) => UnitStatus::NotJudged,
        }
        .into(),
        reason: status.reason().to_owned(),
        findings: Some(detail.findings.clone()),
        ..UnitOutcome::default()
    });
    let summary = FleetSummary {
        fleet: if let [only] = details { only.name.clone() } else { "Detection".to_owned() },
        simulated,
        last_row_time: details.iter().filter_map(|it| it.findings.last_row_time).max_by_key(|&it| timestamp_millis(it)),
        ..FleetSummary::default()
    };
    let mut page = FleetPage::new(&FleetOutcome { summary: Some(summary), units: units.collect() }, [].iter(), None);
    for (place, (detail, _)) in ranked.iter().take(DETAILED_UNITS).enumerate() {
        page.draw(place, history(&detail.findings, &detail.rows, Resolution::among(details.len())));
    }
    page.render()
}
