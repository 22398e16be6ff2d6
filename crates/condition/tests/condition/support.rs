use std::collections::BTreeMap;

use subcool_condition::{Day, Finding, Notes, Settings, UnitDay, Verdict, Watch, summarise};
use subcool_core::{DAY, MINUTE, Millis, State};
use subcool_hvac::EquipmentKind;
use subcool_simulator::{Defect, Fault, START, Unit, Variant};
use subcool_table::{Column, Table};

pub(crate) fn day(number: Millis) -> Millis {
    START + number * DAY
}

/// A healthy unit with ordinary wear, logged every five minutes.
pub(crate) fn unit(kind: EquipmentKind, variant: Variant, days: Millis) -> Unit {
    Unit {
        length: days * DAY,
        interval: 5 * MINUTE,
        step: 5 * MINUTE / 2,
        wears: true,
        ..Unit::of_variant(kind, variant, 1)
    }
}

pub(crate) fn chiller(days: Millis, faults: &[(Defect, Millis)]) -> Table {
    with_faults(unit(EquipmentKind::Chiller, Variant::Plain, days), faults)
}

/// `faults` begin at the start of their days.
pub(crate) fn with_faults(unit: Unit, faults: &[(Defect, Millis)]) -> Table {
    Unit { faults: faults.iter().map(|&(defect, onset)| Fault::new(defect, day(onset))).collect(), ..unit }
        .simulate()
        .unwrap()
}

pub(crate) fn without(table: &Table, sensors: &[&str]) -> Table {
    table.select(|column| !sensors.contains(&column.name.as_str()))
}

/// `table` with each reading of `sensor`, or 0 if it has none, replaced by `change(days since the start, reading)`.
pub(crate) fn edited(table: &Table, sensor: &str, change: impl Fn(f64, f64) -> f64) -> Table {
    let reading = |row: usize| table.numbers(sensor).map_or(0.0, |readings| readings[row]);
    let times = table.time().unwrap().iter().enumerate();
    let values: Vec<_> = times.map(|(row, time)| change((time - START) as f64 / DAY as f64, reading(row))).collect();
    without(table, &[sensor]).with_columns([Column::numbers(sensor, values)]).unwrap()
}

#[derive(Debug, Default)]
pub(crate) struct Followed {
    pub findings: Vec<Finding>,
    pub remarks: Vec<String>,
    pub verdicts: Vec<Verdict>,
}

pub(crate) fn follow(table: &Table) -> Followed {
    follow_with(table, Notes::default())
}

pub(crate) fn follow_with(table: &Table, notes: Notes) -> Followed {
    follow_together(&[(table.clone(), notes)]).remove(0)
}

pub(crate) fn follow_together(units: &[(Table, Notes)]) -> Vec<Followed> {
    follow_cohort(units, &Settings::new(None, "").unwrap(), |_, _| {})
}

/// `between` may change the watch after each day.
pub(crate) fn follow_cohort(
    units: &[(Table, Notes)],
    settings: &Settings,
    mut between: impl FnMut(usize, &mut Watch),
) -> Vec<Followed> {
    let names: Vec<_> = (0..units.len()).map(|number| format!("unit {number:02}")).collect();
    let mut calendar: BTreeMap<Millis, Vec<(usize, Day)>> = BTreeMap::new();
    for (number, (table, _)) in units.iter().enumerate() {
        summarise(table)
            .unwrap()
            .into_iter()
            .for_each(|day| calendar.entry(day.start).or_default().push((number, day)));
    }
    let (mut watch, mut followed) = (Watch::default(), Vec::from_iter(units.iter().map(|_| Followed::default())));
    for (count, days) in calendar.values().enumerate() {
        let today: Vec<_> =
            days.iter().map(|(number, day)| UnitDay { name: &names[*number], day, notes: &units[*number].1 }).collect();
        days.iter()
            .zip(watch.advance(&today, settings))
            .for_each(|((number, _), verdict)| followed[*number].verdicts.push(verdict));
        between(count, &mut watch);
    }
    for (followed, name) in followed.iter_mut().zip(&names) {
        (followed.findings, followed.remarks) = (watch.findings(name), watch.remarks(name));
    }
    followed
}

impl Followed {
    /// Each finding as `fault`, then its circuit or point, then `ended` if it has.
    pub(crate) fn names(&self) -> Vec<String> {
        let words = |it: &Finding| {
            let place = if it.point.is_empty() { &it.circuit } else { &it.point };
            let words = [it.fault.as_str(), place, if it.end.is_some() { "ended" } else { "" }];
            words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
        };
        self.findings.iter().map(words).collect()
    }

    #[track_caller]
    pub(crate) fn assert_names(&self, names: &[&str]) {
        assert_eq!(self.names(), names, "{:#?}", self.findings);
    }

    /// The hours in `state` from the day `first` on.
    pub(crate) fn hours(&self, state: State, first: usize) -> f64 {
        self.verdicts[first..].iter().map(|verdict| f64::from(verdict.seconds[state as usize]) / 3600.0).sum()
    }
}
