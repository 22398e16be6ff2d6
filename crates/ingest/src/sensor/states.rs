//! Words such as On and Defrost, as numbers.

use itertools::Itertools;
use subcool_core::Role;

use crate::vocabulary::{VOCABULARY, phrase};

/// The number for a folded word in a column with `role`.
pub(crate) fn state_code(role: Option<Role>, word: &str) -> Option<f64> {
    let cells = &VOCABULARY.cells;
    let switch = || cells.on.contains(word).then_some(1.0).or(cells.off.contains(word).then_some(0.0));
    let mode = || {
        let word = phrase(word);
        VOCABULARY.modes.iter().find(|(_, names)| names.contains(&word)).map(|(&code, _)| f64::from(code))
    };
    match role {
        Some(Role::Mode) => mode(),
        Some(Role::RunStatus) | None => switch(),
        Some(Role::Power | Role::CompressorSpeed) => switch().filter(|&state| state == 0.0),
        Some(_) => None,
    }
}

pub(crate) fn state_names(role: Option<Role>) -> String {
    match role {
        Some(Role::Mode) => VOCABULARY.modes.values().map(|names| &names[0]).join(", "),
        _ => "on, off".to_owned(),
    }
}
