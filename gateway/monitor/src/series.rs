//! One unit's readings, sent through the gateway's detection step chunk by chunk.

use std::ops::Range;

use bytes::Bytes;
use subcool_core::Result;
use subcool_proto::detection_service_client::DetectionServiceClient;
use subcool_proto::time::timestamp;
use subcool_proto::{DetectOptions, DetectRequest, Findings, RowDetail, UnitCheckpoint};
use subcool_runtime::{Channel, answer, limited};
use subcool_table::{TIME, Table};

use crate::checkpoint::forget_oldest;
use crate::fingerprint::rows_fingerprint;
use crate::judge::Unit;

pub(crate) struct Series {
    unit: String,
    options: DetectOptions,
    state_token: Bytes,
    pub findings: Findings,
    pub results: Vec<Table>,
}

impl Series {
    /// A series that adds to `findings`, whose `model` is its baseline.
    pub(crate) fn new(unit: &Unit, findings: Findings, detail: RowDetail) -> Self {
        let options = DetectOptions { detail: detail.into(), ..unit.group.options.clone() };
        Self { unit: unit.name.clone(), options, state_token: Bytes::new(), findings, results: Vec::new() }
    }

    pub(crate) fn after(self, state_token: Bytes) -> Self {
        Self { state_token, ..self }
    }

    /// Judges all of `rows` but those that the baseline was learnt from.
    pub(crate) async fn judge_history(&mut self, gateway: &Channel, rows: &Table, learnt: Range<usize>) -> Result<()> {
        self.judge(gateway, &rows.slice(0..learnt.start)).await?;
        self.options.learning_end_time = rows.times(TIME)?[learnt.clone()].last().copied().map(timestamp);
        self.judge(gateway, &rows.slice(learnt.start..rows.rows())).await
    }

    pub(crate) async fn judge(&mut self, gateway: &Channel, rows: &Table) -> Result<()> {
        let mut client = limited!(DetectionServiceClient::new(gateway.clone()));
        for chunk in rows.chunks().filter(|chunk| chunk.rows() > 0) {
            let request = DetectRequest {
                rows: chunk.to_ipc(),
                model: self.findings.model.clone(),
                unit: self.unit.clone(),
                state_token: std::mem::take(&mut self.state_token),
                options: Some(self.options.clone()),
            };
            let step = answer(client.detect(request).await)?;
            self.state_token = step.state_token;
            self.results.push(Table::from_ipc(step.rows)?);
            subcool_incidents::merge(&mut self.findings, step.findings.unwrap_or_default());
        }
        Ok(())
    }

    /// Moves `checkpoint` past `judged`, the rows of this series.
    pub(crate) fn into_checkpoint(mut self, checkpoint: UnitCheckpoint, judged: &Table) -> UnitCheckpoint {
        forget_oldest(&mut self.findings);
        UnitCheckpoint {
            rows_fingerprint: checkpoint.rows_fingerprint.wrapping_add(rows_fingerprint(judged)),
            state_token: self.state_token,
            findings: Some(self.findings),
            ..checkpoint
        }
    }
}
