//! Starts the product in a scratch folder with its own store.

mod deployment;
mod server;

pub(crate) use deployment::{Deployment, Row, Topology};
pub(crate) use server::ServerProcess;
