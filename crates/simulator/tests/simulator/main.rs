#![cfg(test)]

mod fleet;
mod history;
mod in_service;
mod physics;
mod variants;

use subcool_core::MINUTE;
use subcool_hvac::Role;
use subcool_table::Table;

fn readings(table: &Table, role: Role) -> &[f64] {
    table.role(role).unwrap()
}

/// The rows at which the compressor has run for 10 minutes.
fn settled(table: &Table) -> Table {
    let (times, status) = (table.time().unwrap(), readings(table, Role::RunStatus));
    let mut stopped_at = times[0];
    let is_settled = |&row: &usize| {
        if status[row] == 0.0 {
            stopped_at = times[row];
        }
        times[row] - stopped_at >= 10 * MINUTE
    };
    table.take(&(0..table.rows()).filter(is_settled).collect::<Vec<_>>())
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}
