//! Finds the columns that tell the classes apart for some other reason than the faults.

use std::collections::{HashMap, HashSet};

use subcool_table::Column;

/// A column with more distinct values than this is a measurement, however well it tells the classes apart.
const MAX_CODES: usize = 64;
/// A setting, such as the valve that makes a fault on a test rig, rests at one place in each run.
const MAX_SETTINGS_FOR_EACH_CLASS: usize = 2;
/// With fewer rows for each distinct value, values keep to one class by chance.
pub(super) const ROWS_PER_CODE: usize = 10;
/// Two classes lie apart in a sensor if their ranges do not meet once this share is cut from each end.
const TAIL: f64 = 0.1;

/// Whether the column is a code from which the class can be looked up.
pub(super) fn is_code(values: &[f64], classes: &[usize]) -> bool {
    let (mut class_of_code, most) = (HashMap::new(), MAX_CODES.min(values.len() / ROWS_PER_CODE));
    let mut rows = values.iter().zip(classes);
    rows.all(|(value, class)| {
        *class_of_code.entry(value.to_bits()).or_insert(class) == class && class_of_code.len() <= most
    })
}

/// Whether the column has no role, takes only a few values, and sets some class apart from all the others.
pub(super) fn is_setting(column: &Column, values: &[f64], by_class: &[Vec<usize>]) -> bool {
    let (mut seen, most) =
        (HashSet::new(), (MAX_SETTINGS_FOR_EACH_CLASS * by_class.len()).min(values.len() / ROWS_PER_CODE));
    let has_few_values = values.iter().all(|value| !seen.insert(value.to_bits()) || seen.len() <= most);
    column.point().is_none() && has_few_values && pairs_apart(values, by_class) + 1 >= by_class.len()
}

/// Whether the column alone tells more classes apart than a fault's effect is likely to, as one does that drifted from
/// one run to the next.
///
/// A sensor may well set one fault apart from all other classes. One whose role is known answers to several faults.
pub(super) fn separates_too_well(column: &Column, values: &[f64], by_class: &[Vec<usize>]) -> bool {
    let classes = by_class.len();
    let pairs = classes * (classes - 1) / 2;
    let too_many = if column.point().is_some() { (classes + 1).max(3 * pairs / 4 + 1) } else { classes.min(pairs) };
    pairs_apart(values, by_class) >= too_many
}

fn pairs_apart(values: &[f64], by_class: &[Vec<usize>]) -> usize {
    let classes = by_class.iter().filter(|rows| rows.len() >= ROWS_PER_CODE);
    let ranges: Vec<_> = classes.map(|rows| usual_range(values, rows, TAIL)).collect();
    ranges.iter().map(|(_, high)| ranges.iter().filter(|(low, _)| low > high).count()).sum()
}

/// The range of some `rows`, less the share `tail` at each end. One of them must have a reading.
pub(super) fn usual_range(values: &[f64], rows: &[usize], tail: f64) -> (f64, f64) {
    let mut found: Vec<f64> = rows.iter().map(|&row| values[row]).filter(|value| !value.is_nan()).collect();
    let last = found.len() - 1;
    let cut = ((tail * found.len() as f64).ceil() as usize).min(last / 2);
    let low = *found.select_nth_unstable_by(cut, f64::total_cmp).1;
    (low, *found.select_nth_unstable_by(last - cut, f64::total_cmp).1)
}
