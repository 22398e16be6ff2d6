use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use futures::{Stream, stream};
use subcool_core::{Error, Result};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;

use super::access::Access;
use super::connection::{Connection, GREETING_TIMEOUT};
use super::tls;
use crate::renewed::Renewed;

const BACKLOG: u32 = 1024;

/// With no descriptor left, accepting fails at once, and would spin.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(250);

/// What is spoken on a listener's connections.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Grpc,
    Http,
}

/// A bound socket, with TLS where that is set. `axum::serve` takes it.
#[derive(Debug)]
pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    tls: Option<Renewed<ServerConfig>>,
    handshakes: JoinSet<io::Result<(Connection, SocketAddr)>>,
    is_failing: bool,
}

impl Listener {
    /// Checks that `access` is usable, and that it guards an address which other hosts can reach. Then it listens.
    pub fn bind(address: SocketAddr, access: &Access, protocol: Protocol) -> Result<Self> {
        let tls = tls::configure(access, if protocol == Protocol::Grpc { "h2" } else { "http/1.1" })?;
        access.check_exposure(address)?;
        Ok(Self { tls, ..Self::unguarded(address)? })
    }

    pub(super) fn unguarded(address: SocketAddr) -> Result<Self> {
        let socket = with_ipv4_fallback(address, listen)
            .map_err(|error| Error::internal(format!("cannot listen on {address}: {error}")))?;
        Ok(Self { address: socket.local_addr()?, socket, tls: None, handshakes: JoinSet::new(), is_failing: false })
    }

    /// The URL, with the port that the system chose if it was 0.
    pub fn url(&self) -> String {
        format!("{}://{}", if self.tls.is_some() { "https" } else { "http" }, self.address)
    }

    pub(super) fn connections(self) -> impl Stream<Item = io::Result<Connection>> {
        stream::unfold(self, async |mut listener| Some((Ok(listener.next().await.0), listener)))
    }

    async fn next(&mut self) -> (Connection, SocketAddr) {
        loop {
            tokio::select! {
                accepted = self.socket.accept() => match accepted {
                    Ok((socket, peer)) => if let Some(connection) = self.greet(socket, peer) {
                        return (connection, peer);
                    },
                    Err(error) => self.pause(&error).await,
                },
                Some(Ok(shaken)) = self.handshakes.join_next() => match shaken {
                    Ok(connection) => return connection,
                    Err(error) => tracing::debug!(%error, "a TLS handshake failed"),
                },
            }
        }
    }

    /// Gives a plain connection at once. A handshake gets a task, so that a slow one holds up no other.
    fn greet(&mut self, socket: TcpStream, peer: SocketAddr) -> Option<Connection> {
        self.is_failing = false;
        _ = socket.set_nodelay(true);
        let Some(tls) = &self.tls else { return Some(Connection::new(socket)) };
        let handshake = timeout(GREETING_TIMEOUT, TlsAcceptor::from(tls.get()).accept(socket));
        self.handshakes.spawn(async move { Ok((Connection::new(handshake.await??), peer)) });
        None
    }

    async fn pause(&mut self, error: &io::Error) {
        if matches!(error.kind(), io::ErrorKind::ConnectionAborted | io::ErrorKind::ConnectionReset) {
            return;
        }
        if !std::mem::replace(&mut self.is_failing, true) {
            tracing::warn!(address = %self.address, %error, "new connections have to wait");
        }
        sleep(PAUSE_AFTER_FAILURE).await;
    }
}

impl axum::serve::Listener for Listener {
    type Io = Connection;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Connection, SocketAddr) {
        self.next().await
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        Ok(self.address)
    }
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv6() { TcpSocket::new_v6() } else { TcpSocket::new_v4() }?;
    // On Windows this would let another process take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// `[::]` means every address of both families, so on a host with no IPv6 it is `0.0.0.0`.
fn with_ipv4_fallback<T>(address: SocketAddr, listen: impl Fn(SocketAddr) -> io::Result<T>) -> io::Result<T> {
    match listen(address) {
        Err(error) if address.ip() == Ipv6Addr::UNSPECIFIED && error.kind() != io::ErrorKind::AddrInUse => {
            listen((Ipv4Addr::UNSPECIFIED, address.port()).into())
        }
        outcome => outcome,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_address_of_everything_falls_back_to_ipv4() {
        let bound = |address: &str, refusal: io::ErrorKind| {
            let only_ipv4 =
                |tried: SocketAddr| if tried.is_ipv4() { Ok(tried.to_string()) } else { Err(refusal.into()) };
            with_ipv4_fallback(address.parse().unwrap(), only_ipv4).ok()
        };
        assert_eq!(bound("[::]:7", io::ErrorKind::Unsupported).as_deref(), Some("0.0.0.0:7"));
        assert_eq!(bound("[::]:7", io::ErrorKind::AddrInUse), None);
        assert_eq!(bound("[::1]:7", io::ErrorKind::Unsupported), None);
    }
}
