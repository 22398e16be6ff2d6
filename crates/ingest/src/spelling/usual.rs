//! The words of a point's name, each in its usual spelling.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use itertools::Itertools;
use strum::VariantArray;
use subcool_hvac::Role;

use super::vocabulary::{VOCABULARY, Word, split, words};

/// No synonym has more words than this.
const LONGEST_SYNONYM: usize = 5;

/// Shorter words are not shortened further, and too much else would pass for their abbreviations.
const SHORTEST_ABBREVIATED: usize = 6;

static SYNONYMS: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
    let spellings = VOCABULARY.synonyms.iter().flat_map(|(usual, others)| others.iter().map(move |it| (it, usual)));
    spellings.map(|(other, usual)| (words(other).join(" "), usual.as_str())).collect()
});

static KNOWN: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let aliases = Role::VARIANTS.iter().flat_map(|role| role.aliases()).copied();
    let lists = [&VOCABULARY.filler, &VOCABULARY.vetoes, &VOCABULARY.machines].into_iter().flatten();
    let synonyms = VOCABULARY.synonyms.keys().chain(SYNONYMS.keys());
    aliases.chain(lists.chain(synonyms).map(String::as_str)).flat_map(words).collect()
});

pub(super) fn usual_words(name: &str) -> Vec<Word> {
    let (written, mut usual) = (split(name), Vec::new());
    let mut rest = &written[..];
    while let Some(first) = rest.first() {
        let synonym = (1..=rest.len().min(LONGEST_SYNONYM)).rev().find_map(|count| {
            SYNONYMS.get(&rest[..count].iter().map(|word| &word.text).join(" ")).map(|&it| (count, it.to_owned()))
        });
        let (count, phrase) = synonym.unwrap_or_else(|| (1, spelt_out(&first.text, rest.len() == 1)));
        let span = first.span.start..rest[count - 1].span.end;
        usual.extend(phrase.split(' ').map(|text| Word { text: text.to_owned(), span: span.clone() }));
        rest = &rest[count..];
    }
    usual
}

/// A number or a letter that tells one of several apart.
pub(super) fn is_label(word: &str) -> bool {
    word.starts_with(char::is_numeric) || (word.len() < 3 && word.chars().count() == 1)
}

pub(super) fn is_known(word: &str) -> bool {
    KNOWN.contains(word) || is_label(word)
}

fn spelt_out(word: &str, is_last: bool) -> String {
    match word {
        // As in `OA-T`, `P_suction` and `CLG1-S`.
        "t" => "temp".to_owned(),
        "p" => "pressure".to_owned(),
        "s" if is_last => "status".to_owned(),
        _ if is_known(word) || !word.is_ascii() => word.to_owned(),
        _ => run_together(word).or_else(|| abbreviated(word)).unwrap_or_else(|| word.to_owned()),
    }
}

fn usual(word: &str) -> &str {
    SYNONYMS.get(word).copied().unwrap_or(word)
}

/// Two words with nothing between them, as in `SUCTIONTEMP` and `CKTA`.
fn run_together(word: &str) -> Option<String> {
    let fits = |(first, second): &(&str, &str)| match second.len() {
        1 => usual(first) == "circuit",
        _ => word.len() > 4 && KNOWN.contains(*first) && KNOWN.contains(*second),
    };
    let (first, second) = (2..word.len().min(16)).rev().map(|at| word.split_at(at)).find(fits)?;
    Some(format!("{} {}", usual(first), usual(second)))
}

/// The one known word that gives `short` when it is cut off, or loses its later vowels, as in `Supl` and `Dschrg`.
fn abbreviated(short: &str) -> Option<String> {
    let has_vowel = |letters: &[u8]| letters.iter().any(|letter| b"aeiou".contains(letter));
    let shortens = |long: &&String| {
        let shared = short.bytes().zip(long.bytes()).take_while(|(a, b)| a == b).count();
        let (rest, mut later) = (&short.as_bytes()[shared..], long.bytes().skip(shared));
        shared > 0 && !has_vowel(rest) && rest.iter().all(|letter| later.any(|it| it == *letter))
    };
    let is_clear = short.len() > 3 || (short.len() == 3 && !has_vowel(short.as_bytes()));
    let long_words = KNOWN.iter().filter(|word| is_clear && word.len() >= SHORTEST_ABBREVIATED);
    long_words.filter(shortens).map(|word| usual(word)).all_equal_value().ok().map(str::to_owned)
}
