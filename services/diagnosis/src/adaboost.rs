//! AdaBoost for several classes (SAMME: Zhu, Zou, Rosset and Hastie, 2009) on shallow Gini trees.

use subcool_core::{Result, Work};
use subcool_numerics::{Matrix, dot};

use crate::calibration::winner;
use crate::examples::{Examples, Inputs, Source, Trial};
use crate::tuning::Family;

/// From the stumps of the classic method to trees that can name several classes each.
const DEPTHS: [usize; 3] = [1, 3, 5];
const ROUNDS: [usize; 3] = [25, 50, 100];
/// Splits are sought between this many quantiles of each sensor's distinct values.
const BINS: usize = 64;
/// The error of a perfect tree, whose vote would otherwise be infinite.
const LEAST_ERROR: f64 = 1e-10;

#[derive(Clone, Debug)]
pub(crate) struct AdaBoost {
    pub trees: Vec<VotingTree>,
    pub class_count: usize,
}

/// A complete binary tree. Node i leads to 2i + 1 where the reading is at most its threshold, and otherwise to 2i + 2.
#[derive(Clone, Debug)]
pub(crate) struct VotingTree {
    pub weight: f64,
    /// Each inner node's sensor and threshold.
    pub splits: Vec<(usize, f64)>,
    /// Each leaf's class.
    pub leaves: Vec<usize>,
}

impl VotingTree {
    fn vote(&self, readings: &[f64]) -> usize {
        let mut node = 0;
        while let Some(&(sensor, threshold)) = self.splits.get(node) {
            node = 2 * node + 1 + usize::from(readings[sensor] > threshold);
        }
        self.leaves[node - self.splits.len()]
    }
}

impl AdaBoost {
    /// Classes start with equal weight.
    pub(crate) fn fit(examples: &Examples, depth: usize, rounds: usize, work: &Work) -> Result<Self> {
        let (readings, grower) = (&examples.inputs[Source::Readings], Grower::new(examples));
        let (mut weights, mut trees) = (examples.balanced_weights(), Vec::new());
        for _ in 0..rounds {
            work.check()?;
            let total: f64 = weights.iter().sum();
            weights.iter_mut().for_each(|weight| *weight /= total);
            let tree = grower.grow(&weights, depth);
            let missed =
                readings.iter_rows().zip(&examples.classes).map(|(row, &class)| f64::from(tree.vote(row) != class));
            let missed: Vec<f64> = missed.collect();
            let error = dot(&missed, &weights).max(LEAST_ERROR);
            let odds = (1.0 - error) / error * (examples.class_count - 1) as f64;
            if odds <= 1.0 {
                break;
            }
            trees.push(VotingTree { weight: odds.ln(), ..tree });
            if error == LEAST_ERROR {
                break;
            }
            weights.iter_mut().zip(missed).for_each(|(weight, missed)| *weight *= 1.0 + missed * (odds - 1.0));
        }
        Ok(Self { trees, class_count: examples.class_count })
    }

    /// The weight of the votes for each class.
    pub(crate) fn scores(&self, inputs: &Inputs) -> Matrix {
        self.scores_after(self.trees.len(), inputs)
    }

    fn scores_after(&self, rounds: usize, inputs: &Inputs) -> Matrix {
        let mut scores = Matrix::zeros(inputs.rows(), self.class_count);
        for (scores, readings) in scores.iter_rows_mut().zip(inputs[Source::Readings].iter_rows()) {
            self.trees.iter().take(rounds).for_each(|tree| scores[tree.vote(readings)] += tree.weight);
        }
        scores
    }
}

/// Grows trees on readings that are binned once.
struct Grower<'a> {
    examples: &'a Examples,
    /// For each sensor, the thresholds between its bins.
    cuts: Vec<Vec<f64>>,
    bins: Matrix<u8>,
}

impl<'a> Grower<'a> {
    fn new(examples: &'a Examples) -> Self {
        let readings = &examples.inputs[Source::Readings];
        let cuts_of = |sensor| {
            let mut values: Vec<f64> = readings.column(sensor).collect();
            values.sort_unstable_by(f64::total_cmp);
            values.dedup();
            let cut_above = |bin: usize| {
                let below = bin * values.len() / BINS;
                values.get(below + 1).map(|next| values[below].midpoint(*next))
            };
            let mut cuts: Vec<f64> = (0..BINS).filter_map(cut_above).collect();
            cuts.dedup();
            cuts
        };
        let cuts: Vec<Vec<f64>> = (0..readings.columns()).map(cuts_of).collect();
        let bin = |row, sensor: usize| cuts[sensor].partition_point(|&cut| cut < readings[(row, sensor)]) as u8;
        Self { examples, bins: Matrix::from_fn(readings.rows(), readings.columns(), bin), cuts }
    }

    fn grow(&self, weights: &[f64], depth: usize) -> VotingTree {
        let (mut level, mut splits) = (vec![(0..weights.len()).collect::<Vec<_>>()], Vec::new());
        for _ in 0..depth {
            let split = |rows: Vec<usize>| match self.best_split(&rows, weights) {
                Some((sensor, bin)) => {
                    splits.push((sensor, self.cuts[sensor][bin]));
                    rows.iter().partition(|&&row| usize::from(self.bins[(row, sensor)]) <= bin).into()
                }
                None => {
                    splits.push((0, f64::INFINITY));
                    [rows, Vec::new()]
                }
            };
            level = level.into_iter().flat_map(split).collect();
        }
        VotingTree {
            weight: 0.0,
            splits,
            leaves: level.iter().map(|rows| winner(&self.totals(rows, weights))).collect(),
        }
    }

    fn totals(&self, rows: &[usize], weights: &[f64]) -> Vec<f64> {
        let mut totals = vec![0.0; self.examples.class_count];
        rows.iter().for_each(|&row| totals[self.examples.classes[row]] += weights[row]);
        totals
    }

    /// The sensor and the last bin of the left side that leave the least Gini impurity, if any split lessens it.
    fn best_split(&self, rows: &[usize], weights: &[f64]) -> Option<(usize, usize)> {
        let (totals, classes) = (self.totals(rows, weights), self.examples.class_count);
        if totals.iter().filter(|&&total| total > 0.0).count() < 2 {
            return None;
        }
        let mut histograms = Matrix::<f64>::zeros(self.cuts.len(), (BINS + 1) * classes);
        for &row in rows {
            let (class, weight) = (self.examples.classes[row], weights[row]);
            for (histogram, &bin) in histograms.iter_rows_mut().zip(self.bins.row(row)) {
                histogram[usize::from(bin) * classes + class] += weight;
            }
        }
        let purity = |side: &[f64]| dot(side, side) / side.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let (mut best, mut purest) = (None, purity(&totals) * (1.0 + 1e-9));
        for (sensor, histogram) in histograms.iter_rows().enumerate() {
            let (mut left, mut right) = (vec![0.0; classes], totals.clone());
            for (bin, moved) in histogram.chunks_exact(classes).take(self.cuts[sensor].len()).enumerate() {
                for ((left, right), moved) in left.iter_mut().zip(&mut right).zip(moved) {
                    (*left, *right) = (*left + moved, (*right - moved).max(0.0));
                }
                let found = purity(&left) + purity(&right);
                if found > purest {
                    (best, purest) = (Some((sensor, bin)), found);
                }
            }
        }
        best
    }
}

/// Each path is a depth, and its steps are numbers of rounds.
pub(crate) struct AdaBoostFamily;

impl Family for AdaBoostFamily {
    type Model = AdaBoost;

    fn paths(&self) -> usize {
        DEPTHS.len()
    }

    fn held_out_scores(&self, trial: &Trial, path: usize, work: &Work) -> Result<Vec<Matrix>> {
        let longest = self.fit(trial, path, ROUNDS.len() - 1, work)?;
        Ok(ROUNDS.iter().map(|&rounds| longest.scores_after(rounds, &trial.held_out.inputs)).collect())
    }

    fn fit(&self, trial: &Trial, path: usize, step: usize, work: &Work) -> Result<AdaBoost> {
        AdaBoost::fit(&trial.real, DEPTHS[path], ROUNDS[step], work)
    }

    fn describe(&self, path: usize, step: usize) -> String {
        format!("depth {}, {} rounds", DEPTHS[path], ROUNDS[step])
    }
}
