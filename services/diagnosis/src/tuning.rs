//! Grid search by cross-validation, for any kind of model.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use subcool_core::{Result, Work};
use subcool_numerics::Matrix;

use crate::calibration::Calibrated;
use crate::examples::{Trial, held_out_classes};

/// A grid of settings, laid out as paths whose steps come cheaply one after another, as rounds of boosting do.
pub(crate) trait Family: Sync {
    type Model;

    fn paths(&self) -> usize;

    /// For each step of `path`, the class scores of the trial's held-out rows.
    fn held_out_scores(&self, trial: &Trial, path: usize, work: &Work) -> Result<Vec<Matrix>>;

    fn fit(&self, trial: &Trial, path: usize, step: usize, work: &Work) -> Result<Self::Model>;

    fn describe(&self, path: usize, step: usize) -> String;
}

/// The best settings of a family, and how they did on the held-out rows.
pub(crate) struct Best {
    pub path: usize,
    pub step: usize,
    pub held_out: Calibrated,
}

/// Finds the settings with the lowest calibrated log loss. With few rows, accuracy would tie or turn on a single row.
pub(crate) fn search(family: &impl Family, folds: &[Trial], stage: &str, work: &Work) -> Result<Best> {
    let classes = held_out_classes(folds);
    let steps = Steps::new(stage, family.paths() * folds.len(), work);
    let search_path = |path| {
        let by_fold = folds.par_iter().map(|fold| steps.count(family.held_out_scores(fold, path, work)));
        let by_fold: Vec<Vec<Matrix>> = by_fold.collect::<Result<_>>()?;
        let calibrate = |step| {
            let mut scores = Matrix::zeros(0, folds[0].real.class_count);
            by_fold.iter().for_each(|steps: &Vec<Matrix>| scores.push_rows(Matrix::values(&steps[step])));
            Best { path, step, held_out: Calibrated::fit(&scores, &classes) }
        };
        Ok(lowest_loss((0..by_fold[0].len()).map(calibrate)))
    };
    let by_path: Vec<Best> = (0..family.paths()).into_par_iter().map(search_path).collect::<Result<_>>()?;
    Ok(lowest_loss(by_path.into_iter()))
}

/// The first of equals, which is the simplest.
fn lowest_loss(tried: impl Iterator<Item = Best>) -> Best {
    tried.min_by(|a, b| a.held_out.log_loss.total_cmp(&b.held_out.log_loss)).expect("a grid is never empty")
}

/// Reports the progress of tasks that run in parallel.
pub(crate) struct Steps<'a> {
    stage: &'a str,
    done: AtomicUsize,
    total: usize,
    work: &'a Work,
}

impl<'a> Steps<'a> {
    pub(crate) fn new(stage: &'a str, total: usize, work: &'a Work) -> Self {
        Self { stage, done: AtomicUsize::new(0), total, work }
    }

    /// Passes on a task's outcome, unless the caller has left.
    pub(crate) fn count<T>(&self, outcome: Result<T>) -> Result<T> {
        self.work.advance(self.stage, self.done.fetch_add(1, Ordering::Relaxed) + 1, self.total).and(outcome)
    }
}
