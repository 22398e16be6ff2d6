//! Roles from point names.

use std::collections::HashMap;
use std::sync::LazyLock;

use itertools::Itertools;
use strum::VariantArray;
use subcool_hvac::{Quantity, Role};

use super::Header;
use crate::vocabulary::{VOCABULARY, is_ideograph, words};

/// No alias has more words than this.
const LONGEST_ALIAS: usize = 10;

static SYNONYMS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let spellings = VOCABULARY.synonyms.iter();
    spellings.flat_map(|(usual, others)| others.iter().map(move |other| (other.as_str(), usual.as_str()))).collect()
});

static ALIASES: LazyLock<HashMap<String, Role>> = LazyLock::new(|| {
    let mut aliases = HashMap::new();
    for &role in Role::VARIANTS {
        for name in role.aliases() {
            let earlier = aliases.insert(key(&telling_words(name)), role);
            assert!(earlier.is_none_or(|earlier| earlier == role), "`{name}` is an alias of two roles");
        }
    }
    aliases
});

/// The role that a header's name suggests.
pub(super) fn role_of(header: &Header, whole_text: &str) -> Option<Role> {
    // A remark may be part of the name, as in `Temperature (suction)`, and so may a unit, as in `Chiller kW`.
    let is_vetoed =
        header.remarks.iter().flat_map(|remark| words(remark)).any(|word| VOCABULARY.vetoes.contains(&word));
    let by_name = (!is_vetoed).then(|| role_of_name(&header.name)).flatten();
    by_name
        .or_else(|| role_of_name(&format!("{} {}", header.name, header.remarks.join(" "))))
        .or_else(|| role_of_name(whole_text))
        .or_else(|| role_of_name(&format!("{} {}", header.name, implied_word(header)?)).filter(|_| !is_vetoed))
}

/// The word that a unit lets a name leave out, as in `Entering Cond Water (°F)`.
fn implied_word(header: &Header) -> Option<&'static str> {
    match header.measure?.quantity {
        Quantity::Temperature => Some("temp"),
        Quantity::Pressure => Some("pressure"),
        Quantity::Flow => Some("flow"),
        _ => None,
    }
}

/// Matches the end of a name, since a site, a path or a machine's name often stands before it.
fn role_of_name(name: &str) -> Option<Role> {
    let words = telling_words(name);
    (words.len().saturating_sub(LONGEST_ALIAS)..words.len()).find_map(|start| {
        let (before, alias) = words.split_at(start);
        let role = *ALIASES.get(&key(alias))?;
        // `Lighting Power` and `Filter Status` are not the machine's.
        let is_telling = match role {
            Role::Power | Role::RunStatus | Role::Mode => alias.iter().any(|word| word == "compressor" || word == "压"),
            _ => alias.len() > 1 || alias[0] != "saturated",
        };
        let is_free = before.is_empty() || is_telling || ends_a_path(name, alias);
        (is_free && !before.iter().any(|word| VOCABULARY.vetoes.contains(word))).then_some(role)
    })
}

/// Whether the words before `alias` lead to a numbered machine, as in `Plant/CH-1/Power`.
fn ends_a_path(name: &str, alias: &[String]) -> bool {
    let words = words(name);
    let is_machine = |word: &String| VOCABULARY.filler.contains(word);
    let last_numbered =
        (1..words.len()).rev().find(|&at| is_machine(&words[at - 1]) && words[at].starts_with(char::is_numeric));
    last_numbered.is_some_and(|at| telling_words(&words[at..].join(" ")) == alias)
}

/// The words of a name in their usual spelling, without those that say nothing of what is measured.
fn telling_words(name: &str) -> Vec<String> {
    let is_telling = |word: &&str| {
        let is_label = word.starts_with(char::is_numeric)
            || (word.len() < 3 && !word.contains(is_ideograph) && word.chars().count() == 1);
        !is_label && !VOCABULARY.filler.contains(*word)
    };
    let mut words = words(name);
    // As in `OA-T` and `T_suction`.
    for word in words.iter_mut().filter(|word| *word == "t" || *word == "p") {
        *word = if word == "t" { "temp" } else { "pressure" }.to_owned();
    }
    let usual = words.iter().map(|word| SYNONYMS.get(word.as_str()).copied().unwrap_or(word));
    usual.flat_map(|phrase| phrase.split(' ')).filter(is_telling).map(str::to_owned).collect()
}

fn key(words: &[String]) -> String {
    words.iter().sorted().dedup().join(" ")
}
