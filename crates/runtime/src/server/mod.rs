//! The serving end of a hop.

mod access;
mod connection;
mod discovery;
mod gate;
mod listener;
mod metering;
mod settings;
mod tls;

use std::time::Duration;

pub use access::Access;
pub use connection::Connection;
use futures::FutureExt;
use gate::Gate;
pub use listener::{Listener, Protocol};
pub use settings::{ServerRole, ServerSettings};
use subcool_core::{Error, Result};
use subcool_store::root_cause;
use tokio::time::sleep;
use tonic::service::Routes;
use tonic_health::ServingStatus;

use crate::limits::{CONNECTION_WINDOW, FRAME_BYTES, KEEP_ALIVE, SERVER_STREAM_WINDOW};

/// Most gRPC clients look a name up again, and so find new replicas, only when asked to reconnect. Open calls go on.
const CONNECTION_AGE: Duration = Duration::from_mins(5);

/// Bound sockets that will serve gRPC, with health and reflection.
#[derive(Debug)]
pub struct Server {
    settings: ServerSettings,
    listener: Listener,
    probes: Option<Listener>,
}

impl Server {
    /// Checks the settings, and only then listens.
    pub fn bind(settings: ServerSettings) -> Result<Self> {
        let listener = Listener::bind(settings.address, &settings.access, Protocol::Grpc)?;
        let probes = settings.health_address.map(Listener::unguarded).transpose()?;
        Ok(Self { settings, listener, probes })
    }

    pub fn url(&self) -> String {
        self.listener.url()
    }

    pub fn health_url(&self) -> Option<String> {
        self.probes.as_ref().map(Listener::url)
    }

    /// Serves `routes` until `shutdown`, and then drains: health fails, new calls stop, and open ones may finish.
    pub async fn serve(self, routes: Routes, shutdown: impl Future<Output = ()>) -> Result<()> {
        let Self { settings, listener, probes } = self;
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
            transport().add_service(health.service()).serve_with_incoming(probes.connections()).await
        };
        let gate = Gate::new(routes, &settings);
        let served = tokio::select! {
            served = transport().serve_with_incoming_shutdown(gate.clone(), listener.connections(), closed.clone()) => served,
            // A connection with no call on it, whose client never says goodbye, is not worth waiting for.
            () = closed.clone().then(|()| gate.fallen_quiet()) => Ok(()),
            failed = probes => failed,
            () = closed.then(|()| sleep(settings.drain_timeout)) => {
                tracing::warn!("the time to drain is up; the calls still open are cut off");
                Ok(())
            }
        };
        served.map_err(|error| Error::internal(root_cause(&error)))
    }
}

fn transport() -> tonic::transport::Server {
    tonic::transport::Server::builder()
        .initial_stream_window_size(SERVER_STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .max_frame_size(FRAME_BYTES)
        .http2_keepalive_interval(Some(KEEP_ALIVE))
        .http2_keepalive_timeout(Some(KEEP_ALIVE))
        .max_connection_age(CONNECTION_AGE)
}
