//! A header's name, and the unit written beside it.

use subcool_hvac::{Quantity, Role};

use super::measure::{Datum, Measure};
use super::usual::{is_known, usual_words};
use super::vocabulary::{VOCABULARY, fold, phrase, words};

const OPENING: [char; 4] = ['(', '[', '（', '【'];
const CLOSING: [char; 4] = [')', ']', '）', '】'];

/// As many as in `pounds-force-per-square-inch-gauge`.
const UNIT_WORDS: usize = 6;

pub(crate) struct Header<'a> {
    /// What stands outside brackets, less any unit.
    pub name: String,
    /// What stands in brackets and is no unit.
    pub remarks: Vec<&'a str>,
    pub measure: Option<Measure>,
}

impl<'a> Header<'a> {
    pub(crate) fn parse(text: &'a str) -> Self {
        let (mut name, mut remarks) = split_brackets(text);
        // The name itself may stand in brackets, as in `[Suction gas (BT17)][°C]`.
        if name.trim().is_empty() && remarks.first().is_some_and(|first| Measure::parse(first).is_none()) {
            let (outside, inside) = split_brackets(remarks.remove(0));
            name = outside;
            remarks.extend(inside);
        }
        // In `Temp (°F) (A)`, the A is a circuit.
        let measures = remarks.iter().enumerate().filter_map(|(index, remark)| Some((index, Measure::parse(remark)?)));
        let bracketed = measures.min_by_key(|(_, measure)| measure.quantity == Quantity::Unitless);
        let mut measure = match bracketed {
            Some((index, measure)) => {
                remarks.remove(index);
                Some(measure)
            }
            None => trailing_measure(&name).map(|(start, measure)| {
                name.truncate(start);
                measure
            }),
        };
        if let Some(measure) = measure.as_mut().filter(|measure| measure.lacks_datum()) {
            measure.datum = stated_datum(&name, &remarks);
        }
        Self { name, remarks, measure }
    }

    /// A remark that stands where a unit would, and is neither a known word nor a tag such as `BT17`.
    pub(crate) fn unknown_unit(&self, role: Option<Role>) -> Option<&'a str> {
        // Flows and powers have many units, but a temperature's remark with a capital is more likely a place.
        let may_be_name = role.is_none_or(|role| !matches!(role.quantity(), Quantity::Flow | Quantity::Power));
        let is_unit = |remark: &&str| {
            let is_scaled = remark.contains(['°', '/', '*', '×', '÷']) || remark.starts_with("x1");
            let is_tag = remark.ends_with(char::is_numeric) || (may_be_name && remark.starts_with(char::is_uppercase));
            let is_strange = usual_words(remark).iter().any(|word| !is_known(&word.text));
            let is_horsepower = role == Some(Role::Power) && fold(remark) == "hp";
            !VOCABULARY.cells.no_unit.contains(&fold(remark)) && (is_scaled || is_horsepower || (is_strange && !is_tag))
        };
        // A colon starts a serial number or an address.
        self.remarks.iter().rev().map(|remark| remark.trim()).filter(|remark| !remark.contains(':')).find(is_unit)
    }

    /// The words of the name, without its unit and the number that a second download gets.
    pub(crate) fn telling_name(&self) -> Vec<String> {
        let remarks = self.remarks.iter().filter(|remark| remark.parse::<u8>().is_err());
        words(&self.name).into_iter().chain(remarks.flat_map(|remark| words(remark))).collect()
    }

    /// The name as the vocabulary spells it.
    pub(crate) fn phrase(text: &str) -> String {
        phrase(split_brackets(text).0.split(',').next().unwrap_or_default())
    }
}

/// The text outside brackets, and the contents of each outermost pair.
fn split_brackets(text: &str) -> (String, Vec<&str>) {
    let (mut outside, mut inside) = (String::new(), Vec::new());
    let (mut depth, mut start) = (0_usize, 0);
    for (at, letter) in text.char_indices() {
        if OPENING.contains(&letter) {
            if depth == 0 {
                start = at + letter.len_utf8();
            }
            depth += 1;
        } else if depth == 0 {
            outside.push(letter);
        } else if CLOSING.contains(&letter) {
            depth -= 1;
            if depth == 0 {
                inside.push(&text[start..at]);
                outside.push(' ');
            }
        }
    }
    (outside, inside)
}

/// A unit at the end of a name, as in `Power, kW` or `suction_temp_degF`, and where it starts.
fn trailing_measure(name: &str) -> Option<(usize, Measure)> {
    let breaks = name.trim_end().rmatch_indices([' ', '_', ',', '/', '-', '.']).take(UNIT_WORDS);
    let starts = breaks.map(|(at, _)| at + 1).chain([0]);
    let ends = starts.filter_map(|start| Some((start, Measure::parse(&name[start..])?)));
    // A last letter such as A or W more often names a circuit or a wing.
    let is_clear = |&(start, measure): &(usize, Measure)| match measure.quantity {
        // Only a power may go by its unit alone, as in `kW` and `kW/Ton`.
        _ if start == 0 => name.trim().len() > 1 && (measure.quantity == Quantity::Power || measure.is("kW/ton")),
        Quantity::Temperature => true,
        Quantity::Power if phrase(name).contains("power") => true,
        _ => name[start..].trim().len() > 1 || name.trim_end().ends_with('%'),
    };
    ends.filter(is_clear).last().map(|(start, measure)| (start.saturating_sub(1), measure))
}

fn stated_datum(name: &str, remarks: &[&str]) -> Option<Datum> {
    let datum = |word: &str| match word {
        "gauge" | "gage" | "表压" => Some(Datum::Gauge),
        "abs" | "absolute" | "绝压" => Some(Datum::Absolute),
        _ => None,
    };
    words(name).iter().find_map(|word| datum(word)).or_else(|| remarks.iter().find_map(|remark| datum(&phrase(remark))))
}
