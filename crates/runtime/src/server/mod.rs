//! The serving end of a hop.

mod access;
mod discovery;
mod gate;

use std::net::SocketAddr;
use std::time::Duration;

pub use access::Access;
use futures::FutureExt;
use gate::Gate;
use strum::{Display, EnumString, VariantArray, VariantNames};
use subcool_core::{Error, Result};
use tokio::time::sleep;
use tonic::service::Routes;
use tonic::transport::server::TcpIncoming;
use tonic_health::ServingStatus;

use crate::http2;
use crate::status::root_cause;

/// Most gRPC clients look a name up again, and so find new replicas, only when asked to reconnect. Open calls go on.
const CONNECTION_AGE: Duration = Duration::from_mins(5);

/// A part of the product that can run in a process of its own.
#[derive(Clone, Copy, Debug, Display, EnumString, PartialEq, Eq, PartialOrd, Ord, VariantArray, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum ServerRole {
    Gateway,
    Features,
    EvidenceFusion,
    Augmentation,
    Embedding,
    Diagnosis,
}

/// How a server listens, whom it lets in, and how it stops.
#[derive(Clone, Debug)]
pub struct ServerSettings {
    pub address: SocketAddr,
    /// Serves health and nothing else, with no token and no TLS, because that is all that probes can do.
    pub health_address: Option<SocketAddr>,
    pub access: Access,
    /// Calls past this many at once are refused.
    pub max_calls: usize,
    /// The rows that all open jobs may hold together. Their work takes a few times as much.
    pub max_job_bytes: usize,
    /// The longest that any call may take, whatever its caller allows.
    pub timeout: Option<Duration>,
    /// How long a stopping server still takes new calls, while its clients learn that it is leaving.
    pub drain_delay: Duration,
    /// How long it then waits for the open calls.
    pub drain_timeout: Duration,
}

/// Bound sockets that will serve gRPC, with health and reflection.
#[derive(Debug)]
pub struct Server {
    settings: ServerSettings,
    transport: tonic::transport::Server,
    incoming: TcpIncoming,
    probes: Option<TcpIncoming>,
}

impl Server {
    /// Checks the settings, and only then listens.
    pub fn bind(mut settings: ServerSettings) -> Result<Self> {
        let mut transport = tonic::transport::Server::builder()
            .initial_stream_window_size(http2::STREAM_WINDOW)
            .initial_connection_window_size(http2::CONNECTION_WINDOW)
            .max_frame_size(http2::FRAME_BYTES)
            .http2_keepalive_interval(Some(http2::KEEP_ALIVE))
            .http2_keepalive_timeout(Some(http2::KEEP_ALIVE))
            .max_connection_age(CONNECTION_AGE);
        if let Some(tls) = settings.access.tls()? {
            let unusable = |error| Error::invalid(format!("cannot set up TLS: {}", root_cause(&error)));
            transport = transport.tls_config(tls).map_err(unusable)?;
        }
        settings.access.check_exposure(settings.address)?;
        let incoming = listen(&mut settings.address)?;
        let probes = settings.health_address.as_mut().map(listen).transpose()?;
        Ok(Self { settings, transport, incoming, probes })
    }

    pub fn url(&self) -> String {
        let scheme = if self.settings.access.identity.is_some() { "https" } else { "http" };
        format!("{scheme}://{}", self.settings.address)
    }

    pub fn health_url(&self) -> Option<String> {
        self.settings.health_address.map(|address| format!("http://{address}"))
    }

    /// Serves `routes` until `shutdown`, and then drains: health fails, new calls stop, and open ones may finish.
    pub async fn serve(self, routes: Routes, shutdown: impl Future<Output = ()>) -> Result<()> {
        let Self { settings, transport, incoming, probes } = self;
        let (routes, health) = discovery::describe(routes).await?;
        let closed = async {
            shutdown.await;
            tracing::info!("draining");
            health.report(ServingStatus::NotServing).await;
            sleep(settings.drain_delay).await;
        }
        .shared();
        let probes = async {
            let Some(probes) = probes else { return std::future::pending().await };
            tonic::transport::Server::builder().add_service(health.service()).serve_with_incoming(probes).await
        };
        let served = tokio::select! {
            served = transport.serve_with_incoming_shutdown(Gate::new(routes, &settings), incoming, closed.clone()) => served,
            failed = probes => failed,
            () = closed.then(|()| sleep(settings.drain_timeout)) => {
                tracing::warn!("the time to drain is up; the calls still open are cut off");
                Ok(())
            }
        };
        served.map_err(|error| Error::internal(root_cause(&error)))
    }
}

/// Listens on `address`, and fills in its port if that was left to the system.
fn listen(address: &mut SocketAddr) -> Result<TcpIncoming> {
    let incoming =
        TcpIncoming::bind(*address).map_err(|error| Error::internal(format!("cannot listen on {address}: {error}")))?;
    *address = incoming.local_addr()?;
    Ok(incoming.with_nodelay(Some(true)))
}
