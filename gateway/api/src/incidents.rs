//! A fleet's incidents, actions and events over gRPC.

use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use subcool_core::now;
use subcool_incidents::is_open;
use subcool_monitor::{Record, all_incidents};
use subcool_proto::incident_service_server::IncidentService;
use subcool_proto::{
    GetIncidentRequest, GetIncidentResponse, ListIncidentsRequest, ListIncidentsResponse, RecordActionRequest,
    RecordActionResponse, StreamEventsRequest, StreamEventsResponse,
};
use subcool_runtime::{Caller, Replies, Right, respond, to_status};
use subcool_store::Store;
use tonic::{Request, Response, Status};

/// How often a stream that follows the events looks for more. Any replica or job may have added them.
const POLLING: Duration = Duration::from_secs(2);

pub(crate) struct Incidents {
    pub store: Store,
}

/// The record of `fleet`, if the sender of `request` has that `right` to it.
pub(crate) fn record_of<Q>(store: &Store, request: &Request<Q>, fleet: &str, right: Right) -> Result<Record, Status> {
    Caller::of(request.extensions()).check(right, fleet).and_then(|()| Record::new(store, fleet)).map_err(to_status)
}

#[tonic::async_trait]
impl IncidentService for Incidents {
    type ListIncidentsStream = Replies<ListIncidentsResponse>;
    type StreamEventsStream = Replies<StreamEventsResponse>;

    async fn list_incidents(
        &self,
        request: Request<ListIncidentsRequest>,
    ) -> Result<Response<Self::ListIncidentsStream>, Status> {
        let ListIncidentsRequest { fleet, all } = request.get_ref();
        let fleet = record_of(&self.store, &request, fleet, Right::Read)?.outcome(now()).await.map_err(to_status)?;
        let incidents = all_incidents(&fleet.units).filter(|incident| *all || is_open(incident));
        let replies: Vec<_> = incidents.map(|it| Ok(ListIncidentsResponse { incident: Some(it.clone()) })).collect();
        Ok(Response::new(stream::iter(replies).boxed()))
    }

    async fn get_incident(
        &self,
        request: Request<GetIncidentRequest>,
    ) -> Result<Response<GetIncidentResponse>, Status> {
        let GetIncidentRequest { fleet, id } = request.get_ref();
        respond(record_of(&self.store, &request, fleet, Right::Read)?.incident(id, now()).await)
    }

    async fn record_action(
        &self,
        request: Request<RecordActionRequest>,
    ) -> Result<Response<RecordActionResponse>, Status> {
        let record = record_of(&self.store, &request, &request.get_ref().fleet, Right::Write)?;
        let event = record.act(request.into_inner().action.unwrap_or_default(), now()).await;
        respond(event.map(|event| RecordActionResponse { event: Some(event) }))
    }

    async fn stream_events(
        &self,
        request: Request<StreamEventsRequest>,
    ) -> Result<Response<Self::StreamEventsStream>, Status> {
        let record = record_of(&self.store, &request, &request.get_ref().fleet, Right::Read)?;
        let StreamEventsRequest { after: mut cursor, follow, .. } = request.into_inner();
        let replies = async_stream::try_stream! {
            loop {
                let mut events = record.events(&cursor).await?.boxed();
                while let Some(event) = events.try_next().await? {
                    cursor.clone_from(&event.id);
                    yield StreamEventsResponse { event: Some(event) };
                }
                if !follow {
                    break;
                }
                tokio::time::sleep(POLLING).await;
            }
        };
        Ok(Response::new(replies.map_err(to_status).boxed()))
    }
}
