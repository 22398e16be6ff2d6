//! Splits rows for feature selection.

use subcool_core::{Error, Progress, Result};
use subcool_proto::{
    ClassifierMethod, FeatureSelection, RankSensorsRequest, SelectFeaturesRequest, SelectFeaturesResponse,
};
use subcool_runtime::call_job;
use subcool_table::{Column, Numbers, Table};

use super::cleaning::Suspects;
use super::folds::{Folds, thin};
use super::healthy::{OwnBaseline, View, is_condition, unless_too_few};
use super::labelled::Labelled;
use super::trials::{Part, numbers};
use super::{Classifiers, listed};

/// One part in this many is set aside to draw the curves on.
const PARTS: usize = 3;
const FOLDS: usize = 10;
const MAX_RANKING_ROWS: usize = 100_000;
const MAX_CURVE_ROWS: usize = 10_000;

impl Classifiers {
    pub(super) async fn choose_sensors(
        self,
        request: SelectFeaturesRequest,
        table: Table,
        progress: Progress,
    ) -> Result<SelectFeaturesResponse> {
        let (mut labelled, mut remarks) =
            self.training_rows(&table, &request.labelling.unwrap_or_default(), Suspects::Drop).await?;
        self.find_own_residuals(&mut labelled, OwnBaseline::AllHealthyRows).await?;
        let (selection, notes) = self.rank_sensors(&labelled, request.seed, &progress).await?;
        remarks.notes.splice(..0, notes);
        Ok(SelectFeaturesResponse {
            selection: Some(selection),
            row_use: Some(remarks.row_use),
            notes: remarks.notes,
            progress: None,
        })
    }

    /// The selection, and notes on how it was made.
    pub(super) async fn rank_sensors(
        &self,
        labelled: &Labelled,
        seed: u64,
        progress: &Progress,
    ) -> Result<(FeatureSelection, Vec<String>)> {
        let thirds = Folds::new(labelled, PARTS, seed)?;
        let (ranking, other) = thirds.splits().swap_remove(0);
        let (ranking, other) =
            (thin(labelled, &ranking, MAX_RANKING_ROWS, seed), thin(labelled, &other, MAX_CURVE_ROWS, seed));
        let too_few = |_| {
            Error::invalid("the rows are too few to rank sensors on some and check the ranking on others")
                .on_field("rows")
        };
        let mut folds = Vec::new();
        for part in [&ranking, &other] {
            folds.extend(Folds::new(&labelled.take(part), FOLDS, seed).map_err(too_few)?.of_row);
        }

        let mut sensors = labelled.sensors();
        sensors.sort_by_key(|sensor| !is_condition(sensor));
        let rows = labelled.of_sensors(&sensors)?.take(&[&ranking[..], &other].concat());
        let view = View::of(&ClassifierMethod::XgboostSelect.to_string(), &sensors);
        let residuals = if view == View::Residuals {
            unless_too_few(self.labelled_inputs(&rows, ranking.len(), view).await)?
        } else {
            None
        };
        let (table, required) = match residuals {
            Some(table) => (table, sensors.iter().filter(|sensor| is_condition(sensor)).count()),
            None => (self.labelled_inputs(&rows, ranking.len(), View::Readings).await?, 0),
        };
        let parts =
            (0..rows.rows.len()).map(|row| if row < ranking.len() { Part::Real } else { Part::HeldOut } as usize);
        let folds: Numbers = folds.iter().map(|fold| fold.map_or(f64::NAN, |fold| fold as f64)).collect();
        let columns =
            [("class", numbers(rows.rows.iter().map(|row| row.class))), ("part", numbers(parts)), ("fold", folds)];
        let table = table.with_columns(columns.map(|(name, values)| Column::numbers(name, values)))?;
        let (class_count, required_count) = (labelled.classes.len() as u32, required as u32);
        let request = RankSensorsRequest { seed, class_count, required_count, ..Default::default() };
        let mut diagnosis = self.diagnosis.clone();
        let (ranked, _) = call_job(request, &table, progress, |upload| diagnosis.rank_sensors(upload)).await?;
        let mut notes = vec![format!(
            "The curves are drawn on rows that took no part in the ranking: one of {}.",
            thirds.description
        )];
        if required > 0 {
            notes.push(format!(
                "The operating conditions need {}. The other sensors are judged by their residuals.",
                listed(&sensors[..required])
            ));
        }
        Ok((ranked.selection.unwrap_or_default(), notes))
    }
}
