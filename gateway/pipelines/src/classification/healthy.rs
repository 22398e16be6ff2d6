//! Compares rows with healthy models, and carries another unit's rows over to the one that a classifier knows.
//!
//! Raw readings do not carry from one machine to the next, but departures from each machine's own health do. So a
//! reading becomes what the classifier's healthy model expects at the same conditions, plus the unit's own residual.
//! That serves every method, whether it reads readings or residuals.

use std::collections::BTreeMap;

use futures::{StreamExt, TryStreamExt, stream};
use subcool_core::{Error, Progress, Result};
use subcool_hvac::Role;
use subcool_proto::{ClassifierMethod, FitFeaturesRequest};
use subcool_runtime::call_job;
use subcool_table::{Column, Table};

use super::labelled::Labelled;
use super::{CONCURRENT_CALLS, Classifiers};
use crate::gating::places;
use crate::residuals::{self, unless_too_few};

pub(super) const READING: &str = "reading_";
pub(super) const RESIDUAL: &str = "residual_";

/// What a classifier is given of each sensor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum View {
    Readings,
    /// Readings, residuals and drivers.
    Everything,
    /// Residuals in place of readings, but for the operating conditions. A tree looks at one sensor at a time, and so
    /// needs many to allow for load and weather by itself.
    Residuals,
}

impl View {
    /// The view of a method, where it has a healthy model.
    pub(super) fn of(method: &str) -> Self {
        if method == ClassifierMethod::Auto.to_string() {
            Self::Everything
        } else if method == ClassifierMethod::XgboostSelect.to_string() {
            Self::Residuals
        } else {
            Self::Readings
        }
    }
}

/// Whether [`View::Residuals`] keeps this sensor's reading. Stored models depend on this list.
pub(super) fn is_condition(sensor: &str) -> bool {
    use Role::*;
    let conditions =
        [ChwEnteringTemp, ChwLeavingTemp, ChwFlow, CwEnteringTemp, OutdoorTemp, ReturnAirTemp, CompressorSpeed, Mode];
    sensor.parse().is_ok_and(|role| conditions.contains(&role))
}

/// Which of a unit's healthy rows its own healthy model is fitted on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OwnBaseline {
    AllHealthyRows,
    /// So that the rest can be scored.
    EarlierHalf,
}

impl Classifiers {
    /// `residual_NAME` and `driver_NAME` against a stored healthy model.
    pub(super) async fn residuals(&self, artifact: &str, readings: &Table) -> Result<Table> {
        residuals::against_stored(&self.features, artifact, readings).await
    }

    /// As [`residuals`](Self::residuals), against a model of the rows that are `healthy`, which is not stored.
    pub(super) async fn residuals_from(&self, healthy: impl Iterator<Item = bool>, readings: &Table) -> Result<Table> {
        residuals::against_own_rows(&self.features, healthy.collect(), readings).await
    }

    /// The inputs of `labelled`, where any healthy model is fitted on its first `fitted_count` rows.
    pub(super) async fn labelled_inputs(&self, labelled: &Labelled, fitted_count: usize, view: View) -> Result<Table> {
        let (mut reference, own, healthy) = (None, labelled.own_residuals.as_ref(), labelled.healthy());
        if view != View::Readings || own.is_some() {
            let is_healthy = |row: usize| row < fitted_count && Some(labelled.rows[row].class) == healthy;
            reference = Some(self.residuals_from((0..labelled.rows.len()).map(is_healthy), &labelled.readings).await?);
        }
        inputs(&labelled.readings, &labelled.sensors(), reference.as_ref(), own, view)
    }

    /// Stores the model of the healthy rows, unless they are too few.
    pub(super) async fn store_healthy_model(&self, labelled: &Labelled) -> Result<Option<String>> {
        let Some(healthy) = labelled.healthy() else { return Ok(None) };
        let (rows, mut features) = (labelled.readings.take(&labelled.rows_by_class()[healthy]), self.features.clone());
        let fit = call_job(FitFeaturesRequest::default(), &rows, &Progress::default(), |upload| {
            features.fit_features(upload)
        })
        .await;
        unless_too_few(fit.map(|(fitted, _)| fitted.artifact))
    }

    /// Stores each unit's healthy model, so that its later rows need no baseline.
    pub(super) async fn store_unit_models(&self, labelled: &Labelled) -> Result<BTreeMap<String, String>> {
        let store = |rows: Vec<usize>| async move {
            let unit = &labelled.units[labelled.rows[rows[0]].unit];
            Ok::<_, Error>(self.store_healthy_model(&labelled.take(&rows)).await?.map(|model| (unit.clone(), model)))
        };
        let stored: Vec<_> =
            stream::iter(labelled.rows_by_unit()).map(store).buffered(CONCURRENT_CALLS).try_collect().await?;
        Ok(stored.into_iter().flatten().collect())
    }

    /// Sets each row's residuals against its own unit, if there are units. Tells the rows that the units' models saw.
    pub(super) async fn find_own_residuals(&self, labelled: &mut Labelled, baseline: OwnBaseline) -> Result<Vec<bool>> {
        let mut is_baseline = vec![false; labelled.rows.len()];
        if labelled.units.is_empty() {
            return Ok(is_baseline);
        }
        let (by_unit, healthy) = (labelled.rows_by_unit(), labelled.healthy());
        for rows in &by_unit {
            let mut rows: Vec<usize> =
                rows.iter().copied().filter(|&row| Some(labelled.rows[row].class) == healthy).collect();
            rows.sort_by_key(|&row| labelled.rows[row].time);
            let count = if baseline == OwnBaseline::EarlierHalf { rows.len() / 2 } else { rows.len() };
            rows[..count].iter().for_each(|&row| is_baseline[row] = true);
        }
        let order = places(&by_unit.concat(), labelled.rows.len());
        let (all, marks) = (&*labelled, &is_baseline);
        let of_unit = |rows: Vec<usize>| async move {
            let marks: Vec<bool> = rows.iter().map(|&row| marks[row]).collect();
            let residuals = self.residuals_from(marks.into_iter(), &all.readings.take(&rows)).await;
            let (unit, label) = (&all.units[all.rows[rows[0]].unit], &all.healthy_label);
            residuals.map_err(|error| error.about(format!("the rows labelled `{label}` of the unit `{unit:.80}`")))
        };
        let parts: Vec<Table> = stream::iter(by_unit).map(of_unit).buffered(CONCURRENT_CALLS).try_collect().await?;
        labelled.own_residuals = Some(stack_common_columns(&parts)?.take(&order));
        Ok(is_baseline)
    }
}

/// Stacks tables, keeping only the columns that all of them have.
pub(super) fn stack_common_columns(tables: &[Table]) -> Result<Table> {
    let is_common = |column: &Column| tables.iter().all(|table| table.column(&column.name).is_some());
    Table::concat(&tables.iter().map(|table| table.select(is_common)).collect::<Vec<_>>())
}

/// A classifier's inputs: `reading_NAME` for each of `sensors`, then whatever else `view` holds.
///
/// `reference` holds the residuals against the classifier's healthy model, and `own` those against the unit's.
pub(super) fn inputs(
    readings: &Table,
    sensors: &[String],
    reference: Option<&Table>,
    own: Option<&Table>,
    view: View,
) -> Result<Table> {
    let residual = |table: Option<&Table>, sensor: &str| table?.numbers(&format!("{RESIDUAL}{sensor}")).ok().cloned();
    let reading = |sensor: &String| {
        let values = readings.numbers(sensor).map_err(Error::precondition)?;
        let carried = match (residual(reference, sensor), residual(own, sensor)) {
            (Some(reference), own) if view == View::Residuals && !is_condition(sensor) => own.unwrap_or(reference),
            (Some(reference), Some(own)) => {
                (0..values.len()).map(|row| values[row] - reference[row] + own[row]).collect()
            }
            _ => values.clone(),
        };
        Ok(Column::numbers(format!("{READING}{sensor}"), carried))
    };
    let own_if_any = |column: &Column| {
        let own = own.filter(|_| column.name.starts_with(RESIDUAL)).and_then(|own| own.column(&column.name));
        own.unwrap_or(column).clone()
    };
    let residuals = reference.filter(|_| view == View::Everything).into_iter().flat_map(Table::columns).map(own_if_any);
    Table::new(sensors.iter().map(reading).collect::<Result<_>>()?)?.with_columns(residuals)
}
