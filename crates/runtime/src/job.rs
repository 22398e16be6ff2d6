//! Both ends of a job: parameters and a table go in; progress, a table and a result come out.

use std::fmt;
use std::pin::{Pin, pin};
use std::task::{Context, Poll};

use futures::stream::{self, BoxStream, Stream, StreamExt, TryStreamExt};
use subcool_core::{Error, Progress, Result};
use subcool_proto::Envelope;
use subcool_table::Table;
use tokio::sync::watch;
use tonic::{Request, Response, Status, Streaming};

use crate::budget::{Budget, Share};
use crate::status::{answer, from_status, to_status};

/// A job holds its whole table in memory. This is 2 GiB of numbers.
const MAX_JOB_CELLS: usize = 1 << 28;

/// The responses of a streaming RPC.
pub type Replies<R> = BoxStream<'static, Result<R, Status>>;

/// The requests of a streaming RPC.
pub struct Upload<Q>(BoxStream<'static, Q>);

impl<Q> Upload<Q> {
    pub fn new(requests: impl Stream<Item = Q> + Send + 'static) -> Self {
        Self(requests.boxed())
    }
}

impl<Q> Stream for Upload<Q> {
    type Item = Q;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Q>> {
        self.0.poll_next_unpin(context)
    }
}

impl<Q> fmt::Debug for Upload<Q> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Upload").finish_non_exhaustive()
    }
}

/// Calls a job, as in `call_job(parameters, &rows, &progress, |upload| client.fit(upload))`.
///
/// Gives the last response and the table that came back. Dropping the future cancels the job.
pub async fn call_job<Q: Envelope, R: Envelope, Call>(
    parameters: Q,
    rows: &Table,
    progress: &Progress,
    rpc: impl FnOnce(Upload<Q>) -> Call,
) -> Result<(R, Table)>
where
    Call: Future<Output = Result<Response<Streaming<R>>, Status>>,
{
    let requests = stream::iter(std::iter::once(parameters).chain(in_chunks(rows)));
    let mut replies = answer(rpc(Upload::new(requests)).await)?;
    let (mut last, mut received) = (None, Received::default());
    while let Some(mut reply) = replies.try_next().await.map_err(from_status)? {
        if let Some(report) = reply.progress_mut().and_then(Option::take) {
            progress.report(&report.stage, report.done as usize, report.total as usize);
        }
        received.take_rows(&mut reply)?;
        last = Some(reply);
    }
    Ok((last.ok_or_else(|| Error::internal("the job ended with no result"))?, received.into_table()?))
}

/// Serves a job. `job` gets the first request and the whole table, and gives the last response and a table, which
/// may be the default one.
///
/// The response stream drives the job, so a caller who leaves drops it, and with it every call that it made.
pub fn serve_job<Q: Envelope, R: Envelope, Job>(
    request: Request<Streaming<Q>>,
    job: impl FnOnce(Q, Table, Progress) -> Job + Send + 'static,
) -> Result<Response<Replies<R>>, Status>
where
    Job: Future<Output = Result<(R, Table)>> + Send + 'static,
{
    let replies = async_stream::try_stream! {
        // Only jobs from the network have a budget: one in memory works on rows that its caller already holds.
        let mut share = request.extensions().get().map(Budget::share);
        let (parameters, rows) = receive(request.into_inner(), &mut share).await?;
        // A watch keeps only the newest report, so a slow reader costs no memory.
        let (sender, mut reports) = watch::channel(None);
        let progress = Progress::new(move |stage, done, total| {
            sender.send_replace(Some(subcool_proto::Progress { stage: stage.to_owned(), done, total }));
        });
        let mut job = pin!(job(parameters, rows, progress));
        let (result, rows) = loop {
            tokio::select! {
                biased;
                outcome = &mut job => break outcome,
                Ok(()) = reports.changed() => {}
            }
            let mut reply = R::default();
            if let Some(field) = reply.progress_mut() {
                field.clone_from(&reports.borrow_and_update());
                yield reply;
            }
        }?;
        for chunk in in_chunks(&rows) {
            yield chunk;
        }
        yield result;
    };
    Ok(Response::new(replies.map_err(to_status).boxed()))
}

async fn receive<Q: Envelope>(mut requests: Streaming<Q>, share: &mut Option<Share>) -> Result<(Q, Table)> {
    let (mut first, mut received) = (None, Received::default());
    while let Some(mut request) = requests.try_next().await.map_err(from_status)? {
        received.take_rows(&mut request)?;
        if let Some(share) = share {
            hold(share, received.cells * size_of::<f64>())?;
        }
        first.get_or_insert(request);
    }
    Ok((first.ok_or_else(|| Error::invalid("the stream ended before its first request"))?, received.into_table()?))
}

fn hold(share: &mut Share, bytes: usize) -> Result<()> {
    let limit = share.budget.limit;
    if bytes > limit {
        let message = format!("this server takes jobs of up to {} MiB of rows (--max-job-mib)", limit >> 20);
        return Err(Error::invalid(message).on_field("rows"));
    }
    share.grow_within(bytes, limit)
}

fn in_chunks<M: Envelope>(table: &Table) -> impl Iterator<Item = M> + Send + use<M> {
    table.chunks().filter(|chunk| !chunk.columns().is_empty()).map(|chunk| {
        let mut message = M::default();
        *message.rows_mut().expect("a message that is given a table has a `rows` field") = chunk.to_ipc();
        message
    })
}

#[derive(Default)]
struct Received {
    chunks: Vec<Table>,
    cells: usize,
}

impl Received {
    fn take_rows(&mut self, message: &mut impl Envelope) -> Result<()> {
        let Some(bytes) = message.rows_mut().map(std::mem::take).filter(|bytes| !bytes.is_empty()) else {
            return Ok(());
        };
        let size = bytes.len() / size_of::<f64>();
        let chunk = Table::from_ipc(bytes)?;
        self.cells += size.max(chunk.rows() * chunk.columns().len());
        if self.cells > MAX_JOB_CELLS {
            return Err(Error::invalid(format!("one job may hold at most {MAX_JOB_CELLS} cells")).on_field("rows"));
        }
        self.chunks.push(chunk);
        Ok(())
    }

    fn into_table(self) -> Result<Table> {
        Table::concat(&self.chunks).map_err(|error| error.on_field("rows"))
    }
}
