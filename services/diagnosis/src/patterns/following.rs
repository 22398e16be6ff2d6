//! Takes one unit's faults through the next rows of its series.

use subcool_core::{Millis, SENSOR_FAULT, State, UNKNOWN};
use subcool_proto::time::timestamp;
use subcool_proto::{Episode, Incident, InstrumentState, Vote};

use super::episodes::{Delays, Verdict};
use super::levels::Levels;
use super::naming::Namer;
use super::trends::{self, Sight};
use super::{incidents, instruments};

/// The rows of one step.
pub(super) struct Verdicts<'a> {
    pub states: Vec<State>,
    /// Each row's time, and the milliseconds that it stands for. `None` for rows with no times.
    pub clock: Option<(&'a [Millis], &'a [f64])>,
    pub beliefs: &'a [f64],
    pub strengths: &'a [f64],
    /// One for each row in fault, or none.
    pub votes: &'a [Vote],
}

pub(super) struct Follower<'a> {
    pub unit: &'a str,
    pub assumed_refrigerant: &'a str,
    pub delays: Delays,
    pub levels: &'a Levels,
    pub namer: Namer<'a>,
    pub episode: Option<Episode>,
    pub instruments: Vec<Episode>,
    /// For each row, if they were asked for.
    pub likely_faults: Option<Vec<Option<String>>>,
    /// Those that have ended.
    pub incidents: Vec<Incident>,
}

impl Follower<'_> {
    /// Fits the episode of the step before to this step's sensors.
    pub(super) fn resume(&mut self) {
        let Some(episode) = self.episode.as_mut().filter(|_| !self.levels.sensors.is_empty()) else { return };
        trends::align(episode, self.levels);
        // In a token of version 1, a frozen sensor was the machine's episode. Its incident goes on as the sensor's.
        let frozen = episode.trends.iter().find(|trend| trend.frozen > 0.5).map(|trend| trend.sensor.clone());
        episode.trends.iter_mut().for_each(|trend| trend.frozen = 0.0);
        let Some(point) = frozen.filter(|_| [UNKNOWN, SENSOR_FAULT].contains(&self.namer.name(episode).fault)) else {
            return;
        };
        let (id, failure) = (incidents::id(episode, self.unit), InstrumentState::Frozen.into());
        let inherited = self.episode.take().map(|it| Episode { point, id, failure, trends: Vec::new(), ..it });
        self.instruments.extend(inherited);
    }

    pub(super) fn follow_machine(&mut self, rows: &Verdicts) {
        let mut votes = rows.votes.iter();
        for (row, &state) in rows.states.iter().enumerate().filter(|(_, state)| state.is_verdict()) {
            // A row with no time stands alone.
            let mut alone = None;
            let (episode, observed) = match rows.clock {
                Some((times, observed)) => {
                    let sight = self.episode.as_mut().map_or(Sight::Clear, |it| trends::look(it, self.levels, row));
                    let (time, observed) = (times[row], observed[row]);
                    let (belief_fault, strength) = (rows.beliefs[row], rows.strengths[row]);
                    let verdict = Verdict { time, observed, state, belief_fault, strength, sight };
                    if let Some(ended) = self.delays.follow(&mut self.episode, verdict) {
                        self.incidents.push(ending(self.describe(&ended), &ended));
                    }
                    (&mut self.episode, observed)
                }
                None => (&mut alone, 1.0),
            };
            if state == State::Fault {
                let episode = episode.get_or_insert_default();
                trends::absorb(episode, self.levels, row, observed, votes.next());
                if let Some(names) = &mut self.likely_faults {
                    names[row] = Some(self.namer.name(episode).fault.to_owned());
                }
            }
        }
    }

    /// A normal row in which the instrument `point` has failed is in fault.
    pub(super) fn follow_instrument(
        &mut self,
        rows: &mut Verdicts,
        point: &str,
        log: impl Iterator<Item = InstrumentState>,
    ) {
        let Some((times, observed)) = rows.clock else { return };
        let place = self.instruments.iter().position(|episode| episode.point == point);
        let mut current = place.map(|place| self.instruments.remove(place));
        for (row, state) in log.enumerate() {
            if let Some(ended) = instruments::follow(&mut current, point, state, times[row], observed[row]) {
                self.incidents.push(ending(incidents::of_instrument(&ended, self.unit), &ended));
            }
            let has_failed =
                matches!(state, InstrumentState::Frozen | InstrumentState::Dead | InstrumentState::Rescaled);
            if has_failed && rows.states[row] == State::Normal {
                rows.states[row] = State::Fault;
                self.likely_faults.iter_mut().for_each(|names| names[row] = Some(SENSOR_FAULT.to_owned()));
            }
        }
        self.instruments.extend(current);
    }

    /// The incidents that have ended and those that are open, by their start.
    pub(super) fn take_incidents(&mut self) -> Vec<Incident> {
        let is_raised = |episode: &&Episode| episode.raise_time.is_some();
        let mut all = std::mem::take(&mut self.incidents);
        all.extend(self.episode.iter().filter(is_raised).map(|episode| self.describe(episode)));
        all.extend(self.instruments.iter().filter(is_raised).map(|it| incidents::of_instrument(it, self.unit)));
        all.sort_by_cached_key(|it| (it.start_time.map(|time| (time.seconds, time.nanos)), it.point.clone()));
        all
    }

    fn describe(&self, episode: &Episode) -> Incident {
        incidents::of_machine(episode, self.unit, self.namer.name(episode), self.assumed_refrigerant)
    }
}

fn ending(incident: Incident, episode: &Episode) -> Incident {
    Incident { end_time: episode.recovery_time.map(timestamp), ..incident }
}

#[cfg(test)]
mod tests {
    use subcool_core::MINUTE;
    use subcool_patterns::Circumstances;
    use subcool_proto::SensorTrend;

    use super::super::levels::Sensor;
    use super::*;

    #[test]
    fn a_frozen_sensors_incident_from_a_token_of_version_1_keeps_its_id_and_start() {
        let trend = SensorTrend { sensor: "suction_temp".into(), frozen: 1.0, ..Default::default() };
        let old =
            Episode { start_time: 5, raise_time: Some(9), weight: 1.0, trends: vec![trend], ..Default::default() };
        let name = "suction_temp".to_owned();
        let sensor = Sensor { name, point: None, unit: String::new(), comparison: None, fluctuating_rows: Vec::new() };
        let mut follower = Follower {
            unit: "unit",
            assumed_refrigerant: "",
            delays: Delays::new(MINUTE, false),
            levels: &Levels { sensors: vec![sensor], modes: None },
            namer: Namer::new(&[], &["suction_temp"], &[], Circumstances::default()),
            episode: Some(old.clone()),
            instruments: Vec::new(),
            likely_faults: None,
            incidents: Vec::new(),
        };
        follower.resume();
        let [incident] = &follower.take_incidents()[..] else { panic!("there must be one incident") };
        assert_eq!((&incident.id, incident.start_time), (&incidents::id(&old, "unit"), Some(timestamp(5))));
        assert_eq!((&*incident.fault, &*incident.point), (SENSOR_FAULT, "suction_temp"));
    }
}
