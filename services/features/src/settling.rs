//! Tells a settled unit from one that is still answering a start or a change of conditions.
//!
//! Only the drivers and the run state decide. If other sensors had a say, a fault that makes them swing would be
//! dismissed as a transient.

use subcool_core::{Millis, State};
use subcool_hvac::{Mode, Role};
use subcool_proto::{GateMemory, RunRule, SettleRule};

use crate::clock::Tick;
use crate::drivers::{is_head, slack};
use crate::readings::Readings;
use crate::statistics::{changes, median, quantile, take};
use crate::tuning::{DRIVER_MEMORY, SETTLE_SHARE_OF_RUN, SETTLE_TIME, WARM_UP};
use crate::vote::Running;

pub(crate) fn learn(
    readings: &Readings,
    drivers: Vec<String>,
    run_rule: &RunRule,
    ticks: &[Tick],
    states: &[State],
) -> SettleRule {
    let running: Vec<_> = (0..readings.rows).filter(|&row| states[row] == State::Normal).collect();
    let step = |driver: &String| {
        if is_head(driver) {
            // A fault can swing it, and must not pass for a transient.
            return f64::INFINITY;
        }
        let values = take(&readings.get_or_empty(driver), &running);
        let noise = median(changes(&values)).filter(|_| !ticks.is_empty()).unwrap_or(0.0);
        slack(driver, quantile(values, 0.99).unwrap_or(0.0)).max(5.0 * noise)
    };
    let settle_time = match median(run_lengths(ticks, states)) {
        _ if !run_rule.has_signals && drivers.is_empty() => 0,
        Some(usual_run) => SETTLE_TIME.min((SETTLE_SHARE_OF_RUN * usual_run) as Millis),
        None => SETTLE_TIME,
    };
    SettleRule { settle_time, steps: drivers.iter().map(step).collect(), drivers }
}

fn run_lengths(ticks: &[Tick], states: &[State]) -> Vec<f64> {
    let mut lengths = vec![0.0];
    for (tick, &state) in ticks.iter().zip(states) {
        if state == State::Off || tick.after_gap {
            lengths.push(0.0);
        } else if let Some(length) = lengths.last_mut() {
            *length += tick.observed as f64;
        }
    }
    lengths.retain(|&length| length > 0.0);
    lengths
}

/// Turns the running rows that have not settled into `Transient`, and gives each row's warm-up: what is left of the
/// last start's effect, from 1 down to 0.
pub(crate) fn mark_transients(
    readings: &Readings,
    rule: &SettleRule,
    ticks: &[Tick],
    Running { states, circuits }: &mut Running,
    memory: &mut GateMemory,
) -> Vec<f64> {
    let drivers: Vec<_> = rule.drivers.iter().map(|driver| readings.get_or_empty(driver)).collect();
    let modes = readings.role(Role::Mode);
    memory.driver_means.resize(drivers.len(), f64::NAN);
    let mut decays = Decays::default();
    let follow = |(row, (tick, state)): (usize, (&Tick, &mut State))| {
        let (mean_kept, warm_up_kept) = decays.over(tick.observed);
        let mode = modes.map(|modes| modes[row]).filter(|mode| !mode.is_nan());
        let mode_changed = mode.is_some_and(|mode| memory.mode.replace(mode) != Some(mode));
        let passing = mode.and_then(Mode::of_code).is_some_and(Mode::is_passing);
        let circuits = u32::from(circuits[row]);
        let restaged = std::mem::replace(&mut memory.circuits, circuits) != circuits;

        memory.unsettled_for = memory.unsettled_for.saturating_sub(tick.observed).max(0);
        memory.warm_up = if *state == State::Off { 1.0 } else { flushed(memory.warm_up * warm_up_kept) };
        if *state == State::Off || tick.after_gap || mode_changed || passing || restaged {
            // A start may fall anywhere between two rows, so the wait after a stop counts from the later one.
            memory.unsettled_for = rule.settle_time + if *state == State::Off { tick.observed / 2 } else { 0 };
            memory.driver_means.fill(f64::NAN);
        }
        if *state != State::Off {
            for ((values, mean), step) in drivers.iter().zip(&mut memory.driver_means).zip(&rule.steps) {
                let departure = values[row] - *mean;
                if departure.abs() > *step {
                    memory.unsettled_for = memory.unsettled_for.max(rule.settle_time / 4 + 1);
                }
                *mean = if mean.is_nan() { values[row] } else { *mean + (1.0 - mean_kept) * or_zero(departure) };
            }
        }
        if *state == State::Normal && (memory.unsettled_for > 0 || passing) {
            *state = State::Transient;
        }
        memory.warm_up
    };
    ticks.iter().zip(states).enumerate().map(follow).collect()
}

fn or_zero(value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value }
}

/// Subnormal numbers are a hundred times slower to multiply.
fn flushed(value: f64) -> f64 {
    if value < 1e-8 { 0.0 } else { value }
}

/// The shares of a driver's mean and of the warm-up that outlast a step. Most steps are as long as the one before.
#[derive(Default)]
struct Decays(Option<(Millis, (f64, f64))>);

impl Decays {
    fn over(&mut self, step: Millis) -> (f64, f64) {
        self.0.take_if(|(known, _)| *known != step);
        self.0.get_or_insert_with(|| (step, ((-step as f64 / DRIVER_MEMORY).exp(), (-step as f64 / WARM_UP).exp()))).1
    }
}
