use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use http::HeaderMap;
use http::header::AUTHORIZATION;
use subcool_core::{Error, Result};
use tonic::Status;
use tonic::transport::ServerTlsConfig;

use crate::method::Method;
use crate::secrets::read_authority;
use crate::{KeyPair, Token};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

/// Who may call a server. Where both tokens and client certificates are set, a caller needs both.
#[derive(Clone, Debug, Default)]
pub struct Access {
    pub write_tokens: Vec<Token>,
    /// These may call only the RPCs that store nothing.
    pub read_tokens: Vec<Token>,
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
        if !self.has_tokens() && self.client_authority.is_none() {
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

    pub(super) fn tls(&self) -> Result<Option<ServerTlsConfig>> {
        let Some(identity) = &self.identity else {
            let lone_authority = || Error::invalid("--client-ca needs --tls-cert and --tls-key");
            return if self.client_authority.is_some() { Err(lone_authority()) } else { Ok(None) };
        };
        let config = ServerTlsConfig::new().identity(identity.read()?).timeout(HANDSHAKE_TIMEOUT);
        Ok(Some(match &self.client_authority {
            Some(file) => config.client_ca_root(read_authority(file)?),
            None => config,
        }))
    }

    pub(super) fn admit(&self, method: &Method, headers: &HeaderMap) -> Result<(), Status> {
        if !self.has_tokens() {
            return Ok(());
        }
        let Method { name, service, stores_nothing, .. } = method;
        let token = bearer_token(headers).ok_or_else(|| {
            Status::unauthenticated(format!("{service} needs a token, sent as `authorization: Bearer TOKEN`"))
        })?;
        match (Token::any_is(&self.write_tokens, token), Token::any_is(&self.read_tokens, token)) {
            (true, _) => Ok(()),
            (false, true) if *stores_nothing => Ok(()),
            (false, true) => Err(Status::permission_denied(format!("the token is read-only, and {name} may write"))),
            (false, false) => Err(Status::unauthenticated(format!("{service} does not know the token"))),
        }
    }

    fn has_tokens(&self) -> bool {
        !self.write_tokens.is_empty() || !self.read_tokens.is_empty()
    }
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_may_go_unguarded() {
        let tokens = vec![Token::new("0123456789abcdef").unwrap()];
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
