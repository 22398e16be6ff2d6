//! Finds or learns the baseline that a unit is judged against.

use subcool_core::{Error, ErrorKind, HOUR, Millis, Progress, Result};
use subcool_incidents::{AUTO, check_method};
use subcool_ingest::Zone;
use subcool_proto::detection_service_client::DetectionServiceClient;
use subcool_proto::model_service_client::ModelServiceClient;
use subcool_proto::{FitBaselineRequest, GetModelRequest, ModelManifest};
use subcool_runtime::{Channel, answer, call_job, limited};
use subcool_table::{TIME, Table};

use crate::fingerprint::fingerprint;
use crate::group::PinnedModels;
use crate::manifest::BaselineEntry;

#[derive(Clone, Debug)]
pub(crate) enum BaselineRule {
    /// An exact version of a stored baseline.
    Shared(String),
    /// The start of the unit's own history.
    First { span: Millis, method: String },
    /// A period of the unit's own history.
    Between { from: Millis, to: Millis, method: String },
}

pub(crate) enum Baseline {
    Ready {
        model: String,
        /// The positions of the rows that it was learnt from.
        learnt_rows: std::ops::Range<usize>,
    },
    /// More readings are needed, for this reason.
    Pending(String),
}

impl BaselineRule {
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

    pub(crate) fn fingerprint(&self) -> u64 {
        fingerprint(&match self {
            Self::Shared(model) => model.clone(),
            Self::First { span, method } => format!("first {span} {method}"),
            Self::Between { from, to, method } => format!("from {from} to {to} {method}"),
        })
    }

    /// The baseline for a unit with this history. One that is learnt is stored as a version of `name`.
    pub(crate) async fn apply(&self, gateway: &Channel, name: &str, history: &Table) -> Result<Baseline> {
        let times = history.times(TIME)?;
        let position = |time: Millis| times.partition_point(|&row| row < time);
        let (method, start, ends) = match self {
            Self::Shared(model) => return Ok(Baseline::Ready { model: model.clone(), learnt_rows: 0..0 }),
            Self::Between { from, to, method } => (method, position(*from), vec![position(*to)]),
            // A unit that hardly ran at first is given twice as long, and so on.
            Self::First { span, method } => {
                (method, 0, (0..10).map(|doublings| position(times[0] + (span << doublings))).collect())
            }
        };
        let hours = (times[times.len() - 1] - times[0]) as f64 / HOUR as f64;
        let mut reason = format!("still learning: its {hours:.0} hours of readings end inside the baseline period");
        for end in ends.into_iter().take_while(|&end| end < times.len()) {
            match learn(gateway, name, method, &history.slice(start..end)).await {
                Ok(model) => {
                    return Ok(Baseline::Ready { model: first_copy(gateway, model).await?, learnt_rows: start..end });
                }
                Err(error) if error.kind() == ErrorKind::FailedPrecondition => reason = format!("no baseline: {error}"),
                Err(error) => return Err(error.about("its baseline")),
            }
        }
        Ok(Baseline::Pending(reason))
    }
}

/// The exact version that `model` stands for now.
pub(crate) async fn resolve(gateway: &Channel, model: &str) -> Result<ModelManifest> {
    let request = GetModelRequest { model: model.to_owned() };
    let found = answer(limited!(ModelServiceClient::new(gateway.clone())).get_model(request).await)?;
    Ok(found.model.unwrap_or_default())
}

/// The gateway may finish a killed run's fit while the next run makes the same. Both must name the same version.
async fn first_copy(gateway: &Channel, mut model: ModelManifest) -> Result<String> {
    while model.version > 1 {
        let earlier = resolve(gateway, &format!("{}@{}", model.name, model.version - 1)).await?;
        if (&earlier.stages, &earlier.data_digest) != (&model.stages, &model.data_digest) {
            break;
        }
        model = earlier;
    }
    Ok(model.reference)
}

async fn learn(gateway: &Channel, name: &str, method: &str, rows: &Table) -> Result<ModelManifest> {
    // A run that was cut short, or is done again, must not add a copy of the same baseline.
    match resolve(gateway, name).await {
        Ok(known) if known.method == method && known.data_digest == rows.digest() => return Ok(known),
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    let mut client = limited!(DetectionServiceClient::new(gateway.clone()));
    let request = FitBaselineRequest { model: name.to_owned(), method: method.to_owned(), ..Default::default() };
    let (fitted, _) = call_job(request, rows, &Progress::default(), |upload| client.fit_baseline(upload)).await?;
    Ok(fitted.model.unwrap_or_default())
}
