//! Support vector machines with the RBF kernel, for several classes.

mod kernel;
mod smo;
mod solver;

use std::collections::BTreeMap;

use rayon::prelude::*;
use subcool_core::{Result, Work};
use subcool_numerics::{Matrix, View, product_into};

use self::kernel::Kernel;
use self::solver::{Machine, Solver};
use crate::examples::{Examples, Inputs, Trial};
use crate::space::Space;
use crate::tuning::Family;

/// How two-class machines make up a classifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strategy {
    OneVersusOne,
    OneVersusRest,
}

impl Strategy {
    /// Each machine's positive class, and its negative class unless that is all the others.
    pub(crate) fn duels(self, classes: usize) -> Vec<(usize, Option<usize>)> {
        match self {
            Self::OneVersusOne => (0..classes).flat_map(|a| (a + 1..classes).map(move |b| (a, Some(b)))).collect(),
            Self::OneVersusRest => (0..classes).map(|class| (class, None)).collect(),
        }
    }

    /// For each class, the machines that it takes part in.
    pub(crate) fn machines_by_class(self, classes: usize) -> Vec<Vec<usize>> {
        let duels = self.duels(classes);
        (0..classes).map(|class| (0..duels.len()).filter(|&duel| takes_part(class, duels[duel])).collect()).collect()
    }
}

fn takes_part(class: usize, (positive, negative): (usize, Option<usize>)) -> bool {
    class == positive || negative.is_none_or(|negative| class == negative)
}

#[derive(Clone, Debug)]
pub(crate) struct Svm {
    pub space: Space,
    pub gamma: f64,
    pub strategy: Strategy,
    pub biases: Vec<f64>,
    /// One for each class.
    pub supports: Vec<Support>,
}

/// The support vectors of one class, shared by its machines.
#[derive(Clone, Debug)]
pub(crate) struct Support {
    pub vectors: Matrix<f32>,
    /// A row for each vector, and a column for each machine that the class takes part in.
    pub weights: Matrix<f32>,
}

impl Svm {
    /// One classifier for each of `costs`, which must rise. Classes are weighted to count equally.
    pub(crate) fn fit(
        examples: &Examples,
        space: &Space,
        strategy: Strategy,
        gamma: f64,
        costs: &[f64],
        work: &Work,
    ) -> Result<Vec<Self>> {
        let points = space.points(&examples.inputs).map(|value| value as f32);
        let (classes, shares) = (&examples.classes, examples.balanced_weights());
        let train = |duel: (usize, Option<usize>)| {
            let rows: Vec<usize> = (0..classes.len()).filter(|&row| takes_part(classes[row], duel)).collect();
            let limits = rows.iter().map(|&row| if classes[row] == duel.0 { shares[row] } else { -shares[row] });
            let mut solver = Solver::new(points.take_rows(&rows), limits.collect(), gamma);
            let solve = |&cost: &f64| {
                let mut machine = solver.solve(cost, work)?;
                machine.support.iter_mut().for_each(|(row, _)| *row = rows[*row]);
                Ok(machine)
            };
            costs.iter().map(solve).collect()
        };
        let paths: Vec<Vec<Machine>> =
            strategy.duels(examples.class_count).into_par_iter().map(train).collect::<Result<_>>()?;

        let machines_by_class = strategy.machines_by_class(examples.class_count);
        let assemble = |step: usize| {
            let support = |(class, machines): (usize, &Vec<usize>)| {
                let mut weights = BTreeMap::new();
                for (column, &machine) in machines.iter().enumerate() {
                    for &(row, weight) in paths[machine][step].support.iter().filter(|(row, _)| classes[*row] == class)
                    {
                        weights.entry(row).or_insert_with(|| vec![0.0; machines.len()])[column] = weight as f32;
                    }
                }
                Support {
                    vectors: points.take_rows(&weights.keys().copied().collect::<Vec<_>>()),
                    weights: Matrix::new(weights.len(), machines.len(), weights.into_values().flatten().collect()),
                }
            };
            let supports = machines_by_class.iter().enumerate().map(support).collect();
            let biases = paths.iter().map(|path| path[step].bias).collect();
            Self { space: space.clone(), gamma, strategy, biases, supports }
        };
        Ok((0..costs.len()).map(assemble).collect())
    }

    /// For each class, its narrowest decision. A class that wins all its duels is the only one with a positive score,
    /// so this agrees with a vote wherever the vote is clear, and breaks the ties that a vote leaves.
    pub(crate) fn scores(&self, inputs: &Inputs) -> Matrix {
        let duels = self.strategy.duels(self.supports.len());
        let decisions = self.decisions(inputs);
        let mut scores = Matrix::from_fn(inputs.rows(), self.supports.len(), |_, _| f64::INFINITY);
        for (scores, decisions) in scores.iter_rows_mut().zip(decisions.iter_rows()) {
            for (&(positive, negative), &decision) in duels.iter().zip(decisions) {
                scores[positive] = scores[positive].min(decision);
                if let Some(negative) = negative {
                    scores[negative] = scores[negative].min(-decision);
                }
            }
        }
        scores
    }

    /// A column for each machine.
    pub(crate) fn decisions(&self, inputs: &Inputs) -> Matrix {
        let points = self.space.points(inputs).map(|value| value as f32);
        let mut decisions = Matrix::from_fn(points.rows(), self.biases.len(), |_, machine| self.biases[machine]);
        let (mut scratch, mut sums) = (Vec::new(), Vec::new());
        let supports = self.supports.iter().zip(self.strategy.machines_by_class(self.supports.len()));
        for (Support { vectors, weights }, machines) in supports.filter(|(support, _)| support.vectors.rows() > 0) {
            Kernel::new(vectors, self.gamma).for_each_block(&points, &mut scratch, |first, block| {
                let rows = block.len() / vectors.rows();
                sums.resize(rows * machines.len(), 0.0);
                product_into(&mut sums, View::new(rows, vectors.rows(), block), weights.view());
                for (row, sums) in sums.chunks_exact(machines.len()).enumerate() {
                    let decisions = decisions.row_mut(first + row);
                    machines.iter().zip(sums).for_each(|(&machine, &sum)| decisions[machine] += f64::from(sum));
                }
            });
        }
        decisions
    }
}

/// The SVMs of one grid search. Each path is a gamma, and its steps are the costs.
pub(crate) struct SvmFamily<'a> {
    pub strategy: Strategy,
    /// Finds the space from a trial's real rows.
    pub space: &'a (dyn Fn(&Examples) -> Result<Space> + Sync),
    pub uses_generated_rows: bool,
    /// Rising.
    pub costs: &'a [f64],
    /// Each is divided by the number of dimensions.
    pub gammas: &'a [f64],
}

impl SvmFamily<'_> {
    fn fit_costs(&self, trial: &Trial, path: usize, costs: &[f64], work: &Work) -> Result<Vec<Svm>> {
        let space = (self.space)(&trial.real)?;
        let examples = trial.augmented.as_ref().filter(|_| self.uses_generated_rows).unwrap_or(&trial.real);
        Svm::fit(examples, &space, self.strategy, self.gammas[path] / space.width() as f64, costs, work)
    }
}

impl Family for SvmFamily<'_> {
    type Model = Svm;

    fn paths(&self) -> usize {
        self.gammas.len()
    }

    fn held_out_scores(&self, trial: &Trial, path: usize, work: &Work) -> Result<Vec<Matrix>> {
        let fitted = self.fit_costs(trial, path, self.costs, work)?;
        Ok(fitted.iter().map(|svm| svm.scores(&trial.held_out.inputs)).collect())
    }

    fn fit(&self, trial: &Trial, path: usize, step: usize, work: &Work) -> Result<Svm> {
        Ok(self.fit_costs(trial, path, &self.costs[..=step], work)?.swap_remove(step))
    }

    fn describe(&self, path: usize, step: usize) -> String {
        format!("C {}, gamma {} / dimensions", self.costs[step], self.gammas[path])
    }
}
