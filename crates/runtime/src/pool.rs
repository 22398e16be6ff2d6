use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use opentelemetry::Context;
use subcool_core::{Error, ErrorKind, Progress, Result, Work};
use tokio::sync::Semaphore;

use crate::telemetry::Queued;

/// A day of one unit's minutes is less than this, and takes under a millisecond.
const BRIEF_BYTES: usize = 256 << 10;

/// Runs CPU work off the I/O threads, with bounded queues and a panic boundary.
///
/// Steps and fits wait in separate lanes, so that a training never holds up a live stream.
#[derive(Clone, Debug)]
pub struct Pool {
    steps: Lane,
    fits: Lane,
}

impl Pool {
    /// A pool that runs `threads` tasks at once in each lane, and refuses work when `queue` more are waiting there.
    pub fn new(threads: usize, queue: usize) -> Self {
        Self { steps: Lane::new("step", threads, queue), fits: Lane::new("fit", threads, queue) }
    }

    /// A pool with a queue in proportion to its threads, of which there is by default one for each core.
    pub fn with_threads(threads: Option<NonZero<usize>>) -> Self {
        let threads = threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
        Self::new(threads, 64 * threads)
    }

    /// Runs work whose cost is bounded by one message. It must not use rayon, whose threads a fit may hold.
    pub async fn step<T: Send + 'static>(&self, task: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        self.steps.run(task).await
    }

    /// As [`step`](Self::step), for work in proportion to the `bytes` that it reads.
    ///
    /// Brief work stays on the caller's thread. Two switches of thread and a cold cache would cost as much again.
    pub async fn step_through<T: Send + 'static>(
        &self,
        bytes: usize,
        task: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if bytes > BRIEF_BYTES {
            return self.step(task).await;
        }
        catch_unwind(AssertUnwindSafe(task)).map_err(|_| failed("it hit a bug in Subcool; the log says where"))?
    }

    /// Runs long work, which is cancelled through its [`Work`] when this future is dropped.
    pub async fn fit<T: Send + 'static>(
        &self,
        progress: &Progress,
        task: impl FnOnce(&Work) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let work = Work::new(progress.clone());
        let _cancel = CancelOnDrop(work.clone());
        self.fits.run(move || task(&work)).await
    }
}

impl Default for Pool {
    fn default() -> Self {
        Self::with_threads(None)
    }
}

#[derive(Clone, Debug)]
struct Lane {
    name: &'static str,
    admitted: Arc<Semaphore>,
    running: Arc<Semaphore>,
}

impl Lane {
    fn new(name: &'static str, threads: usize, queue: usize) -> Self {
        Self { name, admitted: Arc::new(Semaphore::new(threads + queue)), running: Arc::new(Semaphore::new(threads)) }
    }

    async fn run<T: Send + 'static>(&self, task: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let full = |_| Error::new(ErrorKind::Overloaded, "the server's queue is full; try again shortly");
        let admitted = Arc::clone(&self.admitted).try_acquire_owned().map_err(full)?;
        let queued = Queued::in_lane(self.name);
        let running = Arc::clone(&self.running).acquire_owned().await.map_err(Error::internal)?;
        drop(queued);
        let call = Context::current();
        let finished = tokio::task::spawn_blocking(move || {
            // The thread holds the permits, since it outlives a caller who leaves.
            let _permits = (admitted, running);
            let _entered = call.attach();
            task()
        });
        finished.await.map_err(failed)?
    }
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::internal(format!("the computation failed: {cause}"))
}

struct CancelOnDrop(Work);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
