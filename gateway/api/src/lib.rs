//! The gRPC and HTTP adapters of the monitor and its record.

mod fleet;

pub use fleet::add_routes;
