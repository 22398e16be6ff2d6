//! Splits rows for feature selection.

use subcool_core::{Error, Progress, Result};
use subcool_proto::{FeatureSelection, RankSensorsRequest, SelectFeaturesRequest, SelectFeaturesResponse};
use subcool_runtime::call_job;
use subcool_table::{Column, Numbers, Table};

use super::Classifiers;
use super::cleaning::Suspects;
use super::folds::{Folds, thin};
use super::healthy::{OwnBaseline, inputs};
use super::labelled::Labelled;
use super::trials::{Part, numbers};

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
        let (selection, split) = self.rank_sensors(&labelled, request.seed, &progress).await?;
        remarks
            .notes
            .insert(0, format!("The curves are drawn on rows that took no part in the ranking: one of {split}."));
        Ok(SelectFeaturesResponse {
            selection: Some(selection),
            row_use: Some(remarks.row_use),
            notes: remarks.notes,
            progress: None,
        })
    }

    /// The selection, and how the rows were split for it.
    pub(super) async fn rank_sensors(
        &self,
        labelled: &Labelled,
        seed: u64,
        progress: &Progress,
    ) -> Result<(FeatureSelection, String)> {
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

        let rows = labelled.take(&[&ranking[..], &other].concat());
        let mut reference = None;
        if rows.own_residuals.is_some() {
            let is_healthy = |row: usize| row < ranking.len() && Some(rows.rows[row].class) == labelled.healthy();
            reference = Some(self.residuals_from((0..rows.rows.len()).map(is_healthy), &rows.readings).await?);
        }
        let parts =
            (0..rows.rows.len()).map(|row| if row < ranking.len() { Part::Real } else { Part::HeldOut } as usize);
        let table = inputs(&rows.readings, &rows.sensors(), reference.as_ref(), rows.own_residuals.as_ref(), false)?
            .with_columns([
                Column::numbers("class", numbers(rows.rows.iter().map(|row| row.class))),
                Column::numbers("part", numbers(parts)),
                Column::numbers(
                    "fold",
                    folds.iter().map(|fold| fold.map_or(f64::NAN, |fold| fold as f64)).collect::<Numbers>(),
                ),
            ])?;
        let request = RankSensorsRequest { seed, class_count: labelled.classes.len() as u32, ..Default::default() };
        let mut diagnosis = self.diagnosis.clone();
        let (ranked, _) = call_job(request, &table, progress, |upload| diagnosis.rank_sensors(upload)).await?;
        Ok((ranked.selection.unwrap_or_default(), thirds.description))
    }
}
