//! Fits a baseline: healthy features first, then the evidence that they calibrate.

use subcool_core::{Error, HOUR, Progress, Result};
use subcool_incidents::{AUTO, FLUCTUATION, check_method};
use subcool_proto::time::duration_millis;
use subcool_proto::{FitBaselineRequest, FitEvidenceRequest, FitFeaturesRequest, ModelKind, ModelManifest};
use subcool_runtime::call_job;
use subcool_table::Table;

use super::{Detector, EVIDENCE, FEATURES, ordering};

/// A baseline with less settled running than this has seen little of the unit's conditions.
const SHORT_HOURS: f64 = 24.0;

impl Detector {
    pub(super) async fn fit(
        &self,
        request: FitBaselineRequest,
        rows: Table,
        progress: &Progress,
    ) -> Result<ModelManifest> {
        let method = method(&request)?;
        let fluctuation = method == FLUCTUATION;
        self.context.store.check_publishable(&request.model, ModelKind::Baseline).await?;
        if !request.skip_mapping_check {
            subcool_ingest::check_readings(&rows)?;
        }
        let row_count = rows.rows() as u64;
        let prepare = move |_: &_| Ok((rows.digest(), ordering::after(&rows, None)?.unwrap_or(rows)));
        let (data_digest, rows) = self.context.pool.fit(progress, prepare).await?;

        let (mut features, mut fusion) = (self.features(), self.fusion());
        let mut calibration =
            FitEvidenceRequest { fluctuation, expert_values: request.expert_values, ..Default::default() };
        if !calibration.expert_values.is_empty() {
            // A refusal after the first stage would leave its artifact behind.
            let trial = FitEvidenceRequest { validate_only: true, ..calibration.clone() };
            call_job(trial, &rows.slice(0..0), progress, |upload| fusion.fit_evidence(upload)).await?;
        }
        let settings = fluctuation.then(|| request.fluctuation.unwrap_or_default());
        let parameters = FitFeaturesRequest { fluctuation: settings, ..Default::default() };
        let (learnt, healthy) = call_job(parameters, &rows, progress, |upload| features.fit_features(upload)).await?;
        calibration.steadiness = learnt.steadiness;
        let (evidence, _) = call_job(calibration, &healthy, progress, |upload| fusion.fit_evidence(upload)).await?;

        let mut manifest = ModelManifest {
            name: request.model,
            kind: ModelKind::Baseline.into(),
            method: method.to_owned(),
            sensors: learnt.sensors,
            sampling_interval: learnt.sampling_interval,
            data_digest,
            row_count,
            stages: [(FEATURES.to_owned(), learnt.artifact), (EVIDENCE.to_owned(), evidence.artifact)].into(),
            scores: [("healthy_rows".to_owned(), learnt.healthy_rows as f64)].into(),
            notes: learnt.notes,
            ..Default::default()
        };
        if let Some(interval) = learnt.sampling_interval {
            let hours = learnt.healthy_rows as f64 * duration_millis(interval) as f64 / HOUR as f64;
            manifest.scores.insert("healthy_hours".to_owned(), hours);
            manifest.notes.extend((hours < SHORT_HOURS).then(|| {
                "This is under a day of steady running. A week or more judges more conditions, and more surely.".into()
            }));
        }
        self.context.store.publish(manifest).await
    }
}

fn method(request: &FitBaselineRequest) -> Result<&'static str> {
    check_method(&request.method)?;
    if request.method == FLUCTUATION {
        Ok(FLUCTUATION)
    } else if request.fluctuation.is_none() && request.expert_values.is_empty() {
        Ok(AUTO)
    } else {
        let problem = format!("fluctuation settings and expert values need the method `{FLUCTUATION}`");
        Err(Error::invalid(problem).on_field("method"))
    }
}
