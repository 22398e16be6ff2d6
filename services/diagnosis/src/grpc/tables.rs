//! Tables as checked inputs.

use std::collections::BTreeMap;

use subcool_core::{Error, Result};
use subcool_numerics::Matrix;
use subcool_table::Table;

use crate::examples::{Examples, Inputs, Source, Trial, Trials, class_sizes};
use crate::selection::Folded;

const MAX_CLASSES: usize = 64;
const MAX_FOLDS: usize = 20;
const MAX_INPUTS: usize = 1_100;
/// No sensor reads more, and squares of sums of such numbers stay finite.
const LARGEST_INPUT: f64 = 1e100;

/// The values of the column `part`.
const REAL: usize = 0;
const GENERATED: usize = 1;
const HELD_OUT: usize = 2;

pub(super) fn prefix(source: Source) -> &'static str {
    match source {
        Source::Readings => "reading_",
        Source::Residuals => "residual_",
        Source::Drivers => "driver_",
        Source::Map => "map_",
    }
}

/// The names of a classifier's classes and input columns.
#[derive(Clone, Debug)]
pub(super) struct Names {
    pub classes: Vec<String>,
    pub inputs: Vec<String>,
}

impl Names {
    pub(super) fn of(classes: Vec<String>, table: &Table) -> Result<Self> {
        if !(2..=MAX_CLASSES).contains(&classes.len()) {
            return Err(Error::invalid(format!("there must be 2 to {MAX_CLASSES} classes")).on_field("classes"));
        }
        let is_input = |name: &String| Source::ALL.iter().any(|&source| name.starts_with(prefix(source)));
        let names =
            Self { classes, inputs: table.sensors().map(|(column, _)| column.name.clone()).filter(is_input).collect() };
        if names.sensors(Source::Readings).is_empty() || names.inputs.len() > MAX_INPUTS {
            return Err(
                Error::invalid(format!("there must be readings, and at most {MAX_INPUTS} inputs")).on_field("rows")
            );
        }
        Ok(names)
    }

    /// Without their prefix.
    pub(super) fn sensors(&self, source: Source) -> Vec<&str> {
        self.inputs.iter().filter_map(|name| name.strip_prefix(prefix(source))).collect()
    }

    /// The columns of `table` for each source.
    pub(super) fn columns<'a>(&self, table: &'a Table) -> Result<Columns<'a>> {
        let mut columns = Columns::default();
        for (source, columns) in Source::ALL.into_iter().zip(&mut columns.0) {
            for name in self.inputs.iter().filter(|name| name.starts_with(prefix(source))) {
                columns.push(table.numbers(name).map_err(|error| Error::precondition(error).on_field("rows"))?);
            }
        }
        Ok(columns)
    }
}

#[derive(Default)]
pub(super) struct Columns<'a>([Vec<&'a [f64]>; 4]);

impl Columns<'_> {
    /// Those of `rows` that have a value in every column of `sources`.
    pub(super) fn complete(&self, rows: impl IntoIterator<Item = usize>, sources: &[Source]) -> Vec<usize> {
        let columns: Vec<&[f64]> = sources.iter().flat_map(|&source| &self.0[source as usize]).copied().collect();
        rows.into_iter().filter(|&row| columns.iter().all(|column| column[row].abs() <= LARGEST_INPUT)).collect()
    }

    pub(super) fn inputs(&self, rows: &[usize]) -> Inputs {
        Inputs(
            self.0
                .each_ref()
                .map(|columns| Matrix::from_fn(rows.len(), columns.len(), |row, column| columns[column][rows[row]])),
        )
    }
}

/// Rows with their classes, by the values of two columns.
struct Parts<'a> {
    columns: Columns<'a>,
    classes: &'a [f64],
    class_count: usize,
    /// By `part` and by the other column.
    rows: BTreeMap<(usize, Option<usize>), Vec<usize>>,
}

impl<'a> Parts<'a> {
    fn new(table: &'a Table, names: &Names, split_column: &str) -> Result<Self> {
        let whole_numbers = |name: &str, most: usize| {
            let values = table.numbers(name)?;
            let is_sound =
                |value: &f64| value.is_nan() || (value.fract() == 0.0 && (0.0..=most as f64).contains(value));
            let refusal = || Error::invalid(format!("column `{name}` must hold whole numbers from 0 to {most}"));
            values.iter().all(is_sound).then_some(values).ok_or_else(refusal)
        };
        let (parts, splits) = (whole_numbers("part", HELD_OUT)?, whole_numbers(split_column, MAX_FOLDS)?);
        let mut rows: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (row, (&part, &split)) in parts.iter().zip(splits).enumerate().filter(|(_, (part, _))| !part.is_nan()) {
            rows.entry((part as usize, (!split.is_nan()).then_some(split as usize))).or_default().push(row);
        }
        let class_count = names.classes.len();
        Ok(Self {
            columns: names.columns(table)?,
            classes: whole_numbers("class", class_count - 1)?,
            class_count,
            rows,
        })
    }

    fn rows(&self, part: usize, split: usize) -> &[usize] {
        self.rows.get(&(part, Some(split))).map_or(&[], Vec::as_slice)
    }

    fn usable(&self, rows: &[usize], sources: &[Source]) -> Vec<usize> {
        self.columns.complete(rows.iter().copied().filter(|&row| !self.classes[row].is_nan()), sources)
    }

    fn examples(&self, rows: &[usize]) -> Examples {
        let classes = rows.iter().map(|&row| self.classes[row] as usize).collect();
        Examples { inputs: self.columns.inputs(rows), classes, class_count: self.class_count }
    }
}

/// The trials of `FitClassifier`, and the held-out rows of trial 0. Generated rows need only `generated_sources`.
pub(super) fn trials(
    table: &Table,
    names: &Names,
    healthy: Option<usize>,
    has_several_machines: bool,
    generated_sources: &[Source],
) -> Result<(Trials, Table)> {
    let parts = Parts::new(table, names, "trial")?;
    let trial = |number| {
        let rows = parts.usable(parts.rows(REAL, number), &Source::ALL);
        let (real, generated) = (parts.examples(&rows), parts.usable(parts.rows(GENERATED, number), generated_sources));
        let sizes = class_sizes(&real.classes);
        if let Some(class) = (0..parts.class_count).find(|&class| sizes.get(class).is_none_or(|&size| size == 0)) {
            return Err(Error::invalid(format!("too few rows of `{}` have every input", names.classes[class])));
        }
        let augmented = (!generated.is_empty()).then(|| parts.examples(&[rows, generated].concat()));
        Ok(Trial {
            real,
            augmented,
            held_out: parts.examples(&parts.usable(parts.rows(HELD_OUT, number), &Source::ALL)),
        })
    };
    let numbers = (1..=MAX_FOLDS).filter(|&number| !parts.rows(HELD_OUT, number).is_empty());
    let mut folds: Vec<Trial> = numbers.map(trial).collect::<Result<_>>()?;
    folds.retain(|fold| !fold.held_out.classes.is_empty());
    if folds.is_empty() {
        return Err(Error::invalid("no row is held out to tune and calibrate on"));
    }
    Ok((Trials { folds, last: trial(0)?, healthy, has_several_machines }, table.take(parts.rows(HELD_OUT, 0))))
}

/// The two parts of `RankSensors`.
pub(super) fn folded(table: &Table, names: &Names) -> Result<[Folded; 2]> {
    let parts = Parts::new(table, names, "fold")?;
    Ok([REAL, HELD_OUT].map(|wanted| {
        let (mut rows, mut folds) = (Vec::new(), Vec::new());
        for (&(_, fold), members) in parts.rows.iter().filter(|((part, _), _)| *part == wanted) {
            rows.extend(parts.usable(members, &[Source::Readings]));
            folds.resize(rows.len(), fold);
        }
        Folded { examples: parts.examples(&rows), folds }
    }))
}
