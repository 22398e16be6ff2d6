//! What the words in a sensor's cells mean.

use subcool_hvac::Role;

use crate::grid::Cells;
use crate::meaning::Meaning;
use crate::spelling::{Measure, VOCABULARY, flags_failure, fold, state_code};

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
        let usual = meaning.entry.as_ref().and_then(|entry| entry.states.get(&folded)).unwrap_or(&folded);
        // A flag may follow the reading, as in `72.1 °F {ok}`.
        let (text, flag) = usual.split_once('{').map_or((usual.as_str(), ""), |(text, flag)| (text.trim(), flag));
        let cells = &VOCABULARY.cells;
        if flags_failure(flag) {
            Self::Failure
        } else if let Some(state) = state_code(meaning.role(), text) {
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

/// A column's first word that means nothing, and whether it holds remarks or labels: more such words than readings.
pub(super) fn strange_words<'a>(parts: impl Iterator<Item = &'a Cells>, meaning: &Meaning) -> (Option<&'a str>, bool) {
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
    // A name such as Suction Temp outweighs any number of error messages, and Mode any number of unknown modes.
    let is_mode = meaning.role() == Some(Role::Mode);
    (sample, strange > 0 && (readings == 0 || (strange > readings && !meaning.is_physical() && !is_mode)))
}
