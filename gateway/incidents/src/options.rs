//! Checks of detection's settings, for callers that must refuse them before any work starts.

use subcool_core::{Error, Result};
use subcool_proto::DetectOptions;

/// The methods of a baseline.
pub const AUTO: &str = "auto";
pub const FLUCTUATION: &str = "fluctuation";

/// An empty name stands for `auto`.
pub fn check_method(method: &str) -> Result<()> {
    if ["", AUTO, FLUCTUATION].contains(&method) {
        return Ok(());
    }
    Err(Error::invalid(format!("the method `{method:.40}` is not one of {AUTO}, {FLUCTUATION}")).on_field("method"))
}

pub fn check_options(options: &DetectOptions) -> Result<()> {
    if !options.energy_price.is_none_or(|price| price >= 0.0 && price.is_finite()) {
        return Err(Error::invalid("the price of energy must be 0 or more").on_field("energy_price"));
    }
    if !options.false_incidents_per_year.is_none_or(|budget| (1e-4..=1e3).contains(&budget)) {
        let problem = "the budget must be from 0.0001 to 1000 false incidents in a unit-year";
        return Err(Error::invalid(problem).on_field("false_incidents_per_year"));
    }
    Ok(())
}
