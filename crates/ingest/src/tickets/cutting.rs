//! Gives each row of readings the label that the tickets imply.

use std::collections::HashMap;
use std::ops::Range;

use icu_normalizer::ComposingNormalizerBorrowed;
use itertools::Itertools;
use subcool_core::{DAY, Error, Millis, Result};
use subcool_table::{Table, Texts};

use super::{Ticket, Tickets};
use crate::report::span;
use crate::spelling::{phrase, words};

/// A fault grows for a while before anyone notices it, so the rows before a ticket are not trusted to be healthy: for
/// this long, or for this share of the time back to the ticket before or the first row.
const BEFORE: (Millis, f64) = (14 * DAY, 0.5);
/// Likewise after a ticket, which may be closed before the work is done.
const AFTER: (Millis, f64) = (DAY, 0.25);

/// The labels of some tables of readings.
#[derive(Clone, Debug)]
pub struct TicketLabels {
    /// One column for each table.
    pub labels: Vec<Texts>,
    /// Whether there are several units, and most of those with a fault have healthy rows of their own to compare it with.
    pub can_compare_units: bool,
    /// What was taken for granted, in sentences.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Verdict<'a> {
    Fault(&'a str),
    Healthy,
    /// In a margin.
    NearTicket,
    /// In a ticket that names no fault, or in two that disagree.
    Unclear,
}

impl Tickets {
    /// Labels the `tables` of each named unit. A row in no ticket is healthy, unless it is within a `margin` of one.
    pub fn label(
        &self,
        tables: &[(&str, &Table)],
        healthy_label: &str,
        margin: Option<Millis>,
    ) -> Result<TicketLabels> {
        let untimed =
            |unit| Error::invalid(format!("`{unit}` has no column of times to match the tickets' dates with"));
        let times: Vec<&[Millis]> =
            tables.iter().map(|(unit, it)| Ok(&it.time().ok_or_else(|| untimed(unit))?[..])).collect::<Result<_>>()?;
        let units = tables.iter().map(|(unit, _)| *unit).unique().collect_vec();
        let (by_unit, mut notes) = self.by_unit(&units).map_err(|error| error.about(&self.file))?;

        let (mut verdicts, mut are_comparable, mut missed) = (vec![Vec::new(); tables.len()], Vec::new(), 0);
        let tables_of = (0..tables.len()).into_group_map_by(|&table| tables[table].0);
        for (unit, tickets) in units.iter().zip(by_unit) {
            let all_times = || tables_of[unit].iter().flat_map(|&table| times[table]);
            let Some((&first, &last)) = all_times().minmax().into_option() else { continue };
            let calendar = Calendar::new(&tickets, first..last, healthy_label, margin);
            tables_of[unit]
                .iter()
                .for_each(|&table| verdicts[table] = times[table].iter().map(|&time| calendar.verdict(time)).collect());
            missed += tickets.iter().filter(|ticket| !all_times().any(|time| ticket.period.contains(time))).count();
            let mut found = tables_of[unit].iter().flat_map(|&table| &verdicts[table]);
            if found.clone().any(|verdict| matches!(verdict, Verdict::Fault(_))) {
                are_comparable.push(found.contains(&Verdict::Healthy));
            }
        }
        if are_comparable.is_empty() {
            let message =
                "no reading lies within a ticket that names a fault; check the dates, --date-order and --timezone";
            return Err(Error::invalid(message).about(&self.file));
        }
        notes.insert(0, describe(&verdicts, margin));
        notes.extend((missed > 0).then(|| format!("Tickets with no readings between their dates: {missed}.")));
        let label = |verdict: &Verdict<'_>| match *verdict {
            Verdict::Fault(fault) => Some(fault.to_owned()),
            Verdict::Healthy => Some(healthy_label.to_owned()),
            Verdict::NearTicket | Verdict::Unclear => None,
        };
        Ok(TicketLabels {
            labels: verdicts.iter().map(|verdicts| verdicts.iter().map(label).collect()).collect(),
            can_compare_units: units.len() > 1
                && 2 * are_comparable.iter().filter(|&&it| it).count() > are_comparable.len(),
            notes,
        })
    }

    /// The tickets of each of `units`, and notes on those that match none.
    fn by_unit(&self, units: &[&str]) -> Result<(Vec<Vec<&Ticket>>, Vec<String>)> {
        let names = self.tickets.iter().map(|ticket| ticket.unit.as_str()).unique().collect_vec();
        if let ([unit], [name]) = (units, &names[..]) {
            let differs = !name.is_empty() && unit_key(name) != unit_key(unit);
            let note =
                differs.then(|| format!("The tickets of `{name}` were taken for those of `{unit}`, the only unit."));
            return Ok((vec![self.tickets.iter().collect()], note.into_iter().collect()));
        }
        if names == [""] {
            return Err(Error::invalid(format!(
                "the readings are of {} units, so a column `unit` is needed",
                units.len()
            )));
        }
        // A unit whose files' names do not tell it apart is named by their folder too.
        let keys = |(index, unit): (usize, &&str)| {
            unit.split('/').chain([*unit]).map(unit_key).unique().map(|key| (key, index)).collect_vec()
        };
        let by_key: HashMap<String, Vec<usize>> = units.iter().enumerate().flat_map(keys).into_group_map();
        let (mut by_unit, mut strangers) = (vec![Vec::new(); units.len()], Vec::new());
        for ticket in &self.tickets {
            let alike = by_key.get(&unit_key(&ticket.unit)).map_or(&[][..], Vec::as_slice);
            match (alike.iter().find(|&&unit| units[unit] == ticket.unit), alike) {
                (Some(&unit), _) | (None, &[unit]) => by_unit[unit].push(ticket),
                (None, []) => strangers.push(ticket.unit.as_str()),
                (None, several) => {
                    let several = quoted(&several.iter().map(|&unit| units[unit]).collect_vec());
                    return Err(Error::invalid(format!("the unit `{}` could be any of {several}", ticket.unit)));
                }
            }
        }
        if strangers.len() == self.tickets.len() {
            let (named, read) = (quoted(&names), quoted(units));
            return Err(Error::invalid(format!(
                "no ticket's unit has readings: the tickets name {named}, and the readings {read}"
            )));
        }
        let without =
            units.iter().zip(&by_unit).filter(|(_, tickets)| tickets.is_empty()).map(|(unit, _)| *unit).collect_vec();
        let lists = [
            ("Units in the tickets that have no readings", strangers.into_iter().unique().collect_vec()),
            ("Units with no ticket, which are taken as healthy throughout", without),
        ];
        let note = |(what, names): (&str, Vec<&str>)| {
            (!names.is_empty()).then(|| format!("{what} ({}): {}.", names.len(), quoted(&names)))
        };
        Ok((by_unit, lists.into_iter().filter_map(note).collect()))
    }
}

/// The first few names, in backticks.
fn quoted(names: &[&str]) -> String {
    const SHOWN: usize = 12;
    let more = (names.len() > SHOWN).then(|| "…".to_owned());
    names.iter().take(SHOWN).map(|name| format!("`{name:.60}`")).chain(more).join(", ")
}

/// What spellings of one unit have in common: `RTU 7`, `rtu-07` and `rtu7` are one.
fn unit_key(name: &str) -> String {
    let is_number = |word: &String| word.starts_with(|letter: char| letter.is_ascii_digit());
    words(&ComposingNormalizerBorrowed::new_nfkc().normalize(name))
        .iter()
        .map(|word| if is_number(word) { format!("<{}>", word.trim_start_matches('0')) } else { word.clone() })
        .join("")
}

/// What one unit's tickets say of each moment.
struct Calendar<'a> {
    tickets: Vec<(Range<Millis>, Verdict<'a>)>,
    margins: Vec<Range<Millis>>,
}

impl<'a> Calendar<'a> {
    fn new(tickets: &[&'a Ticket], readings: Range<Millis>, healthy_label: &str, margin: Option<Millis>) -> Self {
        let verdict = |ticket: &'a Ticket| match ticket.fault.as_deref() {
            Some(label)
                if [&*phrase(healthy_label), "healthy", "no fault", "no fault found"].contains(&&*phrase(label)) =>
            {
                Verdict::Healthy
            }
            Some(fault) => Verdict::Fault(fault),
            None => Verdict::Unclear,
        };
        let tickets = tickets.iter().map(|ticket| (ticket.period.clone(), verdict(ticket))).collect_vec();
        let faulty = || tickets.iter().filter(|(_, verdict)| *verdict != Verdict::Healthy).map(|(period, _)| period);
        let width = |(longest, share): (Millis, f64), free: Millis| {
            margin.unwrap_or(((share * free.max(0) as f64) as Millis).min(longest))
        };
        let with_margins = |&Range { start, end }: &Range<Millis>| {
            let free_since =
                faulty().map(|other| other.end).filter(|&other| other <= start).fold(readings.start, Millis::max);
            let free_until =
                faulty().map(|other| other.start).filter(|&other| other >= end).fold(readings.end, Millis::min);
            start - width(BEFORE, start - free_since)..end.saturating_add(width(AFTER, free_until - end))
        };
        Self { margins: faulty().map(with_margins).collect(), tickets }
    }

    fn verdict(&self, time: Millis) -> Verdict<'a> {
        let mut covering =
            self.tickets.iter().filter(|(period, _)| period.contains(&time)).map(|(_, verdict)| *verdict);
        let agree = |a: Verdict<'_>, b: Verdict<'_>| {
            matches!((a, b), (Verdict::Fault(a), Verdict::Fault(b)) if phrase(a) == phrase(b)) || a == b
        };
        match covering.next() {
            Some(first) if covering.all(|other| agree(first, other)) => first,
            Some(_) => Verdict::Unclear,
            None if self.margins.iter().any(|margin| margin.contains(&time)) => Verdict::NearTicket,
            None => Verdict::Healthy,
        }
    }
}

fn describe(verdicts: &[Vec<Verdict<'_>>], margin: Option<Millis>) -> String {
    let count = |holds: fn(&Verdict<'_>) -> bool| verdicts.iter().flatten().filter(|verdict| holds(verdict)).count();
    let margins = match margin {
        Some(margin) => format!("within {} of a ticket", span(margin)),
        None => "up to 14 days before a ticket or one day after it".to_owned(),
    };
    let mut text = format!(
        "{} rows lie in a ticket with a fault. {} others were taken as healthy, and {} were left out for lying {margins}.",
        count(|it| matches!(it, Verdict::Fault(_))),
        count(|it| *it == Verdict::Healthy),
        count(|it| *it == Verdict::NearTicket),
    );
    if let unclear @ 1.. = count(|it| *it == Verdict::Unclear) {
        text += &format!(" So were {unclear} in a ticket that names no confirmed fault, or in two that disagree.");
    }
    text
}
