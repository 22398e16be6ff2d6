#![cfg(test)]

mod awkward;
mod cells;
mod chunks;
mod field_cases;
mod files;
mod formats;
mod layouts;
mod long_tables;
mod machines;
mod nights;
mod profiles;
mod properties;
mod roles;
mod samples;
mod support;
mod tickets;
mod times;
mod units;
