use subcool_core::Result;
use subcool_patterns::Pattern;

use crate::tuning::THRESHOLD;

/// How a cohort is judged.
#[derive(Clone, Debug)]
pub struct Settings {
    pub(crate) threshold: f64,
    pub(crate) patterns: Vec<Pattern>,
}

impl Settings {
    /// `patterns` are the user's own, as TOML.
    pub fn new(false_incidents_per_year: Option<f64>, patterns: &str) -> Result<Self> {
        let threshold = THRESHOLD * subcool_patterns::strictness(false_incidents_per_year)?;
        Ok(Self { threshold, patterns: subcool_patterns::parse(patterns)? })
    }
}
