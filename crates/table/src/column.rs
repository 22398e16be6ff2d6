use arrow_buffer::{ArrowNativeType, ScalarBuffer};
use subcool_core::Millis;
use subcool_hvac::Point;
use subcool_hvac::unit_of_measure;

use crate::Texts;

/// The name of the column that says when each row was read.
pub const TIME: &str = "time";

/// An empty cell in a column of times.
pub const NO_TIME: Millis = Millis::MIN;

/// Shared readings that dereference to `[f64]`. NaN is an empty cell.
pub type Numbers = ScalarBuffer<f64>;

/// Shared instants that dereference to `[Millis]`.
pub type Times = ScalarBuffer<Millis>;

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    /// Empty where there is none or it is unknown.
    pub unit: String,
    pub values: Values,
}

#[derive(Clone, Debug)]
pub enum Values {
    Numbers(Numbers),
    Times(Times),
    Texts(Texts),
}

impl Column {
    /// A column of numbers. If `name` is a role's, the column has that role and its unit.
    pub fn numbers(name: impl Into<String>, values: impl Into<Numbers>) -> Self {
        let name = name.into();
        let unit = unit_of_measure(&name).to_owned();
        Self { name, unit, values: Values::Numbers(values.into()) }
    }

    /// The table's time column.
    pub fn time(values: impl Into<Times>) -> Self {
        Self::times(TIME, values)
    }

    pub fn times(name: impl Into<String>, values: impl Into<Times>) -> Self {
        Self { name: name.into(), unit: String::new(), values: Values::Times(values.into()) }
    }

    pub fn texts(name: impl Into<String>, values: Texts) -> Self {
        Self { name: name.into(), unit: String::new(), values: Values::Texts(values) }
    }

    #[must_use]
    pub fn with_unit(mut self, unit: impl Into<String>) -> Self {
        self.unit = unit.into();
        self
    }

    /// Its role, and any circuit, if it holds numbers.
    pub fn point(&self) -> Option<Point> {
        self.as_numbers().and_then(|_| self.name.parse().ok())
    }

    pub fn as_numbers(&self) -> Option<&Numbers> {
        if let Values::Numbers(numbers) = &self.values { Some(numbers) } else { None }
    }

    pub fn as_times(&self) -> Option<&Times> {
        if let Values::Times(times) = &self.values { Some(times) } else { None }
    }

    pub fn as_texts(&self) -> Option<&Texts> {
        if let Values::Texts(texts) = &self.values { Some(texts) } else { None }
    }

    pub(crate) fn len(&self) -> usize {
        match &self.values {
            Values::Numbers(numbers) => numbers.len(),
            Values::Times(times) => times.len(),
            Values::Texts(texts) => texts.codes().len(),
        }
    }

    pub(crate) fn slice(&self, start: usize, len: usize) -> Self {
        self.with_values(match &self.values {
            Values::Numbers(numbers) => Values::Numbers(numbers.slice(start, len)),
            Values::Times(times) => Values::Times(times.slice(start, len)),
            Values::Texts(texts) => Values::Texts(texts.slice(start, len)),
        })
    }

    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        self.with_values(match &self.values {
            Values::Numbers(numbers) => Values::Numbers(take(numbers, rows, f64::NAN)),
            Values::Times(times) => Values::Times(take(times, rows, NO_TIME)),
            Values::Texts(texts) => Values::Texts(texts.with_codes(take(texts.codes(), rows, Texts::MISSING))),
        })
    }

    /// Joins `parts`, or gives `None` if one of them holds another type than this column.
    pub(crate) fn concat(&self, parts: &[&Self]) -> Option<Self> {
        let parts = parts.iter();
        Some(self.with_values(match &self.values {
            Values::Numbers(_) => Values::Numbers(concat(parts.map(|part| part.as_numbers()))?),
            Values::Times(_) => Values::Times(concat(parts.map(|part| part.as_times()))?),
            Values::Texts(_) => {
                Values::Texts(Texts::concat(parts.map(|part| part.as_texts()).collect::<Option<Vec<_>>>()?))
            }
        }))
    }

    fn with_values(&self, values: Values) -> Self {
        Self { name: self.name.clone(), unit: self.unit.clone(), values }
    }
}

/// Empty cells equal each other, so that results can be compared.
impl PartialEq for Values {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Numbers(a), Self::Numbers(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b || (a.is_nan() && b.is_nan()))
            }
            (Self::Times(a), Self::Times(b)) => a == b,
            (Self::Texts(a), Self::Texts(b)) => a == b,
            _ => false,
        }
    }
}

fn take<T: ArrowNativeType>(values: &[T], rows: &[usize], missing: T) -> ScalarBuffer<T> {
    rows.iter().map(|&row| values.get(row).copied().unwrap_or(missing)).collect()
}

fn concat<'a, T: ArrowNativeType>(parts: impl Iterator<Item = Option<&'a ScalarBuffer<T>>>) -> Option<ScalarBuffer<T>> {
    let parts: Vec<&[T]> = parts.map(|part| part.map(AsRef::as_ref)).collect::<Option<_>>()?;
    Some(parts.concat().into())
}
