use std::net::{IpAddr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use http::Uri;
use subcool_core::{Error, Result};
use subcool_store::LONGEST_SILENCE;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity};

use crate::keys::{KeyPair, read_certificates, tls_files, unusable};
use crate::limits::{CLIENT_STREAM_WINDOW, CONNECTION_WINDOW, FRAME_BYTES};
use crate::renewed::Renewed;
use crate::tokens::Tokens;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

/// How a client proves itself to a server, and whom it trusts.
#[derive(Clone, Debug, Default)]
pub struct Credentials {
    /// The first of these is sent.
    pub token: Option<Tokens>,
    /// Lets the token travel without TLS to another host, as inside a mesh that encrypts for it.
    pub allow_plaintext: bool,
    /// The authority that signed the server's certificate, in place of the system's.
    pub authority: Option<PathBuf>,
    /// The client's own certificate, for mutual TLS.
    pub identity: Option<KeyPair>,
}

/// A checked URL, and all that a connection to one of its addresses needs.
#[derive(Debug)]
pub(super) struct Target {
    pub url: Uri,
    pub host: String,
    pub port: u16,
    pub token: Option<Tokens>,
    pub tls: Renewed<Tls>,
}

pub(super) type Tls = Option<ClientTlsConfig>;

impl Target {
    pub(super) fn new(text: &str, credentials: &Credentials) -> Result<Self> {
        if text.contains('@') {
            return Err(Error::invalid("an endpoint's URL holds no user or password; give a token file"));
        }
        let refuse = || Error::invalid(format!("`{text}` is not a URL like http://HOST:PORT or https://HOST:PORT"));
        let url: Uri = text.parse().map_err(|_| refuse())?;
        let (is_tls, usual_port) = match (url.scheme_str(), url.path()) {
            (Some("http"), "/") => (false, 80),
            (Some("https"), "/") => (true, 443),
            _ => return Err(refuse()),
        };
        let host = url.host().filter(|host| !host.is_empty()).ok_or_else(refuse)?;
        let port = match url.port_u16() {
            Some(port) => port,
            None if url.authority().is_some_and(|authority| authority == host) => usual_port,
            None => return Err(refuse()),
        };
        let host = host.trim_matches(['[', ']']).to_owned();
        if credentials.token.is_some() && !is_tls && !is_loopback(&host) && !credentials.allow_plaintext {
            return Err(Error::invalid(format!(
                "the token would travel in clear to {host}; use https://, or --allow-plaintext if the network encrypts"
            )));
        }
        let Credentials { token, authority, identity, .. } = credentials.clone();
        let (files, name) = (tls_files(identity.as_ref(), authority.as_ref()), host.clone());
        let load = move || is_tls.then(|| tls_config(&name, authority.as_deref(), identity.as_ref())).transpose();
        Ok(Self { url, host, port, token, tls: Renewed::new(files, load)? })
    }

    /// A connection to `address` that opens on first use, and again whenever it has closed.
    pub(super) fn connect(&self, address: SocketAddr, tls: &Tls) -> Result<tonic::transport::Channel> {
        let scheme = if tls.is_some() { "https" } else { "http" };
        let mut endpoint = Endpoint::from_shared(format!("{scheme}://{address}"))
            .map_err(Error::internal)?
            .origin(self.url.clone())
            .connect_timeout(CONNECT_TIMEOUT)
            .initial_stream_window_size(CLIENT_STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .max_frame_size(FRAME_BYTES)
            // A busy server still answers pings, and a frozen one does not.
            .http2_keep_alive_interval(LONGEST_SILENCE / 2)
            .keep_alive_timeout(LONGEST_SILENCE / 2);
        if let Some(tls) = tls {
            endpoint = endpoint.tls_config(tls.clone()).map_err(unusable)?;
        }
        Ok(endpoint.connect_lazy())
    }
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

fn tls_config(host: &str, authority: Option<&Path>, identity: Option<&KeyPair>) -> Result<ClientTlsConfig> {
    let config = ClientTlsConfig::new().domain_name(host).timeout(CONNECT_TIMEOUT);
    let mut config = match authority {
        Some(file) => config.ca_certificate(Certificate::from_pem(read_certificates(file)?)),
        None => config.with_native_roots(),
    };
    if let Some((chain, key)) = identity.map(KeyPair::read).transpose()? {
        config = config.identity(Identity::from_pem(chain, key));
    }
    // A bad key is refused now, and not at the first call. Nothing connects.
    Endpoint::from_static("https://localhost").tls_config(config.clone()).map_err(unusable)?;
    Ok(config)
}
