//! The state token: all that detection remembers of a series.

use bytes::Bytes;
use prost::Message;
use sha2::{Digest, Sha256};
use subcool_core::{Error, Result};
use subcool_proto::{DetectionState, ModelManifest};

/// Version 2 added the episodes of instruments, which an older release would drop.
const FORMAT_VERSION: u32 = 2;
const CHECKSUM_BYTES: usize = 8;

pub(super) fn seal(state: &DetectionState) -> Bytes {
    let mut token = Vec::with_capacity(state.encoded_len() + CHECKSUM_BYTES);
    state.encode(&mut token).expect("a vector grows as needed");
    let checksum = Sha256::digest(&token);
    token.extend_from_slice(&checksum[..CHECKSUM_BYTES]);
    token.into()
}

/// The state in `token`, which must be that of `unit` under `baseline`. An empty token starts a series.
pub(super) fn open(token: &Bytes, unit: String, baseline: &ModelManifest) -> Result<DetectionState> {
    let stages = baseline.stages.values().cloned().collect();
    if token.is_empty() {
        return Ok(DetectionState { format_version: FORMAT_VERSION, unit, stages, ..Default::default() });
    }
    let (body, checksum) = token.split_at(token.len().saturating_sub(CHECKSUM_BYTES));
    let intact = Sha256::digest(body)[..CHECKSUM_BYTES] == *checksum;
    let state = intact.then(|| DetectionState::decode(token.slice_ref(body)).ok()).flatten();
    let state = state.ok_or_else(|| Error::invalid("the state token is damaged").on_field("state_token"))?;
    let problem = if state.format_version > FORMAT_VERSION {
        "is from a newer release".to_owned()
    } else if state.unit != unit {
        format!("is that of the unit `{:.80}`, not `{unit:.80}`", state.unit)
    } else if state.stages != stages {
        format!("is from another baseline than `{}`", baseline.reference)
    } else {
        return Ok(DetectionState { format_version: FORMAT_VERSION, ..state });
    };
    Err(Error::precondition(format!("the state token {problem}; send none to start afresh")).on_field("state_token"))
}
