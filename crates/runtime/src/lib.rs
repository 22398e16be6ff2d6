//! What every server and client needs: transport, security, telemetry, table streams and the CPU pool.
//!
//! Tokens, deadlines, retries, traces, metrics and the panic boundary all live in [`Channel`] and [`Server`], so a
//! service has no code for them.

mod budget;
mod call;
mod client;
mod deadline;
mod job;
mod method;
mod pool;
mod secrets;
mod server;
mod status;
mod telemetry;

pub use call::in_this_call;
pub use client::{Channel, Credentials, Resolver};
pub use job::{Replies, Upload, call_job, serve_job};
pub use pool::Pool;
pub use secrets::{KeyPair, Token};
pub use server::{Access, Server, ServerRole, ServerSettings};
pub use status::{answer, from_status, respond, to_status};
use subcool_store::Store;
pub use telemetry::{LogFormat, Telemetry, TelemetrySettings, count_incident, count_rows, in_span};

/// The largest gRPC message that any client or server accepts.
pub const MAX_MESSAGE_BYTES: usize = 16 << 20;

/// What the roles in one process share.
#[derive(Clone, Debug)]
pub struct Context {
    pub store: Store,
    pub pool: Pool,
}

/// A generated client or server with the product's message limit: `limited!(ModelServiceClient::new(channel))`.
#[macro_export]
macro_rules! limited {
    ($endpoint:expr) => {
        $endpoint.max_decoding_message_size($crate::MAX_MESSAGE_BYTES)
    };
}

/// HTTP/2 settings, the same at both ends of a connection.
mod http2 {
    use std::time::Duration;

    /// Lets a few 1 MiB chunks travel while the receiver works on the last.
    pub(crate) const STREAM_WINDOW: u32 = 4 << 20;
    /// So wide that streams whose readers pause do not stall the others on their connection.
    pub(crate) const CONNECTION_WINDOW: u32 = 1 << 30;
    pub(crate) const FRAME_BYTES: u32 = 1 << 20;
    /// A silent peer is pinged after this long, and given up after as long again.
    pub(crate) const KEEP_ALIVE: Duration = Duration::from_secs(20);
}
