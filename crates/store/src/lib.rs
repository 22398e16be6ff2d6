//! Versioned models and their artifacts in object storage.
//!
//! Every write is whole or not at all, and a model is made of new objects only. That is all that
//! a local folder, S3, GCS and Azure have in common, and it is enough: readers see an old state or a new one, and of
//! two racing writers one is told that the name is taken.
//!
//! ```text
//! artifacts/<first two digits>/<sha256>   a stage of a model, named by its digest
//! models/<name>/versions/<number>         a manifest
//! models/<name>/promotions/<number>       which version is current
//! ```

mod artifacts;
mod location;
mod models;
mod name;
mod store;
mod waiting;

pub use artifacts::ArtifactCache;
pub use location::{is_url, open_location, storage_error};
pub use models::{ModelHistory, expect_kind};
pub use name::Name;
pub use object_store::path::Path as Key;
pub use store::{FORMAT_VERSION, Store, Stored};
pub use waiting::{LONGEST_SILENCE, RETRY_SPAN, root_cause, say_waiting};
