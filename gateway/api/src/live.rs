//! Pushed readings over gRPC.

use std::sync::Arc;

use subcool_core::Result;
use subcool_live::{Inbox, Receipt};
use subcool_proto::live_service_server::{LiveService, LiveServiceServer};
use subcool_proto::{PushReadingsRequest, PushReadingsResponse};
use subcool_runtime::{Caller, Right, limited, note_pushed_readings, respond};
use tonic::service::Routes;
use tonic::{Request, Response, Status};

/// Adds `LiveService` to a server that looks after a fleet.
pub fn with_live_service(routes: Routes, inbox: Arc<Inbox>) -> Routes {
    routes.add_service(limited!(LiveServiceServer::new(Live(inbox))))
}

struct Live(Arc<Inbox>);

impl Live {
    async fn push(&self, caller: Caller, request: PushReadingsRequest) -> Result<PushReadingsResponse> {
        let PushReadingsRequest { fleet, group, unit, rows } = request;
        caller.check(Right::Write, &fleet)?;
        self.0.check_fleet(&fleet)?;
        let Receipt { readings, refused, problems } = self.0.write_table(&group, &unit, rows).await?;
        note_pushed_readings(&fleet, readings);
        Ok(PushReadingsResponse { stored_readings: readings as u64, refused: refused as u64, problems })
    }
}

#[tonic::async_trait]
impl LiveService for Live {
    async fn push_readings(
        &self,
        request: Request<PushReadingsRequest>,
    ) -> Result<Response<PushReadingsResponse>, Status> {
        respond(self.push(Caller::of(request.extensions()), request.into_inner()).await)
    }
}
