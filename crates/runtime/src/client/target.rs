use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use http::Uri;
use subcool_core::{Error, Result};
use tonic::transport::{ClientTlsConfig, Endpoint};

use crate::secrets::read_authority;
use crate::status::root_cause;
use crate::{KeyPair, Token, http2};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

/// How a client proves itself to a server, and whom it trusts.
#[derive(Clone, Debug, Default)]
pub struct Credentials {
    pub token: Option<Token>,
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
    pub token: Option<Token>,
    tls: Option<ClientTlsConfig>,
}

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
        let tls = is_tls.then(|| tls_config(&host, credentials)).transpose()?;
        let target = Self { url, host, port, token: credentials.token.clone(), tls };
        // A bad key is refused now, and not at the first call.
        target.endpoint(target.url.clone())?;
        Ok(target)
    }

    /// A connection to `address` that opens on first use, and again whenever it has closed.
    pub(super) fn connect(&self, address: SocketAddr) -> Result<tonic::transport::Channel> {
        let scheme = if self.tls.is_some() { "https" } else { "http" };
        Ok(self.endpoint(format!("{scheme}://{address}").parse().map_err(Error::internal)?)?.connect_lazy())
    }

    fn endpoint(&self, url: Uri) -> Result<Endpoint> {
        let endpoint = Endpoint::from(url)
            .origin(self.url.clone())
            .connect_timeout(CONNECT_TIMEOUT)
            .initial_stream_window_size(http2::STREAM_WINDOW)
            .initial_connection_window_size(http2::CONNECTION_WINDOW)
            .max_frame_size(http2::FRAME_BYTES)
            .http2_keep_alive_interval(http2::KEEP_ALIVE)
            .keep_alive_timeout(http2::KEEP_ALIVE);
        let Some(tls) = self.tls.clone() else { return Ok(endpoint) };
        endpoint.tls_config(tls).map_err(|error| Error::invalid(format!("cannot set up TLS: {}", root_cause(&error))))
    }
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

fn tls_config(host: &str, credentials: &Credentials) -> Result<ClientTlsConfig> {
    let config = ClientTlsConfig::new().domain_name(host).timeout(CONNECT_TIMEOUT);
    let config = match &credentials.authority {
        Some(file) => config.ca_certificate(read_authority(file)?),
        None => config.with_native_roots(),
    };
    Ok(match &credentials.identity {
        Some(pair) => config.identity(pair.read()?),
        None => config,
    })
}
