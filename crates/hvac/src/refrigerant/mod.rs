//! Refrigerants and their properties.

mod curve;
mod list;
mod saturation;

use std::str::FromStr;

pub use list::Refrigerant;
pub use saturation::Saturation;
use strum::{ParseError, VariantArray};

/// What may stand before a refrigerant's number.
const PREFIXES: [&str; 8] = ["", "r", "cfc", "hc", "hcfc", "hcfo", "hfc", "hfo"];

impl FromStr for Refrigerant {
    type Err = ParseError;

    /// Case, spaces and punctuation do not matter: `R-410A`, `r410a`, `HFC 410A` and `410A` are one.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        let text: String = letters(text).collect();
        let spells = |name: &&str| match name.strip_prefix("R-") {
            Some(number) => {
                PREFIXES.iter().filter_map(|it| text.strip_prefix(it)).any(|rest| rest.chars().eq(letters(number)))
            }
            None => text.chars().eq(letters(name)),
        };
        Self::VARIANTS.iter().copied().find(|it| it.names().iter().any(spells)).ok_or(ParseError::VariantNotFound)
    }
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|letter| letter.is_alphanumeric()).map(|letter| letter.to_ascii_lowercase())
}
