//! Rows from a logger whose clock was wrong. Taken in, they would become the start or the end of a unit's history.

use std::ops::RangeInclusive;

use subcool_core::{DAY, Millis, by_day, date};
use subcool_table::Table;

use crate::period::times;

/// Longer than any season for which a unit stands still.
const FAR: Millis = 300 * DAY;
/// A clock that is only in the wrong zone is less than this ahead.
const AHEAD: Millis = 2 * DAY;
/// This many days of readings are a stretch of history in their own right.
const LASTING_DAYS: usize = 7;

/// Days with no long gap between them.
struct Run {
    first: Millis,
    last: Millis,
    days: usize,
}

/// The rows that belong to a unit whose history so far spans `known`, and a note on the others.
pub(crate) fn set_aside(rows: Table, known: Option<RangeInclusive<Millis>>, now: Millis) -> (Table, Option<String>) {
    let all = times(&rows);
    let Some(kept) = believable(all, known, now) else { return (rows, None) };
    let (from, to) = (all.partition_point(|time| time < kept.start()), all.partition_point(|time| time <= kept.end()));
    let strays = all[..from].iter().chain(&all[to..]);
    let note = strays.clone().next().map(|&first| {
        let (count, date) = (strays.count(), date(first));
        format!("set aside {count} rows stamped far from its other readings, the first on {date}; check the clock")
    });
    (rows.slice(from..to), note)
}

fn believable(times: &[Millis], known: Option<RangeInclusive<Millis>>, now: Millis) -> Option<RangeInclusive<Millis>> {
    let days = by_day(times).map(|(_, rows)| Run { first: times[rows.start], last: times[rows.end - 1], days: 1 });
    let mut days: Vec<_> = days.collect();
    days.extend(known.map(|known| Run { first: *known.start(), last: *known.end(), days: usize::MAX }));
    days.sort_by_key(|run| run.first);
    let mut runs: Vec<Run> = Vec::new();
    for next in days {
        let longest_gap = |run: &Run| if run.last <= now + AHEAD && next.first > now + AHEAD { AHEAD } else { FAR };
        match runs.last_mut().filter(|run| next.first - run.last <= longest_gap(run)) {
            Some(run) => (run.last, run.days) = (run.last.max(next.last), run.days.saturating_add(next.days)),
            None => runs.push(next),
        }
    }
    let main = runs.iter().max_by_key(|run| (run.days, run.first <= now))?;
    let is_believable = |run: &&Run| match run.first > now + AHEAD {
        true => run.days >= LASTING_DAYS && run.first - main.last <= FAR,
        // A unit that is back after a year has readings of today.
        false => run.days >= LASTING_DAYS || run.last >= now - LASTING_DAYS as Millis * DAY,
    };
    let kept = runs.iter().filter(is_believable).chain([main]);
    Some(kept.clone().map(|run| run.first).min()?..=kept.map(|run| run.last).max()?)
}

#[cfg(test)]
mod tests {
    use subcool_table::Column;

    use super::*;

    #[test]
    fn a_few_days_far_from_the_rest_are_set_aside() {
        const NOW: Millis = 5000;
        let week = |first: Millis| (first..first + 7).collect::<Vec<_>>();
        for (known, days, kept) in [
            (None, vec![10, 11, 3000, 3001, 3002, 4000], vec![3000, 3001, 3002]),
            (Some((3000, 3020)), vec![10, 11], vec![]),
            (Some((3000, 3020)), vec![3021, 4000], vec![3021]),
            (Some((3000, 3020)), vec![2990, 3170], vec![2990, 3170]),
            (Some((3000, 3020)), week(4000), week(4000)),
            (Some((3000, 3020)), vec![4999], vec![4999]),
            (Some((4900, 4998)), vec![4999, 5030], vec![4999]),
            (Some((4900, 4998)), week(6000), vec![]),
            // Simulated readings may run on into the future.
            (Some((4900, 5001)), vec![5002, 5003, 5010], vec![5002, 5003, 5010]),
        ] {
            let rows = Table::new(vec![Column::time(days.iter().map(|day| day * DAY).collect::<Vec<_>>())]).unwrap();
            let (rows, note) = set_aside(rows, known.map(|(first, last)| first * DAY..=last * DAY), NOW * DAY);
            assert_eq!(times(&rows).iter().map(|time| time / DAY).collect::<Vec<_>>(), kept, "{days:?}");
            assert_eq!(note.is_some(), kept != days);
        }
    }
}
