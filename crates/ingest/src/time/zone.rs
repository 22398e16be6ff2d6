//! Zone abbreviations and daylight saving.

use std::collections::HashMap;

use chrono::{DateTime, LocalResult, Offset, TimeZone};
use chrono_tz::{OffsetName, TZ_VARIANTS, Tz};
use itertools::Itertools;
use subcool_core::{DAY, Error, Millis, Result, SECOND};

/// The offsets from UTC that a wall-clock time can have.
#[derive(Clone, Copy)]
pub(super) enum Offsets {
    One(Millis),
    /// The clocks went back, so the time came twice: first with one offset, then with the other.
    Two(Millis, Millis),
    /// The clocks went forward past this time.
    Skipped,
}

pub(super) fn offsets(zone: Tz, wall: Millis) -> Offsets {
    let local = DateTime::from_timestamp_millis(wall).unwrap_or_default().naive_utc();
    match zone.offset_from_local_datetime(&local) {
        LocalResult::Single(offset) => Offsets::One(east(offset)),
        LocalResult::Ambiguous(first, second) => Offsets::Two(east(first), east(second)),
        LocalResult::None => Offsets::Skipped,
    }
}

fn east(offset: impl Offset) -> Millis {
    Millis::from(offset.fix().local_minus_utc()) * SECOND
}

/// The offset that an abbreviation stands for around the time `near`, or `None` to leave it to `zone`.
pub(super) fn offset_of_name(name: &str, zone: Option<Tz>, near: Millis) -> Result<Option<Millis>> {
    let meanings = |zone: Tz| {
        [0, 91, 182, 273].into_iter().filter_map(move |days| {
            let offset =
                zone.offset_from_utc_datetime(&DateTime::from_timestamp_millis(near - days * DAY)?.naive_utc());
            (offset.abbreviation() == Some(name)).then(|| east(offset))
        })
    };
    if let Some(offset) = zone.and_then(|zone| meanings(zone).next()) {
        return Ok(Some(offset));
    }
    match (TZ_VARIANTS.into_iter().flat_map(meanings).unique().collect_vec().as_slice(), zone) {
        ([offset], _) => Ok(Some(*offset)),
        ([], Some(_)) => Ok(None),
        ([], None) => Err(Error::invalid(format!("the zone `{name}` is not known; give --timezone"))),
        (_, Some(zone)) => {
            Err(Error::invalid(format!("the times are in {name}, which --timezone {zone} does not use")))
        }
        (_, None) => Err(Error::invalid(format!(
            "the zone `{name}` means different things in different countries; give --timezone, such as America/Chicago"
        ))),
    }
}

/// Says of each of one point's wall-clock times in a repeated hour whether it is from the second pass.
///
/// The times come oldest row first.
pub(super) fn second_pass(walls: &[Millis]) -> Vec<bool> {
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
