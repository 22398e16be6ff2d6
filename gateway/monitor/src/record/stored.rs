//! What the record keeps in the store. A field's tag never changes its meaning.

use std::collections::BTreeMap;

use bytes::Bytes;
use prost::Message;
use subcool_core::Millis;
use subcool_incidents::Ledger;
use subcool_proto::{Action, Event, Findings};

/// Which units a fleet has, and all that is needed to show them without its manifest.
#[derive(Clone, Message, PartialEq)]
pub(crate) struct Roster {
    #[prost(btree_map = "string, message", tag = "1")]
    pub members: BTreeMap<String, Member>,
    /// Each group's time zone.
    #[prost(btree_map = "string, string", tag = "2")]
    pub zones: BTreeMap<String, String>,
    #[prost(bool, tag = "3")]
    pub simulated: bool,
    #[prost(string, tag = "4")]
    pub currency: String,
    /// Whether a unit with no record may have a checkpoint of format 1.
    #[prost(bool, tag = "5")]
    pub inherits: bool,
    /// The air pressure of each group that states it, in kPa.
    #[prost(btree_map = "string, double", tag = "20")]
    pub atmospheres: BTreeMap<String, f64>,
}

#[derive(Clone, Message, PartialEq)]
pub(crate) struct Member {
    #[prost(uint32, tag = "1")]
    pub cohort: u32,
    #[prost(string, tag = "2")]
    pub group: String,
    /// Its cohorts in earlier groups, the latest last.
    #[prost(uint32, repeated, tag = "3")]
    pub former_cohorts: Vec<u32>,
    /// The manifest leaves it out now. Its record stays.
    #[prost(bool, tag = "4")]
    pub is_hidden: bool,
}

/// One generation of the record of siblings that are judged together.
#[derive(Clone, Message, PartialEq)]
pub(crate) struct Cohort {
    #[prost(string, tag = "1")]
    pub group: String,
    /// By the wall clock, when the run that wrote it began.
    #[prost(int64, tag = "2")]
    pub run_start: Millis,
    /// Also those that have moved on, whose packs their new cohorts still read.
    #[prost(btree_map = "string, message", tag = "3")]
    pub units: BTreeMap<String, UnitRecord>,
    /// Rising.
    #[prost(message, repeated, tag = "4")]
    pub checkpoints: Vec<Checkpoint>,
    /// Rising, and the first holds from the start.
    #[prost(message, repeated, tag = "5")]
    pub eras: Vec<Era>,
    /// The fingerprints of the files of several units that have been taken in.
    #[prost(fixed64, repeated, tag = "6")]
    pub shared_files: Vec<u64>,
    /// This generation's events. They are stored with what they tell of, and only then put in the fleet's log.
    #[prost(message, repeated, tag = "7")]
    pub outbox: Vec<Event>,
    /// How long that log was beforehand.
    #[prost(uint64, tag = "8")]
    pub log_length: u64,
}

/// The siblings' watch, as it stood before a day.
#[derive(Clone, Copy, Message, PartialEq)]
pub(crate) struct Checkpoint {
    #[prost(int64, tag = "1")]
    pub next_day: Millis,
    #[prost(message, required, tag = "2")]
    pub watch: Extent,
}

/// The settings that hold from a day on.
#[derive(Clone, Message, PartialEq)]
pub(crate) struct Era {
    #[prost(int64, tag = "1")]
    pub first_day: Millis,
    #[prost(double, optional, tag = "2")]
    pub false_incidents_per_year: Option<f64>,
    #[prost(string, tag = "3")]
    pub patterns: String,
}

#[derive(Clone, Message, PartialEq)]
pub(crate) struct UnitRecord {
    /// How often it had changed its cohort when this was written.
    #[prost(uint32, tag = "1")]
    pub moves: u32,
    #[prost(message, required, tag = "2")]
    pub ledger: Ledger,
    /// The number of the last of the fleet's actions that has been taken in.
    #[prost(uint64, tag = "3")]
    pub actions_through: u64,
    #[prost(message, required, tag = "4")]
    pub intake: Intake,
    /// Its days, in runs that rise and do not overlap.
    #[prost(message, repeated, tag = "5")]
    pub history: Vec<Stretch>,
    /// The end of the history, for its status.
    #[prost(message, repeated, tag = "6")]
    pub recent_days: Vec<RecentDay>,
    #[prost(message, required, tag = "7")]
    pub baseline: Baseline,
    /// Set while a frozen baseline judges it row by row.
    #[prost(message, optional, tag = "8")]
    pub series: Option<StoredSeries>,
    /// Whether its days go to the siblings' watch.
    #[prost(bool, tag = "9")]
    pub is_watched: bool,
    #[prost(message, required, tag = "10")]
    pub notes: StoredNotes,
    /// What the watch last had to say, beside its findings.
    #[prost(string, repeated, tag = "11")]
    pub remarks: Vec<String>,
    /// A trained model's names, by the id of the finding.
    #[prost(btree_map = "string, message", tag = "12")]
    pub refinements: BTreeMap<String, Refinement>,
    /// Why the last run could not read or judge all of it.
    #[prost(string, tag = "13")]
    pub failure: String,
    /// Why part of its history cannot be read. Its incidents then stay as they are.
    #[prost(string, tag = "14")]
    pub damage: String,
}

/// How far a unit's readings have been taken in.
#[derive(Clone, Message, PartialEq)]
pub(crate) struct Intake {
    /// The fingerprints of the files that have been read and are still there; rising.
    #[prost(fixed64, repeated, tag = "1")]
    pub files: Vec<u64>,
    /// The last values of points that are logged on change.
    #[prost(bytes = "bytes", tag = "2")]
    pub held: Bytes,
    #[prost(int64, optional, tag = "3")]
    pub first_row: Option<Millis>,
    #[prost(int64, optional, tag = "4")]
    pub last_row: Option<Millis>,
    /// By the wall clock, when `last_row` last moved.
    #[prost(int64, tag = "5")]
    pub last_arrival: Millis,
    #[prost(bool, tag = "6")]
    pub is_told_silent: bool,
    /// The rows of recent days that have room for more; rising.
    #[prost(message, repeated, tag = "7")]
    pub partial_days: Vec<PartialDay>,
    /// Whether any day had the roles that the watch needs.
    #[prost(bool, tag = "8")]
    pub has_roles: bool,
    #[prost(btree_map = "string, uint64", tag = "9")]
    pub dropped_readings: BTreeMap<String, u64>,
    /// What the latest reading assumed or set aside.
    #[prost(string, repeated, tag = "10")]
    pub notes: Vec<String>,
    /// The fingerprint of the profile that the latest reading went by.
    #[prost(fixed64, tag = "11")]
    pub profile: u64,
    /// How far its pushed readings have been read.
    #[prost(bytes = "bytes", tag = "30")]
    pub pushed: Bytes,
}

#[derive(Clone, Copy, Message, PartialEq)]
pub(crate) struct PartialDay {
    #[prost(int64, tag = "1")]
    pub start: Millis,
    /// An Arrow IPC stream.
    #[prost(message, required, tag = "2")]
    pub rows: Extent,
}

/// Of the entries at `entries`, those of these days hold.
#[derive(Clone, Copy, Message, PartialEq)]
pub(crate) struct Stretch {
    #[prost(int64, tag = "1")]
    pub first_day: Millis,
    #[prost(int64, tag = "2")]
    pub last_day: Millis,
    #[prost(message, required, tag = "3")]
    pub entries: Extent,
}

#[derive(Clone, Message, PartialEq)]
pub(crate) struct Entries {
    #[prost(message, repeated, tag = "1")]
    pub entries: Vec<Entry>,
}

/// One day of a unit's history. Its summary and verdict stay encoded, which takes half the memory.
#[derive(Clone, Message, PartialEq)]
pub(crate) struct Entry {
    #[prost(int64, tag = "1")]
    pub start: Millis,
    #[prost(int64, tag = "2")]
    pub last_time: Millis,
    #[prost(uint32, tag = "3")]
    pub rows: u32,
    /// Its cells that are not empty.
    #[prost(uint64, tag = "4")]
    pub readings: u64,
    #[prost(fixed64, tag = "5")]
    pub fingerprint: u64,
    #[prost(bool, tag = "6")]
    pub is_whole: bool,
    #[prost(bytes = "bytes", tag = "7")]
    pub day: Bytes,
    #[prost(bytes = "bytes", tag = "8")]
    pub verdict: Bytes,
}

#[derive(Clone, Message, PartialEq)]
pub(crate) struct RecentDay {
    #[prost(int64, tag = "1")]
    pub start: Millis,
    #[prost(uint32, tag = "2")]
    pub rows: u32,
    /// The observed seconds in each `State`.
    #[prost(float, repeated, tag = "3")]
    pub seconds: Vec<f32>,
}

#[derive(Clone, Message, PartialEq)]
pub(crate) struct Baseline {
    /// The fingerprint of the manifest's rule.
    #[prost(fixed64, tag = "1")]
    pub rule: u64,
    /// Where `first` counts from. Earlier rows that come late do not move it.
    #[prost(int64, optional, tag = "2")]
    pub origin: Option<Millis>,
    /// The exact version, once there is one.
    #[prost(string, tag = "3")]
    pub model: String,
    /// The first and the last row that it was learnt from.
    #[prost(message, optional, tag = "4")]
    pub learnt_from: Option<Period>,
    /// Whether learning has been tried, with the rule's period over.
    #[prost(bool, tag = "5")]
    pub is_tried: bool,
    /// Why a unit that needs one has none yet.
    #[prost(string, tag = "6")]
    pub awaited: String,
}

#[derive(Clone, Message, PartialEq)]
pub(crate) struct StoredSeries {
    /// Without incidents, which the ledger has.
    #[prost(message, required, tag = "1")]
    pub findings: Findings,
    #[prost(message, optional, tag = "2")]
    pub token: Option<Extent>,
    /// The token of format 1, until the series has moved on.
    #[prost(bytes = "bytes", tag = "3")]
    pub inherited_token: Bytes,
}

#[derive(Clone, Message, PartialEq)]
pub(crate) struct StoredNotes {
    #[prost(message, repeated, tag = "1")]
    pub healthy: Vec<Period>,
    #[prost(int64, repeated, tag = "2")]
    pub services: Vec<Millis>,
    #[prost(message, repeated, tag = "3")]
    pub rulings: Vec<StoredRuling>,
}

#[derive(Clone, Copy, Message, PartialEq)]
pub(crate) struct Period {
    #[prost(int64, tag = "1")]
    pub start: Millis,
    #[prost(int64, tag = "2")]
    pub end: Millis,
}

#[derive(Clone, Message, PartialEq)]
pub(crate) struct StoredRuling {
    #[prost(int64, tag = "1")]
    pub time: Millis,
    #[prost(string, tag = "2")]
    pub circuit: String,
    #[prost(string, tag = "3")]
    pub point: String,
    #[prost(string, tag = "4")]
    pub fault: String,
    #[prost(string, optional, tag = "5")]
    pub confirmed: Option<String>,
}

#[derive(Clone, Message, PartialEq)]
pub(crate) struct Refinement {
    #[prost(string, tag = "1")]
    pub fault: String,
    #[prost(double, tag = "2")]
    pub confidence: f64,
}

/// Where some bytes lie in a pack.
#[derive(Clone, Copy, Message, PartialEq)]
pub(crate) struct Extent {
    #[prost(message, required, tag = "1")]
    pub pack: PackId,
    #[prost(uint64, tag = "2")]
    pub offset: u64,
    #[prost(uint64, tag = "3")]
    pub length: u64,
    #[prost(fixed64, tag = "4")]
    pub checksum: u64,
}

#[derive(Clone, Copy, Eq, Hash, Message, PartialEq)]
pub(crate) struct PackId {
    #[prost(uint32, tag = "1")]
    pub cohort: u32,
    #[prost(uint64, tag = "2")]
    pub generation: u64,
    /// Keeps apart the packs of runs that race for one generation.
    #[prost(fixed64, tag = "3")]
    pub nonce: u64,
}

#[derive(Clone, Message, PartialEq)]
pub(crate) struct StoredAction {
    /// With its `unit` set, whatever its kind.
    #[prost(message, required, tag = "1")]
    pub action: Action,
    /// By the wall clock.
    #[prost(int64, tag = "2")]
    pub time: Millis,
    /// Where the unit's readings ended then.
    #[prost(int64, tag = "3")]
    pub last_row: Millis,
    /// How long the fleet's log of events was then.
    #[prost(uint64, tag = "4")]
    pub log_length: u64,
}

#[derive(Clone, Message, PartialEq)]
pub(crate) struct Batch {
    /// The generation or the action that its events are from.
    #[prost(string, tag = "1")]
    pub source: String,
    #[prost(message, repeated, tag = "2")]
    pub events: Vec<Event>,
}

/// A place in the log of events, or a time.
#[derive(Clone, Message, PartialEq)]
pub(crate) struct Mark {
    #[prost(string, tag = "1")]
    pub cursor: String,
    #[prost(int64, tag = "2")]
    pub time: Millis,
}

macro_rules! stored_by_name {
    ($($message:ident),*) => {$(
        impl prost::Name for $message {
            const NAME: &'static str = stringify!($message);
            const PACKAGE: &'static str = "subcool.record";
        }
    )*};
}

stored_by_name!(Roster, Cohort, StoredAction, Batch, Mark);
