use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, ErrorKind, Result};

type Listener = dyn Fn(&str, u64, u64) + Send + Sync;

/// Where long work says how far it is. The default tells nobody.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<Listener>>);

impl Progress {
    /// Calls `listener` with each report's stage, steps done and steps in all.
    pub fn new(listener: impl Fn(&str, u64, u64) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    pub fn report(&self, stage: &str, done: usize, total: usize) {
        if let Some(listener) = &self.0 {
            listener(stage, done as u64, total as u64);
        }
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Progress").finish_non_exhaustive()
    }
}

/// A long algorithm's link to its caller: progress goes out, and cancellation comes in.
#[derive(Clone, Debug, Default)]
pub struct Work {
    progress: Progress,
    cancelled: Arc<AtomicBool>,
}

impl Work {
    pub fn new(progress: Progress) -> Self {
        Self { progress, cancelled: Arc::default() }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Fails once the caller has left. Cheap enough for an inner loop.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) {
            return Err(Error::new(ErrorKind::Cancelled, "the caller left"));
        }
        Ok(())
    }

    /// Reports progress, and fails once the caller has left.
    pub fn advance(&self, stage: &str, done: usize, total: usize) -> Result<()> {
        self.progress.report(stage, done, total);
        self.check()
    }
}
