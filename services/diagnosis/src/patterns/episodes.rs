//! Turns rows in fault into lasting episodes, by an on-delay, an off-delay and a deadband in observed time.

use subcool_core::{HOUR, MINUTE, Millis, State};
use subcool_proto::Episode;

use super::trends::Sight;
use super::tuning::{DEADBAND, DEADBAND_SHARE, LAPSE, MIN_ROWS, PLAIN, SLOWEST};

#[derive(Clone, Copy, Debug)]
pub(super) struct Delays {
    on: f64,
    /// Long enough to span the hours of a day in which a slight fault does not show.
    off: f64,
    /// How much of a row in fault one normal row undoes before an incident is raised.
    leak: f64,
    slowest: f64,
}

/// One row with a verdict.
#[derive(Clone, Copy, Debug)]
pub(super) struct Verdict {
    pub time: Millis,
    pub observed: f64,
    pub state: State,
    pub belief_fault: f64,
    pub strength: f64,
    /// A normal row that shows the current episode's symptoms is also in the deadband.
    pub sight: Sight,
}

impl Delays {
    pub(super) fn new(interval: Millis, of_fluctuation: bool) -> Self {
        let interval = interval as f64;
        let on = (180.0 * interval).clamp(2.0 * MINUTE as f64, HOUR as f64);
        if of_fluctuation {
            // Even a strong fluctuation turns the published verdict in only a few rows of a hundred.
            Self { on: 10.0 * interval, off: 12.0 * on, leak: 0.015, slowest: 1.0 }
        } else {
            Self { on, off: 12.0 * on, leak: 1.0, slowest: SLOWEST }
        }
    }

    /// Moves `current` on by one row, and gives it back if this row ends its incident.
    pub(super) fn follow(self, current: &mut Option<Episode>, row: Verdict) -> Option<Episode> {
        current.take_if(|it| it.raise_time.is_none() && row.time.saturating_sub(it.last_evidence_time) > LAPSE);
        let (towards_on, towards_off) = (share(row.observed, self.on), share(row.observed, self.off));
        if row.state == State::Fault {
            let episode = current.get_or_insert_with(|| Episode { start_time: row.time, ..Default::default() });
            (episode.last_evidence_time, episode.recovery_time) = (row.time, None);
            episode.fault_time = episode.fault_time.saturating_add(row.observed as Millis);
            if episode.raise_time.is_some() {
                episode.progress = (episode.progress - towards_on).max(0.0);
            } else if advance(episode, towards_on * (row.strength / PLAIN).powi(4).clamp(1.0 / self.slowest, 1.0)) {
                (episode.raise_time, episode.progress) = (Some(row.time), 0.0);
            }
            return None;
        }
        let episode = current.as_mut().filter(|it| it.raise_time.is_none() || row.sight != Sight::Blind)?;
        episode.recovery_time.get_or_insert(row.time);
        let is_clear = row.belief_fault <= DEADBAND;
        if episode.raise_time.is_none() {
            episode.progress -= self.leak * towards_on / if is_clear { 1.0 } else { self.slowest };
            current.take_if(|episode| episode.progress <= 0.0);
            return None;
        }
        let clearness = if is_clear && row.sight == Sight::Clear { 1.0 } else { DEADBAND_SHARE };
        current.take_if(|episode| advance(episode, clearness * towards_off))
    }
}

/// The part of a `delay` that one row stands for.
pub(super) fn share(observed: f64, delay: f64) -> f64 {
    (observed / delay).min(1.0 / MIN_ROWS)
}

/// Says whether the episode's progress is complete.
pub(super) fn advance(episode: &mut Episode, step: f64) -> bool {
    episode.progress += step;
    // Sixty sixtieths may round to a hair under one.
    episode.progress >= 1.0 - 1e-9
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Follows stretches of minutes with one belief in a fault, and gives the ended episodes and the current one.
    fn follow(stretches: &[(Millis, f64)]) -> (Vec<Episode>, Option<Episode>) {
        let (delays, mut current) = (Delays::new(MINUTE, false), None);
        let beliefs = stretches.iter().flat_map(|&(minutes, belief)| (0..minutes).map(move |_| belief));
        let ended = (0..).zip(beliefs).filter_map(|(minute, belief_fault): (Millis, f64)| {
            let state = if belief_fault > 0.5 { State::Fault } else { State::Normal };
            let strength = if belief_fault > 0.8 { PLAIN } else { 0.6 };
            let (time, observed) = (minute * MINUTE, MINUTE as f64);
            delays.follow(&mut current, Verdict { time, observed, state, belief_fault, strength, sight: Sight::Clear })
        });
        (ended.collect(), current)
    }

    #[test]
    fn an_incident_takes_an_hour_to_raise_and_twelve_to_end() {
        assert_eq!(follow(&[(59, 0.9), (100, 0.0)]), (vec![], None));
        assert!(follow(&[(60, 0.9), (719, 0.0)]).0.is_empty());
        let (ended, current) = follow(&[(5, 0.0), (60, 0.9), (720, 0.0)]);
        let times = (ended[0].start_time, ended[0].raise_time, ended[0].recovery_time);
        assert_eq!((times, current), ((5 * MINUTE, Some(64 * MINUTE), Some(65 * MINUTE)), None));
    }

    #[test]
    fn slight_evidence_must_last_a_day() {
        let raised = |minutes| follow(&[(minutes, 0.6)]).1.unwrap().raise_time.is_some();
        assert_eq!((raised(1439), raised(1440)), (false, true));
    }

    #[test]
    fn a_fault_that_comes_and_goes_is_one_incident() {
        for day in [[(90, 0.9), (600, 0.0)], [(90, 0.9), (3000, 0.2)]] {
            let (ended, current) = follow(&day.repeat(5));
            assert_eq!((ended.len(), current.unwrap().start_time), (0, 0));
        }
    }
}
