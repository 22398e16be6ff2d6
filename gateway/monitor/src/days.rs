//! Works new rows into a unit's days, so that it does not matter how they were cut, or when and how often they came.

use std::collections::BTreeMap;

use itertools::{EitherOrBoth, Itertools};
use prost::Message;
use subcool_condition::{Day, Trend, Verdict, can_follow, summarise};
use subcool_core::{Millis, Result, State, by_day};
use subcool_numerics::count;
use subcool_table::{Column, Table};

use crate::fingerprint::rows_fingerprint;
use crate::period::{times, within};
use crate::record::stored::Entry;

/// What is stored of the days that new rows touch.
#[derive(Debug, Default)]
pub(crate) struct Known {
    pub entries: BTreeMap<Millis, Entry>,
    /// The rows of those that have room for more, where they are still kept.
    pub partial_days: BTreeMap<Millis, Table>,
    pub last_row: Option<Millis>,
}

#[derive(Debug, Default)]
pub(crate) struct Merged {
    /// The days that are new or different, rising. Nothing has judged them yet.
    pub entries: Vec<Entry>,
    /// The rows of those that have room for more.
    pub partial_days: Vec<(Millis, Table)>,
    pub new_rows: usize,
    /// The first day that has changed before the last row that was known.
    pub late_from: Option<Millis>,
    /// The days whose new rows may belong beside rows that are no longer at hand.
    pub unmerged: Vec<Millis>,
    pub has_roles: bool,
    pub dropped_readings: BTreeMap<String, u64>,
}

/// With `is_fresh`, rows that cover a day take its place even if they have fewer points.
pub(crate) fn merge(rows: &Table, known: &Known, is_fresh: bool) -> Result<Merged> {
    let mut merged = Merged::default();
    for (start, positions) in by_day(times(rows)) {
        let (mut rows, stored) = (rows.slice(positions), known.entries.get(&start));
        let covers = stored.is_none_or(|stored| rows.rows() >= stored.rows as usize);
        let has_all_of = |kept: &Table| times(kept).iter().all(|time| times(&rows).binary_search(time).is_ok());
        if let Some(kept) = known.partial_days.get(&start).filter(|kept| !(is_fresh && has_all_of(kept))) {
            rows = unite(kept, &rows)?;
        }
        let (readings, fingerprint) = (count_readings(&rows), rows_fingerprint(&rows));
        if stored.is_some_and(|stored| stored.fingerprint == fingerprint) && !(is_fresh && covers) {
            continue;
        }
        let before = stored.map(Entry::decode_day).transpose()?;
        if let Some((stored, before)) = stored.zip(before.as_ref()).filter(|_| !(is_fresh && covers)) {
            let is_lost =
                |trend: &Trend| trend.means.iter().any(|it| !it.is_nan()) && rows.column(&trend.name).is_none();
            // An overlap, or a file that was caught half copied. Or else another point's file, or a missing piece.
            let loses_a_point = before.trends.iter().any(is_lost);
            if loses_a_point || readings < stored.readings {
                let lacks_a_point =
                    covers && (loses_a_point || readings + u64::from(stored.rows) / 2 <= stored.readings);
                merged.unmerged.extend((lacks_a_point || !stored.is_whole).then_some(start));
                continue;
            }
        }
        let Some(day) = summarise(&rows)?.pop() else { continue };
        let unchanged = stored.filter(|it| rows_fingerprint(&within(&rows, start..it.last_time + 1)) == it.fingerprint);
        let added = &times(&rows)[unchanged.map_or(0, |it| rows.rows().min(it.rows as usize))..];
        merged.new_rows += if is_fresh { rows.rows() } else { added.len() };
        if added.first().is_some_and(|&first| Some(first) <= known.last_row) {
            merged.late_from.get_or_insert(start);
        }
        merged.count(&day, before.as_ref());
        merged.entries.push(Entry { readings, fingerprint, ..entry(&day) });
        merged.partial_days.extend((!day.is_whole()).then_some((start, rows)));
    }
    Ok(merged)
}

impl Merged {
    fn count(&mut self, day: &Day, before: Option<&Day>) {
        self.has_roles = self.has_roles || can_follow(day);
        for trend in day.trends.iter().filter(|trend| trend.dropped > 0) {
            let before = before.and_then(|day| day.trends.iter().find(|it| it.name == trend.name));
            let more = trend.dropped.saturating_sub(before.map_or(0, |it| it.dropped));
            *self.dropped_readings.entry(trend.name.clone()).or_default() += u64::from(more);
        }
    }
}

fn entry(day: &Day) -> Entry {
    let mut seconds = day.seconds.clone();
    if seconds.len() > State::Learning as usize {
        seconds[State::Learning as usize] += std::mem::take(&mut seconds[State::Normal as usize]);
    }
    Entry {
        start: day.start,
        last_time: day.last_time,
        rows: day.rows,
        is_whole: day.is_whole(),
        day: day.encode_to_vec().into(),
        verdict: bare_verdict(seconds).encode_to_vec().into(),
        ..Default::default()
    }
}

/// The verdict on a day that the watch has not judged.
pub(crate) fn bare_verdict(seconds: Vec<f32>) -> Verdict {
    Verdict { seconds, belief_fault: f32::NAN, ..Default::default() }
}

fn count_readings(rows: &Table) -> u64 {
    rows.sensors().map(|(_, values)| count(values, |value| !value.is_nan()) as u64).sum()
}

/// The times and the sensors of both tables, which are in time order. Where both have a reading, `later`'s holds.
pub(crate) fn unite(earlier: &Table, later: &Table) -> Result<Table> {
    if earlier.rows() == 0 || later.rows() == 0 {
        return Ok(if later.rows() == 0 { earlier } else { later }.clone());
    }
    // Nearly always, one night's file takes up where the last one left off.
    if times(earlier).last() < times(later).first()
        && let Ok(rows) = Table::concat(&[earlier.clone(), later.clone()])
    {
        return Ok(rows.with_equipment(later.equipment()));
    }
    let [old, new] = [earlier, later].map(|table| times(table).iter().copied().enumerate());
    let rows = old.merge_join_by(new, |a, b| a.1.cmp(&b.1)).collect_vec();
    let time = Column::time(rows.iter().map(|row| row.into_left().1).collect_vec());
    let unite = |column: &Column| {
        let [old, new] = [earlier, later].map(|table| table.numbers(&column.name).map_or(&[][..], |values| values));
        let at = |values: &[f64], row: usize| values.get(row).copied().unwrap_or(f64::NAN);
        let reading = |row: &EitherOrBoth<(usize, Millis)>| match *row {
            EitherOrBoth::Right((row, _)) => at(new, row),
            EitherOrBoth::Both(_, (row, _)) if !at(new, row).is_nan() => at(new, row),
            EitherOrBoth::Left((row, _)) | EitherOrBoth::Both((row, _), _) => at(old, row),
        };
        Column::numbers(&column.name, rows.iter().map(reading).collect_vec()).with_unit(&column.unit)
    };
    let sensors = earlier.sensors().chain(later.sensors()).map(|(column, _)| column).unique_by(|column| &column.name);
    Ok(Table::new([time].into_iter().chain(sensors.map(unite)).collect())?.with_equipment(later.equipment()))
}
