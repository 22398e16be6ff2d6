//! The letters that stand for states in a page's data.

use strum::VariantArray;
use subcool_core::State;

const NO_READINGS: char = '-';

pub(crate) fn letter(state: State) -> char {
    match state {
        State::Normal => 'n',
        State::Fault => 'f',
        State::Off => 'o',
        State::Transient => 't',
        State::Learning => 'l',
        State::OutOfRange => 'r',
        State::BadData => 'b',
    }
}

/// The letter that stands for a stretch in which each state had `amount` of the time. A verdict is shown only if a
/// fair part of the running time had one.
pub(crate) fn prevailing(amount: impl Fn(State) -> f64) -> char {
    let judged = amount(State::Normal) + amount(State::Fault);
    let running = State::VARIANTS.iter().filter(|&&state| state != State::Off).map(|&state| amount(state)).sum::<f64>();
    if judged > 0.0 && judged >= 0.2 * running {
        return letter(if amount(State::Fault) >= 0.25 * judged { State::Fault } else { State::Normal });
    }
    // A cycling unit spends most of its baseline stopped or settling.
    if amount(State::Learning) > 0.0 {
        return letter(State::Learning);
    }
    let others = State::VARIANTS.iter().filter(|&&state| !state.is_verdict() && amount(state) > 0.0);
    others.max_by(|&&a, &&b| amount(a).total_cmp(&amount(b))).map_or(NO_READINGS, |&state| letter(state))
}
