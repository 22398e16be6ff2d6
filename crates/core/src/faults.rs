//! What every detector calls its findings.

use sha2::{Digest, Sha256};

use crate::Millis;

/// The name of a fault that fits no pattern and no class.
pub const UNKNOWN: &str = "unknown";
/// The name of a fault in an instrument.
pub const SENSOR_FAULT: &str = "sensor_fault";

/// An id for a fault that began at `start`, which `salt` tells from others that began with it.
///
/// It starts with a letter, so that no spreadsheet takes it for a number.
pub fn incident_id(unit: &str, start: Millis, salt: &str) -> String {
    let digest = Sha256::new().chain_update(start.to_be_bytes()).chain_update(unit).chain_update(salt).finalize();
    format!("inc-{}", const_hex::encode(&digest[..6]))
}
