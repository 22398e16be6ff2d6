//! The machine and the circuit that a point's name mentions.

use itertools::Itertools;
use subcool_hvac::Circuit;

use super::usual::{is_label, usual_words};
use super::vocabulary::{VOCABULARY, Word};

/// One machine among several, such as `CH-2` or `North Chiller`.
#[derive(Clone, Debug)]
pub(crate) struct Machine {
    /// As the export writes it.
    pub name: String,
    /// The same for every spelling of the name.
    pub key: String,
}

impl Machine {
    /// `None` if `name` mentions no machine, or only its kind.
    pub(crate) fn mentioned_in(name: &str) -> Option<Self> {
        let words = usual_words(name);
        let with_labels = |at: usize| at..at + 1 + words[at + 1..].iter().take_while(|it| is_label(&it.text)).count();
        let labelled = words.iter().positions(is_kind).map(with_labels).rfind(|range| range.len() > 1);
        let named = || words.iter().position(|word| VOCABULARY.machines.contains(&word.text)).map(with_labels);
        let own = labelled.or_else(named)?;
        // What stands before the machine is its site or path, unless the machine comes last, as in `Power (CH-1)`.
        let is_last = words[own.end..].is_empty() || name[..words[own.start].span.start].ends_with(['(', '[']);
        let has_point_before =
            words[..own.start].iter().any(|word| ["temp", "pressure", "power"].contains(&&*word.text));
        let own = &words[if is_last || has_point_before { own.start } else { 0 }..own.end];
        let own = &own[own.iter().position(|word| !word.text.ends_with("sensor") && word.text != "binary")?..];
        let name = name[own[0].span.start..own[own.len() - 1].span.end].to_owned();
        (own.len() > 1).then(|| Self { name, key: own.iter().map(|word| &word.text).join(" ") })
    }

    /// Whether `name`, such as a file's or a unit's, ends in this machine's.
    pub(crate) fn is_called(&self, name: &str) -> bool {
        let key = usual_words(name).iter().map(|word| &word.text).join(" ");
        key == self.key || key.ends_with(&format!(" {}", self.key))
    }
}

fn is_kind(word: &Word) -> bool {
    VOCABULARY.machines.contains(&word.text) || VOCABULARY.numbered_machines.contains(&word.text)
}

/// The circuit in a name such as `Ckt 2 Suction`, `CircA` or `1#回路`.
pub(super) fn circuit_in(name: &str) -> Option<Circuit> {
    let words = usual_words(name);
    let label = words.iter().positions(|word| word.text == "circuit").find_map(|at| {
        let before = at.checked_sub(1).filter(|&before| before == 0 || !is_kind(&words[before - 1]));
        [Some(at + 1), before].into_iter().filter_map(|at| words.get(at?)).find(|word| is_label(&word.text))
    })?;
    match label.text.parse::<u8>() {
        Ok(number) => Circuit::new(number.checked_sub(1)?),
        Err(_) => Circuit::of_letter(label.text.chars().next()?),
    }
}
