//! Applies a model to the next readings of a series.

mod by_fluctuation;
mod by_level;

use std::collections::BTreeMap;

pub(crate) use by_level::residuals;
use subcool_core::{Error, MINUTE, Millis, Result, State};
use subcool_proto::FeatureMemory;
use subcool_table::{Column, Table};

use crate::clock::{self, Tick};
use crate::model::{Method, Model};
use crate::readings::Readings;
use crate::{derived, running, screen, settling};

/// A row in which fewer than one sensor in this many has a reading is bad data.
const ENOUGH_SENSORS: usize = 3;

/// Rows on their way through a step, and what has been found of them so far.
#[derive(Default)]
pub(crate) struct Step {
    /// `Normal` for a row that can be judged.
    pub states: Vec<State>,
    /// `None` for rows with no times.
    pub ticks: Option<Vec<Tick>>,
    /// One column for each sensor that gives evidence.
    pub features: Vec<Column>,
    /// `None` unless they were asked for.
    pub levels: Option<Vec<Column>>,
    pub absolute_readings: Vec<Column>,
    pub dropped: BTreeMap<String, u64>,
    pub missing: Vec<String>,
    readings: Readings,
    /// The rows in which each frozen sensor is so.
    frozen: BTreeMap<String, Vec<usize>>,
    warm_up: Vec<f64>,
}

impl Step {
    pub(crate) fn run(model: &Model, table: &Table, memory: &mut FeatureMemory, with_levels: bool) -> Result<Self> {
        let times = clock::checked_times(table)?;
        let clock = memory.clock.get_or_insert_default();
        let last_time = clock.last_time;
        if times.and_then(<[_]>::first).zip(last_time).is_some_and(|(&first, last)| first < last) {
            return Err(Error::invalid("the rows are earlier than those of the step before").on_field("rows"));
        }
        let ticks = times.map(|times| clock::ticks(times, interval(model), clock));
        let mut step = Self { ticks, levels: with_levels.then(Vec::new), ..Self::default() };

        step.screen(model, table, memory)?;
        let gate = memory.gate.get_or_insert_default();
        step.states = running::states(&step.readings, &model.run_rule, times.and(Some(gate)));
        match &model.method {
            Method::Level(regimes) => {
                step.set_frozen_aside(model, memory);
                step.settle(model, memory)?;
                step.compare_levels(model, regimes, memory);
            }
            Method::Fluctuation(settings) => {
                by_fluctuation::check_pace(times, interval(model))?;
                step.settle(model, memory)?;
                step.measure_fluctuation(model, settings, last_time, memory);
            }
        }
        Ok(step)
    }

    /// Takes the model's columns from `table`, without their impossible readings.
    fn screen(&mut self, model: &Model, table: &Table, memory: &mut FeatureMemory) -> Result<()> {
        self.readings.rows = table.rows();
        for (sensor, memory) in model.measured.iter().zip(&mut memory.readings) {
            let Some(values) = table.column(&sensor.name).and_then(Column::as_numbers) else {
                self.missing.push(sensor.name.clone());
                continue;
            };
            let (values, dropped) = screen::clean(values, sensor, self.ticks.is_some().then_some(memory));
            self.count_dropped(&sensor.name, dropped);
            self.readings.push(&sensor.name, &sensor.unit, values);
        }
        if ENOUGH_SENSORS * self.readings.columns.len() < model.measured.len() {
            return Err(self.lacking("most of the baseline's sensors"));
        }
        Ok(())
    }

    fn count_dropped(&mut self, sensor: &str, count: u64) {
        if count > 0 {
            *self.dropped.entry(sensor.to_owned()).or_default() += count;
        }
    }

    fn lacking(&self, what: &str) -> Error {
        Error::precondition(format!("the rows lack {what}; these are missing: {}", self.missing.join(", ")))
            .on_field("rows")
    }

    /// Empties the readings of frozen sensors, so that nothing is derived from them.
    fn set_frozen_aside(&mut self, model: &Model, memory: &mut FeatureMemory) {
        let Some(ticks) = &self.ticks else { return };
        for (sensor, memory) in model.measured.iter().zip(&mut memory.readings) {
            let Some(values) = self.readings.get(&sensor.name) else { continue };
            let rows = screen::frozen_rows(values, sensor, ticks, &self.states, memory);
            if !rows.is_empty() {
                self.readings.empty(&sensor.name, &rows);
                self.frozen.insert(sensor.name.clone(), rows);
            }
        }
    }

    /// Adds the derived sensors, which drivers may be among.
    fn derive(&mut self, model: &Model) -> Result<()> {
        derived::add_derived(&mut self.readings, model.refrigerant);
        self.warm_up = vec![0.0; self.readings.rows];
        match model.settle_rule.drivers.iter().find(|driver| self.readings.get(driver).is_none()) {
            Some(driver) => {
                Err(self.lacking(&format!("`{driver}`, which tells the baseline the operating conditions")))
            }
            None => Ok(()),
        }
    }

    fn settle(&mut self, model: &Model, memory: &mut FeatureMemory) -> Result<()> {
        self.derive(model)?;
        if let Some(ticks) = &self.ticks {
            let gate = memory.gate.get_or_insert_default();
            self.warm_up = settling::mark_transients(&self.readings, &model.settle_rule, ticks, &mut self.states, gate);
        }
        Ok(())
    }

    /// For each row, whether too few of `sensors` have a reading in it.
    fn sparse_rows<'a>(&self, sensors: impl Iterator<Item = &'a String>) -> Vec<bool> {
        let (mut present, mut count) = (vec![0_u16; self.readings.rows], 0);
        for sensor in sensors {
            count += 1;
            let values = self.readings.get(sensor).map_or(&[][..], AsRef::as_ref);
            present.iter_mut().zip(values).for_each(|(present, value)| *present += u16::from(!value.is_nan()));
        }
        present.iter().map(|&present| ENOUGH_SENSORS * usize::from(present) < count).collect()
    }

    /// Adds `reading_NAME` to the levels, if they were asked for.
    fn keep_reading(&mut self, sensor: &str) {
        let Some(levels) = &mut self.levels else { return };
        let unit = self.readings.column(sensor).map_or("", |column| &column.unit);
        levels.push(Column::numbers(format!("reading_{sensor}"), self.readings.get_or_empty(sensor)).with_unit(unit));
    }

    /// Adds a column that is 1 in `rows` to the levels, if they were asked for and there are such rows.
    fn keep_flag(&mut self, flag: &str, sensor: &str, rows: &[usize]) {
        let Some(levels) = self.levels.as_mut().filter(|_| !rows.is_empty()) else { return };
        let mut values = vec![0.0; self.readings.rows];
        rows.iter().for_each(|&row| values[row] = 1.0);
        levels.push(Column::numbers(format!("{flag}_{sensor}"), values));
    }
}

/// A model of rows with no times takes a series to be logged by the minute, until its own pace shows.
fn interval(model: &Model) -> Millis {
    model.interval.unwrap_or(MINUTE)
}
