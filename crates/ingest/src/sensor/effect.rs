//! What the words in a sensor's cells mean.

use itertools::Itertools;
use subcool_hvac::Role;

use super::{Meaning, Measure};
use crate::grid::Cells;
use crate::vocabulary::{VOCABULARY, flags_failure, fold, phrase};

/// What a word in a cell does, alone or after a number.
#[derive(Clone, Copy)]
pub(super) enum Effect {
    Blank,
    State(f64),
    /// The number stands, in this unit if one is named.
    Reading(Option<Measure>),
    Failure,
    /// The word means nothing here.
    Strange,
}

impl Effect {
    /// The effect of each of the distinct words in `cells`.
    pub(super) fn of_each(cells: &Cells, meaning: &Meaning) -> Vec<Self> {
        cells.words.names().iter().map(|word| Self::of(word, meaning)).collect()
    }

    fn of(word: &str, meaning: &Meaning) -> Self {
        let folded = fold(word);
        let usual = meaning.entry.and_then(|entry| entry.states.get(&folded)).unwrap_or(&folded);
        // A flag may follow the reading, as in `72.1 °F {ok}`.
        let (text, flag) = usual.split_once('{').map_or((usual.as_str(), ""), |(text, flag)| (text.trim(), flag));
        let cells = &VOCABULARY.cells;
        if flags_failure(flag) {
            Self::Failure
        } else if let Some(state) = state_code(meaning.role, text) {
            Self::State(state)
        } else if cells.blank.contains(text) {
            Self::Blank
        } else if cells.failed.contains(text) {
            Self::Failure
        } else if text.is_empty() {
            Self::Reading(None)
        } else {
            Measure::parse(text).map_or(Self::Strange, |measure| Self::Reading(Some(measure)))
        }
    }
}

/// One of a column's words, if it holds remarks or labels: more strange words than readings.
pub(super) fn sample_of_text<'a>(parts: impl Iterator<Item = &'a Cells>, meaning: &Meaning) -> Option<&'a str> {
    let (mut sample, mut strange, mut readings) = (None, 0, 0);
    for cells in parts.filter(|cells| !cells.words.names().is_empty()) {
        let effects = Effect::of_each(cells, meaning);
        for (row, number) in cells.numbers.iter().enumerate() {
            match effects.get(cells.words.code(row) as usize) {
                Some(Effect::Strange) => (sample, strange) = (sample.or(cells.words.get(row)), strange + 1),
                Some(Effect::State(_)) => readings += 1,
                _ => readings += usize::from(!number.is_nan()),
            }
        }
    }
    // A name such as Suction Temp outweighs any number of error messages.
    sample.filter(|_| readings == 0 || (strange > readings && !meaning.is_physical()))
}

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
