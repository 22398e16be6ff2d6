//! The gRPC adapter.

use prost::Message;
use subcool_core::{Error, Progress, Result, Work};
use subcool_numerics::Matrix;
use subcool_proto::evidence_fusion_service_server::EvidenceFusionService;
use subcool_proto::{
    EvidenceModel, EvidenceParameters, EvidenceSource, FitEvidenceRequest, FitEvidenceResponse, FuseEvidenceRequest,
    FuseEvidenceResponse,
};
use subcool_runtime::{Context, Replies, respond, serve_job};
use subcool_store::ArtifactCache;
use subcool_table::{Column, Table};
use tonic::{Request, Response, Status, Streaming};

use crate::parameters::{Parameters, dependences};
use crate::{calibration, cautious, published};

/// The widest table of readings, and room for the sensors derived from it on each circuit.
const MAX_SOURCES: usize = 512 + 128;

#[derive(Clone)]
pub(crate) struct Fusion {
    context: Context,
    models: ArtifactCache<Model>,
}

struct Model {
    sources: Vec<EvidenceSource>,
    /// `None` for fluctuations, whose dependence is measured as the series goes.
    correlations: Option<Matrix>,
}

impl Model {
    fn checked(stored: EvidenceModel) -> Result<Self> {
        let size = stored.sources.len();
        let correlations = Matrix::checked(size, size, stored.correlations.into_iter().map(f64::from).collect());
        if size == 0 || stored.fluctuation == correlations.is_some() {
            return Err(Error::damaged("the parts of the stored baseline's evidence do not fit together"));
        }
        Ok(Self { sources: stored.sources, correlations })
    }

    fn columns<'a>(&self, table: &'a Table) -> Result<Vec<&'a [f64]>> {
        self.sources.iter().map(|source| Ok(table.numbers(&source.sensor)?.as_ref())).collect()
    }
}

impl Fusion {
    pub(crate) fn new(context: &Context) -> Self {
        Self { context: context.clone(), models: ArtifactCache::new(context.store.clone()) }
    }

    async fn fit(self, request: FitEvidenceRequest, rows: Table, progress: Progress) -> Result<FitEvidenceResponse> {
        let calibrate = move |work: &Work| match request.fluctuation {
            true => calibration::for_fluctuation(&series(&rows)?, &request.expert_values),
            false => calibration::for_levels(&series(&rows)?, &request.steadiness, work),
        };
        let model = self.context.pool.fit(&progress, calibrate).await?;
        if request.validate_only {
            return Ok(FitEvidenceResponse::default());
        }
        Ok(FitEvidenceResponse { artifact: self.context.store.put_artifact(&model).await? })
    }

    async fn fuse(&self, request: FuseEvidenceRequest) -> Result<FuseEvidenceResponse> {
        let model = self.models.get(&request.artifact, Model::checked).await?;
        self.context.pool.step_through(request.rows.len(), move || fuse(&model, request)).await
    }
}

fn series(table: &Table) -> Result<Vec<(&str, &[f64])>> {
    let series: Vec<_> = table.sensors().map(|(column, values)| (column.name.as_str(), values.as_ref())).collect();
    if !(1..=MAX_SOURCES).contains(&series.len()) {
        return Err(Error::invalid(format!("there are {} columns of numbers; too few or too many", series.len())));
    }
    Ok(series)
}

fn fuse(model: &Model, request: FuseEvidenceRequest) -> Result<FuseEvidenceResponse> {
    let strictness = subcool_patterns::strictness(request.false_incidents_per_year)?;
    let (table, sources) = (Table::from_ipc(request.rows)?, &model.sources);
    let (mut beliefs, mut strengths) = (Vec::new(), vec![0.0; table.rows()]);
    for (features, source) in model.columns(&table)?.into_iter().zip(sources) {
        beliefs.push(calibration::beliefs(source, strictness, features));
        calibration::raise_strengths(source, strictness, features, &mut strengths);
    }

    let quiet_up_to =
        sources.iter().map(|source| calibration::quiet_up_to(source, strictness)).fold(f64::MAX, f64::min);
    let mut response = FuseEvidenceResponse { quiet_up_to, ..Default::default() };
    let (fused, parameters): (_, Vec<_>) = if let Some(correlations) = &model.correlations {
        let reliabilities: Vec<_> = sources.iter().map(EvidenceSource::reliability).collect();
        let parameters = |(source, dependence): (&EvidenceSource, f64)| Parameters {
            weight: source.weight(),
            reliability: source.reliability(),
            dependence,
        };
        let parameters = sources.iter().zip(dependences(&reliabilities, correlations)).map(parameters).collect();
        (cautious::fuse(&beliefs, table.rows(), &reliabilities, correlations), parameters)
    } else {
        let readings = Table::from_ipc(request.absolute_readings)?;
        if readings.rows() != table.rows() {
            return Err(Error::invalid("there must be readings for each row of features").on_field("absolute_readings"));
        }
        let mut memory = published::memory(&request.state, sources)?;
        let fused = published::fuse(&beliefs, &model.columns(&readings)?, table.rows(), sources, &mut memory);
        response.state = memory.encode_to_vec().into();
        (fused, memory.windows.iter().map(published::parameters).collect())
    };

    let verdicts = Column::states(&fused.verdicts());
    let columns = [
        ("belief_fault", fused.fault),
        ("belief_normal", fused.normal),
        ("ignorance", fused.ignorance),
        ("strength", strengths),
    ];
    response.rows = Table::new(columns.map(|(name, values)| Column::numbers(name, values)).into())?
        .with_columns([verdicts])?
        .to_ipc();
    if request.with_sensors {
        let columns = sources.iter().zip(beliefs).map(|(source, beliefs)| Column::numbers(&source.sensor, beliefs));
        response.sensor_beliefs = Table::new(columns.collect())?.to_ipc();
        let describe = |(source, Parameters { weight, reliability, dependence }): (&EvidenceSource, _)| {
            EvidenceParameters { sensor: source.sensor.clone(), weight, reliability, dependence }
        };
        response.evidence = sources.iter().zip(parameters).map(describe).collect();
    }
    Ok(response)
}

#[tonic::async_trait]
impl EvidenceFusionService for Fusion {
    type FitEvidenceStream = Replies<FitEvidenceResponse>;

    async fn fit_evidence(
        &self,
        request: Request<Streaming<FitEvidenceRequest>>,
    ) -> Result<Response<Self::FitEvidenceStream>, Status> {
        let service = self.clone();
        serve_job(request, |request, rows, progress| async move {
            Ok((service.fit(request, rows, progress).await?, Table::default()))
        })
    }

    async fn fuse_evidence(
        &self,
        request: Request<FuseEvidenceRequest>,
    ) -> Result<Response<FuseEvidenceResponse>, Status> {
        respond(self.fuse(request.into_inner()).await)
    }
}
