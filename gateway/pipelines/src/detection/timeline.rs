//! Each row's state, and the time that it stands for.

use std::collections::BTreeMap;

use bytes::Bytes;
use strum::VariantArray;
use subcool_core::{DAY, Error, Result, SECOND, State};
use subcool_proto::DayCoverage;
use subcool_proto::time::timestamp;
use subcool_table::{Numbers, Table, Times};

/// With this much belief left to "either", the sensors that remain say too little for a verdict.
const MAX_IGNORANCE: f64 = 0.95;

const STRENGTH: &str = "strength";

pub(super) struct Timeline {
    pub states: Vec<State>,
    /// Each row's time, and the milliseconds that it stands for. `None` for rows with no times.
    pub clock: Option<(Times, Numbers)>,
    /// `belief_fault`, `belief_normal` and `ignorance`.
    pub beliefs: Table,
    /// The strongest evidence in each row; at 1 its sensor is just sure of a fault.
    pub strengths: Numbers,
}

impl Timeline {
    /// Joins the feature service's `timeline` and the fused `beliefs` into verdicts.
    pub(super) fn judge(timeline: Bytes, beliefs: Bytes) -> Result<Self> {
        let (timeline, beliefs) = (Table::from_ipc(timeline)?, Table::from_ipc(beliefs)?);
        let gates = timeline.texts("state")?;
        let known: Vec<State> =
            gates.names().iter().map(|it| it.parse().map_err(Error::internal)).collect::<Result<_>>()?;
        let [fault, normal, ignorance] = ["belief_fault", "belief_normal", "ignorance"].map(|it| beliefs.numbers(it));
        let (fault, normal, ignorance) = (fault?, normal?, ignorance?);
        let verdict = |(row, &code): (usize, &u32)| match known[code as usize] {
            State::Normal if fault[row] > normal[row] => State::Fault,
            State::Normal if ignorance[row] <= MAX_IGNORANCE => State::Normal,
            State::Normal => State::BadData,
            obstacle => obstacle,
        };
        let states = gates.codes().iter().enumerate().map(verdict).collect();
        let clock = timeline.time().cloned().zip(timeline.numbers("observed").ok().cloned());
        let strengths = beliefs.numbers(STRENGTH)?.clone();
        Ok(Self { states, clock, beliefs: beliefs.select(|column| column.name != STRENGTH), strengths })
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
            DayCoverage { start_time: Some(timestamp(day[0].div_euclid(DAY) * DAY)), seconds }
        };
        times.chunk_by(|a, b| a.div_euclid(DAY) == b.div_euclid(DAY)).map(cover).collect()
    }
}
