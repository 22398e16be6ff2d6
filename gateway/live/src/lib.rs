//! Pushed readings. An [`Inbox`] stores them as they come, and an [`Archive`] gives them to the monitor.
//!
//! ```text
//! fleets/<fleet>/live/<group>/<UTC day>/<written>-<readings>-<id>.parquet
//! ```
//!
//! Readings are kept as the site sent them, so a corrected profile applies to old ones too. An object never changes,
//! and is deleted only once another holds all of it. A reading may so be stored twice but never not at all, which is
//! why servers need no lock between them.

mod archive;
mod batch;
mod commit;
mod compaction;
mod encoding;
mod folder;
mod inbox;
mod lines;
mod shelf;

pub use archive::{Archive, Days, Pushed};
pub use inbox::{Inbox, LiveGroup, MAX_BODY_BYTES, Receipt};
pub use lines::{LineRules, Precision};
