use std::fmt;

use object_store::path::PathPart;
use subcool_core::{Error, Result};

/// File systems allow 255 bytes, and a staged write adds a suffix.
const MAX_ENCODED_BYTES: usize = 240;

/// The name of a model, fleet, unit or run: one step of a key, which cannot leave the store's prefix.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(String);

impl Name {
    /// Checks `text`, the name of a `what`.
    pub fn new(what: &str, text: &str) -> Result<Self> {
        let problem = if text.is_empty() {
            "is empty"
        } else if text.starts_with('.') {
            "starts with a dot"
        } else if text.contains(|letter: char| letter.is_control() || matches!(letter, '/' | '\\' | '@' | ':')) {
            "holds a control character or one of / \\ @ :"
        } else if PathPart::from(text).as_ref().len() > MAX_ENCODED_BYTES {
            "is too long"
        } else {
            return Ok(Self(text.to_owned()));
        };
        Err(Error::invalid(format!("the {what} name `{:.80}` {problem}", text.escape_debug().to_string()))
            .on_field(what))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
