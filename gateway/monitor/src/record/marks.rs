//! How far each receiver of events, and each folder of results, has got.

use subcool_core::{Millis, Result};
use subcool_store::Key;

use super::Record;
use super::folder::unless_damaged;
use super::stored::Mark;
use crate::fingerprint::fingerprint;

impl Record {
    /// The cursor of the events that `receiver` has had. One that is new starts with the next event.
    pub async fn cursor_of(&self, receiver: &str) -> Result<String> {
        let (key, store) = (self.mark_key("receiver", receiver), &self.folder.store);
        if let Some(Mark { cursor, .. }) = unless_damaged(store.read(&key).await)? {
            return Ok(cursor);
        }
        let start = Mark { cursor: self.generations.events.end().await?, time: 0 };
        if store.create(&key, &start).await? {
            return Ok(start.cursor);
        }
        // In place of a damaged cursor, everything is sent again.
        Ok(unless_damaged(store.read::<Mark>(&key).await)?.unwrap_or_default().cursor)
    }

    /// Of two that race, the earlier may write last. That only sends some events again.
    pub async fn save_cursor(&self, receiver: &str, cursor: &str) -> Result<()> {
        let mark = Mark { cursor: cursor.to_owned(), time: 0 };
        self.folder.store.replace(&self.mark_key("receiver", receiver), &mark).await
    }

    /// Whether a run that began at `run_start` may write its results to `place`: not once a later run has.
    pub async fn claim_results(&self, place: &str, run_start: Millis, now: Millis) -> Result<bool> {
        let (key, store) = (self.mark_key("results", place), &self.folder.store);
        let last: Option<Mark> = unless_damaged(store.read(&key).await)?;
        // A time in the future is a wrong clock's, and must not keep every run out.
        if last.is_some_and(|last| run_start < last.time && last.time <= now) {
            return Ok(false);
        }
        store.replace(&key, &Mark { cursor: String::new(), time: run_start }).await.map(|()| true)
    }

    /// A URL may hold a secret, so only its hash is stored.
    fn mark_key(&self, kind: &str, name: &str) -> Key {
        self.folder.key(["marks", &format!("{kind}-{:016x}", fingerprint(name))])
    }
}
