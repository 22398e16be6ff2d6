//! The words that exports use, which are kept as data in `data/vocabulary.toml`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use serde::Deserialize;

pub(crate) static VOCABULARY: LazyLock<Vocabulary> =
    LazyLock::new(|| toml::from_str(include_str!("../../data/vocabulary.toml")).expect("the vocabulary is valid"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Vocabulary {
    pub filler: HashSet<String>,
    pub machines: HashSet<String>,
    pub numbered_machines: HashSet<String>,
    pub vetoes: HashSet<String>,
    pub synonyms: HashMap<String, Vec<String>>,
    pub headers: HeaderWords,
    pub cells: CellWords,
    pub modes: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HeaderWords {
    pub time: Vec<String>,
    pub timely: Vec<String>,
    pub unit: Vec<String>,
    pub point: Vec<String>,
    pub value: Vec<String>,
    pub measure: Vec<String>,
    pub flag: Vec<String>,
    pub index: Vec<String>,
    pub bookkeeping: Vec<String>,
    pub summary: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CellWords {
    pub on: HashSet<String>,
    pub off: HashSet<String>,
    pub blank: HashSet<String>,
    pub no_unit: HashSet<String>,
    pub failed: HashSet<String>,
}

/// Text without differences of letter case and spacing.
pub(crate) fn fold(text: &str) -> String {
    text.split_whitespace().join(" ").to_lowercase()
}

/// A word in lower case, and where it stands in its name.
pub(super) struct Word {
    pub text: String,
    pub span: Range<usize>,
}

pub(crate) fn words(name: &str) -> Vec<String> {
    split(name).into_iter().map(|word| word.text).collect()
}

/// Splits a name at punctuation, digits and camelCase. Each Chinese character is a word.
pub(super) fn split(name: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut letters = name.char_indices().peekable();
    let mut previous = ' ';
    while let Some((at, letter)) = letters.next() {
        let end = at + letter.len_utf8();
        // One small letter is a prefix, as in kW.
        let follows_a_word = previous.is_lowercase() && words.last().is_some_and(|word| word.text.len() > 1);
        let starts_a_hump =
            letter.is_uppercase() && (follows_a_word || letters.peek().is_some_and(|(_, next)| next.is_lowercase()));
        let continues = previous.is_alphanumeric()
            && previous.is_numeric() == letter.is_numeric()
            && !(starts_a_hump || is_ideograph(letter) || is_ideograph(previous));
        match words.last_mut() {
            _ if !letter.is_alphanumeric() => {}
            Some(word) if continues => {
                word.text.extend(letter.to_lowercase());
                word.span.end = end;
            }
            _ => words.push(Word { text: letter.to_lowercase().collect(), span: at..end }),
        }
        previous = letter;
    }
    words
}

/// A name's words, joined by spaces except in Chinese.
pub(crate) fn phrase(name: &str) -> String {
    words(name).join(if name.contains(is_ideograph) { "" } else { " " })
}

pub(super) fn is_ideograph(letter: char) -> bool {
    ('\u{4e00}'..='\u{9fff}').contains(&letter)
}
