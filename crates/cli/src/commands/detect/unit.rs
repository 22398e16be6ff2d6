//! One unit's way through the gateway.

use bytes::Bytes;
use subcool_core::{DAY, ErrorKind, Millis, Result, State};
use subcool_ingest::{UnitReadings, stack};
use subcool_proto::detection_service_client::DetectionServiceClient;
use subcool_proto::time::timestamp;
use subcool_proto::{DetectOptions, DetectRequest, Findings, FitBaselineRequest, ModelManifest, RowDetail};
use subcool_runtime::{Channel, answer, limited};
use subcool_table::{Column, Table, Texts};

use crate::commands::baseline;
use crate::progress::progress_bar;

/// With no stored baseline, the shares of the rows to learn from. The next is tried if the unit ran too little.
const LEARNING_SHARES: [f64; 3] = [0.3, 0.5, 0.75];
/// The first share is cut short at this much time.
const LEARNING_TIME: Millis = 14 * DAY;

pub(super) struct Unit {
    pub name: String,
    pub findings: Findings,
    pub learnt: Option<Learnt>,
    /// Its rows of results, if a report needs them.
    pub kept: Vec<Table>,
    token: Bytes,
}

/// A baseline that was learnt from the first rows of the input.
pub(super) struct Learnt {
    pub baseline: ModelManifest,
    /// The first and last of their times, if they have any.
    pub period: Option<(Millis, Millis)>,
}

impl Unit {
    pub(super) fn new(name: &str, model: &str) -> Self {
        let findings = Findings { model: model.to_owned(), ..Default::default() };
        Self { name: name.to_owned(), findings, learnt: None, kept: Vec::new(), token: Bytes::new() }
    }

    pub(super) async fn learn_from_start(
        gateway: &Channel,
        UnitReadings { name, table, .. }: &UnitReadings,
    ) -> Result<Self> {
        let mut counts = LEARNING_SHARES.map(|share| (share * table.rows() as f64).ceil() as usize);
        if let Some(times) = table.time() {
            counts[0] = counts[0].min(times.partition_point(|time| time - times[0] < LEARNING_TIME));
        }
        let mut counts = counts.into_iter().peekable();
        loop {
            let start = table.slice(0..counts.next().unwrap_or_default());
            match baseline::fit(gateway, FitBaselineRequest::default(), &start).await {
                Err(error) if error.kind() == ErrorKind::FailedPrecondition && counts.peek().is_some() => {}
                Err(error) => return Err(error.about("learning from the start of the input")),
                Ok(baseline) => {
                    let period = start.time().map(|times| (times[0], times[times.len() - 1]));
                    let unit = Self::new(name, &baseline.reference);
                    return Ok(Self { learnt: Some(Learnt { baseline, period }), ..unit });
                }
            }
        }
    }

    /// Gives a row of results for each of `rows`, unless the options ask for none.
    pub(super) async fn judge(&mut self, gateway: &Channel, rows: &Table, options: &DetectOptions) -> Result<Table> {
        let (mut options, mut results, mut first) = (options.clone(), Vec::new(), 0);
        match &self.learnt {
            Some(Learnt { period: Some((_, end)), .. }) => options.learning_end_time = Some(timestamp(*end)),
            // With no times to tell the gateway which rows it learnt from, they are kept from it.
            Some(Learnt { baseline, period: None }) => {
                first = baseline.row_count as usize;
                self.findings.row_counts.insert(State::Learning.to_string(), baseline.row_count);
                let states = Texts::from_codes(vec![0; first], [State::Learning.to_string()]);
                results.push(Table::new(vec![Column::texts("state", states)])?);
            }
            None => {}
        }
        let (mut client, progress) = (limited!(DetectionServiceClient::new(gateway.clone())), progress_bar());
        let mut done = first;
        for chunk in rows.slice(first..rows.rows()).chunks() {
            let request = DetectRequest {
                rows: chunk.to_ipc(),
                // After the first step this is an exact version, so a baseline stored meanwhile changes nothing.
                model: self.findings.model.clone(),
                unit: self.name.clone(),
                state_token: self.token.clone(),
                options: Some(options.clone()),
            };
            let response = answer(client.detect(request).await)?;
            self.token = response.state_token;
            subcool_incidents::merge(&mut self.findings, response.findings.unwrap_or_default());
            results.push(Table::from_ipc(response.rows)?);
            done += chunk.rows();
            progress.report("Judging", done, rows.rows());
        }
        if options.detail() == RowDetail::None { Ok(Table::default()) } else { stack(&results) }
    }
}
