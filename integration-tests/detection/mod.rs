//! Detection on simulated units, from the command line and over gRPC.

mod bad_readings;
mod commands;
mod evidence;
mod faults;
mod fluctuation;
mod gates;
mod instruments;
mod streaming;
mod support;
