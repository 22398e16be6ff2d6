//! A fleet run: brings the record up to date with the files that a manifest finds.
//!
//! `roll` settles the units. Then each `cohort` is taken on its own: every `unit` reads what is new (`intake`), the
//! siblings are judged together (`watching`), and the next generation of their record is stored.

mod cohort;
mod concluding;
mod detail;
mod fleet;
mod intake;
mod roll;
mod row_by_row;
mod unit;
mod update;
mod watching;

use std::sync::Arc;

use subcool_core::{Error, ErrorKind, Millis, Result};
use subcool_runtime::Channel;

pub use self::fleet::{Fleet, RunOptions};
use crate::group::Group;
use crate::record::Record;
use crate::record::stored::Roster;
use crate::source::{Left, Readers, Rows, Source, Wanted};

/// What all parts of one run share.
#[derive(Debug)]
struct Run {
    gateway: Channel,
    record: Record,
    roster: Arc<Roster>,
    readers: Readers,
    /// How many actions people had recorded at its start.
    actions: u64,
    /// The wall clock at its start.
    now: Millis,
    is_fresh: bool,
    is_dry: bool,
}

#[derive(Debug)]
struct Unit {
    name: String,
    group: Arc<Group>,
    source: Source,
}

impl Run {
    async fn read(&self, unit: &Unit, wanted: Wanted<'_>, left: Left<'_>) -> Result<Rows> {
        self.readers.read(&unit.name, &unit.source, &unit.group.reader, wanted, left).await
    }

    /// At least the rows from `time` on. A file written before then has no later rows, unless a clock is wrong.
    async fn read_since(&self, unit: &Unit, time: Millis) -> Result<Rows> {
        let is_any_recent =
            unit.source.gives_whole_days() || unit.source.files.iter().any(|file| file.modified >= time);
        self.read(unit, if is_any_recent { Wanted::WrittenSince(time) } else { Wanted::All }, Left::default()).await
    }
}

/// Whether an error is one unit's, so that the others can still be judged.
fn is_units_own(error: &Error) -> bool {
    error.is_bad_input() || matches!(error.kind(), ErrorKind::Damaged | ErrorKind::Internal)
}
