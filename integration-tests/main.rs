//! Whole-system tests, which drive the `subcool` binary as users do. They are one binary because linking is slow.
#![cfg(test)]

mod classification;
mod detection;
mod exploration;
mod fleet;
mod harness;
mod input;
mod models;
mod operations;
mod reports;
mod simulation;
mod stored;
mod tutorial;
