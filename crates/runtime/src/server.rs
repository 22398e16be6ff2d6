use std::net::SocketAddr;

use strum::{Display, EnumString, VariantArray, VariantNames};
use subcool_core::{Error, Result};
use tonic::service::Routes;
use tonic::transport::server::TcpIncoming;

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

/// A bound socket that will serve gRPC, with health and reflection.
#[derive(Debug)]
pub struct Server {
    incoming: TcpIncoming,
}

impl Server {
    pub fn bind(address: SocketAddr) -> Result<Self> {
        if !address.ip().is_loopback() {
            return Err(Error::invalid(format!("{address} is not a loopback address")));
        }
        let incoming = TcpIncoming::bind(address)
            .map_err(|error| Error::internal(format!("cannot listen on {address}: {error}")))?;
        Ok(Self { incoming: incoming.with_nodelay(Some(true)) })
    }

    pub fn address(&self) -> Result<SocketAddr> {
        Ok(self.incoming.local_addr()?)
    }

    /// Serves `routes` until `shutdown`, then finishes the calls in flight.
    pub async fn serve(self, routes: Routes, shutdown: impl Future<Output = ()>) -> Result<()> {
        let (_, health) = tonic_health::server::health_reporter();
        let reflection = tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(subcool_proto::DESCRIPTORS)
            .build_v1()
            .map_err(Error::internal)?;
        tonic::transport::Server::builder()
            .add_routes(routes.add_service(health).add_service(reflection))
            .serve_with_incoming_shutdown(self.incoming, shutdown)
            .await
            .map_err(Error::internal)
    }
}
