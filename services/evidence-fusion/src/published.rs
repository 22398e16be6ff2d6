//! Fusion for the method `fluctuation`: ERr-DE, with parameters that follow the readings.

use std::iter::repeat;

use prost::Message;
use subcool_core::{Error, Result};
use subcool_proto::{EvidenceMemory, EvidenceSource, EvidenceWindow};

use crate::combination::{Beliefs, Combination};
use crate::parameters::{Parameters, measure};

/// The parameters are measured on this many judged rows, and hold for as many.
const WINDOW: usize = 240;
/// About what normal noise measures. It stands in until the first window is full.
const FIRST_RELIABILITY: f64 = 0.4;

/// The memory that `state` holds or, if it is empty, that of a new series.
pub(crate) fn memory(state: &[u8], sources: &[EvidenceSource]) -> Result<EvidenceMemory> {
    if state.is_empty() {
        let first = |source: &EvidenceSource| EvidenceWindow {
            readings: Vec::new(),
            weight: source.weight.unwrap_or(1.0 / sources.len() as f64),
            reliability: source.reliability.unwrap_or(FIRST_RELIABILITY),
            dependence: 1.0,
        };
        return Ok(EvidenceMemory { windows: sources.iter().map(first).collect() });
    }
    let fits = |EvidenceMemory { windows }: &EvidenceMemory| {
        let is_filling = |it: &EvidenceWindow| it.readings.len() == windows[0].readings.len().min(WINDOW - 1);
        windows.len() == sources.len() && windows.iter().all(is_filling)
    };
    let damaged = || Error::invalid("the state is damaged, or is another baseline's").on_field("state_token");
    EvidenceMemory::decode(state).ok().filter(fits).ok_or_else(damaged)
}

pub(crate) fn parameters(window: &EvidenceWindow) -> Parameters {
    Parameters { weight: window.weight, reliability: window.reliability, dependence: window.dependence }
}

/// `beliefs` and `readings` hold one column of `rows` for each source. A row with no readings was not judged.
pub(crate) fn fuse(
    beliefs: &[Vec<f64>],
    readings: &[&[f64]],
    rows: usize,
    sources: &[EvidenceSource],
    memory: &mut EvidenceMemory,
) -> Beliefs {
    let judged: Vec<_> = (0..rows).filter(|&row| readings.iter().any(|column| !column[row].is_nan())).collect();
    let (mut combination, mut waiting, mut start) = (Combination::new(rows), judged.as_slice(), 0);
    while start < rows {
        let room = WINDOW - memory.windows[0].readings.len();
        let (entering, rest) = waiting.split_at(room.min(waiting.len()));
        let is_full = entering.len() == room;
        let stretch = start..if is_full { entering[room - 1] + 1 } else { rows };
        for ((window, beliefs), readings) in memory.windows.iter_mut().zip(beliefs).zip(readings) {
            let evidence = beliefs[stretch.clone()].iter().copied().zip(repeat(parameters(window).discount()));
            combination.add(stretch.clone(), evidence, 1.0);
            window.readings.extend(entering.iter().map(|&row| readings[row]));
        }
        if is_full {
            refresh(&mut memory.windows, sources);
        }
        (waiting, start) = (rest, stretch.end);
    }
    combination.finish()
}

fn refresh(windows: &mut [EvidenceWindow], sources: &[EvidenceSource]) {
    let measured = measure(&windows.iter().map(|window| window.readings.as_slice()).collect::<Vec<_>>(), sources);
    for (window, Parameters { weight, reliability, dependence }) in windows.iter_mut().zip(measured) {
        window.readings.clear();
        (window.weight, window.reliability, window.dependence) = (weight, reliability, dependence);
    }
}
