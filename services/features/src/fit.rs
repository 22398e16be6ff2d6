//! Learns a model from healthy readings.

use std::collections::BTreeMap;

use subcool_core::{Error, Result, State, Work};
use subcool_hvac::Refrigerant;
use subcool_proto::FluctuationSettings;
use subcool_table::{Column, Table};

use crate::gate::{Gated, gate, rows_in};
use crate::model::{Method, Model};
use crate::readings::Readings;
use crate::tuning::MIN_ROWS;
use crate::{derived, drivers, evidence, fluctuation, level, sensor};

/// Enough rows to measure how the sensors' residuals depend on each other.
const CALIBRATION_ROWS: usize = 256;

pub(crate) struct Fitted {
    pub model: Model,
    /// Of the healthy rows, for each sensor that gives evidence.
    pub features: Vec<Column>,
    pub steadiness: BTreeMap<String, f64>,
    pub healthy_rows: usize,
    pub notes: Vec<String>,
}

/// Fits the method `fluctuation` if there are `settings` for it, and otherwise the healthy levels.
pub(crate) fn fit(table: &Table, settings: Option<&FluctuationSettings>, work: &Work) -> Result<Fitted> {
    let gated = gate(table)?;
    let rows = gated.healthy_rows()?;
    let is_known = |name: &str| count_present(&gated.readings, name, &rows) >= MIN_ROWS;
    let candidates = if settings.is_some() { gated.measured.len() } else { gated.readings.columns.len() };
    let names = gated.readings.names().take(candidates).filter(|name| !sensor::is_code(name));
    let (sensors, sparse): (Vec<_>, Vec<_>) = names.map(String::from).partition(|name| is_known(name));

    let (method, features, steadiness) = match settings {
        Some(settings) => gated.learn_fluctuation(settings, &sensors, &rows, work)?,
        None => gated.learn_levels(&sensors, &rows, work)?,
    };
    let drivers = &gated.settle_rule.drivers;
    let among = |holds: &dyn Fn(&str) -> bool| sensors.iter().filter(|name| holds(name)).cloned().collect::<Vec<_>>();
    let mut notes = Vec::new();
    let mut note = |names: &[String], what: &str| {
        notes.extend((!names.is_empty()).then(|| format!("{what}: {}.", names.join(", "))));
    };
    note(drivers, "The operating conditions are taken from");
    note(&among(&|name| table.column(name).is_none()), "Derived");
    note(&sparse, "Left out for having too few readings");
    let is_guess = |&guess: &Refrigerant| {
        let measured = gated.measured.iter().map(|sensor| sensor.name.as_str());
        table.equipment().refrigerant.is_none() && !derived::resting_on(guess, measured).is_empty()
    };
    let guess = gated.refrigerant.filter(|guess| settings.is_none() && is_guess(guess));
    if settings.is_none() {
        let is_evidence = evidence::rule(&gated.measured, drivers, &[]);
        let idle = among(&|name| sensor::role(name).is_none() && !is_evidence(name));
        note(&idle, "These have no role, and are evidence only if a pattern of yours names them");
        notes.extend(guess.map(derived::assumption));
        notes.extend(drivers.iter().any(|driver| drivers::is_head(driver)).then(|| {
            "With no outdoor or condenser water temperature, a fault that only raises the head pressure looks like \
             warm weather, and is not found."
                .into()
        }));
    }

    let features = sensors.iter().zip(features).map(|(name, values)| Column::numbers(name, values)).collect();
    let steadiness = sensors.iter().cloned().zip(steadiness).collect();
    let Gated { mut measured, doubts, interval, kind, refrigerant, run_rule, settle_rule, .. } = gated;
    // A meter that was dead throughout stays, so that it is reported.
    measured.retain(|sensor| !sparse.contains(&sensor.name) || doubts.has(&sensor.name));
    let (metering, refrigerant_is_assumed) = (table.equipment().metering, guess.is_some());
    let model = Model {
        interval,
        kind,
        metering,
        refrigerant,
        refrigerant_is_assumed,
        measured,
        run_rule,
        settle_rule,
        sensors,
        method,
    };
    Ok(Fitted { model, features, steadiness, healthy_rows: rows.len(), notes })
}

/// The method's model, and each sensor's healthy features and steadiness.
type Lessons = (Method, Vec<Vec<f64>>, Vec<f64>);

impl Gated {
    /// The rows that are running and settled, and have all their drivers.
    fn healthy_rows(&self) -> Result<Vec<usize>> {
        let drivers: Vec<_> = self.settle_rule.drivers.iter().map(|name| self.readings.get_or_empty(name)).collect();
        let mut rows = rows_in(&self.running.states, State::Normal);
        rows.retain(|&row| drivers.iter().all(|values| !values[row].is_nan()));
        if rows.len() >= MIN_ROWS {
            return Ok(rows);
        }
        let [off, transient] = [State::Off, State::Transient].map(|state| rows_in(&self.running.states, state).len());
        Err(Error::precondition(format!(
            "a baseline needs at least {MIN_ROWS} rows in which the unit runs steadily, and only {} of these {} do: \
             {off} are stopped, {transient} are not settled and {} have bad data",
            rows.len(),
            self.running.states.len(),
            self.running.states.len() - rows.len() - off - transient,
        )))
    }

    fn learn_levels(&self, sensors: &[String], rows: &[usize], work: &Work) -> Result<Lessons> {
        let drivers = &self.settle_rule.drivers;
        let healthy =
            level::Healthy { readings: &self.readings, warm_up: &self.warm_up, circuits: &self.running.circuits, rows };
        let (regimes, learnt) = level::learn(&healthy, sensors, drivers, self.interval, work)?;
        let is_evidence = evidence::rule(&self.measured, drivers, &[]);
        if !sensors.iter().enumerate().any(|(index, name)| level::models(&regimes, index) && is_evidence(name)) {
            return Err(nothing_to_judge());
        }
        let sample = |scores: &[f64]| scores.iter().copied().step_by(scores.len().div_ceil(CALIBRATION_ROWS)).collect();
        let (features, steadiness) = learnt.iter().map(|it| (sample(&it.scores), it.steadiness)).unzip();
        Ok((Method::Level(regimes), features, steadiness))
    }

    fn learn_fluctuation(
        &self,
        settings: &FluctuationSettings,
        sensors: &[String],
        rows: &[usize],
        work: &Work,
    ) -> Result<Lessons> {
        let untimed = || Error::invalid("the method `fluctuation` needs a time column").on_field("rows");
        let mut model = fluctuation::configure(settings, self.interval.ok_or_else(untimed)?, sensors.len())?;
        let series = fluctuation::Periods::new(&model, &self.ticks, None);
        let learn = |(index, name): (usize, &String)| {
            work.advance("Learning healthy fluctuation", index, sensors.len())?;
            Ok(series.learn(&self.readings.get_or_empty(name), rows))
        };
        let (healthy, features): (Vec<_>, Vec<_>) = sensors.iter().enumerate().map(learn).collect::<Result<_>>()?;
        if healthy.iter().all(|sensor| sensor.cap == 0.0) {
            return Err(nothing_to_judge());
        }
        model.sensors = healthy;
        Ok((Method::Fluctuation(model), features, Vec::new()))
    }
}

fn nothing_to_judge() -> Error {
    Error::precondition("no sensor has readings to learn from, apart from those that describe the operating conditions")
}

fn count_present(readings: &Readings, name: &str, rows: &[usize]) -> usize {
    readings.get(name).map_or(0, |values| rows.iter().filter(|&&row| !values[row].is_nan()).count())
}
