//! The table of results that a step gives back.

use subcool_core::Result;
use subcool_proto::Levels;
use subcool_table::{Column, Numbers, Table, Texts};

use super::timeline::Timeline;

/// Half the width of the band around an expected value, in standard deviations: about where one sensor raises a fault.
const BAND: f64 = 2.5;

/// With `levels`, each sensor's reading and band are included.
pub(super) fn table(
    timeline: &Timeline,
    likely_faults: Texts,
    sensor_beliefs: &Table,
    levels: Option<Levels>,
) -> Result<Table> {
    let states = &timeline.states;
    let on_verdicts = |values: &Numbers| -> Vec<_> {
        values.iter().zip(states).map(|(&value, state)| if state.is_verdict() { value } else { f64::NAN }).collect()
    };
    let mut columns: Vec<_> = timeline.clock.iter().map(|(times, _)| Column::time(times.clone())).collect();
    columns.push(Column::states(states));
    for name in ["belief_fault", "belief_normal", "ignorance"] {
        columns.push(Column::numbers(name, on_verdicts(timeline.beliefs.numbers(name)?)));
    }
    columns.push(Column::texts("likely_fault", likely_faults));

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
    let Some(levels) = levels else { return Table::new(columns) };
    let (all_expected, all_deviations) = (Table::from_ipc(levels.expected)?, Table::from_ipc(levels.deviations)?);
    for column @ Column { name: sensor, unit, .. } in Table::from_ipc(levels.readings)?.columns() {
        add(column.clone());
        let (Ok(expected), Ok(deviations)) = (all_expected.numbers(sensor), all_deviations.numbers(sensor)) else {
            continue;
        };
        for (part, offset) in [("expected", 0.0), ("low", -BAND), ("high", BAND)] {
            let values: Vec<_> =
                expected.iter().zip(deviations).map(|(it, deviation)| it + offset * deviation).collect();
            add(Column::numbers(format!("{part}_{sensor}"), values).with_unit(unit));
        }
    }
    Table::new(columns)
}
