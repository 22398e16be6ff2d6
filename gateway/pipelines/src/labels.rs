//! Reads users' labels, alike for every call that takes them.

use std::collections::BTreeMap;

use icu_normalizer::ComposingNormalizerBorrowed;
use subcool_core::{Error, Result, UNKNOWN};
use subcool_table::Texts;

const DEFAULT_HEALTHY_LABEL: &str = "normal";

/// The labels with one name for each class, spelt as in `known` or else as first found. The names are sorted.
pub(crate) fn classes(labels: &Texts, known: &[String]) -> Texts {
    let mut spellings = BTreeMap::new();
    for name in labels.names().iter().filter(|name| !["", UNKNOWN].contains(&&*class_key(name))) {
        let is_same = |known: &&String| class_key(known) == class_key(name);
        spellings
            .entry(class_key(name))
            .or_insert_with(|| known.iter().find(is_same).map_or(name.trim(), String::as_str));
    }
    let keys: Vec<&String> = spellings.keys().collect();
    let class = |name: &String| keys.binary_search(&&class_key(name)).map_or(Texts::MISSING, |class| class as u32);
    let class_of_code: Vec<u32> = labels.names().iter().map(class).collect();
    let codes = labels.codes().iter().map(|&code| class_of_code.get(code as usize).copied().unwrap_or(Texts::MISSING));
    Texts::from_codes(codes.collect(), spellings.values().copied())
}

/// The healthy class as `classes` spell it. Only the default need not be among them.
pub(crate) fn healthy_label(wanted: &str, classes: &[String]) -> Result<String> {
    let name = if wanted.is_empty() { DEFAULT_HEALTHY_LABEL } else { wanted };
    match classes.iter().find(|class| class_key(class) == class_key(name)) {
        Some(class) => Ok(class.clone()),
        None if name == DEFAULT_HEALTHY_LABEL => Ok(name.to_owned()),
        None => {
            Err(Error::invalid(format!("the healthy label `{name:.80}` is not among the labels: {}", listed(classes)))
                .on_field("healthy_label"))
        }
    }
}

/// What labels of one class have in common: `Low charge`, `low-charge` and `LOW_CHARGE` are one, but `-1` is not `1`.
fn class_key(label: &str) -> String {
    // Accents and full-width letters can each be typed in two ways.
    let label = ComposingNormalizerBorrowed::new_nfkc().normalize(label.trim().trim_end_matches('.')).to_lowercase();
    let next_letters = label.chars().skip(1).chain([' ']);
    let spaced = |(letter, next): (char, char)| {
        if letter == '_' || (letter == '-' && next.is_alphabetic()) { ' ' } else { letter }
    };
    label.chars().zip(next_letters).map(spaced).collect::<String>().split_whitespace().collect::<Vec<_>>().join("_")
}

/// Names in backticks, with a count in place of those past the first few.
pub(crate) fn listed(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 12;
    let shown: Vec<String> = names.iter().take(SHOWN).map(|name| format!("`{:.60}`", name.as_ref())).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_class_are_joined_and_unknown_is_no_label() {
        let typed = ["Low charge ", "low-charge", "ＬＯＷ_CHARGE.", "Unknown", " ", "-1", "1", "normal"];
        let read = classes(&typed.map(Some).into_iter().collect(), &["Normal".to_owned()]);
        let expected = ["Low charge", "Low charge", "Low charge", "", "", "-1", "1", "Normal"];
        assert_eq!(read.iter().map(Option::unwrap_or_default).collect::<Vec<_>>(), expected);
    }
}
