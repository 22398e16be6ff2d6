//! The report for a customer: what was found, fixed and saved in a period, and what is still open.
//!
//! It has no script, so that any mail program shows it. It names no unit outside its group, and holds nobody's notes.

mod tally;

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;
use subcool_core::{DAY, Error, Millis, Result};
use subcool_incidents::severity_name;
use subcool_ingest::Zone;
use subcool_monitor::Moment;
use subcool_monitor::last_row;
use subcool_proto::time::timestamp_millis;
use subcool_proto::{FleetOutcome, IncidentState, UnitOutcome, UnitStatus};

use self::tally::{Case, Standing};
use crate::document::{Block, Document, Figure, Section, TextTable};
use crate::words::{capitalised, count, counted, incident_name, money};

const DATE: &str = "%-d %b %Y";

/// The findings of `outcome` are in the units of measure to show. Dates are those of the sites' zone, and `to` counts.
pub fn customer_report(outcome: &FleetOutcome, from: Moment, to: Moment, group: Option<&str>) -> Result<String> {
    let summary = outcome.summary.clone().unwrap_or_default();
    let units = units_of(outcome, group)?;
    let zone =
        units.iter().map(|unit| &unit.timezone).all_equal_value().map_or(Zone::default(), |name| zone_called(name));
    let period = from.start(&zone)..to.end(&zone);
    if period.is_empty() {
        return Err(Error::invalid("the period ends before it begins").on_field("to"));
    }
    let incidents =
        units.iter().flat_map(|&unit| unit.findings.iter().flat_map(|it| &it.incidents).map(move |it| (unit, it)));
    let cases = incidents.filter_map(|(unit, incident)| Case::of(unit, incident, &period)).collect_vec();
    let report = Report { units, cases, period, zone, currency: &summary.currency };
    let subject = group.unwrap_or(&summary.fleet).to_owned();
    Document { subject, simulated: summary.simulated, ..report.document() }.render()
}

fn units_of<'a>(outcome: &'a FleetOutcome, group: Option<&str>) -> Result<Vec<&'a UnitOutcome>> {
    let units = outcome.units.iter().filter(|unit| group.is_none_or(|group| unit.group == group)).collect_vec();
    match group {
        _ if !units.is_empty() => Ok(units),
        None => Err(Error::not_found("the fleet has no units to report on")),
        Some(group) => {
            let known = outcome.units.iter().map(|unit| &unit.group).sorted().dedup().take(20).join(", ");
            Err(Error::not_found(format!("the fleet has no group `{group:.80}`; it has {known}")).on_field("group"))
        }
    }
}

fn zone_called(name: &str) -> Zone {
    name.parse().unwrap_or_default()
}

struct Report<'a> {
    units: Vec<&'a UnitOutcome>,
    cases: Vec<Case<'a>>,
    period: Range<Millis>,
    zone: Zone,
    currency: &'a str,
}

impl Report<'_> {
    fn document(&self) -> Document {
        let is_found = |case: &&Case| case.found >= self.period.start && case.standing != Standing::Dismissed;
        let found = self.cases.iter().filter(is_found).count();
        let [fixed, open] = [Standing::Fixed, Standing::Open].map(|standing| self.with(standing).count());
        let [saved_kwh, saved_cost] =
            [Case::saved_kwh, Case::saved_cost].map(|of| self.cases.iter().map(of).sum::<f64>());
        let worth =
            money(saved_cost, self.currency).map_or("by verified repairs".to_owned(), |it| format!("worth {it}"));
        let dates = [self.period.start, self.period.end - 1].map(|time| self.zone.format(time, DATE)).join(" to ");
        let sections = [self.still_open(), self.repairs(), self.cleared(), self.without_verdict()];
        Document {
            title: format!("{} found, {} fixed, {} still open", counted(found, "fault"), count(fixed), count(open)),
            lead: format!("Fault monitoring of {}, from {dates}.", counted(self.units.len(), "unit")),
            source: dates,
            warnings: self.shortfall().into_iter().collect(),
            figures: vec![
                Figure::new("Found", count(found), "in this period"),
                Figure::new("Fixed", count(fixed), "and verified by later readings"),
                Figure::new("Saved", energy(saved_kwh).unwrap_or_else(|| "0 kWh".to_owned()), worth),
                Figure::new("Still open", count(open), "at the end of the period"),
            ],
            sections: sections.into_iter().flatten().collect(),
            notes: self.notes(),
            ..Document::default()
        }
    }

    fn with(&self, standing: Standing) -> impl Iterator<Item = &Case<'_>> {
        self.cases.iter().filter(move |case| case.standing == standing)
    }

    fn energy_and_cost(&self, kwh: f64, cost: f64) -> String {
        energy(kwh).map_or("–".to_owned(), |energy| {
            [Some(energy), money(cost, self.currency)].into_iter().flatten().join("\n")
        })
    }

    fn still_open(&self) -> Option<Section> {
        let by_harm = self
            .with(Standing::Open)
            .sorted_by_key(|it| Reverse((it.incident.severity, it.incident.extra_energy_kwh() as i64)));
        let rows = by_harm.map(|case @ Case { unit, incident, .. }| {
            let progress = match incident.state() {
                IncidentState::Verifying => "Repaired, being verified",
                IncidentState::Acknowledged => "Acknowledged",
                IncidentState::Shelved => "Put off",
                IncidentState::Fixed => "Fixed since",
                IncidentState::Cleared => "Cleared since",
                _ => "Awaiting action",
            };
            [
                unit.unit.clone(),
                format!("{}\n{}", fault(case), incident.check_first),
                capitalised(severity_name(incident.severity())),
                date(unit, case.found),
                self.energy_and_cost(incident.extra_energy_kwh(), incident.extra_cost()),
                progress.to_owned(),
            ]
        });
        let table =
            TextTable::new(["Unit", "Fault, and what to check", "Severity", "Found", "Wasted to date", "Now"], rows);
        section("Still open", "The most severe first.", TextTable { numeric: vec![4], ..table })
    }

    fn repairs(&self) -> Option<Section> {
        let repairs = self.cases.iter().filter(|case| case.standing == Standing::Fixed || case.saved_kwh() > 0.0);
        let rows = repairs.sorted_by(|a, b| b.saved_kwh().total_cmp(&a.saved_kwh())).map(
            |case @ Case { unit, incident, .. }| {
                [
                    unit.unit.clone(),
                    fault(case),
                    date(unit, case.found),
                    incident.repair_time.map_or(String::new(), |time| date(unit, timestamp_millis(time))),
                    self.energy_and_cost(case.saved_kwh(), case.saved_cost()),
                ]
            },
        );
        let table = TextTable::new(["Unit", "Fault", "Found", "Repaired", "Saved in this period"], rows);
        let guide = "After each of these repairs, the readings showed that the fault had gone. An earlier repair is listed \
                     while it still saves energy.";
        section("Fixed", guide, TextTable { numeric: vec![4], ..table })
    }

    fn cleared(&self) -> Option<Section> {
        let rows = self.with(Standing::Cleared).map(|case @ Case { unit, incident, .. }| {
            let end = incident.end_time.map_or(String::new(), |time| date(unit, timestamp_millis(time)));
            [unit.unit.clone(), fault(case), date(unit, case.found), end]
        });
        let guide = "The readings returned to normal with no repair on record. No saving is claimed.";
        section("Cleared", guide, TextTable::new(["Unit", "Fault", "Found", "Ended"], rows))
    }

    /// The reasons themselves may name files, which are not the customer's concern.
    fn without_verdict(&self) -> Option<Section> {
        let rows = self.units.iter().filter_map(|unit| {
            let reason = match unit.status() {
                UnitStatus::NotJudged => "Too few recent readings could be judged",
                UnitStatus::Failed => "Its latest readings could not be read",
                _ => return None,
            };
            Some([
                unit.unit.clone(),
                reason.to_owned(),
                last_row(unit).map_or("None".to_owned(), |time| date(unit, time)),
            ])
        });
        let guide = "On the day of this report, these units may or may not be healthy.";
        section("Not judged", guide, TextTable::new(["Unit", "Why", "Last reading"], rows))
    }

    fn shortfall(&self) -> Option<String> {
        match self.units.iter().filter_map(|unit| last_row(unit)).max() {
            None => Some("There are no readings, so no fault could be found.".to_owned()),
            Some(last) if last + DAY < self.period.end => Some(format!(
                "The readings end on {}. Nothing is known of the time after.",
                self.zone.format(last, DATE)
            )),
            Some(_) => None,
        }
    }

    fn notes(&self) -> Vec<String> {
        let dismissed = self.with(Standing::Dismissed).filter(|case| case.found >= self.period.start).count();
        let notes = [
            "A fault is named from the readings. It is called likely until someone has confirmed it.",
            "Energy figures are estimates, and exist only where power is measured. A saving is what the fault wasted \
             on an average day, for each day since its repair and for at most a year.",
        ];
        let dismissed =
            (dismissed > 0).then(|| format!("Not counted: {} judged to be no fault.", counted(dismissed, "finding")));
        notes.map(String::from).into_iter().chain(dismissed).collect()
    }
}

fn section(heading: &str, guide: &str, table: TextTable) -> Option<Section> {
    (!table.rows.is_empty()).then(|| Section::new(heading, guide, Block::Table(table)))
}

fn fault(Case { incident, .. }: &Case) -> String {
    let is_likely = !incident.confirmed && incident.fault != "unknown";
    incident_name(incident) + if is_likely { ", likely" } else { "" }
}

fn date(unit: &UnitOutcome, time: Millis) -> String {
    zone_called(&unit.timezone).format(time, DATE).replace(' ', "\u{a0}")
}

fn energy(kwh: f64) -> Option<String> {
    (kwh >= 0.5).then(|| format!("{} kWh", count(kwh.round())))
}
