//! The readings behind a step's features, beside what was expected of them.

use subcool_table::Column;

/// The columns are named after their sensors.
#[derive(Default)]
pub(crate) struct Levels {
    /// Each sensor that has a feature, and the rows in which it fluctuates more than a healthy one.
    pub sensors: Vec<(String, Vec<usize>)>,
    pub readings: Vec<Column>,
    /// These two are for the sensors that are compared with a model.
    pub expected: Vec<Column>,
    pub deviations: Vec<Column>,
}
