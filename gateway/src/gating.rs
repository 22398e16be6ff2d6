//! Finds the rows that may be learnt from, in tables that hold several runs or units one after another.

use futures::{StreamExt, TryStreamExt, stream};
use subcool_core::{Error, Progress, Result, State};
use subcool_proto::GateRowsRequest;
use subcool_proto::feature_service_client::FeatureServiceClient;
use subcool_runtime::{Channel, call_job, limited};
use subcool_table::{Column, Table, Texts};

const MAX_RUNS: usize = 20_000;
const CONCURRENT_RUNS: usize = 4;

pub(crate) struct Gated {
    /// The table as it was sent, with its impossible readings emptied.
    pub readings: Table,
    /// `normal` for a running, settled row, and otherwise why it is not one.
    pub states: Texts,
}

impl Gated {
    pub(crate) fn settled_rows(&self) -> Vec<usize> {
        (0..self.readings.rows()).filter(|&row| self.states.get(row) == Some(State::Normal.into())).collect()
    }
}

/// Gates `table` with no model. A new run starts wherever the time falls.
pub(crate) async fn gate(features: &Channel, table: &Table) -> Result<Gated> {
    if table.rows() == 0 || table.sensors().next().is_none() {
        return Err(Error::invalid("there are no rows, or no column of numbers").on_field("rows"));
    }
    let lengths: Vec<_> = match table.time() {
        Some(times) => times.chunk_by(|before, after| before <= after).map(<[_]>::len).collect(),
        None => vec![table.rows()],
    };
    if lengths.len() > MAX_RUNS {
        let message =
            format!("the time falls more than {MAX_RUNS} times; sort each run's rows, or send no time column");
        return Err(Error::invalid(message).on_field("rows"));
    }
    let (sent, mut end) = (table.select(|column| column.as_texts().is_none()), 0);
    let runs = stream::iter(lengths).map(move |length| {
        end += length;
        let (run, mut client) = (sent.slice(end - length..end), limited!(FeatureServiceClient::new(features.clone())));
        async move {
            call_job(GateRowsRequest::default(), &run, &Progress::default(), |upload| client.gate_rows(upload)).await
        }
    });
    let gated = Table::concat(&runs.buffered(CONCURRENT_RUNS).map_ok(|(_, run)| run).try_collect::<Vec<_>>().await?)?;

    let screened = |column: &Column| {
        let cleaned =
            gated.column(&column.name).filter(|it| it.as_numbers().is_some() && column.as_numbers().is_some());
        Column { values: cleaned.unwrap_or(column).values.clone(), ..column.clone() }
    };
    let readings = Table::new(table.columns().iter().map(screened).collect())?.with_equipment(table.equipment());
    Ok(Gated { readings, states: gated.texts("state")?.clone() })
}
