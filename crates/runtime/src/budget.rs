use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use subcool_core::{Error, ErrorKind, Result};

/// The bytes of rows that all the jobs of one server may hold together.
#[derive(Clone, Debug)]
pub(crate) struct JobBudget {
    limit: usize,
    held: Arc<AtomicUsize>,
}

impl JobBudget {
    pub(crate) fn new(limit: usize) -> Self {
        Self { limit, held: Arc::default() }
    }

    pub(crate) fn share(&self) -> Share {
        Share { budget: self.clone(), bytes: 0 }
    }
}

/// One job's part of the budget, which it gives back when this is dropped.
pub(crate) struct Share {
    budget: JobBudget,
    bytes: usize,
}

impl Share {
    pub(crate) fn grow_to(&mut self, bytes: usize) -> Result<()> {
        let JobBudget { limit, held } = &self.budget;
        if bytes > *limit {
            let message = format!("this server takes jobs of up to {} MiB of rows (--max-job-mib)", limit >> 20);
            return Err(Error::invalid(message).on_field("rows"));
        }
        let more = bytes - std::mem::replace(&mut self.bytes, bytes);
        if held.fetch_add(more, Ordering::Relaxed) + more > *limit {
            return Err(Error::new(ErrorKind::Overloaded, "other jobs fill the server's memory; try again shortly"));
        }
        Ok(())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.budget.held.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}
