//! Channels and servers on real loopback sockets, around services that the tests make up.
#![cfg(test)]

mod balancing;
mod connections;
mod fixture;
mod security;
mod stress;
