#![cfg(test)]

mod samples;
mod support;
