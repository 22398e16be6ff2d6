//! The one setting of how readily a fault is found.

use subcool_core::{Error, Result};

const DEFAULT_BUDGET: f64 = 0.1;
/// How often in a year a healthy residual's slow drift crosses zero upwards: about once a month.
const CROSSINGS_PER_YEAR: f64 = 12.0;

/// The factor on every threshold that keeps to a nominal `budget` of false incidents in a unit-year.
///
/// By Rice's formula, a Gaussian drift that crosses zero ν times crosses t deviations `ν exp(−t²/2)` times.
pub fn strictness(budget: Option<f64>) -> Result<f64> {
    let budget = budget.unwrap_or(DEFAULT_BUDGET);
    if !(budget > 0.0 && budget.is_finite()) {
        return Err(Error::invalid("the budget must be above 0").on_field("false_incidents_per_year"));
    }
    // The 1 keeps the threshold above zero for budgets that the formula does not reach.
    let threshold = |budget: f64| (2.0 * (1.0 + CROSSINGS_PER_YEAR / budget).ln()).sqrt();
    Ok(threshold(budget) / threshold(DEFAULT_BUDGET))
}
