use std::borrow::Cow;
use std::fmt;

use object_store::path::PathPart;
use sha2::{Digest, Sha256};
use subcool_core::{Error, Result};

/// File systems allow 255 bytes, and a staged write adds a suffix.
const MAX_ENCODED_BYTES: usize = 240;

const MAX_BYTES: usize = 1024;

/// What a shortened name keeps of itself, so that people can still tell it in a listing.
const KEPT_BYTES: usize = 60;

/// What sets an artifact's digest apart from a model's name.
pub(crate) const DIGEST_PREFIX: &str = "sha256:";

/// The name of a model, fleet, unit or run. As a step of a key, it cannot leave the store's prefix.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(String);

impl Name {
    /// Checks `text`, the name of a `what`.
    pub fn new(what: &str, text: &str) -> Result<Self> {
        let problem = if text.is_empty() {
            "is empty"
        } else if text.starts_with('.') {
            "starts with a dot"
        } else if text.contains(|letter: char| letter.is_control() || matches!(letter, '/' | '\\' | '@')) {
            "holds a control character or one of / \\ @"
        } else if text.starts_with(DIGEST_PREFIX) {
            "looks like a digest"
        } else if text.len() > MAX_BYTES {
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

    /// The name as a step of a key. One too long for a file system is shortened, and kept apart by its digest.
    pub fn step(&self) -> Cow<'_, str> {
        if PathPart::from(self.as_str()).as_ref().len() <= MAX_ENCODED_BYTES {
            return self.as_str().into();
        }
        let start = &self.0[..self.0.floor_char_boundary(KEPT_BYTES)];
        format!("{start}@{}", const_hex::encode(&Sha256::digest(&self.0)[..16])).into()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
