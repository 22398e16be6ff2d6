//! Applies a stored classifier to settled rows, of its own machine or another.

use subcool_core::{Error, Progress, Result};
use subcool_hvac::{Part, Point};
use subcool_proto::{ClassifyRequest, Machine, ModelManifest, PlaceOnMapRequest};
use subcool_runtime::call_job;
use subcool_table::{Column, Table};

use super::healthy::{RESIDUAL, View, inputs};
use super::trials::map_columns;
use super::{Classifiers, listed, stage};
use crate::gating::has_readings;
use crate::residuals::DRIVER;
use crate::stages::artifact;

/// Running, settled rows to diagnose.
pub(super) struct Sample {
    pub readings: Table,
    /// The rows' residuals against their own unit's health, unless it is the classifier's.
    pub own: Option<Table>,
    /// From [`moment_columns`](super::labelled::moment_columns), or none to diagnose each row on its own.
    pub moments: Vec<Column>,
}

impl Classifiers {
    /// A diagnosis for each row, and notes on what the model had to do without.
    pub(super) async fn classify(
        &self,
        model: &ModelManifest,
        sample: Sample,
        progress: &Progress,
    ) -> Result<(Table, Vec<String>)> {
        let (rows, own) = (sample.readings.with_derived(&model.sensors), sample.own.as_ref());
        let is_shared = |sensor: &String| rows.numbers(sensor).is_ok() && own.is_none_or(|own| is_covered(sensor, own));
        let (shared, lacking): (Vec<String>, Vec<String>) = model.sensors.iter().cloned().partition(is_shared);
        let lack = format!("the model `{}` reads {}, which the rows", model.reference, listed(&lacking));
        let machine = match (own, lacking.is_empty()) {
            (None, true) => Machine::Unspecified,
            (Some(_), true) => Machine::Other,
            (Some(_), false) => Machine::WithFewerSensors,
            (None, false) => {
                let advice = "if they are from another machine, give its baseline";
                return Err(
                    Error::precondition(format!("{lack} neither have nor can derive; {advice}")).on_field("rows")
                );
            }
        };
        let diagnose = async {
            let table = self.inputs_of(model, &rows, &shared, own, progress).await?.with_columns(sample.moments)?;
            let artifact = artifact(model, stage::CLASSIFIER)?.to_owned();
            let request = ClassifyRequest { artifact, machine: machine.into(), ..Default::default() };
            let mut diagnosis = self.diagnosis.clone();
            call_job(request, &table, progress, |upload| diagnosis.classify(upload)).await
        };
        let (response, results) = diagnose.await.map_err(|error| match machine {
            Machine::WithFewerSensors if error.is_bad_input() => error.about(format!("{lack} or their baseline lack")),
            _ => error,
        })?;

        let mut notes = Vec::new();
        if !lacking.is_empty() {
            notes.push(format!(
                "This machine lacks {}, so a simpler model read the sensors that both have.",
                listed(&lacking)
            ));
        }
        if !response.hidden_faults.is_empty() {
            let hidden = listed(&response.hidden_faults);
            notes.push(format!("Those sensors cannot show {hidden}: a row called healthy may still have that."));
        }
        Ok((results, notes))
    }

    /// The classifier's inputs, as far as the `shared` sensors give them.
    async fn inputs_of(
        &self,
        model: &ModelManifest,
        rows: &Table,
        shared: &[String],
        own: Option<&Table>,
        progress: &Progress,
    ) -> Result<Table> {
        let (view, is_whole) = (view_of(model), shared.len() == model.sensors.len());
        if let Some(own) = own.filter(|_| !is_whole && view == View::Everything) {
            // The model's own healthy model may need a driver that this machine lacks.
            return Ok(own.select(|column| own.rows() == 0 || has_readings(column)));
        }
        let reference = match model.stages.get(stage::FEATURES) {
            Some(healthy_model) if view != View::Readings || own.is_some() => {
                Some(self.residuals(healthy_model, rows).await?)
            }
            None if own.is_some() => {
                let message =
                    format!("the model `{}` had too few healthy rows to be used on another unit", model.reference);
                return Err(Error::precondition(message).on_field("model"));
            }
            _ => None,
        };
        let table = inputs(rows, shared, reference.as_ref(), own, view)?;
        let Some(map) = model.stages.get(stage::MAP).filter(|_| is_whole) else { return Ok(table) };
        let (request, mut embedding) =
            (PlaceOnMapRequest { artifact: map.clone(), ..Default::default() }, self.embedding.clone());
        let (_, coordinates) = call_job(request, &table, progress, |upload| embedding.place_on_map(upload)).await?;
        table.with_columns(map_columns(&coordinates))
    }
}

/// Whether a unit's healthy model knows the sensor, or has no need to.
fn is_covered(sensor: &str, own: &Table) -> bool {
    [RESIDUAL, DRIVER].iter().any(|prefix| own.column(&format!("{prefix}{sensor}")).is_some())
        || sensor.parse().is_ok_and(|point: Point| point.role.part() != Part::Response)
}

pub(super) fn view_of(model: &ModelManifest) -> View {
    if model.stages.contains_key(stage::RESIDUALS) { View::of(&model.method) } else { View::Readings }
}
