use strum::{Display, EnumString, VariantNames};
use tracing::level_filters::LevelFilter;

/// What a process says of itself. Where that goes is up to the standard `OTEL_*` variables.
#[derive(Clone, Debug)]
pub struct TelemetrySettings {
    /// The `service.name`, unless the environment gives one.
    pub service: String,
    pub log_level: LevelFilter,
    pub log_format: LogFormat,
    /// A server logs its calls under their trace ids, even with no collector.
    pub is_server: bool,
}

/// How log lines are written.
#[derive(Clone, Copy, Debug, Display, EnumString, PartialEq, Eq, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum LogFormat {
    Text,
    Json,
}
