//! The hour that comes twice when daylight saving ends.

use std::collections::HashMap;

use itertools::Itertools;
use subcool_core::{DAY, Millis};
use subcool_table::NO_TIME;

/// Moves the rows of a repeated hour's second pass on. Each is given as (row, wall-clock time, how far to move).
pub(super) fn place(
    times: &mut [Millis],
    mut rows: Vec<(usize, Millis, Millis)>,
    source: impl Fn(usize) -> (u32, u32),
) {
    if rows.is_empty() {
        return;
    }
    let steps = times.iter().filter(|&&time| time != NO_TIME).tuple_windows().map(|(a, b)| b.cmp(a) as i64);
    if steps.sum::<i64>() < 0 {
        rows.reverse();
    }
    for hour in rows.into_iter().into_group_map_by(|&(row, wall, _)| (source(row), wall / DAY)).into_values() {
        let walls = hour.iter().map(|&(_, wall, _)| wall).collect_vec();
        for ((row, _, shift), is_second) in hour.into_iter().zip(second_pass(&walls)) {
            times[row] += if is_second { shift } else { 0 };
        }
    }
}

/// Says of each of one point's wall-clock times in a repeated hour whether it is from the second pass.
///
/// The times come oldest row first.
fn second_pass(walls: &[Millis]) -> Vec<bool> {
    let steps_back = (1..walls.len()).filter(|&row| walls[row] < walls[row - 1]);
    if let Ok(turn) = steps_back.exactly_one() {
        return (0..walls.len()).map(|row| row >= turn).collect();
    }
    // Hourly or sorted rows never step back, so the later half of each time's rows is taken as the second pass.
    let (totals, mut seen) = (walls.iter().counts(), HashMap::new());
    let is_later = |wall| {
        let seen = seen.entry(wall).or_insert(0);
        *seen += 1;
        *seen > totals[wall].div_ceil(2)
    };
    walls.iter().map(is_later).collect()
}
