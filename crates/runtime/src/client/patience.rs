//! Waiting for a server that is restarting or full.
//!
//! Only the outermost caller waits, and by the clock. An attempt that itself took the whole span, as when the store
//! behind it was given up, is therefore the last.

use std::time::Duration;

use subcool_store::{RETRY_SPAN, say_waiting};
use tokio::time::{Instant, sleep};

const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);

/// A shorter wait is not worth a line in the log.
const QUIET_SPAN: Duration = Duration::from_secs(1);

/// The pauses between the attempts at one call.
pub(super) struct Attempts {
    started: Instant,
    pause: Duration,
}

impl Attempts {
    pub(super) fn start() -> Self {
        Self { started: Instant::now(), pause: FIRST_PAUSE }
    }

    /// Pauses before another attempt, or says that `span` is up.
    pub(super) async fn pause_within(&mut self, span: Duration) -> bool {
        let Some(left) = span.checked_sub(self.started.elapsed()) else { return false };
        sleep(self.pause.mul_f64(rand::random_range(0.5..1.0)).min(left)).await;
        self.pause = LONGEST_PAUSE.min(self.pause * 3);
        true
    }

    /// As [`pause_within`](Self::pause_within) for about a minute, and logs the `cause`.
    pub(super) async fn wait_out(&mut self, cause: &str) -> bool {
        if (QUIET_SPAN..RETRY_SPAN).contains(&self.started.elapsed()) {
            say_waiting("a service", cause);
        }
        self.pause_within(RETRY_SPAN).await
    }
}
