//! Group commit: the writes that arrive while one is being stored are stored together.

use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use subcool_core::{Millis, Result};
use tokio::sync::{OwnedSemaphorePermit, mpsc, oneshot};

use crate::batch::Batch;
use crate::folder::Folder;

/// A write that spans many days makes an object for each.
const PUTS_AT_ONCE: usize = 8;

pub(crate) struct Write {
    pub batch: Batch,
    /// Its share of the memory for waiting readings.
    pub room: OwnedSemaphorePermit,
    pub stored: oneshot::Sender<Result<()>>,
}

/// Stores `writes` until there can be no more, and tells `written` of each group and day that has grown.
pub(crate) async fn keep_storing(
    folders: Arc<[Folder]>,
    mut writes: mpsc::UnboundedReceiver<Write>,
    written: mpsc::UnboundedSender<(usize, Millis)>,
) {
    let mut waiting = Vec::new();
    while writes.recv_many(&mut waiting, usize::MAX).await > 0 {
        let (mut all, mut writers) = (Batch::default(), Vec::new());
        for Write { batch, room, stored } in waiting.drain(..) {
            all.absorb(batch);
            writers.push((room, stored));
        }
        let put = |((group, day), units)| {
            let (folder, written) = (Folder::clone(&folders[group]), written.clone());
            async move { folder.put(day, units).await.map(|()| _ = written.send((group, day))) }
        };
        let outcome: Result<()> = stream::iter(all.0).map(put).buffer_unordered(PUTS_AT_ONCE).try_collect().await;
        // A writer that has gone away will send its readings again, which changes nothing.
        writers.into_iter().for_each(|(_, stored)| _ = stored.send(outcome.clone()));
    }
}
