//! One unit's rows, judged chunk by chunk against a frozen baseline by the gateway's `Detect`.

use std::ops::RangeInclusive;

use bytes::Bytes;
use subcool_core::{Millis, Result};
use subcool_proto::detection_service_client::DetectionServiceClient;
use subcool_proto::time::timestamp;
use subcool_proto::{DetectOptions, DetectRequest, Findings};
use subcool_runtime::{Channel, answer, limited};
use subcool_table::Table;

use crate::period::within;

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
        let mut client = limited!(DetectionServiceClient::new(gateway.clone()));
        for chunk in rows.chunks().filter(|chunk| chunk.rows() > 0) {
            let request = DetectRequest {
                rows: chunk.to_ipc(),
                // After the first step this is an exact version, so a baseline stored meanwhile changes nothing.
                model: self.findings.model.clone(),
                unit: self.unit.clone(),
                state_token: self.token.clone(),
                options: Some(DetectOptions { learning_end_time: learnt_to.map(timestamp), ..self.options.clone() }),
            };
            let step = answer(client.detect(request).await)?;
            self.token = step.state_token;
            subcool_incidents::merge(&mut self.findings, step.findings.unwrap_or_default());
            sink(Table::from_ipc(step.rows)?, &chunk)?;
        }
        Ok(())
    }
}
