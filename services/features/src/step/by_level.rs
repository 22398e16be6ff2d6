//! The features of the method `auto`.

use subcool_core::{Error, Result, State};
use subcool_hvac::Role;
use subcool_proto::{FeatureMemory, Regime};
use subcool_table::{Column, Table};

use super::{Step, interval};
use crate::level::{Conditions, SATURATION, Smoothed};
use crate::model::{Method, Model};

impl Step {
    pub(super) fn compare_levels(&mut self, model: &Model, regimes: &[Regime], memory: &mut FeatureMemory) {
        let conditions = Conditions::new(&self.readings, model, &self.warm_up, regimes);
        let compared = self.choose_rows(model, &conditions);
        let paces = self.ticks.as_ref().map(|ticks| conditions.paces(ticks, &compared, interval(model), memory));
        for (state, _) in self.states.iter_mut().zip(paces.iter().flatten()).filter(|(_, pace)| pace.is_learning()) {
            *state = State::Learning;
        }
        // Adding this empties the rows that are not compared.
        let mask: Vec<_> = compared.iter().map(|&compared| if compared { 0.0 } else { f64::NAN }).collect();

        let modelled = model.evidence.iter().enumerate().filter(|(index, _)| conditions.models(*index));
        let compare = |(index, sensor): (usize, &String)| {
            let mut expected = conditions.expected(index);
            expected.iter_mut().zip(&mask).for_each(|(expected, mask)| *expected += mask);
            let deviations = conditions.deviations(index, sensor, paces.is_some());
            let mut residuals = difference(&self.readings.get_or_empty(sensor), &expected);
            residuals.iter_mut().zip(&deviations).for_each(|(residual, deviation)| *residual /= deviation);
            if let Some(levels) = &mut self.levels {
                levels.push(Column::numbers(format!("expected_{sensor}"), expected));
                levels.push(Column::numbers(format!("deviation_{sensor}"), deviations));
            }
            residuals
        };
        let residuals: Vec<_> = modelled.map(compare).collect();
        let mut smoothed = match &paces {
            Some(paces) => conditions.smooth(&residuals, paces, memory),
            None => residuals.into_iter().map(|scores| Smoothed { scores, ..Smoothed::default() }).collect(),
        }
        .into_iter();

        for (index, sensor) in model.evidence.iter().enumerate() {
            let mut scores = match conditions.models(index).then(|| smoothed.next()).flatten() {
                Some(Smoothed { scores, wild_rows, fluctuating_rows }) => {
                    self.drop_wild(model, sensor, &wild_rows);
                    self.keep_flag("fluctuating", sensor, &fluctuating_rows);
                    scores
                }
                None => mask.clone(),
            };
            if let Some(mut rows) = self.frozen.remove(sensor) {
                rows.retain(|&row| self.states[row] == State::Normal);
                rows.iter().for_each(|&row| scores[row] = SATURATION);
                self.keep_flag("frozen", sensor, &rows);
            }
            self.keep_reading(sensor);
            self.features.push(Column::numbers(sensor, scores));
        }
        if regimes.iter().any(|regime| regime.mode.is_some()) {
            self.keep_reading(Role::Mode.name());
        }
    }

    /// Gives each settled row that cannot be compared with the model its reason, and says which rows can.
    fn choose_rows(&mut self, model: &Model, conditions: &Conditions) -> Vec<bool> {
        let modelled = model.evidence.iter().enumerate().filter(|(index, _)| conditions.models(*index));
        let sparse = self.sparse_rows(modelled.map(|(_, sensor)| sensor));
        let watched = model.measured.iter().filter(|sensor| sensor.frozen_after > 0).count();
        let mut frozen = vec![0; self.readings.rows];
        self.frozen.values().flatten().for_each(|&row| frozen[row] += 1);

        let choose = |(row, state): (usize, &mut State)| {
            if *state != State::Normal {
                return false;
            }
            let obstacle = if sparse[row] { Some(State::BadData) } else { conditions.obstacle(row) };
            *state = match frozen[row] {
                0 => obstacle.unwrap_or(State::Normal),
                // So many at once point to the logger.
                count if count > 1 && 2 * count > watched => State::BadData,
                // A frozen sensor is a fault at any conditions, even if it is the one that tells them.
                _ => State::Normal,
            };
            obstacle.is_none() && *state == State::Normal
        };
        self.states.iter_mut().enumerate().map(choose).collect()
    }

    fn drop_wild(&mut self, model: &Model, sensor: &str, rows: &[usize]) {
        if rows.is_empty() {
            return;
        }
        self.readings.empty(sensor, rows);
        if model.measured.iter().any(|measured| measured.name == sensor) {
            self.count_dropped(sensor, rows.len() as u64);
        }
    }
}

/// Each row's drivers, and its residuals in the sensors' own units, with no gate and no smoothing.
pub(crate) fn residuals(model: &Model, table: &Table) -> Result<Table> {
    let Method::Level(regimes) = &model.method else {
        return Err(Error::precondition(
            "a baseline of the method `fluctuation` has no healthy levels to compare with",
        ));
    };
    let mut step = Step::default();
    step.screen(model, table, &mut model.memory(&[])?)?;
    step.derive(model)?;
    let (readings, drivers) = (&step.readings, &model.settle_rule.drivers);
    let conditions = Conditions::new(readings, model, &step.warm_up, regimes);

    let driver = |name: &String| Column::numbers(format!("driver_{name}"), readings.get_or_empty(name));
    let residual = |(index, name): (usize, &String)| {
        Column::numbers(
            format!("residual_{name}"),
            difference(&readings.get_or_empty(name), &conditions.expected(index)),
        )
    };
    let modelled = model.evidence.iter().enumerate().filter(|(index, _)| conditions.models(*index));
    Table::new(drivers.iter().map(driver).chain(modelled.map(residual)).collect())
}

fn difference(readings: &[f64], expected: &[f64]) -> Vec<f64> {
    readings.iter().zip(expected).map(|(reading, expected)| reading - expected).collect()
}
