//! Security, telemetry, storage and stress.
