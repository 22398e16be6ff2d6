//! Takes one unit's series a step further.

use std::sync::Arc;

use bytes::Bytes;
use subcool_core::{Error, Result};
use subcool_incidents::{FLUCTUATION, finding_in_words};
use subcool_proto::time::{timestamp, timestamp_millis};
use subcool_proto::{
    DetectOptions, DetectionState, ExtractFeaturesRequest, ExtractFeaturesResponse, Findings, FollowFaultsRequest,
    FuseEvidenceRequest, FuseEvidenceResponse, Incident, ModelKind, ModelManifest, QuietFeatures, RowDetail,
};
use subcool_runtime::{answer, count_incident, count_rows};
use subcool_table::{Column, Table, Texts};

use super::refining::Refiner;
use super::timeline::Timeline;
use super::{Detector, EVIDENCE, FEATURES, ordering, results, token};

const MAX_UNIT_BYTES: usize = 1024;

pub(super) struct Detection<'a> {
    detector: &'a Detector,
    baseline: Arc<ModelManifest>,
    refiner: Option<Refiner>,
    options: DetectOptions,
    /// The sensors that the options' patterns name.
    named_sensors: Vec<String>,
    state: DetectionState,
}

impl<'a> Detection<'a> {
    pub(super) async fn open(
        detector: &'a Detector,
        model: &str,
        unit: String,
        token: &Bytes,
        options: DetectOptions,
    ) -> Result<Self> {
        if unit.len() > MAX_UNIT_BYTES {
            return Err(
                Error::invalid(format!("a unit's name may take at most {MAX_UNIT_BYTES} bytes")).on_field("unit")
            );
        }
        subcool_incidents::check_options(&options)?;
        let baseline = detector.manifest(model, ModelKind::Baseline).await?;
        let named_sensors = detector.named_sensors(&options.patterns).await?;
        let refiner = Refiner::load(detector, &options.diagnosis_model).await?;
        Ok(Self { detector, state: token::open(token, unit, &baseline)?, baseline, refiner, options, named_sensors })
    }

    pub(super) fn token(&self) -> Bytes {
        token::seal(&self.state)
    }

    /// Judges one message's rows, and gives their results and what they showed.
    pub(super) async fn advance(&mut self, rows: Bytes) -> Result<(Bytes, Findings)> {
        let received = Table::from_ipc(rows.clone())?;
        // Later on, readings that make no sense are a sensor's failure, and must not stop the judging.
        if self.state.last_time.is_none() && !self.options.skip_mapping_check {
            subcool_ingest::check_readings(&received)?;
        }
        let reordered = ordering::after(&received, self.state.last_time)?;
        let table = reordered.as_ref().unwrap_or(&received);
        let (mut results, mut findings) = (Vec::new(), Findings::default());
        for chunk in table.chunks() {
            // Most messages are one chunk in order, whose bytes can go on as they came.
            let is_whole = reordered.is_none() && chunk.rows() == table.rows();
            let (rows, found) = self.judge(&chunk, if is_whole { rows.clone() } else { chunk.to_ipc() }).await?;
            subcool_incidents::merge(&mut findings, found);
            results.push(rows);
        }
        findings.skipped_rows = (received.rows() - table.rows()) as u64;
        Ok((Table::concat(&results)?.to_ipc(), findings))
    }

    async fn judge(&mut self, chunk: &Table, encoded: Bytes) -> Result<(Table, Findings)> {
        let detail = self.options.detail();
        let encoded = if chunk.columns().is_empty() { self.no_rows()? } else { encoded };
        let mut features = self.extract(encoded).await?;
        let fused = self.fuse(&features).await?;
        let mut timeline = Timeline::join(features.timeline.clone(), fused.rows)?;
        let (incidents, likely_faults) = self.follow(chunk, &features, &mut timeline).await?;

        let mut findings = Findings {
            model: self.baseline.reference.clone(),
            incidents,
            days: timeline.days(),
            dropped_readings: features.dropped_readings,
            missing_sensors: features.missing_sensors,
            evidence: if detail == RowDetail::Sensors { fused.evidence } else { Vec::new() },
            notes: features.notes,
            ..Default::default()
        };
        for (state, count) in timeline.counts() {
            count_rows(state.into(), count as usize);
            findings.row_counts.insert(state.to_string(), count);
        }

        (self.state.features, self.state.evidence) = (features.state, fused.state);
        let false_incidents_per_year = self.options.false_incidents_per_year;
        self.state.quiet = Some(QuietFeatures { false_incidents_per_year, up_to: fused.quiet_up_to });
        self.state.last_time = chunk.time().and_then(|times| times.last().copied()).or(self.state.last_time);
        findings.last_row_time = self.state.last_time.map(timestamp);
        if detail == RowDetail::None {
            return Ok((Table::default(), findings));
        }
        let likely_faults = likely_faults.unwrap_or_else(|| timeline.states.iter().map(|_| None::<&str>).collect());
        let shown = features.levels.take_if(|_| detail == RowDetail::Sensors);
        Ok((results::table(&timeline, likely_faults, &Table::from_ipc(fused.sensor_beliefs)?, shown)?, findings))
    }

    /// The baseline's columns with no rows, for a request that only asks how things stand.
    fn no_rows(&self) -> Result<Bytes> {
        let sensors = self.baseline.sensors.iter().map(|sensor| Column::numbers(sensor, Vec::new()));
        Ok(Table::new(sensors.chain([Column::time(Vec::new())]).collect())?.to_ipc())
    }

    fn stage(&self, name: &str) -> Result<String> {
        let missing = || Error::damaged(format!("the baseline `{}` has no stage `{name}`", self.baseline.reference));
        self.baseline.stages.get(name).cloned().ok_or_else(missing)
    }

    async fn extract(&self, rows: Bytes) -> Result<ExtractFeaturesResponse> {
        // Most steps of most units have no fault, and need no levels.
        let quiet = self.state.quiet.filter(|it| it.false_incidents_per_year == self.options.false_incidents_per_year);
        let request = ExtractFeaturesRequest {
            rows,
            artifact: self.stage(FEATURES)?,
            state: self.state.features.clone(),
            with_levels: self.options.detail() == RowDetail::Sensors,
            quiet_up_to: quiet.filter(|_| self.state.episode.is_none()).map(|quiet| quiet.up_to),
            named_sensors: self.named_sensors.clone(),
            followed_instruments: self.state.instruments.iter().map(|episode| episode.point.clone()).collect(),
            learning_end_time: self.options.learning_end_time,
        };
        answer(self.detector.features().extract_features(request).await)
    }

    async fn fuse(&self, features: &ExtractFeaturesResponse) -> Result<FuseEvidenceResponse> {
        let request = FuseEvidenceRequest {
            rows: features.rows.clone(),
            absolute_readings: features.absolute_readings.clone(),
            artifact: self.stage(EVIDENCE)?,
            state: self.state.evidence.clone(),
            false_incidents_per_year: self.options.false_incidents_per_year,
            with_sensors: self.options.detail() != RowDetail::None,
        };
        answer(self.detector.fusion().fuse_evidence(request).await)
    }

    /// Gives the incidents and, if rows are wanted and there is a fault to follow, each row's likely fault.
    async fn follow(
        &mut self,
        chunk: &Table,
        features: &ExtractFeaturesResponse,
        timeline: &mut Timeline,
    ) -> Result<(Vec<Incident>, Option<Texts>)> {
        let in_fault = timeline.rows_in_fault();
        let concerns_machine = !in_fault.is_empty() || self.state.episode.is_some();
        if !concerns_machine && features.instruments.is_empty() && self.state.instruments.is_empty() {
            return Ok(Default::default());
        }
        let votes = match &self.refiner {
            Some(refiner) if !in_fault.is_empty() => refiner.votes(&self.baseline, chunk.take(&in_fault)).await?,
            _ => Vec::new(),
        };
        let request = FollowFaultsRequest {
            rows: timeline.verdicts()?.to_ipc(),
            levels: features.levels.clone().filter(|_| concerns_machine),
            instruments: features.instruments.clone(),
            machine: features.machine.clone(),
            patterns: self.options.patterns.clone(),
            unit: self.state.unit.clone(),
            votes,
            sampling_interval: self.baseline.sampling_interval,
            fluctuation: self.baseline.method == FLUCTUATION,
            names_rows: self.options.detail() != RowDetail::None,
            episode: self.state.episode.take(),
            instrument_episodes: std::mem::take(&mut self.state.instruments),
        };
        let mut followed = answer(self.detector.patterns().follow_faults(request).await)?;
        (self.state.episode, self.state.instruments) = (followed.episode, followed.instrument_episodes);
        for incident in &mut followed.incidents {
            if incident.raise_time.map(timestamp_millis) > self.state.last_time {
                count_incident(&incident.fault);
            }
            incident.finding = finding_in_words(incident);
            incident.extra_cost =
                incident.extra_energy_kwh.zip(self.options.energy_price).map(|(kwh, price)| kwh * price);
        }
        let rows = Table::from_ipc(followed.rows)?;
        timeline.states = rows.states()?;
        Ok((followed.incidents, rows.texts("likely_fault").ok().cloned()))
    }
}
