use std::collections::BTreeSet;

use subcool_core::{Error, Result};
use subcool_hvac::{Circuit, Point, Role};
use subcool_table::{Column, Numbers, Table, Values};

/// As many as a map or a generator takes, since their rows are gated here.
const MAX_SENSORS: usize = 1024;

/// Named columns of readings.
#[derive(Clone, Debug, Default)]
pub(crate) struct Readings {
    pub rows: usize,
    pub columns: Vec<Column>,
}

impl Readings {
    /// The numeric columns of `table`.
    pub(crate) fn of(table: &Table) -> Result<Self> {
        let columns: Vec<_> = table.sensors().map(|(column, _)| column.clone()).collect();
        if !(1..=MAX_SENSORS).contains(&columns.len()) {
            let problem = format!("there are {} columns of numbers; from 1 to {MAX_SENSORS} are needed", columns.len());
            return Err(Error::invalid(problem).on_field("rows"));
        }
        Ok(Self { rows: table.rows(), columns })
    }

    pub(crate) fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Numbers> {
        self.column(name)?.as_numbers()
    }

    /// All empty if there is no such column.
    pub(crate) fn get_or_empty(&self, name: &str) -> Numbers {
        self.get(name).cloned().unwrap_or_else(|| vec![f64::NAN; self.rows].into())
    }

    pub(crate) fn role(&self, role: Role) -> Option<&Numbers> {
        self.get(role.name())
    }

    pub(crate) fn points(&self) -> impl Iterator<Item = (Point, &Numbers)> {
        self.columns.iter().filter_map(|column| column.point().zip(column.as_numbers()))
    }

    /// Those that have a point, in order.
    pub(crate) fn circuits(&self) -> BTreeSet<Circuit> {
        self.points().filter_map(|(point, _)| point.circuit).collect()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    pub(crate) fn push(&mut self, name: &str, unit: &str, values: impl Into<Numbers>) {
        self.columns.push(Column::numbers(name, values).with_unit(unit));
    }

    /// Empties some cells of one column.
    pub(crate) fn empty(&mut self, name: &str, rows: impl Iterator<Item = usize>) {
        let column = self.columns.iter_mut().find(|column| column.name == name);
        if let Some(Column { values: Values::Numbers(numbers), .. }) = column {
            let mut values = numbers.to_vec();
            rows.for_each(|row| values[row] = f64::NAN);
            *numbers = values.into();
        }
    }
}
