//! Rows that a clock which was not set has stamped years away from the others.

use std::ops::RangeInclusive;

use itertools::Itertools;
use subcool_core::{DAY, Millis, now};
use subcool_table::NO_TIME;

use crate::frame::Frame;
use crate::report::Report;
use crate::zone::Zone;

/// Longer than any off-season, and shorter than a year less a few weeks of readings.
const FAR: Millis = 300 * DAY;
/// A wrong clock is noticed within this time.
const LONGEST_RUN: Millis = 7 * DAY;
/// More rows than this after a long silence are a unit that logs again.
const MOST_AT_THE_END: usize = 3;

/// Takes their times from such rows, and notes them.
pub(crate) fn set_aside(frames: &mut [Frame], report: &mut Report) {
    let all = || frames.iter().flat_map(|frame| frame.times.iter().flatten().copied()).filter(|&time| time != NO_TIME);
    let (first, last) = all().fold((Millis::MAX, Millis::MIN), |(first, last), it| (first.min(it), last.max(it)));
    if last.saturating_sub(first) < FAR {
        return;
    }
    let times = all().sorted().collect_vec();
    let runs = times.chunk_by(|before, after| after - before < FAR).collect_vec();
    let Some(main) = runs.iter().max_by_key(|run| run.len()) else { return };
    let tomorrow = now() + DAY;
    for run in runs.iter().filter(|run| run.len() < main.len() && run[run.len() - 1] - run[0] <= LONGEST_RUN) {
        let period = run[0]..=run[run.len() - 1];
        let is_stray = run[0] < main[0]
            || run.iter().dedup().count() <= MOST_AT_THE_END
            || (main[0] < tomorrow && tomorrow < run[0])
            || frames.iter().any(|frame| interrupts(frame, &period));
        if is_stray {
            take_out(frames, &period, report);
        }
    }
}

/// Whether the file goes back to its own time after the rows of `period`.
fn interrupts(frame: &Frame, period: &RangeInclusive<Millis>) -> bool {
    let inside = frame.times.iter().flatten().filter(|&&time| time != NO_TIME).map(|time| period.contains(time));
    inside.dedup().tuple_windows().any(|(before, run, after)| run && !before && !after)
}

fn take_out(frames: &mut [Frame], period: &RangeInclusive<Millis>, report: &mut Report) {
    let (mut count, mut first) = (0_usize, None);
    for frame in frames {
        for (row, time) in frame.times.iter_mut().flatten().enumerate().filter(|(_, time)| period.contains(&**time)) {
            first.get_or_insert_with(|| format!("line {} of {}", frame.lines.get(frame.origins[row]), frame.file));
            (*time, count) = (NO_TIME, count + 1);
        }
    }
    let days = [period.start(), period.end()].map(|&time| Zone::default().format(time, "%F"));
    report.stray_rows += count;
    report.notes.push(format!(
        "set aside {count} row{} stamped {}, years from the others, first on {}",
        if count == 1 { "" } else { "s" },
        days.iter().dedup().join(" to "),
        first.unwrap_or_default()
    ));
}
