//! The table of results that a step gives back.

use strum::VariantNames;
use subcool_core::{Result, State};
use subcool_table::{Column, Numbers, Table, Texts};

use super::timeline::Timeline;
use super::trends::Levels;

/// Half the width of the band around an expected value, in healthy deviations: about where one sensor raises a fault.
const BAND: f64 = 2.5;

/// `likely_faults` holds a name for each row in fault. With `levels`, each sensor's reading and band are included.
pub(super) fn table(
    timeline: &Timeline,
    likely_faults: &[&str],
    sensor_beliefs: &Table,
    levels: &[Levels],
) -> Result<Table> {
    let states = &timeline.states;
    let on_verdicts = |values: &Numbers| -> Vec<_> {
        values.iter().zip(states).map(|(&value, state)| if state.is_verdict() { value } else { f64::NAN }).collect()
    };
    let mut columns: Vec<_> = timeline.clock.iter().map(|(times, _)| Column::time(times.clone())).collect();
    let codes = states.iter().map(|&state| state as u32).collect();
    columns.push(Column::texts("state", Texts::from_codes(codes, State::VARIANTS.iter().copied())));
    columns
        .extend(timeline.beliefs.sensors().map(|(column, values)| Column::numbers(&column.name, on_verdicts(values))));
    let mut names = likely_faults.iter();
    let names = states.iter().map(|&state| if state == State::Fault { names.next() } else { None });
    columns.push(Column::texts("likely_fault", names.collect()));

    // A sensor may be called `fault` or `state`, and must not take the place of a fixed column.
    let mut add = |mut column: Column| {
        while columns.iter().any(|taken| taken.name == column.name) {
            column.name.push('_');
        }
        columns.push(column);
    };
    for (sensor, beliefs) in sensor_beliefs.sensors() {
        add(Column::numbers(format!("belief_{}", sensor.name), on_verdicts(beliefs)));
    }
    for Levels { sensor, unit, readings, model, .. } in levels {
        add(Column::numbers(sensor, readings.clone()).with_unit(unit));
        let Some((expected, deviations)) = model else { continue };
        for (part, offset) in [("expected", 0.0), ("low", -BAND), ("high", BAND)] {
            let values: Vec<_> =
                expected.iter().zip(deviations).map(|(it, deviation)| it + offset * deviation).collect();
            add(Column::numbers(format!("{part}_{sensor}"), values).with_unit(unit));
        }
    }
    Table::new(columns)
}
