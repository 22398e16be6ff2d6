//! A fitted classifier: one or more calibrated models, and what their classes look like.

use subcool_core::Result;
use subcool_numerics::Matrix;

use crate::adaboost::AdaBoost;
use crate::calibration::{LEAST_PROBABILITY, softmax, winner};
use crate::examples::Inputs;
use crate::likeness::{Likeness, Signs};
use crate::rays::Rays;
use crate::svm::Svm;
use crate::xgboost::Xgboost;

#[derive(Clone, Debug)]
pub(crate) struct Classifier {
    pub members: Vec<Member>,
    /// Calibrates the members' mean, which is less sure than it should be. A single member needs none.
    pub sharpness: f64,
    pub healthy: Option<usize>,
    pub likeness: Likeness,
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub model: Model,
    pub sharpness: f64,
}

#[derive(Clone, Debug)]
pub(crate) enum Model {
    Svm(Svm),
    Rays(Rays),
    Xgboost(Xgboost),
    AdaBoost(AdaBoost),
}

#[derive(Debug)]
pub(crate) struct Diagnoses {
    pub probabilities: Matrix,
    /// For each row, its class unless it is unlike them all, and the sensors that speak for that.
    pub verdicts: Vec<(Option<usize>, Signs)>,
}

impl Classifier {
    /// All inputs must be finite.
    pub(crate) fn diagnose(&self, inputs: &Inputs) -> Result<Diagnoses> {
        let probabilities = self.probabilities(inputs)?;
        let verdict = |(row, nearest): (usize, crate::likeness::Nearest)| match winner(probabilities.row(row)) {
            _ if nearest.distance > self.likeness.limit => (None, self.likeness.unexplained(nearest, inputs, row)),
            class if Some(class) == self.healthy => (Some(class), Signs::default()),
            class => (Some(class), self.likeness.signs_of(class, inputs, row)),
        };
        let verdicts = self.likeness.nearest(inputs).into_iter().enumerate().map(verdict).collect();
        Ok(Diagnoses { probabilities, verdicts })
    }

    fn probabilities(&self, inputs: &Inputs) -> Result<Matrix> {
        let opinion = |member: &Member| Ok(softmax(&member.model.scores(inputs)?, member.sharpness));
        let mut opinions: Vec<Matrix> = self.members.iter().map(opinion).collect::<Result<_>>()?;
        Ok(match opinions.len() {
            1 => opinions.remove(0),
            _ => softmax(&blend_scores(&opinions), self.sharpness),
        })
    }
}

impl Model {
    fn scores(&self, inputs: &Inputs) -> Result<Matrix> {
        Ok(match self {
            Self::Svm(svm) => svm.scores(inputs),
            Self::Rays(rays) => rays.scores(inputs),
            Self::Xgboost(trees) => trees.scores(inputs)?,
            Self::AdaBoost(trees) => trees.scores(inputs),
        })
    }
}

/// The log of the mean of several members' probabilities.
pub(crate) fn blend_scores(opinions: &[Matrix]) -> Matrix {
    Matrix::from_fn(opinions[0].rows(), opinions[0].columns(), |row, class| {
        let mean = opinions.iter().map(|opinion| opinion[(row, class)]).sum::<f64>() / opinions.len() as f64;
        (mean + LEAST_PROBABILITY * LEAST_PROBABILITY).ln()
    })
}
