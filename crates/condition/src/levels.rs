//! A circuit's residuals as readings beside what was expected.

use subcool_hvac::{Circuit, Point};

use crate::Level;
use crate::class::Class;
use crate::residuals::Residuals;

/// Each response in its own unit.
pub(crate) fn levels<'a>(
    class: &'a Class,
    circuit: Option<Circuit>,
    residuals: &'a Residuals,
) -> impl Iterator<Item = Level> + 'a {
    let named = class.layout.roles().zip(class.layout.names()).zip(class.tolerances());
    named.enumerate().map(move |(response, ((role, name), tolerance))| {
        let (expected, deviation) = (residuals.expected[response], residuals.whole_deviation(response));
        let in_unit = |value: f64| if tolerance.proportional { value.exp() } else { value } as f32;
        Level {
            sensor: role.map_or_else(|| name.to_owned(), |role| Point { circuit, role }.to_string()),
            measured: in_unit(expected + residuals.changes[response]),
            expected: in_unit(expected),
            deviation: in_unit(expected + deviation) - in_unit(expected),
        }
    })
}
