//! Takes one unit's series a step further.

use std::sync::Arc;

use bytes::Bytes;
use subcool_core::{Error, Result, State};
use subcool_proto::time::timestamp;
use subcool_proto::{
    DetectOptions, DetectionState, Episode, ExtractFeaturesRequest, ExtractFeaturesResponse, Findings,
    FuseEvidenceRequest, FuseEvidenceResponse, ModelKind, ModelManifest, RowDetail,
};
use subcool_runtime::{answer, count_incident, count_rows};
use subcool_table::{Column, Table};

use super::episodes::{Delays, Verdict};
use super::naming::Names;
use super::refining::{Refiner, Vote};
use super::timeline::Timeline;
use super::trends::{self, Levels, Snapshots};
use super::{Detector, EVIDENCE, FEATURES, incidents, ordering, results, token};

const MAX_UNIT_BYTES: usize = 1024;

pub(super) struct Series<'a> {
    detector: &'a Detector,
    baseline: Arc<ModelManifest>,
    refiner: Option<Refiner>,
    options: DetectOptions,
    state: DetectionState,
}

/// What following the episodes through one chunk left to be named.
#[derive(Default)]
struct Followed {
    snapshots: Snapshots,
    /// The snapshot of each row in fault, if rows are returned.
    rows: Vec<usize>,
    /// Each episode that is or was an incident, its snapshot, and whether it has ended.
    incidents: Vec<(Episode, usize, bool)>,
}

impl<'a> Series<'a> {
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
        if token.is_empty() && !options.patterns.is_empty() {
            // A mistake in them must not wait for the first fault to show.
            detector.name(Snapshots::default(), "", &options.patterns).await?;
        }
        let refiner = Refiner::load(detector, &options.diagnosis_model).await?;
        Ok(Self { detector, state: token::open(token, unit, &baseline)?, baseline, refiner, options })
    }

    pub(super) fn token(&self) -> Bytes {
        token::seal(&self.state)
    }

    /// Judges one message's rows, and gives their results and what they showed.
    pub(super) async fn advance(&mut self, rows: Bytes) -> Result<(Bytes, Findings)> {
        let received = Table::from_ipc(rows.clone())?;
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
        let wants_levels = detail == RowDetail::Sensors || self.state.episode.is_some();
        let mut features = self.extract(encoded.clone(), wants_levels).await?;
        let fused = self.fuse(&features).await?;
        let timeline = Timeline::judge(features.timeline.clone(), fused.rows)?;
        let in_fault = timeline.rows_in_fault();
        if !in_fault.is_empty() && !wants_levels {
            // Levels are three times the features, and most steps of most units never need them.
            features.levels = self.extract(encoded, true).await?.levels;
        }
        let levels = Levels::split(&Table::from_ipc(features.levels)?);

        let votes = match &self.refiner {
            Some(refiner) if !in_fault.is_empty() => refiner.votes(&self.baseline, chunk.take(&in_fault)).await?,
            _ => Vec::new(),
        };

        let followed = self.follow(&timeline, &levels, votes)?;
        let mut names = Names::default();
        if !followed.snapshots.favourites.is_empty() {
            names = self.detector.name(followed.snapshots, &features.kind, &self.options.patterns).await?;
        }
        let mut findings = Findings {
            model: self.baseline.reference.clone(),
            days: timeline.days(),
            dropped_readings: features.dropped_readings,
            missing_sensors: features.missing_sensors,
            evidence: if detail == RowDetail::Sensors { fused.evidence } else { Vec::new() },
            ..Default::default()
        };
        for (episode, snapshot, has_ended) in &followed.incidents {
            let (name, price) = (names.get(*snapshot)?, self.options.energy_price);
            if episode.raise_time > self.state.last_time {
                count_incident(name.fault);
            }
            findings.incidents.push(incidents::describe(episode, &self.state.unit, *has_ended, name, price));
        }
        for (state, count) in timeline.counts() {
            count_rows(state.into(), count as usize);
            findings.row_counts.insert(state.to_string(), count);
        }

        (self.state.features, self.state.evidence) = (features.state, fused.state);
        self.state.last_time = chunk.time().and_then(|times| times.last().copied()).or(self.state.last_time);
        findings.last_row_time = self.state.last_time.map(timestamp);
        if detail == RowDetail::None {
            return Ok((Table::default(), findings));
        }
        let likely: Vec<_> = followed.rows.iter().map(|&it| Ok(names.get(it)?.fault)).collect::<Result<_>>()?;
        let shown = if detail == RowDetail::Sensors { levels.as_slice() } else { &[] };
        Ok((results::table(&timeline, &likely, &Table::from_ipc(fused.sensor_beliefs)?, shown)?, findings))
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

    async fn extract(&self, rows: Bytes, with_levels: bool) -> Result<ExtractFeaturesResponse> {
        let request = ExtractFeaturesRequest {
            rows,
            artifact: self.stage(FEATURES)?,
            state: self.state.features.clone(),
            with_levels,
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

    fn follow(&mut self, timeline: &Timeline, levels: &[Levels], votes: Vec<Vote>) -> Result<Followed> {
        let mut votes = votes.into_iter();
        let (delays, beliefs) = (Delays::of(&self.baseline), timeline.beliefs.numbers("belief_fault")?);
        let (names_rows, mut followed) = (self.options.detail() != RowDetail::None, Followed::default());
        for (row, &state) in timeline.states.iter().enumerate().filter(|(_, state)| state.is_verdict()) {
            // A row with no time stands alone.
            let mut alone = None;
            let (episode, observed) = match &timeline.clock {
                Some((times, observed)) => {
                    let (belief_fault, strength) = (beliefs[row], timeline.strengths[row]);
                    let recovering = self.state.episode.as_ref().filter(|_| state == State::Normal);
                    let shows_symptoms = recovering.is_some_and(|it| trends::shows_symptoms(it, levels, row));
                    let (time, observed) = (times[row], observed[row]);
                    let verdict = Verdict { time, observed, state, belief_fault, strength, shows_symptoms };
                    if let Some(ended) = delays.follow(&mut self.state.episode, verdict) {
                        let snapshot = followed.snapshots.push(&ended);
                        followed.incidents.push((ended, snapshot, true));
                    }
                    (&mut self.state.episode, observed)
                }
                None => (&mut alone, 1.0),
            };
            if state == State::Fault {
                let episode = episode.get_or_insert_default();
                trends::absorb(episode, levels, row, observed, votes.next().flatten());
                followed.rows.extend(names_rows.then(|| followed.snapshots.push(episode)));
            }
        }
        if let Some(open) = self.state.episode.as_ref().filter(|episode| episode.raise_time.is_some()) {
            followed.incidents.push((open.clone(), followed.snapshots.push(open), false));
        }
        Ok(followed)
    }
}
