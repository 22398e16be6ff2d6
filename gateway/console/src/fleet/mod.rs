//! The page of a fleet, which holds a page for each of its units.

mod incident;
#[cfg(test)]
mod tests;
mod unit;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use serde::Serialize;
use subcool_core::{Millis, Result};
use subcool_proto::time::timestamp_millis;
use subcool_proto::{self as proto, FleetOutcome, UnitOutcome, UnitStatus};

use self::incident::Event;
pub(crate) use self::unit::Unit;
use self::unit::midnight;
use crate::page;
use crate::words::count;

/// The units share this many ended incidents. Open incidents are always listed.
const ENDED_INCIDENTS: usize = 5000;
const STRIP_DAYS: usize = 35;
const LISTED_REASONS: usize = 6;
pub(crate) const LISTED_EVENTS: usize = 100;

/// A fleet as it stands. As a file with a single unit, it opens on that unit's page.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct FleetPage {
    name: String,
    headline: String,
    simulated: bool,
    currency: String,
    /// The time that the readings reach.
    until: Option<Millis>,
    /// The manifest's path, for the commands that the page offers.
    manifest: Option<String>,
    /// Midnight UTC of each day in the units' strips.
    pub days: Vec<Millis>,
    /// Why units have no verdict, the commonest reason first.
    reasons: Vec<Reason>,
    /// The latest first.
    news: Vec<Event>,
    /// The most urgent first.
    pub units: Vec<Unit>,
}

/// Units that have no verdict for the same kind of reason.
#[derive(Clone, Debug, Serialize)]
struct Reason {
    count: usize,
    example_unit: String,
    example: String,
    next_step: &'static str,
}

impl FleetPage {
    /// `events` are in order of time.
    pub(crate) fn new<'a>(
        outcome: &FleetOutcome,
        events: impl DoubleEndedIterator<Item = &'a proto::Event>,
        manifest: Option<&str>,
    ) -> Self {
        let summary = outcome.summary.clone().unwrap_or_default();
        let days = strip_days(&outcome.units);
        let most_ended = (ENDED_INCIDENTS / outcome.units.len().max(1)).max(1);
        let units = outcome.units.iter().map(|unit| Unit::new(unit, &days, most_ended)).collect_vec();
        let incidents: HashMap<_, _> = outcome
            .units
            .iter()
            .filter_map(|unit| Some((&unit.unit, &unit.findings.as_ref()?.incidents[..])))
            .collect();
        let news = events.rev().filter(|event| !event.historic).take(LISTED_EVENTS);
        Self {
            name: summary.fleet,
            headline: headline(&outcome.units),
            simulated: summary.simulated,
            currency: summary.currency,
            until: summary.last_row_time.map(timestamp_millis),
            manifest: manifest.map(str::to_owned),
            reasons: reasons(&units),
            news: news
                .map(|event| Event::new(event, incidents.get(&event.unit).copied().unwrap_or_default()))
                .collect(),
            days,
            units,
        }
    }

    pub(crate) fn render(&self) -> Result<String> {
        let titles = BTreeMap::from([("name", &self.name), ("headline", &self.headline)]);
        page::render("fleet.html", titles, page::FLEET_SCRIPT, self)
    }
}

fn headline(units: &[UnitOutcome]) -> String {
    let with = |status| units.iter().filter(|unit| unit.status() == status).count();
    let (faulty, healthy, all) = (with(UnitStatus::Faulty), with(UnitStatus::Healthy), count(units.len()));
    match (faulty, units.len() - healthy) {
        _ if units.is_empty() => "No unit has been judged yet".to_owned(),
        (1, _) => format!("1 of {all} units needs a technician"),
        (2.., _) => format!("{} of {all} units need a technician", count(faulty)),
        _ if healthy == 0 => "No unit could be judged".to_owned(),
        (_, 0) if healthy == 1 => "The unit is healthy".to_owned(),
        (_, 0) => format!("All {all} units are healthy"),
        (_, unjudged) => format!("No open fault, but {} of {all} units could not be judged", count(unjudged)),
    }
}

/// The latest days with readings. Those that hardly any unit shares come last, so that one wrong clock cannot push out
/// the rest.
fn strip_days(units: &[UnitOutcome]) -> Vec<Millis> {
    let counts =
        units.iter().flat_map(|unit| &unit.findings).flat_map(|findings| &findings.days).map(midnight).counts();
    let most = counts.values().copied().max().unwrap_or_default();
    let ranked = counts.into_iter().sorted_by_key(|&(day, units)| Reverse((10 * units >= most, day)));
    ranked.take(STRIP_DAYS).map(|(day, _)| day).sorted().collect()
}

/// Groups the reasons that differ only in their figures and file names.
fn reasons(units: &[Unit]) -> Vec<Reason> {
    let mut groups = BTreeMap::new();
    for Unit { name, reason, next_step, .. } in units.iter().filter(|unit| !unit.reason.is_empty()) {
        let words = reason.split([' ', '(']).take_while(|word| !word.ends_with("%,"));
        let kind = words.filter(|word| !word.is_empty() && word.chars().all(char::is_alphabetic)).collect_vec();
        let first = || Reason { count: 0, example_unit: name.clone(), example: reason.clone(), next_step };
        groups.entry(kind).or_insert_with(first).count += 1;
    }
    groups.into_values().sorted_by_key(|reason| Reverse(reason.count)).take(LISTED_REASONS).collect()
}
