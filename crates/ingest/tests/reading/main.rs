#![cfg(test)]

mod cells;
mod chunks;
mod field_cases;
mod files;
mod formats;
mod layouts;
mod profiles;
mod properties;
mod roles;
mod samples;
mod support;
mod times;
mod units;
