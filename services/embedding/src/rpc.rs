//! The gRPC adapter.

use subcool_core::{Error, Progress, Result};
use subcool_proto::embedding_service_server::EmbeddingService;
use subcool_proto::{FitMapRequest, FitMapResponse, PlaceOnMapRequest, PlaceOnMapResponse};
use subcool_runtime::{Context, Replies, serve_job};
use subcool_store::ArtifactCache;
use subcool_table::Table;
use tonic::{Request, Response, Status, Streaming};

use crate::sensor_map::SensorMap;

#[derive(Clone)]
pub(crate) struct Embedding {
    context: Context,
    maps: ArtifactCache<SensorMap>,
}

impl Embedding {
    pub(crate) fn new(context: &Context) -> Self {
        Self { context: context.clone(), maps: ArtifactCache::new(context.store.clone()) }
    }

    async fn fit(self, request: FitMapRequest, rows: Table, progress: Progress) -> Result<(FitMapResponse, Table)> {
        let too_many = || Error::invalid("more rows are held out than were sent").on_field("held_out_rows");
        let fitted = (rows.rows() as u64).checked_sub(request.held_out_rows).ok_or_else(too_many)? as usize;
        let fit = self.context.pool.fit(&progress, move |work| {
            let (map, points, report) =
                SensorMap::fit(&rows.slice(0..fitted), request.settings.unwrap_or_default(), work)?;
            let held_out = map.place(&rows.slice(fitted..rows.rows()), work)?;
            Ok((request.store.then(|| map.to_stored()), Table::concat(&[points, held_out])?, report))
        });
        let (stored, points, report) = fit.await?;
        let artifact = match stored {
            Some(stored) => self.context.store.put_artifact(&stored).await?,
            None => String::new(),
        };
        Ok((FitMapResponse { artifact, report: Some(report), ..Default::default() }, points))
    }

    async fn place(
        self,
        request: PlaceOnMapRequest,
        rows: Table,
        progress: Progress,
    ) -> Result<(PlaceOnMapResponse, Table)> {
        let map = self.maps.get(&request.artifact, SensorMap::from_stored).await;
        let map = map.map_err(|error| error.on_field("artifact"))?;
        let points = self.context.pool.fit(&progress, move |work| map.place(&rows, work)).await?;
        Ok((PlaceOnMapResponse::default(), points))
    }
}

#[tonic::async_trait]
impl EmbeddingService for Embedding {
    type FitMapStream = Replies<FitMapResponse>;
    type PlaceOnMapStream = Replies<PlaceOnMapResponse>;

    async fn fit_map(
        &self,
        request: Request<Streaming<FitMapRequest>>,
    ) -> Result<Response<Self::FitMapStream>, Status> {
        let service = self.clone();
        serve_job(request, |request, rows, progress| service.fit(request, rows, progress))
    }

    async fn place_on_map(
        &self,
        request: Request<Streaming<PlaceOnMapRequest>>,
    ) -> Result<Response<Self::PlaceOnMapStream>, Status> {
        let service = self.clone();
        serve_job(request, |request, rows, progress| service.place(request, rows, progress))
    }
}
