use std::collections::HashSet;
use std::ops::Range;

use sha2::{Digest, Sha256};
use subcool_core::{Error, Result};
use subcool_hvac::{Equipment, Point, Role};

use crate::{Column, Numbers, TIME, Texts, Times};

/// Results hold a few columns for each sensor, so this is well above the widest input.
pub const MAX_COLUMNS: usize = 16_384;

/// Columns of equal length with distinct names. The default table has no columns and no rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    columns: Vec<Column>,
    equipment: Equipment,
}

impl Table {
    /// The row number that [`take`](Self::take) fills with empty cells.
    pub const NO_ROW: usize = usize::MAX;

    pub fn new(columns: Vec<Column>) -> Result<Self> {
        if columns.len() > MAX_COLUMNS {
            return Err(Error::invalid(format!("{} columns are more than the limit of {MAX_COLUMNS}", columns.len())));
        }
        let mut names = HashSet::with_capacity(columns.len());
        for column in &columns {
            if !names.insert(column.name.as_str()) {
                return Err(Error::invalid(format!("two columns are both `{}`", column.name)));
            }
            let (found, expected) = (column.len(), columns[0].len());
            if found != expected {
                return Err(Error::invalid(format!("column `{}` has {found} rows, not {expected}", column.name)));
            }
        }
        Ok(Self { columns, equipment: Equipment::default() })
    }

    #[must_use]
    pub fn with_equipment(mut self, equipment: Equipment) -> Self {
        self.equipment = equipment;
        self
    }

    /// Appends columns.
    pub fn with_columns(mut self, columns: impl IntoIterator<Item = Column>) -> Result<Self> {
        self.columns.extend(columns);
        Ok(Self::new(self.columns)?.with_equipment(self.equipment))
    }

    /// The columns for which `keep` holds.
    #[must_use]
    pub fn select(&self, mut keep: impl FnMut(&Column) -> bool) -> Self {
        self.derive(self.columns.iter().filter(|column| keep(column)).cloned())
    }

    pub fn equipment(&self) -> Equipment {
        self.equipment
    }

    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, Column::len)
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// When each row was read. Without it, the rows are independent, settled samples.
    pub fn time(&self) -> Option<&Times> {
        self.column(TIME)?.as_times()
    }

    /// Every column of numbers, with its values.
    pub fn sensors(&self) -> impl Iterator<Item = (&Column, &Numbers)> {
        self.columns.iter().filter_map(|column| Some((column, column.as_numbers()?)))
    }

    /// Every column that is a point, with its values.
    pub fn points(&self) -> impl Iterator<Item = (Point, &Numbers)> {
        self.sensors().filter_map(|(column, values)| Some((column.point()?, values)))
    }

    pub fn role(&self, role: Role) -> Option<&Numbers> {
        self.column(role.name())?.as_numbers()
    }

    /// The numbers of a column that must be there.
    pub fn numbers(&self, name: &str) -> Result<&Numbers> {
        self.required(name, "numbers", Column::as_numbers)
    }

    /// The times of a column that must be there.
    pub fn times(&self, name: &str) -> Result<&Times> {
        self.required(name, "times", Column::as_times)
    }

    /// The words of a column that must be there.
    pub fn texts(&self, name: &str) -> Result<&Texts> {
        self.required(name, "text", Column::as_texts)
    }

    #[must_use]
    pub fn slice(&self, rows: Range<usize>) -> Self {
        self.derive(self.columns.iter().map(|column| column.slice(rows.start, rows.len())))
    }

    /// The given rows in the given order, with empty cells for [`NO_ROW`](Self::NO_ROW).
    #[must_use]
    pub fn take(&self, rows: &[usize]) -> Self {
        self.derive(self.columns.iter().map(|column| column.take(rows)))
    }

    /// Stacks tables that have the same columns, in any order.
    pub fn concat(tables: &[Self]) -> Result<Self> {
        let first = match tables {
            [] => return Ok(Self::default()),
            [only] => return Ok(only.clone()),
            [first, ..] => first,
        };
        let differs =
            |name: &str| Error::invalid(format!("column `{name}` is not the same in every part of the table"));
        let wider = tables.iter().filter(|table| table.columns.len() > first.columns.len());
        if let Some(extra) = wider.flat_map(Self::columns).find(|column| first.column(&column.name).is_none()) {
            return Err(differs(&extra.name));
        }
        let stack = |(index, column): (usize, &Column)| {
            let parts = tables.iter().map(|table| {
                let in_place = table.columns.get(index).filter(|other| other.name == column.name);
                in_place.or_else(|| table.column(&column.name))
            });
            let parts: Option<Vec<_>> = parts.collect();
            parts.and_then(|parts| column.concat(&parts)).ok_or_else(|| differs(&column.name))
        };
        Ok(first.derive(first.columns.iter().enumerate().map(stack).collect::<Result<Vec<_>>>()?))
    }

    /// A SHA-256 of the contents, to tell which data a model was fitted on.
    pub fn digest(&self) -> String {
        let mut hash = Sha256::new();
        self.chunks().for_each(|chunk| hash.update(chunk.to_ipc()));
        format!("sha256:{}", const_hex::encode(hash.finalize()))
    }

    fn required<'a, T>(&'a self, name: &str, holds: &str, cast: fn(&'a Column) -> Option<&'a T>) -> Result<&'a T> {
        let column = self.column(name).ok_or_else(|| Error::invalid(format!("there is no column `{name}`")))?;
        cast(column).ok_or_else(|| Error::invalid(format!("column `{name}` must hold {holds}")))
    }

    pub(crate) fn derive(&self, columns: impl IntoIterator<Item = Column>) -> Self {
        Self { columns: columns.into_iter().collect(), equipment: self.equipment }
    }
}
