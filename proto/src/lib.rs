//! Messages, clients and servers generated from the `subcool.v1` package.

mod json;
pub mod time;

use bytes::Bytes;
pub use generated::*;
pub use json::to_json;

#[allow(clippy::all, missing_debug_implementations, unreachable_pub, reason = "generated code")]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/subcool.v1.rs"));
}

/// The encoded `FileDescriptorSet` of the package, for server reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// A message of a streaming RPC, which may have a field for a chunk of a table and one for progress.
pub trait Envelope: Default + Send + Unpin + 'static {
    fn rows_mut(&mut self) -> Option<&mut Bytes> {
        None
    }

    fn progress_mut(&mut self) -> Option<&mut Option<Progress>> {
        None
    }
}

include!(concat!(env!("OUT_DIR"), "/envelopes.rs"));

/// Displays each enum's values in lower case, without the prefix that they share.
macro_rules! display_without_prefix {
    ($($name:ident: $prefix:literal),* $(,)?) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&self.as_str_name().trim_start_matches($prefix).to_lowercase())
            }
        }
    )*};
}

display_without_prefix! {
    ActionKind: "ACTION_KIND_",
    GeneratorMethod: "GENERATOR_METHOD_",
    IncidentState: "INCIDENT_STATE_",
    MapMethod: "MAP_METHOD_",
    MapMetric: "MAP_METRIC_",
    ModelKind: "MODEL_KIND_",
    UnitStatus: "UNIT_STATUS_",
}

/// The method's name on the command line and in manifests, such as `clcgan-svm`.
impl std::fmt::Display for ClassifierMethod {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.as_str_name().trim_start_matches("CLASSIFIER_METHOD_").to_lowercase().replace('_', "-"))
    }
}
