//! Points logged at a slower rate than others, or only on change, keep their value for a limited time.

use itertools::Itertools;
use subcool_core::{DAY, HOUR, Millis};
use subcool_hvac::Role;
use subcool_numerics::count;

use crate::align::Axis;
use crate::held::Held;
use crate::report::SensorReport;
use crate::sensor::Sensor;

/// How long a point that is logged on change holds.
const MEASUREMENT_LIMIT: Millis = 4 * HOUR;
const STATE_LIMIT: Millis = 7 * DAY;

/// No value is held for longer, unless the options say so.
pub const LONGEST_HOLD: Millis = STATE_LIMIT;

/// Fewer empty cells than this show no way of logging.
const FEWEST_SIGNS: usize = 3;

/// With this many readings, a file shows how a point is logged better than earlier files did.
const TELLING_READINGS: usize = 20;

/// Gives the readings of one poll one row, fills empty cells, and adds the held points that have no reading at all.
pub(crate) fn hold_slow_points(
    axis: &mut Axis,
    sensors: &mut Vec<Sensor>,
    readings: &mut Vec<Vec<f64>>,
    held: &mut Held,
    stated_limit: Option<Millis>,
) {
    let counts = readings.iter().map(|it| count(it, |reading| !reading.is_nan())).collect_vec();
    let rows = axis.times.len();
    if held.points.is_empty() && stated_limit.is_none() && counts.iter().all(|&count| count == rows) {
        return;
    }
    let loggings = (0..sensors.len()).map(|at| Logging::of(&axis.times, &readings[at], sensors[at].report.role()));
    let loggings = loggings.collect_vec();
    // Where no point is in nearly every row, the rows are single readings rather than whole polls.
    if counts.iter().all(|count| 10 * count < 9 * rows) {
        axis.join_polls(readings);
    }
    let on_change = loggings.iter().filter(|it| matches!(it, Some(Logging::OnChange { is_state: false }))).count();
    let is_mostly_on_change = 2 * on_change > loggings.len();
    for (at, (sensor, readings)) in sensors.iter_mut().zip(&mut *readings).enumerate() {
        let hold = held.points.entry(sensor.report.name.clone()).or_default();
        let limit = loggings[at].map_or(0, |logging| logging.limit(is_mostly_on_change));
        hold.limit = stated_limit.unwrap_or(if counts[at] < TELLING_READINGS { limit.max(hold.limit) } else { limit });
        hold.unit.clone_from(&sensor.unit);
        (sensor.report.held, sensor.report.hold_limit) = (hold.fill(&axis.times, readings), hold.limit);
    }
    held.points.retain(|name, hold| {
        if sensors.iter().any(|sensor| sensor.report.name == *name) {
            return true;
        }
        let mut filled = vec![f64::NAN; axis.times.len()];
        let count = hold.fill(&axis.times, &mut filled);
        if count > 0 {
            let (header, point, hold_limit) = (name.clone(), name.parse().ok(), hold.limit);
            let report =
                SensorReport { name: name.clone(), header, point, held: count, hold_limit, ..Default::default() };
            sensors.push(Sensor { parts: Vec::new(), frames: 0, unit: hold.unit.clone(), report });
            readings.push(filled);
        }
        !axis.times.last().is_some_and(|&last| hold.has_ended_by(last))
    });
    if held.points.values().all(|hold| hold.limit == 0) {
        held.points.clear();
    }
}

/// How a point with many empty cells is logged.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Logging {
    Every { interval: Millis, always_changes: bool },
    OnChange { is_state: bool },
}

impl Logging {
    /// `None` for a point that has a reading in nearly every row: its few empty cells are missing readings.
    fn of(times: &[Millis], readings: &[f64], role: Option<Role>) -> Option<Self> {
        let logged = count(readings, |reading| !reading.is_nan());
        if readings.len() < logged + FEWEST_SIGNS {
            return None;
        }
        let alone = readings.iter().tuple_windows().filter(|(this, next)| !this.is_nan() && next.is_nan()).count();
        let is_scattered = 3 * alone > logged;
        let is_mostly_empty = 3 * logged < 2 * readings.len() && readings.len() > logged + FEWEST_SIGNS;
        if logged == 0 || !((is_scattered && alone >= FEWEST_SIGNS) || is_mostly_empty) {
            return None;
        }
        let logged_times = times.iter().zip(readings).filter(|(_, reading)| !reading.is_nan()).map(|(time, _)| time);
        let gaps = logged_times.tuple_windows().map(|(before, after)| after - before).sorted_unstable().collect_vec();
        let quartile = |which: usize| gaps[gaps.len() * which / 4];
        let is_state = matches!(role, Some(Role::Mode | Role::CompressorsRunning | Role::FansRunning))
            || readings.iter().all(|&reading| !reading.is_finite() || reading == 0.0 || reading == 1.0);
        let always_changes = readings.iter().filter(|it| it.is_finite()).tuple_windows().all(|(a, b)| a != b);
        let is_regular =
            gaps.len() > 1 && 10 * (quartile(3) - quartile(1)) <= quartile(2) && !(is_state && always_changes);
        match (is_regular, is_scattered) {
            (false, _) => Some(Self::OnChange { is_state }),
            (true, true) => Some(Self::Every { interval: quartile(2), always_changes }),
            // It is logged in every row, but was out for a while.
            (true, false) => None,
        }
    }

    fn limit(self, others_are_on_change: bool) -> Millis {
        match self {
            // A lively point that is logged on change passes for a regular one.
            Self::Every { interval, always_changes: true } if others_are_on_change => MEASUREMENT_LIMIT.max(interval),
            // A regular point holds until its next reading is half an interval late.
            Self::Every { interval, .. } => interval + interval / 2,
            Self::OnChange { is_state: true } => STATE_LIMIT,
            Self::OnChange { is_state: false } => MEASUREMENT_LIMIT,
        }
    }
}
