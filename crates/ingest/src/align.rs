//! One rising time axis for all of a unit's rows.

use itertools::Itertools;
use subcool_core::{Error, Millis, Result, SECOND};
use subcool_table::{NO_TIME, Table};

use crate::report::Report;
use crate::sensor::FAILED;

/// Conflicts are common if at least this many times, and this share of all times, have them.
const COMMON_CONFLICTS: (usize, f64) = (3, 0.05);

/// No logger takes longer to go round its points.
const LONGEST_POLL: Millis = 900 * SECOND;

pub(crate) struct Axis {
    /// Rising and unique.
    pub times: Vec<Millis>,
    /// Where each row of each frame goes, or `Table::NO_ROW`.
    pub places: Vec<Vec<usize>>,
    /// Whether the frames, one after another, are the axis as they stand.
    is_unchanged: bool,
    /// The times at which a sensor has two different readings.
    conflicts: Vec<usize>,
}

impl Axis {
    pub(crate) fn new(frames: Vec<Vec<Millis>>) -> Self {
        let mut times = frames.concat();
        if times.first() != Some(&NO_TIME) && times.is_sorted_by(|a, b| a < b) {
            let mut rows = 0..;
            let places = frames.iter().map(|frame| rows.by_ref().take(frame.len()).collect()).collect();
            return Self { times, places, is_unchanged: true, conflicts: Vec::new() };
        }
        times.retain(|&time| time != NO_TIME);
        // The stable sort is quick on runs that are in order already.
        times.sort();
        times.dedup();
        let places = frames.iter().map(|frame| places(frame, &times)).collect();
        Self { times, places, is_unchanged: false, conflicts: Vec::new() }
    }

    /// Puts one sensor's readings, given with the index of their frame, on the axis.
    ///
    /// Different readings at one time are all dropped, so that the order of the rows makes no difference.
    pub(crate) fn place(&mut self, mut parts: Vec<(usize, Vec<f64>)>) -> Vec<f64> {
        if self.is_unchanged && parts.iter().map(|(frame, _)| *frame).eq(0..self.places.len()) {
            let mut parts = parts.drain(..).map(|(_, readings)| readings);
            let mut placed = parts.next().unwrap_or_default();
            placed.reserve_exact(self.times.len().saturating_sub(placed.len()));
            parts.for_each(|readings| placed.extend(readings));
            return placed;
        }
        let (mut placed, mut conflicts) = (vec![f64::NAN; self.times.len()], Vec::new());
        for (frame, readings) in parts {
            for (&place, reading) in self.places[frame].iter().zip(readings).filter(|(_, reading)| !reading.is_nan()) {
                match placed.get_mut(place) {
                    Some(cell) if !cell.is_finite() => *cell = reading,
                    Some(cell) if reading.is_finite() && !is_same(*cell, reading) => conflicts.push(place),
                    _ => {}
                }
            }
        }
        conflicts.iter().for_each(|&place| placed[place] = FAILED);
        self.conflicts.append(&mut conflicts);
        placed
    }

    /// Counts the conflicts, and fails where they are so common that the times must be wrong.
    pub(crate) fn settle_conflicts(&mut self, report: &mut Report) -> Result<()> {
        let conflicts = self.conflicts.drain(..).sorted_unstable().dedup().collect_vec();
        report.conflicting_times = conflicts.len();
        let (count, share) = COMMON_CONFLICTS;
        if conflicts.len() < count || (conflicts.len() as f64) < share * self.times.len() as f64 {
            return Ok(());
        }
        let first = chrono::DateTime::from_timestamp_millis(self.times[conflicts[0]]).unwrap_or_default();
        Err(Error::invalid(format!(
            "{} of {} times repeat with different readings, first at {first}; give --interval if the times are rounded, \
             --timezone if clocks went back, --unit-column if the rows are of several units, or --point-column if \
             they are of several points",
            conflicts.len(),
            self.times.len()
        )))
    }

    /// Gives one row to the readings of each poll, since loggers stamp points one after another.
    ///
    /// A poll ends when a point comes again, or after a quarter of the time in which the quickest points do.
    pub(crate) fn join_polls(&mut self, sensors: &mut [Vec<f64>]) {
        let usual_gap = |readings: &Vec<f64>| {
            let times = self.times.iter().zip(readings).filter(|(_, it)| !it.is_nan()).map(|(time, _)| time);
            let mut gaps = times.tuple_windows().map(|(before, after)| after - before).collect_vec();
            let middle = gaps.len() / 2;
            (gaps.len() > 1).then(|| *gaps.select_nth_unstable(middle).1)
        };
        let tolerance = sensors.iter().filter_map(usual_gap).min().map_or(SECOND, |gap| (gap / 4).min(LONGEST_POLL));
        let (mut starts, mut first_row) = (Vec::<Millis>::new(), 0);
        let mut last_rows = vec![None; sensors.len()];
        let place = |(row, &time): (usize, &Millis)| {
            let mut comes_again = false;
            for (last_row, _) in last_rows.iter_mut().zip(&*sensors).filter(|(_, readings)| !readings[row].is_nan()) {
                comes_again |= last_row.replace(row) >= Some(first_row);
            }
            if row == 0 || comes_again || time - self.times[first_row] > tolerance {
                // Which point comes first in a poll changes its time by milliseconds, which would blur the interval.
                let rounded = if tolerance >= SECOND { (time + SECOND / 2).div_euclid(SECOND) * SECOND } else { time };
                starts.push(starts.last().map_or(rounded, |last| rounded.max(last + 1)));
                first_row = row;
            }
            starts.len() - 1
        };
        let moved = self.times.iter().enumerate().map(place).collect_vec();
        if starts.len() == self.times.len() {
            return;
        }
        for readings in sensors {
            let mut joined = vec![f64::NAN; starts.len()];
            moved.iter().zip(&*readings).filter(|(_, it)| !it.is_nan()).for_each(|(&place, &it)| joined[place] = it);
            *readings = joined;
        }
        self.places.iter_mut().flatten().for_each(|place| *place = moved.get(*place).copied().unwrap_or(Table::NO_ROW));
        self.times = starts;
    }
}

fn places(times: &[Millis], axis: &[Millis]) -> Vec<usize> {
    let mut last = Table::NO_ROW;
    let place = |time: &Millis| {
        let next = last.wrapping_add(1);
        last = if axis.get(next) == Some(time) { next } else { axis.binary_search(time).unwrap_or(Table::NO_ROW) };
        last
    };
    times.iter().map(place).collect()
}

/// Overlapping files may round one reading differently in its last digits.
fn is_same(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-6 * a.abs().max(b.abs())
}

/// Splits rows into runs wherever time starts again. `None` if the runs would be too short to be series.
pub(crate) fn runs(times: &[Millis]) -> Option<Vec<Vec<usize>>> {
    const SHORTEST_MEAN_RUN: usize = 4;
    let readable = || times.iter().enumerate().filter(|(_, time)| **time != NO_TIME);
    if readable().map(|(_, time)| time).sorted().tuple_windows().all(|(a, b)| a != b) {
        return Some(vec![(0..times.len()).collect()]);
    }
    let steps = || readable().tuple_windows().map(|((_, before), (row, time))| (row, time.cmp(before) as i64));
    let direction = if steps().map(|(_, step)| step).sum::<i64>() < 0 { -1 } else { 1 };
    let starts = steps().filter(|&(_, step)| step != direction).map(|(row, _)| row);
    let bounds = [0].into_iter().chain(starts).chain([times.len()]);
    let runs = bounds.tuple_windows().map(|(start, end)| (start..end).collect()).collect_vec();
    (runs.len() * SHORTEST_MEAN_RUN <= times.len()).then_some(runs)
}
