//! Sizes and times on which both ends of a connection agree.

use std::time::Duration;

/// The largest gRPC message that any client or server accepts.
pub const MAX_MESSAGE_BYTES: usize = 16 << 20;

/// Lets a few 1 MiB chunks travel to a client while it works on the last.
pub(crate) const CLIENT_STREAM_WINDOW: u32 = 4 << 20;

/// This much can pile up unread for each call, outside any budget, so a server allows less.
pub(crate) const SERVER_STREAM_WINDOW: u32 = 1 << 20;

/// So wide that streams whose readers pause do not stall the others on their connection.
pub(crate) const CONNECTION_WINDOW: u32 = 1 << 30;

pub(crate) const FRAME_BYTES: u32 = 1 << 20;

/// A server pings a silent client after this long, and gives it up after as long again.
pub(crate) const KEEP_ALIVE: Duration = Duration::from_secs(20);

/// A generated client or server with the product's message limit: `limited!(ModelServiceClient::new(channel))`.
#[macro_export]
macro_rules! limited {
    ($endpoint:expr) => {
        $endpoint.max_decoding_message_size($crate::MAX_MESSAGE_BYTES)
    };
}
