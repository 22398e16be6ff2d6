//! Requests to stop.

use subcool_core::Result;

/// SIGTERM and Ctrl-C, caught from the moment that this is made.
#[cfg(unix)]
pub(crate) struct StopSignals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl StopSignals {
    pub(crate) fn new() -> Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?]))
    }

    pub(crate) async fn next(&mut self) {
        futures::future::select_all(self.0.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    }
}

#[cfg(windows)]
pub(crate) struct StopSignals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl StopSignals {
    pub(crate) fn new() -> Result<Self> {
        Ok(Self(tokio::signal::windows::ctrl_c()?))
    }

    pub(crate) async fn next(&mut self) {
        self.0.recv().await;
    }
}

/// What a shell reports for a process that SIGTERM ended.
const TERMINATED: i32 = 128 + 15;

/// Makes a container's first process end on a signal as any other does. Linux gives it no default handlers.
///
/// Every write to the store is whole or not at all, so there is nothing to finish first.
pub(crate) fn end_on_request_as_first_process() -> Result<()> {
    if std::process::id() == 1 {
        let mut signals = StopSignals::new()?;
        tokio::spawn(async move {
            signals.next().await;
            std::process::exit(TERMINATED)
        });
    }
    Ok(())
}
