//! The adapter between `DiagnosisService` and the algorithms.

mod messages;
mod results;
mod stored;
mod tables;

use std::sync::Arc;

use subcool_core::{Error, Progress, Result, Work};
use subcool_proto::diagnosis_service_server::DiagnosisService;
use subcool_proto::{
    ClassifyRequest, ClassifyResponse, ExportTreesResponse, FitClassifierRequest, FitClassifierResponse,
    GetTreesRequest, GetTreesResponse, Machine, RankSensorsRequest, RankSensorsResponse, ScoreDiagnosesRequest,
    ScoreDiagnosesResponse,
};
use subcool_runtime::{Context, Replies, respond, serve_job};
use subcool_store::ArtifactCache;
use subcool_table::Table;
use tonic::{Request, Response, Status, Streaming};

use self::tables::Names;
use crate::classifier::{Classifier, Member, Model};
use crate::examples::Source;
use crate::selection::select;
use crate::training::{Learner, train};

const MAX_RANKED_SENSORS: usize = 128;

#[derive(Clone)]
pub(crate) struct Diagnosis {
    context: Context,
    classifiers: ArtifactCache<(Classifier, Names)>,
}

impl Diagnosis {
    pub(crate) fn new(context: &Context) -> Self {
        Self { context: context.clone(), classifiers: ArtifactCache::new(context.store.clone()) }
    }

    async fn fit(
        self,
        request: FitClassifierRequest,
        rows: Table,
        progress: Progress,
    ) -> Result<(FitClassifierResponse, Table)> {
        let learner = messages::learner(&request)?;
        let healthy = request.classes.iter().position(|class| *class == request.healthy_label);
        let has_several_machines = request.machine() != Machine::Unspecified;
        let names = Names::of(request.classes, &rows)?;
        let fit = move |work: &Work| {
            // Synthetic severities are made of residuals, and have no readings.
            let has_residuals = !names.sensors(Source::Residuals).is_empty();
            let of_residuals = matches!(learner, Learner::Blend) && has_residuals;
            let generated = if of_residuals { &[Source::Residuals, Source::Drivers][..] } else { &Source::ALL };
            let (trials, held_out) = tables::trials(&rows, &names, healthy, has_several_machines, generated)
                .map_err(|error| error.on_field("rows"))?;
            drop(rows);
            let training = train(&learner, &trials, work)?;
            let response = FitClassifierResponse {
                candidates: messages::candidates(training.candidates),
                mean_recall: training.confusion.mean_recall(),
                log_loss: training.log_loss,
                held_out: Some(messages::scores(&training.confusion, &names.classes)?),
                ..Default::default()
            };
            let saved = request.store.then(|| stored::save(&training.classifier, &names)).transpose()?;
            Ok((response, results::diagnose(&training.classifier, &names, &held_out, true, work)?, saved))
        };
        let (mut response, diagnosed, saved) = self.context.pool.fit(&progress, fit).await?;
        if let Some(saved) = saved {
            response.artifact = self.context.store.put_artifact(&saved).await?;
        }
        Ok((response, diagnosed))
    }

    async fn load(&self, artifact: &str) -> Result<Arc<(Classifier, Names)>> {
        self.classifiers.get(artifact, stored::load).await
    }

    async fn diagnose(
        self,
        request: ClassifyRequest,
        rows: Table,
        progress: Progress,
    ) -> Result<(ClassifyResponse, Table)> {
        let loaded = self.load(&request.artifact).await?;
        let diagnose = move |work: &Work| {
            let (classifier, names) = &*loaded;
            let (results, hidden_faults) = match request.machine() {
                Machine::WithFewerSensors => results::diagnose_with_fewer_sensors(classifier, names, &rows, work)?,
                machine => {
                    (results::diagnose(classifier, names, &rows, machine == Machine::Unspecified, work)?, Vec::new())
                }
            };
            Ok((ClassifyResponse { hidden_faults, ..Default::default() }, results))
        };
        self.context.pool.fit(&progress, diagnose).await
    }

    async fn rank(
        self,
        request: RankSensorsRequest,
        rows: Table,
        progress: Progress,
    ) -> Result<(RankSensorsResponse, Table)> {
        let rank = move |work: &Work| {
            let names = Names::of(vec![String::new(); request.class_count.min(u8::MAX.into()) as usize], &rows)?;
            let sensors = names.sensors(Source::Readings);
            if sensors.len() > MAX_RANKED_SENSORS {
                let message =
                    format!("{} sensors are more than the {MAX_RANKED_SENSORS} that can be ranked", sensors.len());
                return Err(Error::invalid(message).on_field("rows"));
            }
            let [ranking_rows, other_rows] = tables::folded(&rows, &names)?;
            let wanted = Some(request.sensor_count as usize).filter(|&count| count > 0);
            let selection =
                select(&ranking_rows, &other_rows, request.required_count as usize, wanted, request.seed, work)?;
            Ok(messages::selection(selection, &sensors, request.required_count))
        };
        let selection = self.context.pool.fit(&progress, rank).await?;
        Ok((RankSensorsResponse { selection: Some(selection), progress: None }, Table::default()))
    }

    async fn trees(&self, request: GetTreesRequest) -> Result<GetTreesResponse> {
        let (classifier, names) = &*self.load(&request.artifact).await?;
        let [Member { model: Model::Xgboost(trees), sharpness }] = &classifier.members[..] else {
            return Err(Error::precondition("only the methods xgboost and xgboost-select have trees to export"));
        };
        let sensors = names.sensors(Source::Readings).into_iter().map(str::to_owned).collect();
        let (json, classes) = (trees.to_json()?.into(), names.classes.clone());
        Ok(GetTreesResponse { trees: Some(ExportTreesResponse { json, sensors, classes, sharpness: *sharpness }) })
    }
}

#[tonic::async_trait]
impl DiagnosisService for Diagnosis {
    type FitClassifierStream = Replies<FitClassifierResponse>;
    type ClassifyStream = Replies<ClassifyResponse>;
    type RankSensorsStream = Replies<RankSensorsResponse>;
    type ScoreDiagnosesStream = Replies<ScoreDiagnosesResponse>;

    async fn fit_classifier(
        &self,
        request: Request<Streaming<FitClassifierRequest>>,
    ) -> Result<Response<Self::FitClassifierStream>, Status> {
        let service = self.clone();
        serve_job(request, |request, rows, progress| service.fit(request, rows, progress))
    }

    async fn classify(
        &self,
        request: Request<Streaming<ClassifyRequest>>,
    ) -> Result<Response<Self::ClassifyStream>, Status> {
        let service = self.clone();
        serve_job(request, |request, rows, progress| service.diagnose(request, rows, progress))
    }

    async fn rank_sensors(
        &self,
        request: Request<Streaming<RankSensorsRequest>>,
    ) -> Result<Response<Self::RankSensorsStream>, Status> {
        let service = self.clone();
        serve_job(request, |request, rows, progress| service.rank(request, rows, progress))
    }

    async fn score_diagnoses(
        &self,
        request: Request<Streaming<ScoreDiagnosesRequest>>,
    ) -> Result<Response<Self::ScoreDiagnosesStream>, Status> {
        let pool = self.context.pool.clone();
        serve_job(request, |request, rows, progress| async move {
            let evaluation = pool.fit(&progress, move |_| messages::evaluation(request, &rows)).await?;
            Ok((ScoreDiagnosesResponse { evaluation: Some(evaluation) }, Table::default()))
        })
    }

    async fn get_trees(&self, request: Request<GetTreesRequest>) -> Result<Response<GetTreesResponse>, Status> {
        respond(self.trees(request.into_inner()).await)
    }
}
