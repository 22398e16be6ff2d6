use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use subcool_core::{Result, Work};
use subcool_numerics::{Matrix, NeighbourSearch};

/// Calls `each(first row, values)` on blocks of `rows` in parallel, and joins the results in order.
pub(crate) fn map_blocks<T: Send>(
    rows: &Matrix<f32>,
    stage: &str,
    work: &Work,
    each: impl Fn(usize, &[f32]) -> Vec<T> + Sync,
) -> Result<Vec<T>> {
    let done = AtomicUsize::new(0);
    let blocks = rows.values().par_chunks(NeighbourSearch::BLOCK * rows.columns()).enumerate();
    let results = blocks.map(|(number, block)| {
        work.advance(stage, done.fetch_add(block.len() / rows.columns(), Ordering::Relaxed), rows.rows())?;
        Ok(each(number * NeighbourSearch::BLOCK, block))
    });
    Ok(results.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}
