//! Certificates and private keys in PEM files.

use std::path::{Path, PathBuf};

use subcool_core::{Error, Result};
use subcool_store::root_cause;

/// The PEM files of a certificate chain and its private key.
#[derive(Clone, Debug)]
pub struct KeyPair {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

impl KeyPair {
    /// The chain and the key.
    pub(crate) fn read(&self) -> Result<(String, String)> {
        Ok((read_certificates(&self.certificate)?, read_pem(&self.key, "PRIVATE KEY")?))
    }
}

/// The files behind one end's TLS.
pub(crate) fn tls_files(identity: Option<&KeyPair>, authority: Option<&PathBuf>) -> Vec<PathBuf> {
    identity.into_iter().flat_map(|pair| [&pair.certificate, &pair.key]).chain(authority).cloned().collect()
}

pub(crate) fn read_certificates(file: &Path) -> Result<String> {
    read_pem(file, "CERTIFICATE")
}

pub(crate) fn unusable(error: impl std::error::Error + 'static) -> Error {
    Error::invalid(format!("cannot set up TLS: {}", root_cause(&error)))
}

/// A file with no certificate in it would be taken as an empty set of roots, and then fail every handshake.
fn read_pem(file: &Path, label: &str) -> Result<String> {
    let text = std::fs::read_to_string(file).map_err(|error| Error::invalid(error).about(file.display()))?;
    if !text.contains(&format!("{label}-----")) {
        return Err(Error::invalid(format!("the file holds no {label} in PEM form")).about(file.display()));
    }
    Ok(text)
}
