//! Takes one unit's series further, a step for each chunk of rows.

use std::mem::take;
use std::sync::Arc;

use bytes::Bytes;
use futures::{Stream, TryStreamExt};
use subcool_core::{Error, Result};
use subcool_incidents::{FLUCTUATION, finding_in_words};
use subcool_proto::time::{timestamp, timestamp_millis};
use subcool_proto::{
    DetectOptions, DetectStreamResponse, DetectionState, ExtractFeaturesRequest, ExtractFeaturesResponse, Findings,
    FollowFaultsRequest, FuseEvidenceRequest, FuseEvidenceResponse, Incident, ModelKind, ModelManifest, QuietFeatures,
    RowDetail,
};
use subcool_runtime::{answer, count_incident, count_rows, spawn};
use subcool_table::{Column, Table, Texts};

use super::pieces::{self, Message, Piece, Pieces};
use super::refining::Refiner;
use super::timeline::Timeline;
use super::{Detector, EVIDENCE, FEATURES, results, token};
use crate::stages::artifact;

const MAX_UNIT_BYTES: usize = 1024;

pub(super) struct Detection {
    detector: Detector,
    baseline: Arc<ModelManifest>,
    refiner: Option<Refiner>,
    options: DetectOptions,
    /// The sensors that the options' patterns name.
    named_sensors: Vec<String>,
    state: DetectionState,
}

/// A piece with its features, and the pieces after it.
struct Extracted {
    piece: Piece,
    request: ExtractFeaturesRequest,
    features: ExtractFeaturesResponse,
    rest: Pieces,
}

impl Detection {
    pub(super) async fn open(
        detector: Detector,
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
        let refiner = Refiner::load(&detector, &options.diagnosis_model).await?;
        Ok(Self { detector, state: token::open(token, unit, &baseline)?, baseline, refiner, options, named_sensors })
    }

    /// One reply for each of `messages`, which does not wait for the next message.
    pub(super) fn answer(
        mut self,
        messages: impl Stream<Item = Result<Message>> + Send + 'static,
    ) -> impl Stream<Item = Result<DetectStreamResponse>> + Send {
        async_stream::try_stream! {
            let pieces = pieces::cut(messages, self.state.last_time, !self.options.skip_mapping_check);
            let mut next = self.extract_next(pieces, self.request()?).await?;
            let (mut results, mut findings) = (Vec::new(), Findings::default());
            while let Some(Extracted { piece, request, mut features, rest }) = next {
                // The step before may have begun or ended an episode, and so changed what this one needs.
                let due = self.request()?;
                let has_levels = features.levels.is_some() || request.quiet_up_to == due.quiet_up_to;
                if !has_levels || request.followed_instruments != due.followed_instruments {
                    features = extract(&self.detector, ExtractFeaturesRequest { rows: request.rows, ..due }).await?;
                }
                // The next piece's features need only this one's, so they are worked out while it is judged.
                self.state.features = features.state.clone();
                let ahead = spawn(self.extract_next(rest, self.request()?));
                let (rows, found) = self.judge(&piece.chunk, features).await?;
                subcool_incidents::merge(&mut findings, found);
                results.push(rows);
                if let Some(end) = piece.end {
                    yield DetectStreamResponse {
                        rows: Table::concat(&take(&mut results))?.to_ipc(),
                        state_token: if end.wants_token { token::seal(&self.state) } else { Bytes::new() },
                        findings: Some(Findings { skipped_rows: end.skipped_rows, ..take(&mut findings) }),
                    };
                }
                next = ahead.await?;
            }
        }
    }

    fn extract_next(
        &self,
        mut rest: Pieces,
        mut request: ExtractFeaturesRequest,
    ) -> impl Future<Output = Result<Option<Extracted>>> + use<> {
        let (detector, baseline) = (self.detector.clone(), Arc::clone(&self.baseline));
        async move {
            let Some(piece) = rest.try_next().await? else { return Ok(None) };
            request.rows = if piece.chunk.columns().is_empty() { no_rows(&baseline)? } else { piece.encoded.clone() };
            let features = extract(&detector, request.clone()).await?;
            Ok(Some(Extracted { piece, request, features, rest }))
        }
    }

    async fn judge(&mut self, chunk: &Table, mut features: ExtractFeaturesResponse) -> Result<(Table, Findings)> {
        let detail = self.options.detail();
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

        self.state.evidence = fused.state;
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

    /// What to ask of the feature service as the series stands, but for the rows.
    fn request(&self) -> Result<ExtractFeaturesRequest> {
        // Most steps of most units have no fault, and need no levels.
        let quiet = self.state.quiet.filter(|it| it.false_incidents_per_year == self.options.false_incidents_per_year);
        Ok(ExtractFeaturesRequest {
            rows: Bytes::new(),
            artifact: artifact(&self.baseline, FEATURES)?.to_owned(),
            state: self.state.features.clone(),
            with_levels: self.options.detail() == RowDetail::Sensors,
            quiet_up_to: quiet.filter(|_| self.state.episode.is_none()).map(|quiet| quiet.up_to),
            named_sensors: self.named_sensors.clone(),
            followed_instruments: self.state.instruments.iter().map(|episode| episode.point.clone()).collect(),
            learning_end_time: self.options.learning_end_time,
        })
    }

    async fn fuse(&self, features: &ExtractFeaturesResponse) -> Result<FuseEvidenceResponse> {
        let request = FuseEvidenceRequest {
            rows: features.rows.clone(),
            absolute_readings: features.absolute_readings.clone(),
            artifact: artifact(&self.baseline, EVIDENCE)?.to_owned(),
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
            instrument_episodes: take(&mut self.state.instruments),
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

async fn extract(detector: &Detector, request: ExtractFeaturesRequest) -> Result<ExtractFeaturesResponse> {
    answer(detector.features().extract_features(request).await)
}

/// The baseline's columns with no rows, for a request that only asks how things stand.
fn no_rows(baseline: &ModelManifest) -> Result<Bytes> {
    let sensors = baseline.sensors.iter().map(|sensor| Column::numbers(sensor, Vec::new()));
    Ok(Table::new(sensors.chain([Column::time(Vec::new())]).collect())?.to_ipc())
}
