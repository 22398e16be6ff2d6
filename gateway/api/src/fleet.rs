//! Fleet runs over gRPC.

use std::collections::HashSet;

use futures::{Stream, StreamExt, TryStreamExt, stream};
use subcool_core::{Result, now};
use subcool_monitor::{Fleet, Manifest, Place, RunOptions, conclude};
use subcool_proto::fleet_service_server::FleetService;
use subcool_proto::{GetFleetRequest, GetFleetResponse, Progress, RunFleetRequest, RunFleetResponse, UnitStatus};
use subcool_runtime::{Channel, Replies, Right, to_status};
use subcool_store::Store;
use tonic::{Request, Response, Status};

use crate::incidents::record_of;

#[derive(Clone)]
pub(crate) struct Fleets {
    pub store: Store,
    pub gateway: Channel,
}

impl Fleets {
    fn run(self, request: RunFleetRequest) -> impl Stream<Item = Result<RunFleetResponse>> {
        async_stream::try_stream! {
            let RunFleetRequest { manifest, run_id, shard, fresh } = request;
            let manifest = Manifest::parse(&manifest).map_err(|error| error.on_field("manifest"))?;
            let options = RunOptions { run_id: Some(run_id.clone()).filter(|id| !id.is_empty()), shard, fresh, ..Default::default() };
            let place = Place::Within(self.store.clone());
            let fleet = Fleet::open(&manifest, &place, &self.gateway, &self.store, &options).await?;

            let (total, mut units) = (fleet.unit_count() as u64, Vec::new());
            let mut outcomes = fleet.run();
            while let Some(outcome) = outcomes.try_next().await? {
                units.push(outcome.clone());
                let progress = Progress { stage: "judging units".into(), done: units.len() as u64, total };
                yield RunFleetResponse { progress: Some(progress), outcome: Some(outcome), summary: None };
            }

            let healthy = units.iter().filter(|unit| unit.status() == UnitStatus::Healthy);
            let sent_as_healthy: HashSet<_> = healthy.map(|unit| unit.unit.clone()).collect();
            let concluded = conclude(&manifest, &run_id, units);
            for unit in concluded.units {
                if unit.status() != UnitStatus::Healthy && sent_as_healthy.contains(&unit.unit) {
                    yield RunFleetResponse { outcome: Some(unit), ..Default::default() };
                }
            }
            yield RunFleetResponse { summary: concluded.summary, ..Default::default() };
        }
    }
}

#[tonic::async_trait]
impl FleetService for Fleets {
    type RunFleetStream = Replies<RunFleetResponse>;
    type GetFleetStream = Replies<GetFleetResponse>;

    async fn get_fleet(&self, request: Request<GetFleetRequest>) -> Result<Response<Self::GetFleetStream>, Status> {
        let record = record_of(&self.store, &request, &request.get_ref().fleet, Right::Read)?;
        let fleet = record.outcome(now()).await.map_err(to_status)?;
        let units = fleet.units.into_iter().map(|unit| GetFleetResponse { outcome: Some(unit), summary: None });
        let replies = units.chain([GetFleetResponse { outcome: None, summary: fleet.summary }]);
        Ok(Response::new(stream::iter(replies).map(Ok).boxed()))
    }

    async fn run_fleet(&self, request: Request<RunFleetRequest>) -> Result<Response<Self::RunFleetStream>, Status> {
        Ok(Response::new(self.clone().run(request.into_inner()).map_err(to_status).boxed()))
    }
}
