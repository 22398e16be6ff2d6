//! The features of the method `auto`.

use subcool_core::{Error, Result, State};
use subcool_hvac::Role;
use subcool_proto::{FeatureMemory, Regime};
use subcool_table::{Column, Numbers, Table};

use super::improvements::{self, Scored};
use super::{Step, interval};
use crate::level::{self, Conditions, Smoothed};
use crate::model::{Method, Model};
use crate::running;

impl Step {
    pub(super) fn compare_levels(
        &mut self,
        model: &Model,
        regimes: &[Regime],
        memory: &mut FeatureMemory,
        is_evidence: impl Fn(&str) -> bool,
    ) {
        let conditions = Conditions::new(
            &self.readings,
            (&model.settle_rule.drivers, &model.sensors),
            &self.warm_up,
            &self.running.circuits,
            regimes,
        );
        let is_judged = |&index: &usize| level::models(regimes, index) && is_evidence(&model.sensors[index]);
        let judged: Vec<_> = (0..model.sensors.len()).filter(is_judged).collect();
        let names: Vec<_> = judged.iter().map(|&index| &model.sensors[index]).collect();

        let sparse = self.sparse_rows(names.iter().copied(), conditions.count_modelled(&judged).into_iter());
        for (row, state) in self.running.states.iter_mut().enumerate().filter(|(_, state)| **state == State::Normal) {
            *state = if sparse[row] { State::BadData } else { conditions.obstacle(row).unwrap_or(State::Normal) };
        }
        let compared: Vec<_> = self.running.states.iter().map(|&state| state == State::Normal).collect();
        let paces = self.ticks.as_ref().map(|ticks| conditions.paces(ticks, &compared, interval(model), memory));
        for (state, _) in self.running.states.iter_mut().zip(paces.iter().flatten()).filter(|(_, it)| it.is_learning())
        {
            *state = State::Learning;
        }
        // Adding this empties the rows that are not compared.
        let mask: Numbers = compared.iter().map(|&compared| if compared { 0.0 } else { f64::NAN }).collect();

        let compare = |(&index, sensor): (&usize, &&String)| {
            let mut expected = conditions.expected(index);
            expected.iter_mut().zip(&mask).for_each(|(expected, mask)| *expected += mask);
            let (expected, deviations) =
                (Numbers::from(expected), conditions.deviations(index, sensor, paces.is_some()));
            let mut residuals = difference(&self.readings.get_or_empty(sensor), &expected);
            residuals.iter_mut().zip(&deviations).for_each(|(residual, deviation)| *residual /= deviation);
            self.levels.expected.push(Column::numbers(*sensor, expected.clone()));
            self.levels.deviations.push(Column::numbers(*sensor, deviations));
            (residuals, expected)
        };
        let (residuals, expected): (Vec<_>, Vec<_>) = judged.iter().zip(&names).map(compare).unzip();
        let mut smoothed = match &paces {
            Some(paces) => conditions.smooth(&judged, &residuals, paces, memory),
            None => residuals.into_iter().map(|scores| Smoothed { scores, ..Smoothed::default() }).collect(),
        };

        let readings: Vec<_> = names.iter().map(|sensor| self.readings.get_or_empty(sensor)).collect();
        let memories = memory.residuals.iter_mut().enumerate().filter(|(index, _)| judged.contains(index));
        let scored = smoothed.iter_mut().zip(memories).enumerate().map(|(place, (smoothed, (_, memory)))| Scored {
            sensor: names[place],
            scores: &mut smoothed.scores,
            readings: &readings[place],
            expected: &expected[place],
            fluctuating_rows: &smoothed.fluctuating_rows,
            memory,
        });
        let improved = improvements::discount(scored.collect(), mask.len(), self.ticks.as_deref().unwrap_or_default());
        self.improved = improved.into_iter().map(String::from).collect();

        let mut smoothed = smoothed.into_iter();
        for (index, sensor) in model.sensors.iter().enumerate() {
            // A sensor that is no evidence stays quiet.
            let (scores, fluctuating_rows) = match judged.contains(&index).then(|| smoothed.next()).flatten() {
                Some(Smoothed { scores, spike_rows, fluctuating_rows }) => {
                    self.drop_spikes(model, sensor, &spike_rows);
                    (scores.into(), fluctuating_rows)
                }
                None => (mask.clone(), Vec::new()),
            };
            self.levels.sensors.push((sensor.clone(), fluctuating_rows));
            self.keep_readings(sensor);
            self.features.push(Column::numbers(sensor, scores));
        }
        if regimes.iter().any(|regime| regime.mode.is_some()) {
            self.keep_readings(Role::Mode.name());
        }
    }

    fn drop_spikes(&mut self, model: &Model, sensor: &str, rows: &[usize]) {
        if rows.is_empty() {
            return;
        }
        self.readings.empty(sensor, rows.iter().copied());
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
    let running = running::vote(&mut step.readings.clone(), &model.measured, &model.run_rule, None, &mut step.doubts);
    step.derive(model)?;
    let (readings, drivers) = (&step.readings, &model.settle_rule.drivers);
    let conditions = Conditions::new(
        readings,
        (&model.settle_rule.drivers, &model.sensors),
        &step.warm_up,
        &running.circuits,
        regimes,
    );

    let driver = |name: &String| Column::numbers(format!("driver_{name}"), readings.get_or_empty(name));
    let residual = |(index, name): (usize, &String)| {
        Column::numbers(
            format!("residual_{name}"),
            difference(&readings.get_or_empty(name), &conditions.expected(index)),
        )
    };
    let modelled = model.sensors.iter().enumerate().filter(|(index, _)| level::models(regimes, *index));
    Table::new(drivers.iter().map(driver).chain(modelled.map(residual)).collect())
}

fn difference(readings: &[f64], expected: &[f64]) -> Vec<f64> {
    readings.iter().zip(expected).map(|(reading, expected)| reading - expected).collect()
}
