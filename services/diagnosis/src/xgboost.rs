//! Gradient-boosted trees. This is the only module that knows the library that grows them.

use std::ops::ControlFlow;

use hessboost::objective::Multiclass;
use hessboost::prelude::{
    BoostedModel, DMatrix, ImportanceType, ModelFormat, Objective, Trainer, TrainingParams, TreeMethod,
};
use subcool_core::{Error, Result, Work};
use subcool_numerics::Matrix;

use crate::examples::{Examples, Inputs, Source, Trial};
use crate::tuning::Family;

/// Up to XGBoost's own defaults, which are the last of each list. Smaller models overfit few runs less.
const DEPTHS: [usize; 3] = [2, 4, 6];
const LEARNING_RATES: [f64; 2] = [0.1, 0.3];
const ROUNDS: [usize; 3] = [25, 50, 100];
/// A quarter of XGBoost's default, which on a few thousand rows spends most of its time on nearly empty bins.
const BINS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Boosting {
    pub depth: usize,
    pub rounds: usize,
    pub learning_rate: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Xgboost(Box<BoostedModel>);

impl Xgboost {
    /// Classes are weighted to count equally.
    pub(crate) fn fit(examples: &Examples, boosting: Boosting, work: &Work) -> Result<Self> {
        let readings = single_precision(&examples.inputs);
        let labels: Vec<f32> = examples.classes.iter().map(|&class| class as f32).collect();
        let weights: Vec<f32> = examples.balanced_weights().iter().map(|&weight| weight as f32).collect();
        let grow = || {
            let (rows, columns) = (readings.rows(), readings.columns());
            let data = DMatrix::from_dense_vec(readings.into_values(), rows, columns)?;
            let data = data.with_labels(&labels)?.with_weights(&weights)?;
            let parameters = TrainingParams::builder()
                .objective(Objective::Softprob(Multiclass::new(examples.class_count)?))
                .tree_method(TreeMethod::Hist)
                .max_bin(BINS)
                .max_depth(boosting.depth)
                .eta(boosting.learning_rate)
                .build()?;
            let go_on = || if work.check().is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
            Trainer::new(&parameters, &data, boosting.rounds).on_round(|_| go_on()).train()
        };
        let model = grow().map_err(Error::internal)?.model;
        work.check().map(|()| Self(Box::new(model)))
    }

    /// The margins. One row at a time, since the library's batches use the threads that trainings hold.
    pub(crate) fn scores(&self, inputs: &Inputs) -> Result<Matrix> {
        let mut margins = Matrix::zeros(inputs.rows(), self.class_count());
        for (margins, row) in margins.iter_rows_mut().zip(single_precision(inputs).iter_rows()) {
            self.0.predict_margin_row_into(row, .., margins).map_err(Error::internal)?;
        }
        Ok(margins.map(f64::from))
    }

    /// The margins after some rounds, during a training.
    pub(crate) fn scores_after(&self, rounds: usize, inputs: &Inputs) -> Result<Matrix> {
        let margins =
            self.0.predict_margin_rows(single_precision(inputs).values(), ..rounds).map_err(Error::internal)?;
        Ok(Matrix::new(inputs.rows(), self.class_count(), margins.into_vec()).map(f64::from))
    }

    /// How much each sensor's splits cut the loss, in all.
    pub(crate) fn importances(&self) -> Vec<f64> {
        let gains = self.0.feature_importance(ImportanceType::TotalGain);
        (0..self.sensor_count()).map(|sensor| gains.get(&sensor).copied().unwrap_or(0.0)).collect()
    }

    pub(crate) fn class_count(&self) -> usize {
        self.0.n_outputs()
    }

    pub(crate) fn sensor_count(&self) -> usize {
        self.0.n_features()
    }

    pub(crate) fn to_json(&self) -> Result<Vec<u8>> {
        self.0.encode(ModelFormat::XgboostJson).map_err(Error::internal)
    }

    pub(crate) fn from_json(json: &[u8]) -> Result<Self> {
        BoostedModel::decode(json, ModelFormat::XgboostJson).map(Box::new).map(Self).map_err(Error::damaged)
    }
}

fn single_precision(inputs: &Inputs) -> Matrix<f32> {
    inputs[Source::Readings].map(|value| (value as f32).clamp(f32::MIN, f32::MAX))
}

/// The trees of one grid search. Each path is a depth and a learning rate, and its steps are numbers of rounds.
pub(crate) struct XgboostFamily {
    shapes: Vec<(usize, f64)>,
    rounds: Vec<usize>,
}

impl XgboostFamily {
    pub(crate) fn grid() -> Self {
        let shapes = DEPTHS.iter().flat_map(|&depth| LEARNING_RATES.map(|rate| (depth, rate))).collect();
        Self { shapes, rounds: ROUNDS.to_vec() }
    }

    pub(crate) fn only(boosting: Boosting) -> Self {
        Self { shapes: vec![(boosting.depth, boosting.learning_rate)], rounds: vec![boosting.rounds] }
    }

    pub(crate) fn boosting(&self, path: usize, step: usize) -> Boosting {
        let (depth, learning_rate) = self.shapes[path];
        Boosting { depth, rounds: self.rounds[step], learning_rate }
    }
}

impl Family for XgboostFamily {
    type Model = Xgboost;

    fn paths(&self) -> usize {
        self.shapes.len()
    }

    fn held_out_scores(&self, trial: &Trial, path: usize, work: &Work) -> Result<Vec<Matrix>> {
        let longest = self.fit(trial, path, self.rounds.len() - 1, work)?;
        self.rounds.iter().map(|&rounds| longest.scores_after(rounds, &trial.held_out.inputs)).collect()
    }

    fn fit(&self, trial: &Trial, path: usize, step: usize, work: &Work) -> Result<Xgboost> {
        Xgboost::fit(&trial.real, self.boosting(path, step), work)
    }

    fn describe(&self, path: usize, step: usize) -> String {
        let Boosting { depth, rounds, learning_rate } = self.boosting(path, step);
        format!("max_depth {depth}, n_estimators {rounds}, learning_rate {learning_rate}")
    }
}
