//! Finds the rows in which a unit runs steadily.

use std::collections::BTreeMap;

use futures::{StreamExt, TryStreamExt, stream};
use subcool_core::{Error, Progress, Result, State};
use subcool_proto::GateRowsRequest;
use subcool_proto::feature_service_client::FeatureServiceClient;
use subcool_runtime::{Channel, call_job};
use subcool_table::{Column, NO_TIME, TIME, Table, Texts};

const MAX_RUNS: usize = 20_000;
const CONCURRENT_RUNS: usize = 4;

pub(crate) struct Gated {
    /// The sensors, with their impossible readings emptied.
    pub readings: Table,
    /// `Normal` for a row that is running and settled.
    pub states: Vec<State>,
    /// The number of each row's run.
    pub runs: Vec<u32>,
}

impl Gated {
    pub(crate) fn settled_rows(&self) -> Vec<usize> {
        (0..self.states.len()).filter(|&row| self.states[row] == State::Normal).collect()
    }
}

/// Gates each run on its own. `keys` tell runs apart, and `not_sensors` are columns that have another purpose.
///
/// A run with no reading of a `wanted` sensor gets it derived from its others, where it can be.
pub(crate) async fn gate(
    features: &FeatureServiceClient<Channel>,
    rows: &Table,
    keys: &[&Texts],
    not_sensors: &[&str],
    wanted: &[String],
    settled: bool,
) -> Result<Gated> {
    let is_sensor = |column: &Column| column.as_numbers().is_some() && !not_sensors.contains(&&*column.name);
    let table = rows.select(|column| is_sensor(column) || (column.name == TIME && !settled));
    if table.sensors().next().is_none() || table.rows() == 0 {
        return Err(Error::invalid("there are no rows with readings in them").on_field("rows"));
    }
    let runs = runs(&table, keys)?;
    let mut run_of_row = vec![0; table.rows()];
    (0..).zip(&runs).for_each(|(number, run)| run.iter().for_each(|&row| run_of_row[row] = number));
    let gated = if runs.first().is_some_and(|run| run.len() == table.rows()) {
        gate_run(features, table, wanted).await?
    } else {
        let places = places(&runs.concat(), table.rows());
        let calls =
            stream::iter(runs).map(|run| gate_run(features, table.take(&run), wanted)).buffered(CONCURRENT_RUNS);
        Table::concat(&calls.try_collect::<Vec<_>>().await?)?.take(&places)
    };
    let is_there = |column: &Column| rows.column(&column.name).is_some() || has_readings(column);
    let readings = gated.select(|column| column.as_numbers().is_some() && is_there(column));
    Ok(Gated { states: gated.states()?, readings, runs: run_of_row })
}

/// The result has a column for each of `wanted`, which may be empty.
async fn gate_run(features: &FeatureServiceClient<Channel>, run: Table, wanted: &[String]) -> Result<Table> {
    let mut features = features.clone();
    let (_, gated) =
        call_job(GateRowsRequest::default(), &run, &Progress::default(), |it| features.gate_rows(it)).await?;
    let derived = gated.select(|column| !wanted.contains(&column.name) || has_readings(column)).with_derived(wanted);
    let empty = |name: &String| {
        gated.column(name).cloned().unwrap_or_else(|| Column::numbers(name, vec![f64::NAN; run.rows()]))
    };
    let lacking: Vec<Column> = wanted.iter().filter(|name| derived.column(name).is_none()).map(empty).collect();
    Ok(derived.with_columns(lacking)?.with_equipment(run.equipment()))
}

pub(crate) fn has_readings(column: &Column) -> bool {
    column.as_numbers().is_some_and(|values| values.iter().any(|value| !value.is_nan()))
}

/// The rows of each run. A row whose time is empty is in none.
fn runs(table: &Table, keys: &[&Texts]) -> Result<Vec<Vec<usize>>> {
    let times = table.time();
    let timed: Vec<usize> = (0..table.rows()).filter(|&row| times.is_none_or(|times| times[row] != NO_TIME)).collect();
    let key = |row: usize| keys.iter().map(move |texts| texts.codes()[row]);
    let mut by_key: BTreeMap<Vec<u32>, Vec<usize>> = BTreeMap::new();
    for stretch in timed.chunk_by(|&a, &b| key(a).eq(key(b))) {
        by_key.entry(key(stretch[0]).collect()).or_default().extend(stretch);
    }
    let goes_on = |&a: &usize, &b: &usize| times.is_none_or(|times| times[a] <= times[b]);
    let runs: Vec<Vec<usize>> =
        by_key.values().flat_map(|rows| rows.chunk_by(goes_on)).map(<[usize]>::to_vec).collect();
    match runs.len() {
        0 => Err(Error::invalid("every cell of the column `time` is empty").on_field("rows")),
        1..=MAX_RUNS => Ok(runs),
        _ => Err(Error::invalid(format!(
            "the rows fall into more than {MAX_RUNS} runs; sort them by time, or say that they are settled samples"
        ))
        .on_field("rows")),
    }
}

/// For each of `total` rows, its place among `rows`: what puts results for those rows back in the order of all.
pub(crate) fn places(rows: &[usize], total: usize) -> Vec<usize> {
    let mut places = vec![Table::NO_ROW; total];
    rows.iter().enumerate().for_each(|(place, &row)| places[row] = place);
    places
}
