//! Points logged at a slower rate than others, or only on change, keep their value for a limited time.

use itertools::Itertools;
use subcool_core::{DAY, HOUR, Millis};

/// How long a point that is logged on change holds.
const MEASUREMENT_LIMIT: Millis = 4 * HOUR;
const STATE_LIMIT: Millis = 7 * DAY;

/// Fewer empty cells than this show no way of logging.
const FEWEST_SIGNS: usize = 3;

/// How a point with many empty cells is logged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Logging {
    Every(Millis),
    OnChange { is_state: bool },
}

impl Logging {
    /// `None` for a point that has a reading in nearly every row: its few empty cells are missing readings.
    pub(crate) fn of(times: &[Millis], readings: &[f64], is_mode: bool) -> Option<Self> {
        let pairs = readings.iter().zip(readings.iter().skip(1));
        let count = |(logged, alone), (this, next): (&f64, &f64)| {
            (logged + usize::from(!this.is_nan()), alone + usize::from(!this.is_nan() & next.is_nan()))
        };
        let (logged, alone) = pairs.fold((0, 0), count);
        let is_scattered = 3 * alone > logged;
        let is_mostly_empty = 3 * logged < 2 * readings.len() && readings.len() > logged + FEWEST_SIGNS;
        if logged == 0 || !((is_scattered && alone >= FEWEST_SIGNS) || is_mostly_empty) {
            return None;
        }
        let logged_times = times.iter().zip(readings).filter(|(_, reading)| !reading.is_nan()).map(|(time, _)| time);
        let gaps = logged_times.tuple_windows().map(|(before, after)| after - before).sorted_unstable().collect_vec();
        let quartile = |which: usize| gaps[gaps.len() * which / 4];
        let is_state =
            is_mode || readings.iter().all(|&reading| !reading.is_finite() || reading == 0.0 || reading == 1.0);
        let changes_each_time = readings.iter().filter(|it| it.is_finite()).tuple_windows().all(|(a, b)| a != b);
        let is_regular =
            gaps.len() > 1 && 10 * (quartile(3) - quartile(1)) <= quartile(2) && !(is_state && changes_each_time);
        match (is_regular, is_scattered) {
            (false, _) => Some(Self::OnChange { is_state }),
            (true, true) => Some(Self::Every(quartile(2))),
            // It is logged in every row, but was out for a while.
            (true, false) => None,
        }
    }

    /// A regular point holds until its next reading is half an interval late.
    pub(crate) fn default_limit(self) -> Millis {
        match self {
            Self::Every(interval) => interval + interval / 2,
            Self::OnChange { is_state: true } => STATE_LIMIT,
            Self::OnChange { is_state: false } => MEASUREMENT_LIMIT,
        }
    }
}

/// How far apart the times of one poll may be, if most points are polled and no two seem to share their times.
pub(crate) fn polling_tolerance(loggings: &[Option<Logging>]) -> Option<Millis> {
    let intervals =
        loggings.iter().filter_map(|it| if let Some(Logging::Every(interval)) = it { Some(interval) } else { None });
    let is_polled = loggings.iter().all(Option::is_some) && 2 * intervals.clone().count() > loggings.len();
    intervals.min().filter(|_| is_polled).map(|shortest| shortest / 4)
}

/// A point's latest reading, which lasts from one chunk of a file to the next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hold {
    pub limit: Millis,
    latest: Option<(Millis, f64)>,
}

impl Hold {
    pub(crate) fn new(limit: Millis) -> Self {
        Self { limit, latest: None }
    }

    /// Fills empty cells, and says how many. A failed reading is held like any other, so it ends the value before it.
    pub(crate) fn fill(&mut self, times: &[Millis], readings: &mut [f64]) -> usize {
        let mut filled = 0;
        for (&time, reading) in times.iter().zip(readings) {
            if !reading.is_nan() {
                self.latest = Some((time, *reading));
            } else if let Some((_, held)) = self.latest.filter(|(since, _)| time - since <= self.limit) {
                *reading = held;
                filled += usize::from(held.is_finite());
            }
        }
        filled
    }
}
