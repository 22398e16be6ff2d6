//! Stretches with no readings.

use std::cmp::Reverse;

use serde::Serialize;
use subcool_core::{MINUTE, Millis};

/// No readings for this long, and for several of the usual intervals, make a gap.
const SHORTEST_GAP: Millis = 15 * MINUTE;
const LISTED_GAPS: usize = 5;

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Gaps {
    /// The longest ones, in order of time.
    gaps: Vec<Gap>,
    gap_count: usize,
    #[serde(skip)]
    last_time: Option<Millis>,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Gap {
    start: Millis,
    end: Millis,
}

impl Gaps {
    /// Notes that readings came `interval` apart from `first` to `last`, after all those noted before.
    pub(super) fn note(&mut self, first: Millis, last: Millis, interval: Millis) {
        let before = self.last_time.replace(last);
        let Some(start) = before.filter(|before| first - before > SHORTEST_GAP.max(5 * interval)) else { return };
        self.gap_count += 1;
        self.gaps.push(Gap { start, end: first });
        self.gaps.sort_by_key(|gap| Reverse(gap.end - gap.start));
        self.gaps.truncate(LISTED_GAPS);
        self.gaps.sort_by_key(|gap| gap.start);
    }
}
