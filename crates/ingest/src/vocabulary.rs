//! The words that exports use, which are kept as data in `data/vocabulary.toml`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::LazyLock;

use itertools::Itertools;
use serde::Deserialize;

pub(crate) static VOCABULARY: LazyLock<Vocabulary> =
    LazyLock::new(|| toml::from_str(include_str!("../data/vocabulary.toml")).expect("the vocabulary is valid"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Vocabulary {
    pub filler: HashSet<String>,
    pub vetoes: HashSet<String>,
    pub synonyms: HashMap<String, Vec<String>>,
    pub headers: HeaderWords,
    pub cells: CellWords,
    pub modes: BTreeMap<u8, Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HeaderWords {
    pub time: Vec<String>,
    pub unit: Vec<String>,
    pub point: Vec<String>,
    pub path: Vec<String>,
    pub value: Vec<String>,
    pub measure: Vec<String>,
    pub flag: Vec<String>,
    pub index: Vec<String>,
    pub summary: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CellWords {
    pub on: HashSet<String>,
    pub off: HashSet<String>,
    pub blank: HashSet<String>,
    pub failed: HashSet<String>,
}

/// Text without differences of letter case and spacing.
pub(crate) fn fold(text: &str) -> String {
    text.split_whitespace().join(" ").to_lowercase()
}

/// The lower-case words of a name, split at punctuation, digits and camelCase. Each Chinese character is a word.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut letters = name.chars().peekable();
    let mut previous = ' ';
    while let Some(letter) = letters.next() {
        // One small letter is a prefix, as in kW.
        let follows_a_word = previous.is_lowercase() && words.last().is_some_and(|word| word.len() > 1);
        let starts_a_hump =
            letter.is_uppercase() && (follows_a_word || letters.peek().is_some_and(|next| next.is_lowercase()));
        let continues = previous.is_alphanumeric()
            && previous.is_numeric() == letter.is_numeric()
            && !(starts_a_hump || is_ideograph(letter) || is_ideograph(previous));
        match words.last_mut() {
            _ if !letter.is_alphanumeric() => {}
            Some(word) if continues => word.extend(letter.to_lowercase()),
            _ => words.push(letter.to_lowercase().collect()),
        }
        previous = letter;
    }
    words
}

/// A name's words, joined by spaces except in Chinese.
pub(crate) fn phrase(name: &str) -> String {
    words(name).join(if name.contains(is_ideograph) { "" } else { " " })
}

/// Whether a status flag, such as `{fault,stale}` or `Bad`, marks its reading as unusable.
pub(crate) fn flags_failure(flag: &str) -> bool {
    let failed = &VOCABULARY.cells.failed;
    let flag = fold(flag);
    let is_denied = flag.starts_with("no fault") || flag.starts_with("no-fault") || flag.starts_with("no error");
    failed.contains(&flag) || (!is_denied && words(&flag).iter().any(|word| failed.contains(word)))
}

pub(crate) fn is_ideograph(letter: char) -> bool {
    ('\u{4e00}'..='\u{9fff}').contains(&letter)
}
