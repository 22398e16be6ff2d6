//! One unit's rows, judged chunk by chunk against a frozen baseline by the gateway's `Detect`.

use std::ops::RangeInclusive;

use bytes::Bytes;
use futures::future::Either;
use subcool_core::{Millis, Result};
use subcool_proto::detection_service_client::DetectionServiceClient;
use subcool_proto::time::timestamp;
use subcool_proto::{DetectOptions, DetectRequest, DetectResponse, Findings};
use subcool_runtime::{Channel, MAX_MESSAGE_BYTES, answer, limited, spawn};
use subcool_table::Table;

use crate::period::within;

/// After the first call, one takes this many chunks, or as many as make a reply of about this size.
const CHUNKS_A_CALL: usize = 4;
const REPLY_BYTES: usize = MAX_MESSAGE_BYTES / 2;

/// Takes some rows' results, and then those rows.
pub(crate) type Sink<'a> = &'a mut (dyn FnMut(Table, &Table) -> Result<()> + Send);

#[derive(Debug)]
pub(crate) struct Series {
    unit: String,
    options: DetectOptions,
    /// The rows that the baseline was learnt from, which get no verdict.
    pub learnt_from: Option<RangeInclusive<Millis>>,
    pub token: Bytes,
    /// Its `model` is the baseline.
    pub findings: Findings,
}

impl Series {
    pub(crate) fn new(unit: &str, model: &str, options: &DetectOptions) -> Self {
        let findings = Findings { model: model.to_owned(), ..Default::default() };
        Self { unit: unit.to_owned(), options: options.clone(), learnt_from: None, token: Bytes::new(), findings }
    }

    pub(crate) async fn judge(&mut self, gateway: &Channel, rows: &Table, sink: Sink<'_>) -> Result<()> {
        let Some((first, last)) = self.learnt_from.clone().map(RangeInclusive::into_inner) else {
            return self.send(gateway, rows, None, sink).await;
        };
        self.send(gateway, &within(rows, Millis::MIN..first), None, sink).await?;
        self.send(gateway, &within(rows, first..Millis::MAX), Some(last), sink).await
    }

    async fn send(&mut self, gateway: &Channel, rows: &Table, learnt_to: Option<Millis>, sink: Sink<'_>) -> Result<()> {
        let mut sent = 0..rows.rows().min(rows.chunk_rows());
        let mut call =
            (!sent.is_empty()).then(|| self.call(gateway, rows.slice(sent.clone()), learnt_to)).map(Either::Left);
        while let Some(step) = call {
            let step = step.await?;
            self.token = step.state_token;
            subcool_incidents::merge(&mut self.findings, step.findings.unwrap_or_default());
            // The gateway overlaps the chunks of one call, and the next call overlaps `sink`.
            let fitting = sent.len() * REPLY_BYTES / step.rows.len().max(1);
            let count = fitting.clamp(rows.chunk_rows(), CHUNKS_A_CALL * rows.chunk_rows());
            let judged = rows.slice(sent.clone());
            sent = sent.end..rows.rows().min(sent.end + count);
            call = (!sent.is_empty())
                .then(|| spawn(self.call(gateway, rows.slice(sent.clone()), learnt_to)))
                .map(Either::Right);
            sink(Table::from_ipc(step.rows)?, &judged)?;
        }
        Ok(())
    }

    fn call(
        &self,
        gateway: &Channel,
        rows: Table,
        learnt_to: Option<Millis>,
    ) -> impl Future<Output = Result<DetectResponse>> + use<> {
        let mut client = limited!(DetectionServiceClient::new(gateway.clone()));
        let request = DetectRequest {
            rows: Bytes::new(),
            // After the first step this is an exact version, so a baseline stored meanwhile changes nothing.
            model: self.findings.model.clone(),
            unit: self.unit.clone(),
            state_token: self.token.clone(),
            options: Some(DetectOptions { learning_end_time: learnt_to.map(timestamp), ..self.options.clone() }),
        };
        async move { answer(client.detect(DetectRequest { rows: rows.to_ipc(), ..request }).await) }
    }
}
