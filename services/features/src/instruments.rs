//! Finds instruments that are frozen, dead or rescaled, and sets their readings aside.
//!
//! A doubtful reading is set aside at once, so that it cannot pass for a fault of the machine. The instrument is called
//! failed only when the doubt has lasted.

use std::collections::BTreeMap;

use subcool_core::{Millis, State};
use subcool_hvac::Point;
use subcool_proto::{InstrumentLog, InstrumentState, MeasuredSensor, ReadingMemory};

use crate::clock::Tick;
use crate::readings::Readings;
use crate::sensor;
use crate::tuning::{FAILED_AFTER, FROZEN_HOLDS, MIN_CHANGES};
use crate::vote::Running;

/// For each sensor, the rows whose readings are in doubt, and the failure that they would be.
#[derive(Default)]
pub(crate) struct Doubts(BTreeMap<String, Vec<(usize, InstrumentState)>>);

impl Doubts {
    pub(crate) fn add(&mut self, sensor: &str, rows: impl IntoIterator<Item = (usize, InstrumentState)>) {
        let mut rows = rows.into_iter().peekable();
        if rows.peek().is_some() {
            self.0.entry(sensor.to_owned()).or_default().extend(rows);
        }
    }

    pub(crate) fn has(&self, sensor: &str) -> bool {
        self.0.contains_key(sensor)
    }

    pub(crate) fn set_aside(&self, readings: &mut Readings) {
        self.0.iter().for_each(|(sensor, rows)| readings.empty(sensor, rows.iter().map(|&(row, _)| row)));
    }

    /// For each of `rows`, how many of the sensors that `count` are in doubt in one of these `ways`.
    fn count(&self, rows: usize, ways: &[InstrumentState], counts: impl Fn(&str) -> bool) -> Vec<usize> {
        let mut found = vec![0; rows];
        let doubts = self.0.iter().filter(|(sensor, _)| counts(sensor)).flat_map(|(_, rows)| rows);
        doubts.filter(|(_, way)| ways.contains(way)).for_each(|&(row, _)| found[row] += 1);
        found
    }
}

/// One step's look at the instruments of a series.
pub(crate) struct Inspection<'a> {
    pub ticks: &'a [Tick],
    pub running: &'a mut Running,
    /// The sensors whose failure matters.
    pub watched: Vec<(&'a MeasuredSensor, &'a mut ReadingMemory)>,
}

impl Inspection<'_> {
    /// Adds to `doubts` the readings that have held for longer than they ever did in the baseline.
    pub(crate) fn find_frozen(&mut self, readings: &Readings, doubts: &mut Doubts) {
        for (sensor, memory) in self.watched.iter_mut().filter(|(sensor, _)| sensor.frozen_after > 0) {
            let (mut rows, unusual) = (Vec::new(), sensor.frozen_after / FROZEN_HOLDS);
            let values = readings.get(&sensor.name).map_or(&[][..], AsRef::as_ref);
            follow_holds(values, self.ticks, &self.running.states, memory, |row, held_for| {
                if held_for > unusual {
                    let has_failed = held_for >= sensor.frozen_after;
                    rows.push((row, if has_failed { InstrumentState::Frozen } else { InstrumentState::Doubtful }));
                }
            });
            doubts.add(&sensor.name, rows);
        }
    }

    /// The log of each instrument that is in doubt or `followed`. The rows of an outage become bad data.
    pub(crate) fn logs(mut self, readings: &Readings, doubts: &Doubts, followed: &[String]) -> Vec<InstrumentLog> {
        let in_outage = self.outage(doubts);
        let mut logs = Vec::new();
        for (sensor, memory) in self.watched {
            if !doubts.has(&sensor.name) && memory.wrong_for == 0 && !followed.contains(&sensor.name) {
                continue;
            }
            let circuit = sensor.name.parse().ok().and_then(|point: Point| point.circuit);
            let values = readings.get_or_empty(&sensor.name);
            let sound =
                |value: &f64| if value.is_nan() { InstrumentState::Unspecified } else { InstrumentState::Sound };
            let mut log: Vec<_> = values.iter().map(sound).collect();
            doubts.0.get(&sensor.name).into_iter().flatten().for_each(|&(row, way)| log[row] = way);
            let conclude = |(row, state): (usize, InstrumentState)| match state {
                _ if !self.running.runs(circuit, row) || in_outage.get(row) == Some(&true) => {
                    InstrumentState::Unspecified
                }
                InstrumentState::Dead | InstrumentState::Rescaled => {
                    memory.wrong_for = memory.wrong_for.saturating_add(self.ticks[row].observed);
                    if memory.wrong_for >= FAILED_AFTER { state } else { InstrumentState::Doubtful }
                }
                InstrumentState::Sound => {
                    memory.wrong_for = 0;
                    state
                }
                _ => state,
            };
            let states: Vec<_> = log.into_iter().enumerate().map(conclude).map(|state| state as u8).collect();
            logs.push(InstrumentLog { sensor: sensor.name.clone(), states: states.into() });
        }
        logs
    }

    /// For each row, whether so many readings fail at once that the logger is to blame. Empty if none is in doubt.
    fn outage(&mut self, doubts: &Doubts) -> Vec<bool> {
        if doubts.0.is_empty() {
            return Vec::new();
        }
        let rows = self.running.states.len();
        let held = doubts.count(rows, &[InstrumentState::Doubtful, InstrumentState::Frozen], |_| true);
        let zeros = doubts.count(rows, &[InstrumentState::Dead], |name| !sensor::zeros(name).0.is_empty());
        let can_freeze = self.watched.iter().filter(|(sensor, _)| sensor.frozen_after > 0).count();
        let is_outage = |(held, zeros): (&usize, &usize)| (*held > 1 && 2 * held > can_freeze) || *zeros > 1;
        let outage: Vec<_> = held.iter().zip(&zeros).map(is_outage).collect();
        for (state, _) in
            self.running.states.iter_mut().zip(&outage).filter(|(state, out)| **out && **state != State::Off)
        {
            *state = State::BadData;
        }
        outage
    }
}

/// The running time with one value after which the sensor counts as frozen, or 0 for never.
pub(crate) fn learn_frozen_after(name: &str, values: &[f64], ticks: &[Tick], states: &[State]) -> Millis {
    let (mut longest, mut changes) = (0, 0);
    follow_holds(values, ticks, states, &mut ReadingMemory::default(), |_, held_for| {
        longest = longest.max(held_for);
        changes += usize::from(held_for == 0);
    });
    if sensor::may_rest(name) || changes < MIN_CHANGES { 0 } else { FAILED_AFTER.max(FROZEN_HOLDS * longest) }
}

/// Calls `visit` with each running row that has a reading, and the running time for which that has been the same.
fn follow_holds(
    values: &[f64],
    ticks: &[Tick],
    states: &[State],
    memory: &mut ReadingMemory,
    mut visit: impl FnMut(usize, Millis),
) {
    let (mut held, mut held_for) = (memory.held.unwrap_or(f64::NAN), memory.held_for);
    for (row, ((&value, tick), &state)) in values.iter().zip(ticks).zip(states).enumerate() {
        if state != State::Off && !value.is_nan() {
            held_for = held_for.saturating_add(tick.observed) * Millis::from(value == held);
            held = value;
            visit(row, held_for);
        }
    }
    (memory.held, memory.held_for) = (Some(held).filter(|held| !held.is_nan()), held_for);
}
