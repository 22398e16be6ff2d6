//! The product's names as a newcomer would say them.

use std::fmt::Display;

use itertools::Itertools;
use subcool_hvac::Point;
use subcool_incidents::sensor_in_words;
use subcool_proto::Incident;

/// `chw_leaving_temp` becomes "Chilled water leaving temperature". A name in a user's own style stays as it is.
pub(crate) fn sensor_name(name: &str) -> String {
    let words = name.parse().map_or_else(|_| sensor_in_words(name), Point::words);
    if name.contains(char::is_uppercase) { words } else { capitalised(&words) }
}

pub(crate) fn fault_name(name: &str) -> String {
    match name {
        "unknown" | "" => "Unidentified fault".to_owned(),
        "non_condensables" => "Non-condensables".to_owned(),
        _ => capitalised(&name.replace('_', " ")),
    }
}

/// The fault, and where it is.
pub(crate) fn incident_name(Incident { fault, circuit, point, .. }: &Incident) -> String {
    match (point.as_str(), circuit.as_str()) {
        ("", "") => fault_name(fault),
        ("", circuit) => format!("{}, circuit {}", fault_name(fault), circuit.to_uppercase()),
        (point, _) => format!("{} ({})", fault_name(fault), sensor_name(point)),
    }
}

/// A message may quote a file that is not text. An ellipsis stands for each run of what cannot be read.
pub(crate) fn legible(message: &str) -> String {
    let is_noise =
        |letter: char| letter == char::REPLACEMENT_CHARACTER || letter.is_control() && !letter.is_whitespace();
    message
        .chars()
        .map(|letter| if is_noise(letter) { '…' } else { letter })
        .dedup_by(|a, b| *a == '…' && a == b)
        .collect()
}

/// Spaces let a long label wrap.
pub(crate) fn class_name(label: &str) -> String {
    label.replace('_', " ")
}

/// The unit of a difference between two readings in `unit`.
pub(crate) fn difference_unit(unit: &str) -> String {
    match unit {
        "°C" => "K",
        "psig" => "psi",
        other => other,
    }
    .to_owned()
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A whole number with commas between its thousands.
pub(crate) fn count(number: impl Display) -> String {
    number.to_string().as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

pub(crate) fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// A currency's code follows the amount, and its sign goes before. `None` for less than a cent.
pub(crate) fn money(amount: f64, currency: &str) -> Option<String> {
    let number = if amount < 100.0 { format!("{amount:.2}") } else { count(amount.round()) };
    let is_sign = currency.chars().exactly_one().is_ok_and(|sign| !sign.is_alphanumeric());
    (amount >= 0.005).then(|| {
        if is_sign { format!("{currency}{number}") } else { format!("{number} {currency}").trim_end().to_owned() }
    })
}

/// A dash stands for a share of nothing.
pub(crate) fn percent(share: impl Into<Option<f64>>) -> String {
    share.into().filter(|share| share.is_finite()).map_or("–".to_owned(), |share| format!("{:.1}%", 100.0 * share))
}
