//! Points from their names.

use std::collections::HashMap;
use std::sync::LazyLock;

use itertools::Itertools;
use strum::VariantArray;
use subcool_hvac::{Point, Quantity, Role};

use super::header::Header;
use super::machine::circuit_in;
use super::usual::{is_label, usual_words};
use super::vocabulary::{VOCABULARY, Word};

/// No alias has more words than this.
const LONGEST_ALIAS: usize = 10;

static ALIASES: LazyLock<HashMap<String, Role>> = LazyLock::new(|| {
    let mut aliases = HashMap::new();
    for &role in Role::VARIANTS {
        for name in role.aliases() {
            let earlier = aliases.insert(key(&telling(&usual_words(name))), role);
            assert!(earlier.is_none_or(|earlier| earlier == role), "`{name}` is an alias of two roles");
        }
    }
    aliases
});

/// The point that a header's name suggests.
pub(crate) fn point_of(header: &Header, whole_text: &str) -> Option<Point> {
    // A remark may be part of the name, as in `Temperature (suction)`, and so may a unit, as in `Chiller kW`.
    let remarks = header.remarks.iter().flat_map(|remark| usual_words(remark)).collect_vec();
    let is_vetoed = remarks.iter().any(|word| VOCABULARY.vetoes.contains(&word.text));
    let role = (!is_vetoed)
        .then(|| role_of_name(&header.name))
        .flatten()
        .or_else(|| role_of_name(&format!("{} {}", header.name, header.remarks.join(" "))))
        .or_else(|| role_of_name(whole_text))
        .or_else(|| role_of_name(&format!("{} {}", header.name, implied_word(header)?)).filter(|_| !is_vetoed))?;
    let role = match role {
        Role::Load if whole_text.contains('%') || header.measure.is_some_and(|it| it.is("%")) => Role::LoadPercent,
        // A load with no unit may be in kW, in tons or a share, and tons are never the power drawn.
        Role::Load if header.measure.is_none() => return None,
        Role::Power if header.measure.is_some_and(|it| it.is("tons")) => return None,
        role => role,
    };
    // A unit that does not suit shows that the name misleads, as in `Power (kWh)`.
    header.measure.is_none_or(|it| it.suits(role)).then(|| Point { circuit: circuit_in(whole_text), role })
}

/// The word that a unit lets a name leave out, as in `Entering Cond Water (°F)`.
fn implied_word(header: &Header) -> Option<&'static str> {
    let measure = header.measure?;
    match measure.quantity {
        Quantity::Temperature => Some("temp"),
        Quantity::Pressure => Some("pressure"),
        Quantity::Flow => Some("flow"),
        _ => measure.is("tons").then_some("load"),
    }
}

/// Matches the end of a name, since a site, a path or a machine's name often stands before it.
fn role_of_name(name: &str) -> Option<Role> {
    let all = usual_words(name);
    let words = telling(&all);
    (words.len().saturating_sub(LONGEST_ALIAS)..words.len()).find_map(|start| {
        let (before, alias) = words.split_at(start);
        let role = *ALIASES.get(&key(alias))?;
        let has = |wanted: &[&str]| alias.iter().any(|word| wanted.contains(word));
        // `Lighting Power`, `Filter Status` and `Supply Fan Speed` are not the machine's.
        let is_telling = match role {
            Role::Power | Role::RunStatus | Role::Mode => has(&["compressor", "压"]),
            Role::FanSpeed | Role::FansRunning => has(&["cond", "outdoor", "凝", "外"]),
            Role::Load | Role::LoadPercent | Role::Cop => has(&["compressor", "evap"]),
            Role::HwLeavingTemp => !has(&["flow"]),
            _ => alias != ["saturated"],
        };
        let is_free = before.is_empty() || is_telling || follows_machine(&all, alias);
        (is_free && !before.iter().any(|word| VOCABULARY.vetoes.contains(*word))).then_some(role)
    })
}

/// Whether the words before `alias` lead to a machine, as in `Plant/CH-1/Power` and `garage_heat_pump_power`.
fn follows_machine(words: &[Word], alias: &[&str]) -> bool {
    let ends_one = |&at: &usize| {
        VOCABULARY.machines.contains(&words[at].text)
            || (at > 0 && is_filler(&words[at - 1].text) && words[at].text.starts_with(char::is_numeric))
    };
    (0..words.len()).rfind(ends_one).is_some_and(|at| telling(&words[at..]) == alias)
}

fn is_filler(word: &str) -> bool {
    [&VOCABULARY.filler, &VOCABULARY.machines, &VOCABULARY.numbered_machines].iter().any(|list| list.contains(word))
}

/// The words that say something of what is measured.
fn telling(words: &[Word]) -> Vec<&str> {
    words.iter().map(|word| word.text.as_str()).filter(|word| !is_label(word) && !is_filler(word)).collect()
}

fn key(words: &[&str]) -> String {
    words.iter().sorted().dedup().join(" ")
}
