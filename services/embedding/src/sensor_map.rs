//! A map of named sensors: tables go in, and tables of coordinates come out.

use subcool_core::{Error, Result, Work};
use subcool_numerics::{Matrix, complete_rows};
use subcool_proto::{MapMetric, MapReport, MapSettings};
use subcool_table::{Column, Table, Texts};

use crate::map::{MIN_ROWS, Map};
use crate::projection::Metric;
use crate::settings;

const MAX_ROWS: usize = 1_000_000;
const MAX_SENSORS: usize = 1024;

#[derive(Debug)]
pub(crate) struct SensorMap {
    pub sensors: Vec<String>,
    pub map: Map,
}

impl SensorMap {
    /// Gives the map, the coordinates of the rows of `table`, and a report.
    pub(crate) fn fit(table: &Table, mut wire: MapSettings, work: &Work) -> Result<(Self, Table, MapReport)> {
        let settings = settings::resolve(&mut wire)?;
        let labels = (!wire.label_column.is_empty()).then(|| table.texts(&wire.label_column));
        let labels = labels.transpose().map_err(|error| error.on_field("settings.label_column"))?;
        let mut notes = Vec::new();
        let (sensors, kept, rows) = usable_readings(table, &mut notes).map_err(|error| error.on_field("rows"))?;
        let classes = labels.map(|labels| classes(labels, &kept)).unwrap_or_default();
        let metric = match wire.metric() {
            MapMetric::Euclidean => Metric::Euclidean,
            MapMetric::WithinClass => Metric::WithinClass(&classes),
            MapMetric::Mahalanobis | MapMetric::Unspecified => Metric::Mahalanobis,
        };
        let fitted = Map::fit(&rows, metric, &settings, work)?;
        if let Some(layout) = &fitted.map.layout {
            wire.perplexity = layout.perplexity.into();
            let (landmarks, all) = (layout.points.rows(), kept.len());
            if landmarks < all {
                notes.push(format!("{landmarks} distinct rows of {all} shaped the map; the others were placed on it."));
            }
        } else if sensors.len() < settings.dimensions {
            notes.push(format!("The dimensions past x{} are zero, since no more sensors vary.", sensors.len()));
        }
        let report = MapReport {
            settings: Some(wire),
            sensors: sensors.clone(),
            fitted_rows: kept.len() as u64,
            kl_divergence: fitted.divergence,
            explained_variance: fitted.explained_variance,
            neighbours_kept: fitted.neighbours_kept,
            notes,
        };
        Ok((Self { sensors, map: fitted.map }, coordinates(&fitted.points, &kept, table.rows())?, report))
    }

    pub(crate) fn place(&self, table: &Table, work: &Work) -> Result<Table> {
        let missing = self.sensors.iter().filter(|sensor| table.numbers(sensor).is_err());
        let missing: Vec<_> = missing.map(String::as_str).collect();
        if !missing.is_empty() {
            let message = format!("the map needs sensors that these rows lack: {}", missing.join(", "));
            return Err(Error::precondition(message).on_field("rows"));
        }
        let columns = self.sensors.iter().map(|sensor| table.numbers(sensor)).collect::<Result<Vec<_>>>()?;
        let (kept, rows) = complete_rows(&columns);
        coordinates(&self.map.place(&rows, work)?, &kept, table.rows())
    }
}

/// The sensors that vary, the numbers of the rows that have all of them, and those rows' readings.
fn usable_readings(table: &Table, notes: &mut Vec<String>) -> Result<(Vec<String>, Vec<usize>, Matrix)> {
    if table.rows() > MAX_ROWS || table.sensors().count() > MAX_SENSORS {
        return Err(Error::invalid(format!("a map takes at most {MAX_ROWS} rows and {MAX_SENSORS} sensors")));
    }
    let (varying, constant): (Vec<_>, Vec<_>) = table.sensors().partition(|(_, readings)| varies(readings));
    if varying.is_empty() {
        return Err(Error::invalid("there is no column of numbers that varies, so there is nothing to map"));
    }
    if !constant.is_empty() {
        let names: Vec<_> = constant.iter().map(|(column, _)| column.name.as_str()).collect();
        notes.push(format!("Left out because they never change: {}.", names.join(", ")));
    }
    let (names, columns): (Vec<_>, Vec<_>) =
        varying.iter().map(|&(column, values)| (column.name.clone(), values)).unzip();
    let (kept, rows) = complete_rows(&columns);
    if kept.len() < MIN_ROWS {
        let message = format!("a map needs {MIN_ROWS} rows with a reading of every sensor, and has {}", kept.len());
        return Err(Error::invalid(message));
    }
    if !(0..rows.columns()).any(|column| varies(&rows.column(column).collect::<Vec<_>>())) {
        return Err(Error::invalid("the rows that have a reading of every sensor are all the same"));
    }
    if kept.len() < table.rows() {
        notes.push(format!("Rows that lack a reading, and so have no place: {}.", table.rows() - kept.len()));
    }
    Ok((names, kept, rows))
}

fn varies(readings: &[f64]) -> bool {
    let mut present = readings.iter().filter(|reading| reading.is_finite());
    present.next().is_some_and(|first| present.any(|reading| reading != first))
}

/// The class of each of `rows`, numbered with no gaps.
fn classes(labels: &Texts, rows: &[usize]) -> Vec<Option<usize>> {
    let in_use: Texts = rows.iter().map(|&row| labels.get(row)).collect();
    in_use.codes().iter().map(|&code| (code != Texts::MISSING).then_some(code as usize)).collect()
}

/// A table of `total` rows, which has `points` at the rows numbered `kept`.
fn coordinates(points: &Matrix<f32>, kept: &[usize], total: usize) -> Result<Table> {
    let column = |axis: usize| {
        let mut values = vec![f64::NAN; total];
        kept.iter().zip(points.column(axis)).for_each(|(&row, value)| values[row] = value.into());
        Column::numbers(format!("x{}", axis + 1), values)
    };
    Table::new((0..points.columns()).map(column).collect())
}
