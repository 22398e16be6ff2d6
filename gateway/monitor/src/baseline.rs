//! What a manifest says of a unit's healthy time, and the frozen baselines that are learnt from it.

use std::collections::BTreeMap;
use std::ops::Range;

use subcool_core::{DAY, Error, ErrorKind, HOUR, Millis, Progress, Result};
use subcool_incidents::{AUTO, FLUCTUATION, check_method};
use subcool_ingest::Zone;
use subcool_proto::detection_service_client::DetectionServiceClient;
use subcool_proto::model_service_client::ModelServiceClient;
use subcool_proto::{FitBaselineRequest, GetModelRequest, ModelManifest};
use subcool_runtime::{Channel, answer, call_job, limited};
use subcool_store::Name;
use subcool_table::Table;

use crate::fingerprint::fingerprint;
use crate::manifest::BaselineEntry;

/// Where nothing says which time was healthy, a frozen baseline is learnt from this much of the start.
pub(crate) const LEARNING_TIME: Millis = 14 * DAY;

/// The watch learns for three days before it judges, so it would learn what follows a shorter baseline too.
const SHORTEST_WATCHED_BASELINE: Millis = 3 * DAY - HOUR;

/// The exact version of each model, by the name that the manifest gives it.
pub(crate) type PinnedModels = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Rule {
    Unstated,
    /// An exact version of a stored baseline.
    Shared(String),
    /// The start of the unit's own history.
    First {
        span: Millis,
        method: String,
    },
    /// A period of the unit's own history.
    Between {
        from: Millis,
        to: Millis,
        method: String,
    },
}

/// A baseline, and how many rows it was learnt from, or else why there were too few.
pub(crate) type Learnt = Result<(ModelManifest, usize), Error>;

impl Rule {
    pub(crate) fn new(entry: &BaselineEntry, zone: &Zone, models: &PinnedModels) -> Result<Self> {
        let method = entry.method.clone().unwrap_or_else(|| AUTO.into());
        check_method(&method)?;
        match (&entry.model, entry.first, entry.from, entry.to) {
            (Some(name), None, None, None) if entry.method.is_none() => Ok(Self::Shared(models[name].clone())),
            (None, Some(first), None, None) => Ok(Self::First { span: first.0, method }),
            (None, None, Some(from), Some(to)) if from.start(zone) < to.end(zone) => {
                Ok(Self::Between { from: from.start(zone), to: to.end(zone), method })
            }
            _ => Err(Error::invalid("a baseline is `model` alone, or `first`, or `from` with a later `to`")),
        }
    }

    /// `None` if no baseline is stated, which leaves the one that a unit has in place.
    pub(crate) fn fingerprint(&self) -> Option<u64> {
        Some(fingerprint(&match self {
            Self::Unstated => return None,
            Self::Shared(model) => model.clone(),
            Self::First { span, method } => format!("first {span} {method}"),
            Self::Between { from, to, method } => format!("from {from} to {to} {method}"),
        }))
    }

    pub(crate) fn method(&self) -> &str {
        match self {
            Self::First { method, .. } | Self::Between { method, .. } => method,
            Self::Unstated | Self::Shared(_) => AUTO,
        }
    }

    /// Whether it asks for a baseline that never moves.
    pub(crate) fn is_frozen(&self) -> bool {
        let is_brief = self.healthy_period(0).is_some_and(|it| it.end - it.start < SHORTEST_WATCHED_BASELINE);
        matches!(self, Self::Shared(_)) || self.method() == FLUCTUATION || is_brief
    }

    /// The time that is stated to be healthy, for a unit whose history starts at `origin`.
    pub(crate) fn healthy_period(&self, origin: Millis) -> Option<Range<Millis>> {
        match *self {
            Self::First { span, .. } => Some(origin..origin + span),
            Self::Between { from, to, .. } => Some(from..to),
            Self::Unstated | Self::Shared(_) => None,
        }
    }

    /// The start of the time to learn from, and its possible ends: a unit that hardly ran is given twice as long.
    pub(crate) fn learning_periods(&self, origin: Millis) -> (Millis, Vec<Millis>) {
        let Range { start, end } = self.healthy_period(origin).unwrap_or(origin..origin + LEARNING_TIME);
        let tries = if matches!(self, Self::Between { .. }) { 1 } else { 10 };
        (start, (0..tries).map(|doublings| start + ((end - start) << doublings)).collect())
    }
}

/// The name of the model that a unit's learnt baselines are versions of.
pub(crate) fn model_name(fleet: &str, unit: &str) -> String {
    let plain = format!("{fleet}.{unit}");
    Name::new("model", &plain).map_or_else(|_| format!("unit-{:016x}", fingerprint(&plain)), |_| plain.clone())
}

/// The exact version that `model` stands for now.
pub(crate) async fn resolve(gateway: &Channel, model: &str) -> Result<ModelManifest> {
    let request = GetModelRequest { model: model.to_owned() };
    let found = answer(limited!(ModelServiceClient::new(gateway.clone())).get_model(request).await)?;
    Ok(found.model.unwrap_or_default())
}

pub(crate) struct Learner<'a> {
    pub gateway: &'a Channel,
    /// The model to add a version to. With none, the baseline is known by its digest alone.
    pub name: &'a str,
    pub method: &'a str,
    /// Fits even what is stored already, which mends a damaged artifact.
    pub refits: bool,
}

impl Learner<'_> {
    /// Learns from the first `counts[0]` of `rows` or, if too few of those are settled, the first `counts[1]`, and so on.
    pub(crate) async fn learn_from_start(&self, rows: &Table, counts: &[usize]) -> Result<Learnt> {
        let mut refusal = Error::precondition("there are no readings in the baseline period");
        for &count in counts.iter().filter(|&&count| count > 0) {
            match self.learn(&rows.slice(0..count)).await {
                Ok(model) => return Ok(Ok((self.first_copy(model).await?, count))),
                Err(error) if error.kind() == ErrorKind::FailedPrecondition => refusal = error,
                Err(error) => return Err(error),
            }
        }
        Ok(Err(refusal))
    }

    async fn learn(&self, rows: &Table) -> Result<ModelManifest> {
        if !self.name.is_empty() {
            // A run that was cut short, or is done again, must not add a copy of the same baseline.
            match resolve(self.gateway, self.name).await {
                Ok(known) if self.is_learnt_from(&known, rows).await? => return Ok(known),
                Err(error) if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::Damaged) => return Err(error),
                _ => {}
            }
        }
        self.fit(self.name, rows).await
    }

    async fn is_learnt_from(&self, model: &ModelManifest, rows: &Table) -> Result<bool> {
        let is_alike = model.method == self.method && model.data_digest == rows.digest();
        Ok(is_alike && (!self.refits || self.fit("", rows).await?.stages == model.stages))
    }

    async fn fit(&self, name: &str, rows: &Table) -> Result<ModelManifest> {
        let fit = || async {
            let mut client = limited!(DetectionServiceClient::new(self.gateway.clone()));
            let request = FitBaselineRequest {
                model: name.into(),
                method: self.method.into(),
                skip_mapping_check: true,
                ..Default::default()
            };
            call_job(request, rows, &Progress::default(), |upload| client.fit_baseline(upload)).await
        };
        Ok(self.gateway.repeating(fit).await?.0.model.unwrap_or_default())
    }

    /// The gateway may finish a killed run's fit while the next run makes the same. Both must name the same version.
    async fn first_copy(&self, mut model: ModelManifest) -> Result<ModelManifest> {
        while model.version > 1 {
            match resolve(self.gateway, &format!("{}@{}", model.name, model.version - 1)).await {
                Ok(it) if (&it.stages, &it.data_digest) == (&model.stages, &model.data_digest) => model = it,
                Err(error) if error.kind() != ErrorKind::Damaged => return Err(error),
                _ => break,
            }
        }
        Ok(model)
    }
}
