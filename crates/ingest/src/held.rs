//! What one unit's earlier files leave for its later ones.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use subcool_core::{Error, Millis, Result};

use crate::sensor::FAILED;

/// The last values of points that are logged on change or slowly, and what earlier files showed of the unit.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Held {
    /// By the column's name.
    pub(crate) points: BTreeMap<String, Hold>,
    /// A file with rows of only one circuit must then still name it.
    pub(crate) has_circuits: bool,
    /// Whether the mapping has passed its checks. What looks swapped after that is a fault, and must be judged.
    pub(crate) is_checked: bool,
}

impl Held {
    pub fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("names and finite numbers are valid JSON")
    }

    /// No bytes are a unit that has not been read yet.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        if bytes.is_empty() {
            return Ok(Self::default());
        }
        serde_json::from_slice(bytes).map_err(|error| Error::damaged(format!("the held values are damaged: {error}")))
    }
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(crate) struct Hold {
    /// How long a reading lasts. It is 0 for a point that is logged in every row.
    pub limit: Millis,
    pub unit: String,
    /// `None` is a failed reading, which is held like any other, so it ends the value before it.
    latest: Option<(Millis, Option<f64>)>,
}

impl Hold {
    /// Fills empty cells, and says how many. The rows may be older than the reading that is held.
    pub(crate) fn fill(&mut self, times: &[Millis], readings: &mut [f64]) -> usize {
        let (mut earlier, mut latest, mut filled) = (self.latest.take(), None, 0);
        for (&time, reading) in times.iter().zip(readings) {
            latest = earlier.take_if(|(since, _)| *since <= time).or(latest);
            if !reading.is_nan() {
                latest = Some((time, Some(*reading).filter(|it| it.is_finite())));
            } else if let Some((_, held)) = latest.filter(|(since, _)| time - since <= self.limit) {
                *reading = held.unwrap_or(FAILED);
                filled += usize::from(held.is_some());
            }
        }
        self.latest = earlier.or(latest);
        filled
    }

    /// Whether no row from `time` on can be filled any more.
    pub(crate) fn has_ended_by(&self, time: Millis) -> bool {
        self.latest.is_none_or(|(since, _)| time - since > self.limit)
    }
}
