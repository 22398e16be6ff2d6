//! Each row's state, and the time that it stands for.

use std::collections::BTreeMap;

use bytes::Bytes;
use strum::VariantArray;
use subcool_core::{DAY, Result, SECOND, State, day_of};
use subcool_proto::DayCoverage;
use subcool_proto::time::timestamp;
use subcool_table::{Column, Numbers, Table, Times};

pub(super) struct Timeline {
    pub states: Vec<State>,
    /// Each row's time, and the milliseconds that it stands for. `None` for rows with no times.
    pub clock: Option<(Times, Numbers)>,
    /// The fused beliefs, and the evidence's strength.
    pub beliefs: Table,
}

impl Timeline {
    /// Gives each row that the feature service's `timeline` lets through its verdict among the `fused` beliefs.
    pub(super) fn join(timeline: Bytes, fused: Bytes) -> Result<Self> {
        let (timeline, beliefs) = (Table::from_ipc(timeline)?, Table::from_ipc(fused)?);
        let pairs = timeline.states()?.into_iter().zip(beliefs.states()?);
        let states = pairs.map(|(gate, verdict)| if gate == State::Normal { verdict } else { gate }).collect();
        let clock = timeline.time().cloned().zip(timeline.numbers("observed").ok().cloned());
        Ok(Self { states, clock, beliefs })
    }

    /// In the form that the diagnosis service takes.
    pub(super) fn verdicts(&self) -> Result<Table> {
        let clock = self
            .clock
            .iter()
            .flat_map(|(times, it)| [Column::time(times.clone()), Column::numbers("observed", it.clone())]);
        let beliefs = self.beliefs.select(|column| ["belief_fault", "strength"].contains(&&*column.name));
        beliefs.with_columns(clock.chain([Column::states(&self.states)]))
    }

    pub(super) fn rows_in_fault(&self) -> Vec<usize> {
        (0..self.states.len()).filter(|&row| self.states[row] == State::Fault).collect()
    }

    /// How many rows have each state that occurs.
    pub(super) fn counts(&self) -> impl Iterator<Item = (State, u64)> + use<> {
        let mut counts = [0; State::VARIANTS.len()];
        self.states.iter().for_each(|&state| counts[state as usize] += 1);
        State::VARIANTS.iter().copied().zip(counts).filter(|&(_, count)| count > 0)
    }

    pub(super) fn days(&self) -> Vec<DayCoverage> {
        let Some((times, observed)) = &self.clock else { return Vec::new() };
        let mut rows = self.states.iter().zip(observed);
        let cover = |day: &[i64]| {
            let mut millis = [0.0; State::VARIANTS.len()];
            rows.by_ref().take(day.len()).for_each(|(&state, observed)| millis[state as usize] += observed);
            let spent = State::VARIANTS.iter().zip(millis).filter(|&(_, millis)| millis > 0.0);
            let seconds: BTreeMap<_, _> = spent.map(|(state, it)| (state.to_string(), it / SECOND as f64)).collect();
            DayCoverage { start_time: Some(timestamp(day_of(day[0]))), seconds }
        };
        times.chunk_by(|a, b| a.div_euclid(DAY) == b.div_euclid(DAY)).map(cover).collect()
    }
}
