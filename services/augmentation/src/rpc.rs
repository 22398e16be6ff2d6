//! The gRPC adapter.

use subcool_core::{Progress, Result};
use subcool_proto::augmentation_service_server::AugmentationService;
use subcool_proto::{FitGeneratorRequest, FitGeneratorResponse, SampleGeneratorRequest, SampleGeneratorResponse};
use subcool_runtime::{Context, Replies, serve_job};
use subcool_store::ArtifactCache;
use subcool_table::Table;
use tonic::{Request, Response, Status, Streaming};

use crate::fitting::{self, Fitted};
use crate::generator::Generator;

#[derive(Clone)]
pub(crate) struct Augmentation {
    context: Context,
    generators: ArtifactCache<Generator>,
}

impl Augmentation {
    pub(crate) fn new(context: &Context) -> Self {
        Self { context: context.clone(), generators: ArtifactCache::new(context.store.clone()) }
    }

    async fn fit(
        self,
        request: FitGeneratorRequest,
        rows: Table,
        progress: Progress,
    ) -> Result<(FitGeneratorResponse, Table)> {
        let settings = request.settings.unwrap_or_default();
        let fit = self.context.pool.fit(&progress, move |work| fitting::fit(&rows, &settings, work));
        let Fitted { generator, rows, source_rows, report } = fit.await?;
        let artifact = if request.store {
            self.context.store.put_artifact(&generator.into_stored()).await?
        } else {
            String::new()
        };
        Ok((FitGeneratorResponse { artifact, report: Some(report), source_rows, ..Default::default() }, rows))
    }

    async fn sample(
        self,
        request: SampleGeneratorRequest,
        progress: Progress,
    ) -> Result<(SampleGeneratorResponse, Table)> {
        let generator = self.generators.get(&request.artifact, Generator::from_stored).await;
        let generator = generator.map_err(|error| error.on_field("artifact"))?;
        let count = fitting::rows_per_class(request.rows_per_class);
        let (rows, _) =
            self.context.pool.fit(&progress, move |work| generator.generate(count, request.seed, work)).await?;
        Ok((SampleGeneratorResponse::default(), rows))
    }
}

#[tonic::async_trait]
impl AugmentationService for Augmentation {
    type FitGeneratorStream = Replies<FitGeneratorResponse>;
    type SampleGeneratorStream = Replies<SampleGeneratorResponse>;

    async fn fit_generator(
        &self,
        request: Request<Streaming<FitGeneratorRequest>>,
    ) -> Result<Response<Self::FitGeneratorStream>, Status> {
        let service = self.clone();
        serve_job(request, |request, rows, progress| service.fit(request, rows, progress))
    }

    async fn sample_generator(
        &self,
        request: Request<Streaming<SampleGeneratorRequest>>,
    ) -> Result<Response<Self::SampleGeneratorStream>, Status> {
        let service = self.clone();
        serve_job(request, |request, _, progress| service.sample(request, progress))
    }
}
