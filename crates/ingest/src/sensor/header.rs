//! A header's name, and the unit written beside it.

use subcool_hvac::Quantity;

use super::{Datum, Measure};
use crate::vocabulary::{phrase, words};

const OPENING: [char; 4] = ['(', '[', '（', '【'];
const CLOSING: [char; 4] = [')', ']', '）', '】'];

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
    let breaks = name.trim_end().rmatch_indices([' ', '_', ',', '/', '-', '.']).take(3);
    let ends = breaks.filter_map(|(at, _)| Some((at, Measure::parse(&name[at + 1..])?)));
    // A last letter such as A or W more often names a circuit or a wing.
    let is_clear = |&(at, measure): &(usize, Measure)| match measure.quantity {
        Quantity::Temperature => true,
        Quantity::Power if phrase(name).contains("power") => true,
        _ => name[at + 1..].trim().len() > 1 || name.trim_end().ends_with('%'),
    };
    ends.filter(is_clear).last()
}

fn stated_datum(name: &str, remarks: &[&str]) -> Option<Datum> {
    let datum = |word: &str| match word {
        "gauge" | "gage" | "表压" => Some(Datum::Gauge),
        "abs" | "absolute" | "绝压" => Some(Datum::Absolute),
        _ => None,
    };
    words(name).iter().find_map(|word| datum(word)).or_else(|| remarks.iter().find_map(|remark| datum(&phrase(remark))))
}
