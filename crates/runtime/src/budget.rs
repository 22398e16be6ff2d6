use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use subcool_core::{Error, ErrorKind, Result};

/// The bytes that the calls of one server may hold together.
#[derive(Clone, Debug)]
pub(crate) struct Budget {
    pub limit: usize,
    held: Arc<AtomicUsize>,
}

impl Budget {
    pub(crate) fn new(limit: usize) -> Self {
        Self { limit, held: Arc::default() }
    }

    pub(crate) fn share(&self) -> Share {
        Share { budget: self.clone(), bytes: 0 }
    }
}

/// One call's part of a budget, which it gives back when this is dropped. It only grows.
#[derive(Debug)]
pub(crate) struct Share {
    pub budget: Budget,
    bytes: usize,
}

impl Share {
    /// Grows to `bytes`, unless other calls hold something and the whole would then pass `ceiling`.
    pub(crate) fn grow_within(&mut self, bytes: usize, ceiling: usize) -> Result<()> {
        let more = bytes.saturating_sub(self.bytes);
        let grow = |held: usize| (more == 0 || held == self.bytes || held + more <= ceiling).then_some(held + more);
        let full = |_| Error::new(ErrorKind::Overloaded, "other calls fill the server's memory; try again shortly");
        self.budget.held.try_update(Ordering::Relaxed, Ordering::Relaxed, grow).map_err(full)?;
        self.bytes += more;
        Ok(())
    }

    /// Grows to `bytes` that are in memory already, whatever is left.
    pub(crate) fn record(&mut self, bytes: usize) {
        let more = bytes.saturating_sub(self.bytes);
        self.budget.held.fetch_add(more, Ordering::Relaxed);
        self.bytes += more;
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.budget.held.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}
