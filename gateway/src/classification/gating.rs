//! Finds the rows in which a unit runs steadily.

use std::collections::BTreeMap;

use futures::{StreamExt, TryStreamExt, stream};
use subcool_core::{Error, Progress, Result, State};
use subcool_proto::{GateRowsRequest, RowUse};
use subcool_runtime::call_job;
use subcool_table::{NO_TIME, TIME, Table, Texts, Values};

use super::{CONCURRENT_CALLS, Classifiers, leave_out, listed, places};

const MAX_RUNS: usize = 20_000;

pub(super) struct Gated {
    /// The sensors, with their impossible readings emptied.
    pub readings: Table,
    /// `Normal` for a row that is running and settled.
    pub states: Vec<State>,
}

impl Gated {
    pub(super) fn settled_rows(&self) -> Vec<usize> {
        (0..self.states.len()).filter(|&row| self.states[row] == State::Normal).collect()
    }
}

/// Counts the rows whose state is no verdict as left out.
pub(super) fn row_use(states: &[State]) -> RowUse {
    let mut row_use = RowUse::default();
    for state in [State::Off, State::Transient, State::OutOfRange, State::BadData] {
        leave_out(&mut row_use, state.into(), states.iter().filter(|&&found| found == state).count());
    }
    row_use
}

/// A column that names things, or `None` if `name` is empty. Numbers become their text.
pub(super) fn naming_column(rows: &Table, name: &str, field: &str) -> Result<Option<Texts>> {
    if name.is_empty() {
        return Ok(None);
    }
    match rows.column(name).map(|column| &column.values) {
        Some(Values::Texts(texts)) => Ok(Some(texts.iter().collect())),
        Some(Values::Numbers(numbers)) => {
            Ok(Some(numbers.iter().map(|number| (!number.is_nan()).then(|| number.to_string())).collect()))
        }
        Some(Values::Times(times)) => {
            Ok(Some(times.iter().map(|&time| (time != NO_TIME).then(|| time.to_string())).collect()))
        }
        None => {
            let names: Vec<&str> = rows.columns().iter().map(|column| column.name.as_str()).collect();
            Err(Error::invalid(format!("there is no column `{name:.80}` among {}", listed(&names))).on_field(field))
        }
    }
}

impl Classifiers {
    /// Gates each run on its own. `keys` tell runs apart, and `not_sensors` are columns that have another purpose.
    pub(super) async fn gate(
        &self,
        rows: &Table,
        keys: &[&Texts],
        not_sensors: &[&str],
        settled: bool,
    ) -> Result<Gated> {
        let is_sensor =
            |column: &subcool_table::Column| column.as_numbers().is_some() && !not_sensors.contains(&&*column.name);
        let table = rows.select(|column| is_sensor(column) || (column.name == TIME && !settled));
        if table.sensors().next().is_none() || table.rows() == 0 {
            return Err(Error::invalid("there are no rows with readings in them").on_field("rows"));
        }
        let runs = runs(&table, keys)?;
        let gated = if runs.first().is_some_and(|run| run.len() == table.rows()) {
            self.gate_run(table).await?
        } else {
            let places = places(&runs.concat(), table.rows());
            let calls = stream::iter(runs).map(|run| self.gate_run(table.take(&run))).buffered(CONCURRENT_CALLS);
            Table::concat(&calls.try_collect::<Vec<_>>().await?)?.take(&places)
        };
        let states = gated.texts("state")?;
        let known: Vec<State> =
            states.names().iter().map(|name| name.parse().map_err(Error::internal)).collect::<Result<_>>()?;
        let states = states.codes().iter().map(|&code| known.get(code as usize).copied().unwrap_or(State::BadData));
        Ok(Gated { states: states.collect(), readings: gated.select(|column| column.as_numbers().is_some()) })
    }

    async fn gate_run(&self, run: Table) -> Result<Table> {
        let mut features = self.features.clone();
        Ok(call_job(GateRowsRequest::default(), &run, &Progress::default(), |upload| features.gate_rows(upload))
            .await?
            .1)
    }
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
