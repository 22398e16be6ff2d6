//! Finds the gaps in a series, and how much time each row stands for.

use subcool_core::{DAY, Error, Millis, Result};
use subcool_proto::ClockMemory;
use subcool_table::Table;

use crate::statistics::median;
use crate::tuning::{GAP_STEPS, SHORTEST_GAP, SLOWEST_PACE};

/// About ten thousand years either side of 1970, which keeps sums of times from overflowing.
pub(crate) const MAX_TIME: Millis = 10_000 * 365 * DAY;

/// Where one row stands in its series.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tick {
    pub time: Millis,
    /// The time since the row before or, after a gap, one usual step.
    pub observed: Millis,
    /// Also true of a series' first row.
    pub after_gap: bool,
}

/// The times of `table`, if it has any, once they are known to be in order.
pub(crate) fn checked_times(table: &Table) -> Result<Option<&[Millis]>> {
    let Some(times) = table.time() else { return Ok(None) };
    let refuse = |problem| Err(Error::invalid(problem).on_field("rows"));
    if let Some(row) = times.iter().position(|time| !(-MAX_TIME..=MAX_TIME).contains(time)) {
        return refuse(format!("the time of row {} is empty or impossible", row + 1));
    }
    match times.windows(2).position(|pair| pair[1] < pair[0]) {
        Some(row) => refuse(format!("row {} is earlier than the row before; sort the rows by time", row + 2)),
        None => Ok(Some(times)),
    }
}

/// The usual time between rows.
pub(crate) fn usual_interval(times: &[Millis]) -> Option<Millis> {
    let steps = times.windows(2).map(|pair| (pair[1] - pair[0]) as f64);
    median(steps.filter(|&step| step > 0.0)).map(|step| step as Millis)
}

pub(crate) fn ticks(times: &[Millis], interval: Millis, memory: &mut ClockMemory) -> Vec<Tick> {
    let tick = |&time: &Millis| {
        let pace = interval.max(memory.last_step.min(memory.earlier_step).min(SLOWEST_PACE));
        let step = memory.last_time.replace(time).map(|last| time.saturating_sub(last).max(0));
        (memory.earlier_step, memory.last_step) = (memory.last_step, step.unwrap_or(0));
        match step.filter(|&step| step <= (GAP_STEPS * pace).max(SHORTEST_GAP)) {
            Some(observed) => Tick { time, observed, after_gap: false },
            None => Tick { time, observed: pace, after_gap: true },
        }
    };
    times.iter().map(tick).collect()
}

#[cfg(test)]
mod tests {
    use subcool_core::MINUTE;

    use super::*;

    fn minutes_observed(minutes: &[Millis]) -> Vec<Millis> {
        let times: Vec<_> = minutes.iter().map(|minute| minute * MINUTE).collect();
        ticks(&times, MINUTE, &mut ClockMemory::default()).iter().map(|tick| tick.observed / MINUTE).collect()
    }

    #[test]
    fn a_gap_is_not_observed_time() {
        assert_eq!(minutes_observed(&[0, 1, 3, 363, 364]), [1, 1, 2, 1, 1]);
    }

    #[test]
    fn a_slower_logger_sets_a_new_pace() {
        assert_eq!(minutes_observed(&[0, 15, 30, 45, 60, 400]), [1, 1, 1, 15, 15, 15]);
    }
}
