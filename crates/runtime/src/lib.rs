//! What every server and client needs: transport, security, telemetry, table streams and the CPU pool.
//!
//! Tokens, deadlines, retries, traces, metrics and the panic boundary all live in [`Channel`] and [`Server`], so a
//! service has no code for them.

mod budget;
mod call;
mod caller;
mod client;
mod deadline;
mod job;
mod keys;
mod limits;
mod lock;
mod method;
mod pool;
mod renewed;
mod server;
mod side;
mod status;
mod telemetry;
mod tokens;

pub use call::{in_this_call, spawn};
pub use caller::{Caller, Right};
pub use client::{Channel, Credentials, Resolver};
pub use job::{Replies, Upload, call_job, serve_job};
pub use keys::KeyPair;
pub use limits::MAX_MESSAGE_BYTES;
pub use pool::Pool;
pub use server::{Access, Connection, Listener, Protocol, Server, ServerRole, ServerSettings};
pub use status::{answer, from_status, respond, to_status};
use subcool_store::Store;
pub use telemetry::{
    LogFormat, Telemetry, TelemetrySettings, count_incident, count_rows, in_span, note_newest_reading, note_next_run,
    note_pushed_readings,
};
pub use tokens::Tokens;

/// What the roles in one process share.
#[derive(Clone, Debug)]
pub struct Context {
    pub store: Store,
    pub pool: Pool,
}
