//! What `subcool detect` does, over gRPC.

use subcool_core::{Error, Result};
use subcool_ingest::{InputFile, Profile, ReadOptions, Reader};
use subcool_monitor::{RowResults, Survey};
use subcool_proto::monitor_service_server::MonitorService;
use subcool_proto::{ExamineRequest, ExamineResponse, RowDetail};
use subcool_runtime::{Channel, Replies, serve_job};
use subcool_table::Table;
use tonic::{Request, Response, Status, Streaming};

const MAX_PROFILE_BYTES: usize = 256 << 10;

pub(crate) struct Monitor {
    pub gateway: Channel,
}

#[tonic::async_trait]
impl MonitorService for Monitor {
    type ExamineStream = Replies<ExamineResponse>;

    async fn examine(
        &self,
        request: Request<Streaming<ExamineRequest>>,
    ) -> Result<Response<Self::ExamineStream>, Status> {
        let gateway = self.gateway.clone();
        serve_job(request, |request, rows, _| examine(gateway, request, rows))
    }
}

async fn examine(gateway: Channel, request: ExamineRequest, rows: Table) -> Result<(ExamineResponse, Table)> {
    let ExamineRequest { unit, model, options, profile, .. } = request;
    let options = options.unwrap_or_default();
    let wants_rows = options.detail() != RowDetail::None;
    let mut survey = Survey::new(gateway, &model, options)?;
    let reader =
        Reader::new(parse_profile(&profile).map_err(|error| error.on_field("profile"))?, ReadOptions::default());
    let read = move || reader.read(&[InputFile::in_memory("unit.arrow", rows.to_ipc())]);
    let read = tokio::task::spawn_blocking(read).await.map_err(Error::internal)?;
    let mut readings = read.map_err(|error| error.on_field("rows"))?;
    if let [only] = &mut readings.series[..]
        && only.report.unit_column.is_none()
        && !unit.is_empty()
    {
        only.name = unit;
    }

    let mut results = RowResults::default();
    let mut keep = |position, rows, _: &Table| {
        results.push(position, rows);
        Ok(())
    };
    survey.judge(&readings.series, &mut keep).await?;
    let mut units: Vec<_> = survey.finish().into_iter().map(|unit| unit.outcome).collect();
    units.iter_mut().zip(&readings.series).for_each(|(unit, read)| unit.notes.extend(read.report.warnings()));
    let rows = if wants_rows { results.in_input_order(&readings)? } else { Table::default() };
    Ok((ExamineResponse { units, ..Default::default() }, rows))
}

/// Never a path, which would let a caller read the server's files.
fn parse_profile(text: &str) -> Result<Profile> {
    if text.len() > MAX_PROFILE_BYTES {
        return Err(Error::invalid(format!("a profile may have at most {MAX_PROFILE_BYTES} bytes")));
    }
    Profile::built_in(text).map_or_else(|| Profile::from_toml(text), Ok)
}
