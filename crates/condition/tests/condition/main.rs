//! The judgement by days, on simulated units.
#![cfg(test)]

mod faults;
mod instruments;
mod people;
mod quiet;
mod repeatable;
mod siblings;
mod support;
