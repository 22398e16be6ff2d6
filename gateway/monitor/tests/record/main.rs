//! Fleet runs on simulated chillers, in one process and on a store in memory, with the wall clock in the test's hand.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod actions;
mod damage;
mod disturbed;
mod files;
mod pushed;
mod settings;
mod site;
