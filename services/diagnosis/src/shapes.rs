//! The fine test of a diagnosis: is the row like the class that it would be given?
//!
//! A classifier only picks the best of its classes, so a fault that was never labelled gets a wrong name, or is called
//! healthy. Each class has a scatter of its own about its direction from health, and a row outside it is `unknown`.

use rayon::prelude::*;
use subcool_core::Result;
use subcool_numerics::Matrix;

use crate::calibration::Calibrated;
use crate::directions::Directions;
use crate::examples::{Inputs, Source, Trial, Trials, balanced_quantile, class_sizes, held_out_classes};

/// Faults that resemble each other differ most in how they scatter, so a class's own covariance counts nearly alone.
const OWN_SHARE: f64 = 0.9;
/// A limit starts from the distance that this share of a class's held-out rows stay within. Farther ones are glitches,
/// which would let every strange fault pass.
const USUAL: f64 = 0.9;
/// That distance is widened by this share for a fault, whose other severities look a little different...
const MARGIN: f64 = 0.2;
/// ...by this for each pair of sensors, since each is one more relation that a glitch can break...
const MARGIN_PER_PAIR: f64 = 0.001;
/// ...and by this times the sensors for each row of the class, since few rows show its scatter poorly.
const MARGIN_FOR_FEW_ROWS: f64 = 2.0;
/// In deviations. Of Gaussian rows, about one in 10,000 lies this far past the usual distance, in any dimension.
const LEAST_MARGIN: f64 = 2.0;
/// Whatever the tails, this share of all held-out rows keeps its name.
const ALWAYS_KNOWN: f64 = 0.98;
/// Beyond the trained conditions by more than this share of their range, the healthy model errs by more than a class
/// scatters, so the test is not made.
const CONDITIONS_MARGIN: f64 = 0.1;
/// Each class stores a square matrix of this size.
const MAX_SENSORS: usize = 128;

#[derive(Clone, Debug)]
pub(crate) struct Shapes {
    pub densities: Directions,
    /// Calibrates the densities as a classifier of their own.
    pub sharpness: f64,
    /// For each class, the distance beyond which a row is not of it.
    pub limits: Vec<f64>,
}

impl Shapes {
    /// Also tells which held-out rows of the folds are unlike the class that they were `named`.
    ///
    /// `None` without a healthy class, or with too many sensors.
    pub(crate) fn fit(trials: &Trials, named: &[usize]) -> Result<Option<(Self, Vec<bool>)>> {
        let all = &trials.last.real;
        let sensors = all.inputs[all.inputs.or_readings(Source::Residuals)].columns();
        let Some(healthy) = trials.healthy.filter(|_| sensors <= MAX_SENSORS) else { return Ok(None) };
        let fit = |trial: &Trial| Directions::fit_sharing(&trial.real, healthy, OWN_SHARE);
        let by_fold: Vec<Directions> = trials.folds.par_iter().map(fit).collect::<Result<_>>()?;

        let (mut scores, mut distances) = (Matrix::zeros(0, all.class_count), Matrix::zeros(0, all.class_count));
        let mut are_tested = Vec::new();
        for (densities, Trial { held_out, .. }) in by_fold.iter().zip(&trials.folds) {
            scores.push_rows(densities.scores(&held_out.inputs).values());
            distances.push_rows(densities.distances(&held_out.inputs).values());
            are_tested.extend((0..held_out.classes.len()).map(|row| is_tested(densities, &held_out.inputs, row)));
        }
        let classes = held_out_classes(&trials.folds);
        let own: Vec<f64> = classes.iter().enumerate().map(|(row, &class)| distances[(row, class)]).collect();
        let least = balanced_quantile(&own, &classes, ALWAYS_KNOWN);
        let limit = |(class, &rows): (usize, &usize)| {
            let (own, same): (Vec<f64>, Vec<usize>) = own.iter().zip(&classes).filter(|it| *it.1 == class).unzip();
            let usual = balanced_quantile(&own, &same, USUAL);
            let margin = if class == healthy { 0.0 } else { MARGIN }
                + MARGIN_PER_PAIR * (sensors * (sensors - 1) / 2) as f64
                + MARGIN_FOR_FEW_ROWS * sensors as f64 / rows as f64;
            // What one machine shows of a class says little of the next.
            if trials.has_several_machines {
                f64::INFINITY
            } else {
                least.max(usual + LEAST_MARGIN.max(margin * usual))
            }
        };
        let limits: Vec<f64> = class_sizes(&all.classes).iter().enumerate().map(limit).collect();
        let is_strange = |(row, &class): (usize, &usize)| are_tested[row] && distances[(row, class)] > limits[class];
        let are_strange = named.iter().enumerate().map(is_strange).collect();
        let sharpness = Calibrated::fit(&scores, &classes).sharpness;
        Ok(Some((Self { densities: fit(&trials.last)?, sharpness, limits }, are_strange)))
    }

    /// For each row, whether it is unlike the class that it was `named`.
    pub(crate) fn are_strange(&self, inputs: &Inputs, named: &[usize]) -> Vec<bool> {
        let distances = self.densities.distances(inputs);
        let is_strange = |(row, &class): (usize, &usize)| {
            distances[(row, class)] > self.limits[class] && is_tested(&self.densities, inputs, row)
        };
        named.iter().enumerate().map(is_strange).collect()
    }
}

fn is_tested(densities: &Directions, inputs: &Inputs, row: usize) -> bool {
    densities.space.has_seen(inputs[Source::Drivers].row(row), CONDITIONS_MARGIN)
}
