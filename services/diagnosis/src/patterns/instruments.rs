//! Follows each instrument's failure as an episode of its own, apart from any fault of the machine.

use subcool_core::Millis;
use subcool_proto::{Episode, InstrumentState};

use super::episodes::{advance, share};
use super::tuning::MENDED_AFTER;

/// Moves the `current` episode of the instrument `point` on by one row, and gives it back if this row ends its incident.
pub(super) fn follow(
    current: &mut Option<Episode>,
    point: &str,
    state: InstrumentState,
    time: Millis,
    observed: f64,
) -> Option<Episode> {
    match state {
        InstrumentState::Unspecified => None,
        InstrumentState::Sound => {
            current.take_if(|episode| episode.raise_time.is_none());
            current.as_mut()?.recovery_time.get_or_insert(time);
            current.take_if(|episode| advance(episode, share(observed, MENDED_AFTER)))
        }
        failure => {
            let begin = || Episode { start_time: time, point: point.to_owned(), ..Default::default() };
            let episode = current.get_or_insert_with(begin);
            (episode.last_evidence_time, episode.recovery_time, episode.progress) = (time, None, 0.0);
            episode.fault_time = episode.fault_time.saturating_add(observed as Millis);
            if failure != InstrumentState::Doubtful {
                episode.raise_time.get_or_insert(time);
                episode.set_failure(failure);
            }
            None
        }
    }
}
