//! Applies a model to the next readings of a series.

mod by_fluctuation;
mod by_level;
mod improvements;
mod levels;

use std::collections::BTreeMap;

pub(crate) use by_level::residuals;
pub(crate) use levels::Levels;
use subcool_core::{Error, MINUTE, Millis, Result};
use subcool_proto::{FeatureMemory, InstrumentLog};
use subcool_table::{Column, Table};

use crate::clock::{self, Tick};
use crate::instruments::{Doubts, Inspection};
use crate::model::{Method, Model};
use crate::readings::Readings;
use crate::tuning::ENOUGH_SENSORS;
use crate::vote::Running;
use crate::{derived, evidence, running, screen, sensor, settling};

/// What the caller has to say about a step.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wishes<'a> {
    /// The sensors that a user's patterns name.
    pub named_sensors: &'a [String],
    /// The instruments that need a log even if they are sound.
    pub followed_instruments: &'a [String],
}

/// Rows on their way through a step, and what has been found of them so far.
#[derive(Default)]
pub(crate) struct Step {
    /// Its states are `Normal` for the rows that can be judged.
    pub running: Running,
    /// `None` for rows with no times.
    pub ticks: Option<Vec<Tick>>,
    /// One column for each sensor that gives evidence.
    pub features: Vec<Column>,
    pub levels: Levels,
    pub instruments: Vec<InstrumentLog>,
    /// The sensors that have changed for the better, and stayed so.
    pub improved: Vec<String>,
    pub absolute_readings: Vec<Column>,
    pub dropped: BTreeMap<String, u64>,
    pub missing: Vec<String>,
    readings: Readings,
    doubts: Doubts,
    warm_up: Vec<f64>,
}

impl Step {
    pub(crate) fn run(model: &Model, table: &Table, memory: &mut FeatureMemory, wishes: Wishes) -> Result<Self> {
        let times = clock::checked_times(table)?;
        let clock = memory.clock.get_or_insert_default();
        let last_time = clock.last_time;
        if times.and_then(<[_]>::first).zip(last_time).is_some_and(|(&first, last)| first < last) {
            return Err(Error::invalid("the rows are earlier than those of the step before").on_field("rows"));
        }
        let ticks = times.map(|times| clock::ticks(times, interval(model), clock));
        let mut step = Self { ticks, ..Self::default() };

        step.screen(model, table, memory)?;
        let gate = memory.gate.get_or_insert_default();
        let gate = times.and(Some(gate));
        step.running = running::vote(&mut step.readings, &model.measured, &model.run_rule, gate, &mut step.doubts);
        match &model.method {
            Method::Level(regimes) => {
                let is_evidence = evidence::rule(&model.measured, &model.settle_rule.drivers, wishes.named_sensors);
                step.inspect(model, memory, &is_evidence, wishes.followed_instruments);
                step.settle(model, memory)?;
                step.compare_levels(model, regimes, memory, is_evidence);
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
            let (values, dropped) =
                screen::clean(values, sensor, self.ticks.is_some().then_some(memory), &mut self.doubts);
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

    /// Logs the failures of instruments, and empties their readings so that nothing is derived from them.
    fn inspect(
        &mut self,
        model: &Model,
        memory: &mut FeatureMemory,
        is_evidence: impl Fn(&str) -> bool,
        followed: &[String],
    ) {
        self.doubts.set_aside(&mut self.readings);
        let Some(ticks) = &self.ticks else { return };
        let watched = model.measured.iter().zip(&mut memory.readings);
        let watched = watched.filter(|(it, _)| sensor::role(&it.name).is_some() || is_evidence(&it.name)).collect();
        let mut inspection = Inspection { ticks, running: &mut self.running, watched };
        inspection.find_frozen(&self.readings, &mut self.doubts);
        self.instruments = inspection.logs(&self.readings, &self.doubts, followed);
        self.doubts.set_aside(&mut self.readings);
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
            self.warm_up =
                settling::mark_transients(&self.readings, &model.settle_rule, ticks, &mut self.running, gate);
        }
        Ok(())
    }

    /// For each row, whether too few of `sensors` have a reading in it, of the `possible` number.
    fn sparse_rows<'a>(
        &self,
        sensors: impl Iterator<Item = &'a String>,
        possible: impl Iterator<Item = usize>,
    ) -> Vec<bool> {
        let mut present = vec![0_u16; self.readings.rows];
        for values in sensors.filter_map(|sensor| self.readings.get(sensor)) {
            present.iter_mut().zip(values).for_each(|(present, value)| *present += u16::from(!value.is_nan()));
        }
        let is_sparse = |(present, possible): (u16, usize)| ENOUGH_SENSORS * usize::from(present) < possible.max(1);
        present.into_iter().zip(possible).map(is_sparse).collect()
    }

    /// Adds the sensor's readings to the levels.
    fn keep_readings(&mut self, sensor: &str) {
        let empty = || Column::numbers(sensor, self.readings.get_or_empty(sensor));
        self.levels.readings.push(self.readings.column(sensor).cloned().unwrap_or_else(empty));
    }
}

/// A model of rows with no times takes a series to be logged by the minute, until its own pace shows.
fn interval(model: &Model) -> Millis {
    model.interval.unwrap_or(MINUTE)
}
