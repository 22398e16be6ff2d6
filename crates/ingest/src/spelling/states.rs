//! Words that stand for a state, and flags that speak of a reading.

use itertools::Itertools;
use strum::VariantArray;
use subcool_hvac::{Mode, Role};

use super::vocabulary::{VOCABULARY, fold, phrase, words};

/// The number for a folded word in a column with `role`.
pub(crate) fn state_code(role: Option<Role>, word: &str) -> Option<f64> {
    let cells = &VOCABULARY.cells;
    let switch = || cells.on.contains(word).then_some(1.0).or(cells.off.contains(word).then_some(0.0));
    match role {
        Some(Role::Mode) => mode(word).map(Mode::code),
        Some(Role::RunStatus | Role::CompressorsRunning | Role::FansRunning) | None => switch(),
        Some(Role::Power | Role::CompressorSpeed | Role::FanSpeed) => switch().filter(|&state| state == 0.0),
        Some(_) => None,
    }
}

fn mode(word: &str) -> Option<Mode> {
    let word = phrase(word);
    let other_name = VOCABULARY.modes.iter().find(|(_, spellings)| spellings.contains(&word));
    other_name.map_or(&word, |(name, _)| name).replace(' ', "_").parse().ok()
}

pub(crate) fn is_state(cell: &str) -> bool {
    let word = fold(cell);
    state_code(None, &word).is_some() || mode(&word).is_some()
}

pub(crate) fn state_names(role: Option<Role>) -> String {
    match role {
        Some(Role::Mode) => Mode::VARIANTS.iter().join(", "),
        _ => "on, off".to_owned(),
    }
}

/// Whether a status flag, such as `{fault,stale}` or `Bad`, marks its reading as unusable.
pub(crate) fn flags_failure(flag: &str) -> bool {
    let failed = &VOCABULARY.cells.failed;
    let flag = fold(flag);
    let is_denied = flag.starts_with("no fault") || flag.starts_with("no-fault") || flag.starts_with("no error");
    failed.contains(&flag) || (!is_denied && words(&flag).iter().any(|word| failed.contains(word)))
}
