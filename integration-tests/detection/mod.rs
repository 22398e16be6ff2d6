//! Detection on simulated units, from the command line and over gRPC.

mod bad_readings;
mod commands;
mod faults;
mod fluctuation;
mod gates;
mod streaming;
mod support;
