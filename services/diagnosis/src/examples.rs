//! The rows that classifiers learn from and are applied to.

use std::ops::Index;

use subcool_numerics::Matrix;

/// A kind of input column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Readings,
    /// Departures from a healthy model.
    Residuals,
    /// The operating conditions.
    Drivers,
    /// Coordinates on an embedding.
    Map,
}

impl Source {
    pub(crate) const ALL: [Self; 4] = [Self::Readings, Self::Residuals, Self::Drivers, Self::Map];
}

/// One matrix for each [`Source`], with the same rows. A source that is absent has no columns.
#[derive(Clone, Debug)]
pub(crate) struct Inputs(pub [Matrix; 4]);

impl Inputs {
    pub(crate) fn of_readings(readings: Matrix) -> Self {
        let none = Matrix::zeros(readings.rows(), 0);
        Self([readings, none.clone(), none.clone(), none])
    }

    pub(crate) fn rows(&self) -> usize {
        self.0[0].rows()
    }

    /// `wanted` if it is there, and otherwise the readings.
    pub(crate) fn or_readings(&self, wanted: Source) -> Source {
        if self[wanted].columns() > 0 { wanted } else { Source::Readings }
    }

    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        Self(self.0.each_ref().map(|matrix| matrix.take_rows(rows)))
    }
}

impl Index<Source> for Inputs {
    type Output = Matrix;

    fn index(&self, source: Source) -> &Matrix {
        &self.0[source as usize]
    }
}

/// Rows whose classes are known.
#[derive(Clone, Debug)]
pub(crate) struct Examples {
    pub inputs: Inputs,
    pub classes: Vec<usize>,
    pub class_count: usize,
}

impl Examples {
    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        let classes = rows.iter().map(|&row| self.classes[row]).collect();
        Self { inputs: self.inputs.take(rows), classes, class_count: self.class_count }
    }

    /// With these readings as its only inputs.
    pub(crate) fn of_sensors(&self, sensors: &[usize]) -> Self {
        let inputs = Inputs::of_readings(self.inputs[Source::Readings].take_columns(sensors));
        Self { inputs, classes: self.classes.clone(), class_count: self.class_count }
    }

    pub(crate) fn rows_by_class(&self) -> Vec<Vec<usize>> {
        let mut rows = vec![Vec::new(); self.class_count];
        self.classes.iter().enumerate().for_each(|(row, &class)| rows[class].push(row));
        rows
    }

    pub(crate) fn balanced_weights(&self) -> Vec<f64> {
        balanced_weights(&self.classes)
    }
}

/// One split of the rows.
#[derive(Clone, Debug)]
pub(crate) struct Trial {
    pub real: Examples,
    /// The real rows and the generated ones, if there are any. Those may lack sources that the real rows have.
    pub augmented: Option<Examples>,
    pub held_out: Examples,
}

/// The folds that tune a model, and the rows of its final fit.
#[derive(Clone, Debug)]
pub(crate) struct Trials {
    pub folds: Vec<Trial>,
    pub last: Trial,
    pub healthy: Option<usize>,
    pub has_several_machines: bool,
}

/// The classes of the held-out rows, fold after fold.
pub(crate) fn held_out_classes(folds: &[Trial]) -> Vec<usize> {
    folds.iter().flat_map(|fold| fold.held_out.classes.iter().copied()).collect()
}

pub(crate) fn class_sizes(classes: &[usize]) -> Vec<usize> {
    let mut sizes = vec![0; classes.iter().max().map_or(0, |highest| highest + 1)];
    classes.iter().for_each(|&class| sizes[class] += 1);
    sizes
}

/// A weight for each row, 1 on average, that gives every class the same total.
pub(crate) fn balanced_weights(classes: &[usize]) -> Vec<f64> {
    let sizes = class_sizes(classes);
    let even_share = classes.len() as f64 / sizes.iter().filter(|&&size| size > 0).count() as f64;
    classes.iter().map(|&class| even_share / sizes[class] as f64).collect()
}

/// With every class counting equally, since healthy rows are the most plentiful and scatter least.
pub(crate) fn balanced_quantile(values: &[f64], classes: &[usize], share: f64) -> f64 {
    let mut weighted: Vec<(f64, f64)> = values.iter().copied().zip(balanced_weights(classes)).collect();
    weighted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut weight_left = share * classes.len() as f64;
    let reaches_share = |(_, weight): &(f64, f64)| {
        weight_left -= weight;
        weight_left <= 0.0
    };
    weighted.into_iter().find(reaches_share).map_or(f64::INFINITY, |(value, _)| value)
}
