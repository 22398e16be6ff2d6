//! Bearer tokens, in types that cannot be printed.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use http::HeaderValue;
use sha2::{Digest, Sha256};
use subcool_core::{Error, Result};
use subtle::ConstantTimeEq;

use crate::caller::Reach;
use crate::renewed::Renewed;

const MIN_TOKEN_LENGTH: usize = 16;

/// Lines of `TOKEN`, or of `TOKEN fleets=NAME,NAME` for one that reaches only those fleets.
#[derive(Clone, Debug)]
pub struct Tokens(Renewed<Vec<Token>>);

struct Token {
    header: HeaderValue,
    digest: [u8; 32],
    reach: Reach,
}

impl Tokens {
    pub fn new(text: &str) -> Result<Self> {
        let text = text.to_owned();
        Renewed::new(Vec::new(), move || all_or_none(&text)).map(Self)
    }

    /// The tokens in `file`, now and whenever it changes. At first it must hold at least one, and no mistake.
    pub fn in_file(file: &Path) -> Result<Self> {
        let (path, is_first) = (file.to_owned(), AtomicBool::new(true));
        let load = move || {
            let text = std::fs::read_to_string(&path).map_err(Error::invalid)?;
            if is_first.swap(false, Ordering::Relaxed) {
                return all_or_none(&text);
            }
            // Neither a slip on another line nor an emptied file may keep a withdrawn token alive.
            let pass_over = |error: &Error| tracing::warn!(file = %path.display(), "a token is passed over: {error}");
            Ok(parse(&text).filter_map(|token| token.inspect_err(pass_over).ok()).collect())
        };
        Renewed::new(vec![file.to_owned()], load).map(Self).map_err(|error| error.about(file.display()))
    }

    /// The `authorization` header of the first, which is the one that a client sends.
    pub(crate) fn header(&self) -> Option<HeaderValue> {
        self.0.get().first().map(|token| token.header.clone())
    }

    /// What `presented` reaches, if it is here. Digests are compared, and all of them, so that the time taken tells
    /// nothing of a token's text or length.
    pub(crate) fn reach_of(&self, presented: &str) -> Option<Reach> {
        let (digest, tokens): ([u8; 32], _) = (Sha256::digest(presented).into(), self.0.get());
        let same = tokens.iter().filter(|token| token.digest.ct_eq(&digest).into());
        same.map(|token| token.reach.clone()).reduce(Reach::and)
    }
}

fn all_or_none(text: &str) -> Result<Vec<Token>> {
    let tokens = parse(text).collect::<Result<Vec<_>>>()?;
    if tokens.is_empty() { Err(Error::invalid("it holds no token")) } else { Ok(tokens) }
}

fn parse(text: &str) -> impl Iterator<Item = Result<Token>> {
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
    let token = |(number, line)| Token::parse(line).map_err(|error| error.about(format_args!("line {number}")));
    lines.filter(|(_, line)| !line.is_empty()).map(token)
}

impl Token {
    fn parse(line: &str) -> Result<Self> {
        let (text, limit) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        if text.len() < MIN_TOKEN_LENGTH || !text.bytes().all(|letter| letter.is_ascii_graphic()) {
            return Err(Error::invalid(format!(
                "a token is at least {MIN_TOKEN_LENGTH} ASCII characters with no spaces; `openssl rand -hex 32` makes one"
            )));
        }
        let mut header = HeaderValue::try_from(format!("Bearer {text}")).map_err(Error::invalid)?;
        header.set_sensitive(true);
        Ok(Self { header, digest: Sha256::digest(text).into(), reach: reach(limit.trim())? })
    }
}

fn reach(limit: &str) -> Result<Reach> {
    if limit.is_empty() {
        return Ok(Reach::Everything);
    }
    let names = limit.strip_prefix("fleets=").map(|names| names.split(',').map(|name| name.trim().to_owned()));
    let fleets = names.map(BTreeSet::from_iter).filter(|fleets| !fleets.contains(""));
    fleets.map(Reach::Fleets).ok_or_else(|| Error::invalid("only `fleets=NAME,NAME` may follow a token"))
}
