use std::net::SocketAddr;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::HeaderMap;
use http::header::AUTHORIZATION;
use subcool_core::{Error, ErrorKind, Result};

use crate::caller::Caller;
use crate::keys::KeyPair;
use crate::tokens::Tokens;

/// Who may call a server. Where both tokens and client certificates are set, a caller needs both.
///
/// Every file is loaded again when it changes.
#[derive(Clone, Debug, Default)]
pub struct Access {
    pub write_tokens: Option<Tokens>,
    /// These may call only the RPCs that store nothing.
    pub read_tokens: Option<Tokens>,
    /// The server's certificate, which turns TLS on.
    pub identity: Option<KeyPair>,
    /// The authority that must have signed each client's certificate.
    pub client_authority: Option<PathBuf>,
}

impl Access {
    /// Refuses to let strangers in: off loopback, callers must prove who they are.
    pub(super) fn check_exposure(&self, address: SocketAddr) -> Result<()> {
        if address.ip().is_loopback() {
            return Ok(());
        }
        if self.is_open() {
            return Err(Error::invalid(format!(
                "{address} can be reached from other hosts, so callers must be checked: give --write-token-file or \
                 --read-token-file, or --client-ca for mutual TLS"
            )));
        }
        if self.identity.is_none() {
            tracing::warn!(%address, "tokens and readings travel in clear; --tls-cert and --tls-key turn TLS on");
        }
        Ok(())
    }

    /// The caller who sent `headers`. A token may come as `Bearer`, as InfluxDB's `Token`, or as a `Basic` password.
    pub fn admit(&self, headers: &HeaderMap) -> Result<Caller> {
        self.admit_token(presented_token(headers).as_deref())
    }

    /// The caller who presents `token`, or none.
    pub fn admit_token(&self, token: Option<&str>) -> Result<Caller> {
        if !self.asks_for_tokens() {
            return Ok(Caller::TRUSTED);
        }
        let refuse = |cause| Error::new(ErrorKind::Unauthenticated, cause);
        let token = token.ok_or_else(|| refuse("this server needs a token, sent as `authorization: Bearer TOKEN`"))?;
        let reach = |tokens: &Option<Tokens>| tokens.as_ref()?.reach_of(token);
        Caller::new(reach(&self.read_tokens), reach(&self.write_tokens))
            .ok_or_else(|| refuse("this server does not know the token"))
    }

    pub fn asks_for_tokens(&self) -> bool {
        self.write_tokens.is_some() || self.read_tokens.is_some()
    }

    /// Whether anyone who can connect may do anything.
    pub fn is_open(&self) -> bool {
        !self.asks_for_tokens() && self.client_authority.is_none()
    }
}

fn presented_token(headers: &HeaderMap) -> Option<String> {
    let (scheme, text) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    match scheme.to_ascii_lowercase().as_str() {
        "bearer" | "token" => Some(text.trim().to_owned()),
        "basic" => Some(str::from_utf8(&BASE64_STANDARD.decode(text.trim()).ok()?).ok()?.split_once(':')?.1.to_owned()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_may_go_unguarded() {
        let tokens = Some(Tokens::new("0123456789abcdef").unwrap());
        let identity = Some(KeyPair { certificate: "tls.crt".into(), key: "tls.key".into() });
        let cases = [
            (Access::default(), false),
            (Access { identity: identity.clone(), ..Access::default() }, false),
            (Access { write_tokens: tokens.clone(), ..Access::default() }, true),
            (Access { read_tokens: tokens, ..Access::default() }, true),
            (Access { identity, client_authority: Some("ca.crt".into()), ..Access::default() }, true),
        ];
        for (access, is_guarded) in cases {
            let allows = |address: &str| access.check_exposure(address.parse().unwrap()).is_ok();
            assert_eq!(["127.0.0.1:1", "127.8.0.1:1", "[::1]:1"].map(allows), [true; 3]);
            assert_eq!(["0.0.0.0:1", "[::]:1"].map(allows), [is_guarded; 2], "{access:?}");
        }
    }
}
