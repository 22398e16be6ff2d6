//! A fitted classifier: one or more calibrated models, and what their classes look like.

use rayon::prelude::*;
use subcool_core::{Error, Result, Work};
use subcool_numerics::Matrix;

use crate::adaboost::AdaBoost;
use crate::calibration::{LEAST_PROBABILITY, softmax, winners};
use crate::directions::Directions;
use crate::examples::Inputs;
use crate::likeness::{Likeness, Nearest, Signs};
use crate::pooling::{Moment, pool};
use crate::shapes::Shapes;
use crate::svm::Svm;
use crate::tuning::Steps;
use crate::xgboost::Xgboost;

/// Rows that one thread diagnoses at a time.
const BLOCK: usize = 4096;
/// A fault is hidden if the sensors that are left put it within this many deviations of health, and less than half as
/// far as all of them did. It would otherwise be given to half of the healthy rows.
const VISIBLE: f64 = 2.0;
/// A log likelihood that no row can make up for.
const NEVER: f64 = -1e9;

#[derive(Clone, Debug)]
pub(crate) struct Classifier {
    pub members: Vec<Member>,
    /// Calibrates the members' mean, which is less sure than it should be. A single member needs none.
    pub sharpness: f64,
    pub healthy: Option<usize>,
    pub likeness: Likeness,
    pub shapes: Option<Shapes>,
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub model: Model,
    pub sharpness: f64,
}

#[derive(Clone, Debug)]
pub(crate) enum Model {
    Svm(Svm),
    Directions(Directions),
    Xgboost(Xgboost),
    AdaBoost(AdaBoost),
}

#[derive(Debug)]
pub(crate) struct Diagnoses {
    pub probabilities: Matrix,
    /// For each row, its class unless it is unlike that, and the sensors that speak for that.
    pub verdicts: Vec<(Option<usize>, Signs)>,
}

impl Classifier {
    /// All inputs must be finite. With `moments`, rows are weighed with their neighbours in time.
    ///
    /// Only rows of the `same_machine` as in the training are held to the shapes of their classes.
    pub(crate) fn diagnose(
        &self,
        inputs: &Inputs,
        moments: &[Moment],
        same_machine: bool,
        work: &Work,
    ) -> Result<Diagnoses> {
        let rows: Vec<usize> = (0..inputs.rows()).collect();
        let steps = Steps::new("diagnosing", rows.len().div_ceil(BLOCK), work);
        let blocks = rows.par_chunks(BLOCK).map(|rows| steps.count(self.probabilities(&inputs.take(rows))));
        let mut probabilities = Matrix::zeros(0, self.likeness.shifts.rows());
        blocks.collect::<Result<Vec<_>>>()?.iter().for_each(|block| probabilities.push_rows(block.values()));
        pool(&mut probabilities, moments);
        let (named, shapes) = (winners(&probabilities), self.shapes.as_ref().filter(|_| same_machine));
        let blocks = rows.par_chunks(BLOCK).zip(named.par_chunks(BLOCK));
        let verdicts = blocks.flat_map_iter(|(rows, named)| self.verdicts(&inputs.take(rows), named, shapes)).collect();
        Ok(Diagnoses { probabilities, verdicts })
    }

    /// The classifier for a machine that lacks these columns of the likeness's source, and the faults that it then cannot
    /// see. The members need every input, so the shapes of the classes stand in for them.
    pub(crate) fn without(&self, columns: &[usize]) -> Result<(Self, Vec<usize>)> {
        let Some(Shapes { densities: whole, sharpness, .. }) = &self.shapes else {
            return Err(Error::precondition(
                "to do without some, a model must be trained by this version, with healthy rows and at most 128 sensors",
            ));
        };
        let mut densities = whole.without(columns)?;
        let is_hidden = |&class: &usize| densities.reach(class) < VISIBLE.min(whole.reach(class) / 2.0);
        let hidden: Vec<usize> = (0..whole.classes.len()).filter(is_hidden).collect();
        if hidden.len() + 1 == whole.classes.len() || columns.len() == whole.space.source_width() {
            return Err(Error::precondition("the other sensors show none of its faults"));
        }
        hidden.iter().for_each(|&class| densities.classes[class].log_determinant = NEVER);
        let members = vec![Member { model: Model::Directions(densities), sharpness: *sharpness }];
        let likeness = self.likeness.without(columns)?;
        Ok((Self { members, sharpness: 1.0, healthy: self.healthy, likeness, shapes: None }, hidden))
    }

    fn verdicts(&self, inputs: &Inputs, named: &[usize], shapes: Option<&Shapes>) -> Vec<(Option<usize>, Signs)> {
        let are_strange = shapes.map_or_else(|| vec![false; named.len()], |shapes| shapes.are_strange(inputs, named));
        let verdict = |(row, nearest): (usize, Nearest)| match named[row] {
            _ if are_strange[row] || nearest.distance > self.likeness.limit => {
                (None, self.likeness.unexplained(nearest, inputs, row))
            }
            class if Some(class) == self.healthy => (Some(class), Signs::default()),
            class => (Some(class), self.likeness.signs_of(class, inputs, row)),
        };
        self.likeness.nearest(inputs).into_iter().enumerate().map(verdict).collect()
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
            Self::Directions(directions) => directions.scores(inputs),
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
