//! A cohort of units, taken through the calendar one day at a time.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use subcool_table::Table;

use crate::class::Class;
use crate::examples::Examples;
use crate::judging::Context;
use crate::siblings::{self, Member};
use crate::unit::{Unit, Viewed};
use crate::{Finding, Settings, UnitDay, Verdict, detail};

/// Stands before a stored state. Raise its number with any change to what the state holds or means.
const STATE_VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+5");

/// All that has been learnt and found of a cohort. The same days in the same order always give the same.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Watch {
    classes: Vec<Class>,
    units: BTreeMap<String, Unit>,
    examples: Examples,
}

impl Watch {
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_vec(&(STATE_VERSION, self)).expect("the state has no type that cannot be written")
    }

    /// `None` for another release's state. It is only a cache, so judge the history again.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (version, rest) = postcard::take_from_bytes::<&str>(bytes).ok()?;
        (version == STATE_VERSION).then(|| postcard::from_bytes(rest).ok())?
    }

    /// Judges one calendar day, which must follow those before, for the `units` that have it.
    pub fn advance(&mut self, units: &[UnitDay], settings: &Settings) -> Vec<Verdict> {
        self.judge(units, settings, false).into_iter().map(|(verdict, _)| verdict).collect()
    }

    /// As [`advance`](Self::advance), with a table of each unit's samples for [`by_row`](crate::by_row).
    pub fn advance_in_detail(&mut self, units: &[UnitDay], settings: &Settings) -> Vec<(Verdict, Table)> {
        self.judge(units, settings, true)
    }

    /// Those that have ended and those that are open, in the order in which they were raised.
    pub fn findings(&self, unit: &str) -> Vec<Finding> {
        self.units.get(unit).map(Unit::findings).unwrap_or_default()
    }

    /// What was assumed of the unit, and what has changed without being a fault, in sentences.
    pub fn remarks(&self, unit: &str) -> Vec<String> {
        self.units.get(unit).map(Unit::remarks).unwrap_or_default()
    }

    fn judge(&mut self, days: &[UnitDay], settings: &Settings, in_detail: bool) -> Vec<(Verdict, Table)> {
        let take =
            |day: &UnitDay| self.units.remove_entry(day.name).unwrap_or_else(|| (day.name.to_owned(), Unit::default()));
        let mut units: Vec<_> = days.iter().map(take).collect();
        let mut viewed: Vec<Viewed> = Vec::with_capacity(days.len());
        for ((_, unit), day) in units.iter_mut().zip(days) {
            unit.heed(day, &self.classes, &mut self.examples);
            viewed.push(unit.view(day, &mut self.classes, settings));
        }

        let mut members: Vec<Vec<Member>> = vec![Vec::new(); self.classes.len()];
        let mut places = Vec::new();
        for ((_, unit), viewed) in units.iter().zip(&viewed) {
            for member in unit.members(viewed) {
                places.push((member.channel.class, members[member.channel.class].len()));
                members[member.channel.class].push(member);
            }
        }
        let compare = |&(class, place): &(usize, usize)| {
            let (before, after) = members[class].split_at(place);
            siblings::compare(&self.classes[class], after[0], after[1..].iter().chain(before).copied())
        };
        let mut compared = places.iter().map(compare).collect::<Vec<_>>().into_iter();

        let context = Context { classes: &self.classes, settings, examples: &self.examples };
        let judge = |((_, unit), viewed): (&mut (String, Unit), &Viewed)| {
            let judged = unit.judge(viewed, compared.by_ref().take(viewed.views.len()), &context);
            let table = if in_detail { detail::hourly(viewed, &judged) } else { Table::default() };
            (detail::verdict(viewed, &judged), table)
        };
        let verdicts = units.iter_mut().zip(&viewed).map(judge).collect();
        self.units.extend(units);
        verdicts
    }
}
