use std::net::SocketAddr;
use std::time::Duration;

use strum::{Display, EnumString, VariantArray, VariantNames};

use super::access::Access;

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
    /// The memory that the messages of all open calls, and the work on them, may take together.
    pub max_step_bytes: usize,
    /// The longest that any call may take, whatever its caller allows.
    pub timeout: Option<Duration>,
    /// How long a stopping server still takes new calls, while its clients learn that it is leaving.
    pub drain_delay: Duration,
    /// How long it then waits for the open calls.
    pub drain_timeout: Duration,
}
