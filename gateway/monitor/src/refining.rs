//! A trained model's say in naming what the watch has found. The watch decides whether there is a fault.

use std::collections::BTreeMap;
use std::ops::Range;

use subcool_core::{DAY, Millis, Progress, Result, SENSOR_FAULT, State, UNKNOWN};
use subcool_incidents::rename;
use subcool_proto::classification_service_client::ClassificationServiceClient;
use subcool_proto::time::timestamp_millis;
use subcool_proto::{DiagnoseRequest, Incident};
use subcool_runtime::{Channel, call_job, limited};
use subcool_table::Table;

use crate::record::stored::Refinement;

/// A label stands once it has this share of the votes.
const MIN_VOTES: f64 = 0.5;

/// The last day of a finding's evidence, if a model may vote on it.
///
/// A classifier takes every reading as true and names one fault, so it has no say on a sensor, or on two faults at once.
pub(crate) fn ballot(finding: &Incident, all: &[Incident]) -> Option<Range<Millis>> {
    let evidence = |it: &Incident| [it.start_time, it.last_evidence_time].map(|time| time.map_or(0, timestamp_millis));
    let [start, last] = evidence(finding);
    let period = start.max(last - DAY)..last + 1;
    let is_concurrent = |other: &&Incident| evidence(other)[0] < period.end && evidence(other)[1] >= period.start;
    let faults = all.iter().filter(|other| other.fault != SENSOR_FAULT).filter(is_concurrent).count();
    (finding.fault != SENSOR_FAULT && faults == 1).then_some(period)
}

/// What the classifier `model` calls `rows`, which it reads through the unit's `baseline` if there is one.
pub(crate) async fn vote(gateway: &Channel, model: &str, baseline: &str, rows: &Table) -> Result<Option<Refinement>> {
    let diagnose = || async {
        let mut client = limited!(ClassificationServiceClient::new(gateway.clone()));
        let request = DiagnoseRequest { model: model.into(), baseline: baseline.into(), ..Default::default() };
        call_job(request, rows, &Progress::default(), |upload| client.diagnose(upload)).await
    };
    let (_, results) = gateway.repeating(diagnose).await?;
    let states = results.texts("state")?.iter().map(|state| state.and_then(|state| state.parse::<State>().ok()));
    let (mut votes, mut voters) = (BTreeMap::<&str, f64>::new(), 0.0);
    for ((state, label), confidence) in
        states.zip(results.texts("diagnosis")?.iter()).zip(results.numbers("confidence")?)
    {
        voters += f64::from(state.is_some_and(State::is_verdict));
        if let Some(label) = label.filter(|&label| state == Some(State::Fault) && label != UNKNOWN) {
            *votes.entry(label).or_default() += confidence;
        }
    }
    let favourite = votes.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
    let favourite = favourite.map(|(label, votes)| Refinement { fault: label.to_owned(), confidence: votes / voters });
    Ok(favourite.filter(|favourite| favourite.confidence >= MIN_VOTES))
}

impl Refinement {
    pub(crate) fn apply(&self, incident: &mut Incident) {
        if incident.fault == self.fault {
            incident.confidence = incident.confidence.max(self.confidence);
            incident.runner_up_confidence = incident.runner_up_confidence.min(1.0 - incident.confidence);
            return;
        }
        let odds = std::mem::replace(&mut incident.confidence, self.confidence);
        rename(incident, &self.fault);
        (incident.runner_up_confidence, incident.named_by) = (odds * (1.0 - self.confidence), "model".into());
    }
}
