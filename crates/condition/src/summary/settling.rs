//! Tells a settled machine from one that is still answering a start, a stage or a change of mode.

use subcool_core::{MINUTE, Millis, State};
use subcool_hvac::{Mode, Role};

use super::columns::Columns;
use super::row::Row;
use crate::statistics::median;

/// Pressures and pipe temperatures have made most of their way by then. The warm-up terms follow the rest.
const SETTLE_TIME: f32 = 10.0 * MINUTE as f32;
/// A unit that runs only briefly is judged in the second half of a usual run.
const SETTLE_SHARE_OF_RUN: f32 = 0.5;
/// In a log this slow, few rows can fall inside a transient, and nothing tells which.
const SLOW_LOG: Millis = 30 * MINUTE;
/// A change of speed or load by this share from one row to the next is a step.
const STEP: f64 = 0.25;

pub(super) fn mark_transients(columns: &Columns, rows: &mut [Row], interval: Millis) {
    let (codes, heating) = (columns.any(Role::Mode), HeatingSigns::of(columns));
    let paces: Vec<_> = [Role::CompressorSpeed, Role::CompressorsRunning, Role::LoadPercent]
        .into_iter()
        .flat_map(|role| columns.all(role))
        .collect();
    let wait = if interval >= SLOW_LOG { 0.0 } else { SETTLE_TIME.min(SETTLE_SHARE_OF_RUN * usual_run(rows)) };
    // What ran over midnight may have started just before it, but only on a day with stops is that likely.
    let cycles = rows.iter().any(|row| row.state == State::Off);
    let (mut before, mut age, mut unsettled) = (None, f32::INFINITY, if cycles { wait } else { 0.0 });
    for (index, row) in rows.iter_mut().enumerate() {
        let code = codes.map(|codes| codes[index]).filter(|code| !code.is_nan());
        let told = code.and_then(Mode::of_code);
        row.mode = match told {
            Some(mode @ (Mode::Cool | Mode::Heat | Mode::Dry)) => mode,
            _ if heating.in_row(index) => Mode::Heat,
            _ => Mode::Cool,
        };
        let now = (row.circuits, row.mode, code);
        let (was, is_passing) = (before.replace(now), told.is_some_and(Mode::is_passing));
        (age, unsettled) = (age + row.observed, unsettled - row.observed);
        if was.is_some_and(|was| was != now) || row.after_gap || is_passing {
            // The change came at some time since the row before.
            let only_stopped_one =
                was.is_some_and(|(circuits, ..)| row.circuits & !circuits == 0 && circuits != row.circuits);
            age = if only_stopped_one { age } else { row.observed / 2.0 };
            unsettled = wait - row.observed / 2.0;
        } else if index > 0 && paces.iter().any(|pace| (pace[index] - pace[index - 1]).abs() > STEP * pace[index - 1]) {
            unsettled = unsettled.max(wait / 2.0 - row.observed / 2.0);
        }
        row.age = age;
        if row.state == State::Normal && (unsettled > 0.0 || is_passing) {
            row.state = State::Transient;
        }
    }
}

/// The median length of the day's runs, in milliseconds.
fn usual_run(rows: &[Row]) -> f32 {
    let runs = rows.split(|row| row.circuits == 0).filter(|run| !run.is_empty());
    median(runs.map(|run| run.iter().map(|row| f64::from(row.observed)).sum())).unwrap_or(0.0) as f32
}

/// Pairs of temperatures whose first is the higher only while the machine heats, with the margin in K.
struct HeatingSigns<'a>(Option<(&'a [f64], &'a [f64], f64)>);

impl<'a> HeatingSigns<'a> {
    fn of(columns: &'a Columns) -> Self {
        let pairs = [
            (Role::SupplyAirTemp, Role::ReturnAirTemp, 3.0),
            (Role::ChwLeavingTemp, Role::ChwEnteringTemp, 1.0),
            (Role::HwLeavingTemp, Role::HwEnteringTemp, 0.5),
        ];
        Self(pairs.into_iter().find_map(|(warm, cold, margin)| Some((columns.any(warm)?, columns.any(cold)?, margin))))
    }

    fn in_row(&self, row: usize) -> bool {
        self.0.is_some_and(|(warm, cold, margin)| warm[row] - cold[row] > margin)
    }
}
