use itertools::Itertools;
use subcool_core::{Error, Result};
use subcool_hvac::Equipment;
use subcool_table::{Column, Table};

use crate::report::Report;

/// One unit's readings.
#[derive(Clone, Debug, PartialEq)]
pub struct UnitReadings {
    /// From the unit column or the machine's headers, or else from the file's name.
    pub name: String,
    /// `time`, rising and unique, then the sensors, then the text columns that were asked for. Input with no time
    /// column gives no `time` and keeps its order.
    pub table: Table,
    pub report: Report,
}

/// Every unit in the input, in order of first appearance. There is at least one.
#[derive(Clone, Debug, PartialEq)]
pub struct Readings {
    pub series: Vec<UnitReadings>,
    /// Each input row's place among the rows of all series. `None` if an input row is a single point's reading,
    /// or holds several machines'.
    pub(crate) order: Option<Vec<usize>>,
    /// The columns of all the input, where this is one chunk of it.
    pub(crate) shape: Option<Table>,
}

impl Readings {
    /// Stacks `results`, which hold a row for each row of each series, with one row for each input row.
    ///
    /// An input row that was dropped gets empty cells. Long tables and files of single points stay in time order.
    pub fn in_input_order(&self, results: &[Table]) -> Result<Table> {
        if !results.iter().map(Table::rows).eq(self.series.iter().map(|series| series.table.rows())) {
            return Err(Error::internal("the results do not have one row for each row that was read"));
        }
        let all = stack(results)?;
        Ok(match &self.order {
            Some(order) if !self.is_in_input_order() => all.take(order),
            _ => all,
        })
    }

    /// As [`in_input_order`](Self::in_input_order), for `results` with the rows of one series after another.
    pub fn stacked_in_input_order(&self, results: &Table) -> Result<Table> {
        let by_series = self.series.iter().scan(0, |end, series| {
            let start = std::mem::replace(end, *end + series.table.rows());
            Some(results.slice(start..*end))
        });
        self.in_input_order(&by_series.collect_vec())
    }

    /// Whether the rows of one series after another already stand as [`in_input_order`](Self::in_input_order) puts them.
    pub fn is_in_input_order(&self) -> bool {
        let rows = self.series.iter().map(|series| series.table.rows()).sum();
        self.order.as_ref().is_none_or(|order| order.iter().copied().eq(0..rows))
    }

    /// Only the rows of `period`, which then stay in time order.
    pub fn within(mut self, period: std::ops::Range<subcool_core::Millis>) -> Result<Self> {
        for UnitReadings { name, table, .. } in &mut self.series {
            let times = table.time().ok_or_else(|| Error::invalid("its readings have no times").about(name))?;
            let [first, end] = [period.start, period.end].map(|time| times.partition_point(|&row| row < time));
            *table = table.slice(first.min(end)..end);
        }
        self.series.retain(|series| series.table.rows() > 0);
        Ok(Self { order: None, ..self })
    }

    /// All series in one table, one after another. Every chunk of a file gives the same columns.
    pub fn stacked(&self) -> Result<Table> {
        stack(&self.shape.iter().chain(self.series.iter().map(|series| &series.table)).cloned().collect_vec())
    }
}

/// Stacks tables, with empty cells where one lacks a column that another has.
pub fn stack(tables: &[Table]) -> Result<Table> {
    if let [only] = tables {
        return Ok(only.clone());
    }
    let shape = Table::new(
        tables.iter().flat_map(Table::columns).unique_by(|column| &column.name).cloned().map(emptied).collect(),
    )?;
    let stacked = Table::concat(&tables.iter().map(|table| widen(table, &shape)).collect::<Result<Vec<_>>>()?)?;
    // One unit's refrigerant must not be taken for another's.
    let each = || tables.iter().map(Table::equipment);
    Ok(stacked.with_equipment(Equipment {
        kind: each().map(|it| it.kind).all_equal_value().ok().flatten(),
        refrigerant: each().map(|it| it.refrigerant).all_equal_value().ok().flatten(),
        metering: each().map(|it| it.metering).all_equal_value().ok().flatten(),
    }))
}

fn emptied(column: Column) -> Column {
    Table::new(vec![column]).expect("one column is a table").take(&[]).columns()[0].clone()
}

/// `table` with the columns of `shape`, which has no rows, in that order.
pub(crate) fn widen(table: &Table, shape: &Table) -> Result<Table> {
    let names = |table| Table::columns(table).iter().map(|column| &column.name);
    if names(table).eq(names(shape)) {
        return Ok(table.clone());
    }
    let blanks = shape.select(|column| table.column(&column.name).is_none()).take(&vec![Table::NO_ROW; table.rows()]);
    let columns = names(shape).filter_map(|name| table.column(name).or_else(|| blanks.column(name)));
    Ok(Table::new(columns.cloned().collect())?.with_equipment(table.equipment()))
}
