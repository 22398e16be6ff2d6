//! Fusion for the method `fluctuation`: ERr-DE, with parameters that follow the readings.

use std::iter::repeat;

use prost::Message;
use rayon::prelude::*;
use subcool_core::{Error, Result};
use subcool_proto::{EvidenceMemory, EvidenceSource, EvidenceWindow};

use crate::combination::{Beliefs, Combination};
use crate::parameters::{Parameters, measure};

/// The parameters are measured on this many judged rows, and hold for as many.
const WINDOW: usize = 240;
/// Fewer windows than this are not worth waking another thread for.
const WINDOWS_A_TASK: usize = 16;
/// About what normal noise measures. It stands in until the first window is full.
const FIRST_RELIABILITY: f64 = 0.4;

/// The most that one sensor counts, as a share of what all others count together.
const MAX_SAY: f64 = 0.9;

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
    let waiting = memory.windows[0].readings.len();
    for (window, readings) in memory.windows.iter_mut().zip(readings) {
        window.readings.extend(judged.iter().map(|&row| readings[row]));
    }
    // Measuring is most of the work, and no window depends on another.
    let full = (waiting + judged.len()) / WINDOW;
    let measure_window = |index: usize| {
        let readings = memory.windows.iter().map(|window| &window.readings[index * WINDOW..][..WINDOW]);
        measure(&readings.collect::<Vec<_>>(), sources)
    };
    let measured: Vec<_> = (0..full).into_par_iter().with_min_len(WINDOWS_A_TASK).map(measure_window).collect();

    let (mut combination, mut start) = (Combination::new(rows), 0);
    let ends = (1..=full).map(|count| judged[count * WINDOW - waiting - 1] + 1).chain([rows]);
    for (index, end) in ends.enumerate() {
        for (beliefs, discount) in beliefs.iter().zip(discounts(&memory.windows, sources)) {
            combination.add(start..end, beliefs[start..end].iter().copied().zip(repeat(discount)), 1.0);
        }
        for (window, it) in memory.windows.iter_mut().zip(measured.get(index).into_iter().flatten()) {
            (window.weight, window.reliability, window.dependence) = (it.weight, it.reliability, it.dependence);
        }
        start = end;
    }
    memory.windows.iter_mut().for_each(|window| drop(window.readings.drain(..full * WINDOW)));
    combination.finish()
}

/// Each sensor's h. The one that varies most can get more weight than all others together, and then its spike alone
/// would turn the verdict. So it is held just below them, unless an expert gave it that weight.
fn discounts(windows: &[EvidenceWindow], sources: &[EvidenceSource]) -> Vec<f64> {
    let mut discounts: Vec<_> = windows.iter().map(|window| parameters(window).discount()).collect();
    let strongest = (0..discounts.len()).max_by(|&a, &b| discounts[a].total_cmp(&discounts[b]));
    let voices = discounts.iter().filter(|&&discount| discount > 0.0).count();
    if let Some(strongest) = strongest.filter(|&it| voices > 2 && sources[it].weight.is_none()) {
        let others = discounts.iter().enumerate().filter(|&(sensor, _)| sensor != strongest);
        let together = 1.0 - others.map(|(_, discount)| 1.0 - discount).product::<f64>();
        discounts[strongest] = discounts[strongest].min(MAX_SAY * together);
    }
    discounts
}
