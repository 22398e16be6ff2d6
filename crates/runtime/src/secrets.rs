//! Tokens and keys, in types that cannot be printed.

use std::fmt;
use std::path::{Path, PathBuf};

use http::HeaderValue;
use sha2::{Digest, Sha256};
use subcool_core::{Error, Result};
use subtle::{Choice, ConstantTimeEq};
use tonic::transport::{Certificate, Identity};

const MIN_TOKEN_LENGTH: usize = 16;

/// A bearer token.
#[derive(Clone)]
pub struct Token {
    header: HeaderValue,
    digest: [u8; 32],
}

impl Token {
    pub fn new(text: &str) -> Result<Self> {
        let text = text.trim();
        if text.len() < MIN_TOKEN_LENGTH || !text.bytes().all(|letter| letter.is_ascii_graphic()) {
            return Err(Error::invalid(format!(
                "a token is at least {MIN_TOKEN_LENGTH} ASCII characters with no spaces; `openssl rand -hex 32` makes one"
            )));
        }
        let mut header = HeaderValue::try_from(format!("Bearer {text}")).map_err(Error::invalid)?;
        header.set_sensitive(true);
        Ok(Self { header, digest: Sha256::digest(text).into() })
    }

    /// The tokens in a file, one on each line. There is at least one.
    pub fn read_all(file: &Path) -> Result<Vec<Self>> {
        let text = read(file)?;
        let lines = text.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim().is_empty());
        let tokens = lines.map(Self::new).collect::<Result<Vec<_>>>().map_err(|error| error.about(file.display()))?;
        if tokens.is_empty() {
            return Err(Error::invalid("the file holds no token").about(file.display()));
        }
        Ok(tokens)
    }

    pub(crate) fn header(&self) -> HeaderValue {
        self.header.clone()
    }

    /// Compares digests, and all of them, so that the time taken tells nothing of a token's text or length.
    pub(crate) fn any_is(tokens: &[Self], presented: &str) -> bool {
        let digest: [u8; 32] = Sha256::digest(presented).into();
        tokens.iter().fold(Choice::from(0), |found, token| found | token.digest.ct_eq(&digest)).into()
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Token").finish_non_exhaustive()
    }
}

/// The PEM files of a certificate chain and its private key.
#[derive(Clone, Debug)]
pub struct KeyPair {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

impl KeyPair {
    pub(crate) fn read(&self) -> Result<Identity> {
        Ok(Identity::from_pem(read_pem(&self.certificate, "CERTIFICATE")?, read_pem(&self.key, "PRIVATE KEY")?))
    }
}

pub(crate) fn read_authority(file: &Path) -> Result<Certificate> {
    read_pem(file, "CERTIFICATE").map(Certificate::from_pem)
}

/// tonic takes a file with no certificate in it as an empty set of roots, and then fails every handshake.
fn read_pem(file: &Path, label: &str) -> Result<String> {
    let text = read(file)?;
    if !text.contains(&format!("{label}-----")) {
        return Err(Error::invalid(format!("the file holds no {label} in PEM form")).about(file.display()));
    }
    Ok(text)
}

fn read(file: &Path) -> Result<String> {
    std::fs::read_to_string(file).map_err(|error| Error::invalid(error).about(file.display()))
}
