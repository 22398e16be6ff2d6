//! The running, settled rows of a request that have a label.

use subcool_core::{Error, Millis, Progress, Result};
use subcool_proto::{Labelling, ModelManifest, RowUse};
use subcool_table::{Column, NO_TIME, Numbers, Table, Texts};

use super::row_use::{naming_column, row_use};
use super::{Classifiers, leave_out};
use crate::gating::gate;
use crate::labels::{classes, healthy_label};

#[derive(Clone)]
pub(super) struct Labelled {
    pub readings: Table,
    /// Sorted.
    pub classes: Vec<String>,
    pub healthy_label: String,
    pub rows: Vec<Row>,
    pub split: Split,
    /// The names of the units, if there is a unit column.
    pub units: Vec<String>,
    /// Each row's residuals against its own unit's healthy rows, once they are found.
    pub own_residuals: Option<Table>,
}

/// What is known of a row beside its readings. What the request lacks is 0, or `NO_TIME`.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    /// Its place in the request.
    pub number: usize,
    pub run: u32,
    pub class: usize,
    pub group: u32,
    pub unit: usize,
    pub time: Millis,
}

/// How rows are put in folds.
#[derive(Clone)]
pub(super) enum Split {
    /// By the column of this name.
    Groups(String),
    Time,
    Random,
}

/// What a request left out or doubts, gathered as it goes.
#[derive(Default)]
pub(super) struct Remarks {
    pub row_use: RowUse,
    pub notes: Vec<String>,
}

impl Classifiers {
    /// Classes are spelt as the `model` spells them, and its sensors are derived where the rows lack them.
    pub(super) async fn labelled(
        &self,
        table: &Table,
        labelling: &Labelling,
        model: Option<&ModelManifest>,
    ) -> Result<(Labelled, Remarks)> {
        let Labelling { label_column, group_column, unit_column, run_column, .. } = labelling;
        let unnamed = || Error::invalid("the column of labels must be named").on_field("label_column");
        let labels = naming_column(table, label_column, "label_column")?.ok_or_else(unnamed)?;
        let groups = naming_column(table, group_column, "group_column")?;
        let units = naming_column(table, unit_column, "unit_column")?;
        let runs = naming_column(table, run_column, "run_column")?;
        let keys: Vec<&Texts> = units.iter().chain(&runs).collect();
        let not_sensors = [label_column, group_column, unit_column, run_column].map(String::as_str);
        // Machines with different instruments should share as many sensors as they can.
        let of_any_unit = table.points().filter(|_| units.is_some()).map(|(point, _)| point.to_string());
        let wanted = model.map_or_else(
            || of_any_unit.filter(|name| !not_sensors.contains(&&**name)).collect(),
            |model| model.sensors.clone(),
        );
        let gated = gate(&self.features, table, &keys, &not_sensors, &wanted, labelling.settled).await?;

        let (times, known, labelling) =
            (table.time().cloned(), model.map(|model| model.classes.clone()).unwrap_or_default(), labelling.clone());
        let gather = move |_: &_| {
            let labels = classes(&labels, &known);
            let classes = labels.names().to_vec();
            let (groups, split) = match (&groups, &units) {
                (Some(groups), _) => (Some(groups), Split::Groups(labelling.group_column.clone())),
                (None, Some(units)) if units.names().len() > 1 => {
                    (Some(units), Split::Groups(labelling.unit_column.trim().to_owned()))
                }
                _ => (None, if times.is_some() { Split::Time } else { Split::Random }),
            };
            let describe = |row: usize| {
                let class = labels.get(row).map(|_| labels.codes()[row] as usize)?;
                let unit =
                    units.as_ref().map_or(Some(0), |units| units.get(row).map(|_| units.codes()[row] as usize))?;
                let (group, time) = (
                    groups.map_or(0, |groups| groups.codes()[row]),
                    times.as_ref().map_or(NO_TIME, |times| times[row]),
                );
                Some(Row { number: row, run: gated.runs[row], class, group, unit, time })
            };
            let settled = gated.settled_rows();
            let mut rows: Vec<Row> = settled.iter().copied().filter_map(describe).collect();
            // A healthy model checks its own fit on blocks of neighbouring rows, which should be whole groups.
            rows.sort_by_key(|row| row.group);
            let mut remarks = Remarks { row_use: row_use(&gated.states), notes: labelling.notes };
            leave_out(&mut remarks.row_use, "unlabelled", settled.len() - rows.len());

            let numbers: Vec<usize> = rows.iter().map(|row| row.number).collect();
            let healthy_label = healthy_label(&labelling.healthy_label, &[&classes[..], &known].concat())?;
            let units = units.map_or_else(Vec::new, |units| units.names().to_vec());
            let readings = gated.readings.take(&numbers);
            Ok((Labelled { readings, classes, healthy_label, rows, split, units, own_residuals: None }, remarks))
        };
        self.pool.fit(&Progress::default(), gather).await
    }
}

impl Labelled {
    pub(super) fn healthy(&self) -> Option<usize> {
        self.classes.iter().position(|class| *class == self.healthy_label)
    }

    pub(super) fn sensors(&self) -> Vec<String> {
        self.readings.columns().iter().map(|column| column.name.clone()).collect()
    }

    /// With only these sensors, in this order.
    pub(super) fn of_sensors(&self, sensors: &[String]) -> Result<Self> {
        let columns = sensors.iter().filter_map(|sensor| self.readings.column(sensor)).cloned().collect();
        Ok(Self { readings: Table::new(columns)?.with_equipment(self.readings.equipment()), ..self.clone() })
    }

    pub(super) fn rows_where(&self, keep: impl Fn(usize) -> bool) -> Vec<usize> {
        (0..self.rows.len()).filter(|&row| keep(row)).collect()
    }

    pub(super) fn rows_by_class(&self) -> Vec<Vec<usize>> {
        let mut rows = vec![Vec::new(); self.classes.len()];
        self.rows.iter().enumerate().for_each(|(number, row)| rows[row.class].push(number));
        rows
    }

    /// The rows of each unit that has any.
    pub(super) fn rows_by_unit(&self) -> Vec<Vec<usize>> {
        let mut rows = vec![Vec::new(); self.units.len()];
        self.rows
            .iter()
            .enumerate()
            .filter(|_| !self.units.is_empty())
            .for_each(|(number, row)| rows[row.unit].push(number));
        rows.retain(|rows| !rows.is_empty());
        rows
    }

    /// When each row was read, as the diagnosis service takes it.
    pub(super) fn moments(&self) -> Vec<Column> {
        moment_columns(self.rows.iter().map(|row| (row.run, row.time)))
    }

    pub(super) fn labels(&self) -> Texts {
        Texts::from_codes(self.rows.iter().map(|row| row.class as u32).collect(), &self.classes)
    }

    pub(super) fn take(&self, rows: &[usize]) -> Self {
        Self {
            readings: self.readings.take(rows),
            classes: self.classes.clone(),
            healthy_label: self.healthy_label.clone(),
            rows: rows.iter().map(|&row| self.rows[row]).collect(),
            split: self.split.clone(),
            units: self.units.clone(),
            own_residuals: self.own_residuals.as_ref().map(|residuals| residuals.take(rows)),
        }
    }

    /// Forgets the classes that have no rows, and gives their names.
    pub(super) fn drop_empty_classes(&mut self) -> Vec<String> {
        let mut emptied = Vec::new();
        for (rows, name) in self.rows_by_class().into_iter().zip(std::mem::take(&mut self.classes)) {
            rows.iter().for_each(|&row| self.rows[row].class = self.classes.len());
            if rows.is_empty() { &mut emptied } else { &mut self.classes }.push(name);
        }
        emptied
    }
}

/// From each row's run and time. There are none if no row has a time.
pub(super) fn moment_columns(rows: impl Iterator<Item = (u32, Millis)> + Clone) -> Vec<Column> {
    if rows.clone().all(|(_, time)| time == NO_TIME) {
        return Vec::new();
    }
    let instants = rows.clone().map(|(_, time)| if time == NO_TIME { f64::NAN } else { time as f64 });
    vec![
        Column::numbers("run", rows.map(|(run, _)| f64::from(run)).collect::<Numbers>()),
        Column::numbers("instant", instants.collect::<Numbers>()),
    ]
}
