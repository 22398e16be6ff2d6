//! Splits rows for feature selection, and checks its choice.

use subcool_core::{Error, Progress, Result};
use subcool_hvac::{Derivation, Point, Refrigerant, Role, Saturation};
use subcool_proto::{
    ClassifierMethod, FeatureSelection, RankSensorsRequest, SelectFeaturesRequest, SelectFeaturesResponse,
    TrainingSettings,
};
use subcool_runtime::call_job;
use subcool_table::{Column, Numbers, Table};

use super::cleaning::Suspects;
use super::folds::{Folds, thin};
use super::healthy::{OwnBaseline, View};
use super::labelled::Labelled;
use super::recipe::{Recipe, check_range};
use super::trials::{Part, numbers};
use super::{Classifiers, listed};
use crate::residuals::{DRIVER, unless_too_few};

/// One part in this many is set aside to draw the curves on.
const PARTS: usize = 3;
/// As published.
const FOLDS: usize = 10;
const MAX_RANKING_ROWS: usize = 100_000;
const MAX_CURVE_ROWS: usize = 10_000;
/// Rankings are drawn this far.
const MAX_CHOSEN: u32 = 24;
/// The chosen sensors are checked in as many folds as `Evaluate` takes, on at most so many rows.
const CHECK: (u32, usize) = (5, 6_000);

/// The rows that rank the sensors, then those that draw the curves.
struct Parts {
    rows: Labelled,
    ranking_count: usize,
    folds: Vec<Option<usize>>,
}

impl Classifiers {
    pub(super) async fn choose_sensors(
        self,
        request: SelectFeaturesRequest,
        table: Table,
        progress: Progress,
    ) -> Result<SelectFeaturesResponse> {
        let SelectFeaturesRequest { labelling, seed, sensor_count, .. } = request;
        check_range("sensor_count", sensor_count, 1..=MAX_CHOSEN)?;
        let (mut labelled, remarks) = self
            .training_rows(&table, &labelling.unwrap_or_default(), Suspects::Drop, OwnBaseline::AllHealthyRows)
            .await?;
        let usable = labelled.readings.columns().len();
        if sensor_count as usize > usable {
            let message = format!("{sensor_count} sensors cannot be chosen from the {usable} that are usable");
            return Err(Error::invalid(message).on_field("sensor_count"));
        }
        self.find_own_residuals(&mut labelled, OwnBaseline::AllHealthyRows).await?;
        let (selection, mut notes) = self.rank_sensors(&labelled, sensor_count, seed, &progress).await?;

        let method = ClassifierMethod::XgboostSelect.into();
        let recipe = Recipe::new(TrainingSettings { method, seed, folds: CHECK.0, ..Default::default() })?;
        let rows = thin(&labelled, &labelled.rows_where(|_| true), CHECK.1, seed);
        let check = self.fit_selected(&labelled, rows, Some(&[]), &recipe, Some(selection), &progress).await?.report;
        notes.push(format!("XGBoost was then fitted again with the chosen sensors alone, in {}.", check.validation));
        notes.extend(remarks.notes);
        Ok(SelectFeaturesResponse { selection: check.selection, row_use: Some(remarks.row_use), notes, progress: None })
    }

    /// The best `count` sensors, or for 0 the fewest that come close to the best, and notes on how they were chosen.
    pub(super) async fn rank_sensors(
        &self,
        labelled: &Labelled,
        count: u32,
        seed: u64,
        progress: &Progress,
    ) -> Result<(FeatureSelection, Vec<String>)> {
        let thirds = Folds::new(labelled, PARTS, seed)?;
        let parts = Parts::new(labelled, &thirds, seed)?;
        let conditions = self.condition_sensors(&parts).await?;
        // A few sensors may do better by their readings than by spending some of them on the conditions. Readings that
        // are carried between units need the conditions in any case.
        let ways: &[&[String]] = match count as usize {
            count if count == 0 || conditions.is_empty() => &[&conditions],
            count if labelled.own_residuals.is_some() && count <= conditions.len() => {
                let message =
                    format!("comparing units takes {}, so ask for more sensors than those", listed(&conditions));
                return Err(Error::invalid(message).on_field("sensor_count"));
            }
            _ if labelled.own_residuals.is_some() => &[&conditions],
            count if count <= conditions.len() => &[&[]],
            _ => &[&[], &conditions],
        };
        let mut selections = Vec::new();
        for conditions in ways {
            let request = RankSensorsRequest { seed, sensor_count: count, ..Default::default() };
            selections.push(self.rank_after(conditions, &parts, request, progress).await?);
        }
        let recall = |it: &FeatureSelection| it.rankings[0].xgboost_accuracy[it.chosen.len() - 1];
        let selection = selections.into_iter().max_by(|a, b| recall(a).total_cmp(&recall(b))).unwrap_or_default();

        let mut notes = vec![format!(
            "The curves are drawn on rows that took no part in the ranking: one of {}.",
            thirds.description
        )];
        if selection.condition_count > 0 {
            notes.push(format!(
                "The operating conditions are taken from {}, which therefore come first. The others are read as \
                 departures from health at those conditions, as `train --method xgboost-select` reads them.",
                listed(&conditions)
            ));
        }
        Ok((selection, notes))
    }

    /// The measured sensors that a healthy model takes the operating conditions from. None if they would be all.
    async fn condition_sensors(&self, Parts { rows, ranking_count, .. }: &Parts) -> Result<Vec<String>> {
        let healthy = rows.healthy();
        let is_healthy = (0..rows.rows.len()).map(|row| row < *ranking_count && Some(rows.rows[row].class) == healthy);
        let residuals = unless_too_few(self.residuals_from(is_healthy, &rows.readings).await)?.unwrap_or_default();
        let drivers = residuals.columns().iter().filter_map(|column| column.name.strip_prefix(DRIVER)?.parse().ok());
        let mut needed: Vec<Point> = drivers.collect();
        // Each mode has a healthy model of its own.
        needed.extend((!needed.is_empty()).then(|| Point::from(Role::Mode)));
        let measured: Vec<Point> = rows.readings.points().map(|(point, _)| point).collect();
        // Any refrigerant gives the same inputs.
        for derivation in Derivation::all(&measured, Some(Saturation::of(Refrigerant::R134a))).iter().rev() {
            if needed.contains(&derivation.point) {
                needed.extend(derivation.inputs);
            }
        }
        let sensors: Vec<String> = measured.iter().filter(|it| needed.contains(it)).map(Point::to_string).collect();
        Ok(if sensors.len() < rows.readings.columns().len() { sensors } else { Vec::new() })
    }

    /// Ranks the other sensors by their residuals, or with no `conditions` all by their readings.
    async fn rank_after(
        &self,
        conditions: &[String],
        Parts { rows, ranking_count, folds }: &Parts,
        mut request: RankSensorsRequest,
        progress: &Progress,
    ) -> Result<FeatureSelection> {
        let mut sensors = rows.sensors();
        sensors.sort_by_key(|sensor| !conditions.contains(sensor));
        let view = if conditions.is_empty() { View::Readings } else { View::Residuals };
        let table = self.labelled_inputs(&rows.of_sensors(&sensors)?, *ranking_count, view).await?;
        let parts =
            (0..rows.rows.len()).map(|row| if row < *ranking_count { Part::Real } else { Part::HeldOut } as usize);
        let folds: Numbers = folds.iter().map(|fold| fold.map_or(f64::NAN, |fold| fold as f64)).collect();
        let columns =
            [("class", numbers(rows.rows.iter().map(|row| row.class))), ("part", numbers(parts)), ("fold", folds)];
        let table = table.with_columns(columns.map(|(name, values)| Column::numbers(name, values)))?;
        (request.class_count, request.required_count) = (rows.classes.len() as u32, conditions.len() as u32);
        let mut diagnosis = self.diagnosis.clone();
        let (ranked, _) = call_job(request, &table, progress, |upload| diagnosis.rank_sensors(upload)).await?;
        ranked.selection.ok_or_else(|| Error::internal("the ranking gave no selection"))
    }
}

impl Parts {
    fn new(labelled: &Labelled, thirds: &Folds, seed: u64) -> Result<Self> {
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
        Ok(Self { rows: labelled.take(&[&ranking[..], &other].concat()), ranking_count: ranking.len(), folds })
    }
}
