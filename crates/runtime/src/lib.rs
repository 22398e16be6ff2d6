//! What every server and client needs: transport, table streams and the CPU pool.

mod channel;
mod job;
mod pool;
mod server;
mod status;

pub use channel::Channel;
pub use job::{Replies, Upload, call_job, serve_job};
pub use pool::Pool;
pub use server::{Server, ServerRole};
pub use status::{answer, from_status, respond, to_status};
use subcool_store::Store;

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
