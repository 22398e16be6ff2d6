//! Faults as directions from health.
//!
//! A fault moves the residuals in a direction of its own, which turns a little with the operating conditions, by a
//! length that is its severity: `r = s · direction(drivers) + noise`. The noise is Student-t, and a row's likelihood is
//! averaged over the severities. So the model knows milder and worse cases than those that were labelled.

use subcool_core::{Result, Work};
use subcool_numerics::{Matrix, Standardiser, class_means, dot, product, solve_positive_definite};

use crate::examples::{Examples, Inputs, Source, Trial};
use crate::space::{Space, balanced_covariance, identity, ignoring, whiten};
use crate::tuning::Family;

/// The least variance of any direction, where each residual has a variance of 1.
const FLOOR: f64 = 1e-3;
/// Readings vary mostly with the weather, so a fault lies in narrower directions of them than of residuals.
const LINEAR_FLOOR: f64 = 1e-4;
/// Degrees of freedom of the noise: few, since sensors glitch far more often than a Gaussian allows.
const FREEDOM: f64 = 5.0;
/// The degrees of freedom that make a linear discriminant of the same formula.
const NEARLY_GAUSSIAN: f64 = 100.0;
/// Severities, as multiples of the labelled mean. Milder ones are left to the healthy class.
const SEVERITIES: (f64, f64, usize) = (0.3, 3.0, 20);
/// Rounds of fitting the directions and the rows' severities in turn, after which neither moves much.
const ROUNDS: usize = 5;
/// The ridge penalty, for each row, on a direction's turning. It keeps a fault seen at few conditions from turning.
const TURN_PENALTY: f64 = 0.1;
/// Where a fault is too faint to tell a row's severity, it is taken as 1 with this precision.
const SEVERITY_PRECISION: f64 = 4.0;
/// The most that a class's own covariance counts against the pooled one, which knows how runs differ from each other.
const OWN_SHARE: f64 = 0.5;

#[derive(Clone, Debug)]
pub(crate) struct Directions {
    pub space: Space,
    pub freedom: f64,
    pub severities: Vec<f64>,
    pub classes: Vec<Density>,
    /// How many of the space's columns the densities ignore.
    pub ignored: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Density {
    /// A constant row, then a row for each driver. Zeros for the healthy class.
    pub direction: Matrix,
    pub whitener: Matrix,
    pub log_determinant: f64,
}

impl Directions {
    pub(crate) fn fit(examples: &Examples, healthy: usize) -> Result<Self> {
        Self::fit_sharing(examples, healthy, OWN_SHARE)
    }

    /// `own_share` is the most that a class's own covariance counts against the pooled one.
    pub(crate) fn fit_sharing(examples: &Examples, healthy: usize, own_share: f64) -> Result<Self> {
        let (inputs, rows_by_class) = (&examples.inputs, examples.rows_by_class());
        let source = inputs.or_readings(Source::Residuals);
        let space = Space::whitened(examples, source, Some(healthy), FLOOR)?.with_drivers(examples, 1.0);
        let (points, conditions) = (space.source_points(inputs), conditions(&space, inputs));
        let width = points.columns();
        // What the floor is in the first whitening's coordinates, so that the later ones keep it.
        let scale = Standardiser::fit(&inputs[source]).scale;
        let floor_root =
            Matrix::from_fn(width, width, |row, column| FLOOR.sqrt() * scale[row] * space.linear.basis[(row, column)]);
        let floor = product(floor_root.view().t(), floor_root.view());

        let mut directions = vec![Matrix::zeros(conditions.columns(), width); examples.class_count];
        let mut severities: Vec<Vec<f64>> = rows_by_class.iter().map(|rows| vec![1.0; rows.len()]).collect();
        let (mut offsets, mut metric) = (points.clone(), identity(width));
        for _ in 0..ROUNDS {
            for (class, rows) in rows_by_class.iter().enumerate().filter(|(class, _)| *class != healthy) {
                let (points, conditions) = (points.take_rows(rows), conditions.take_rows(rows));
                directions[class] = fit_direction(&points, &conditions, &severities[class])?;
                let along = product(conditions.view(), directions[class].view());
                severities[class] = fit_severities(&points, &along, &metric);
                for (index, (&row, severity)) in rows.iter().zip(&severities[class]).enumerate() {
                    let cells = offsets.row_mut(row).iter_mut().zip(points.row(index).iter().zip(along.row(index)));
                    cells.for_each(|(offset, (point, along))| *offset = point - severity * along);
                }
            }
            let noise = balanced_covariance(&offsets, &examples.classes);
            metric =
                whiten(&Matrix::from_fn(width, width, |row, column| noise[(row, column)] + floor[(row, column)]))?.0;
        }

        let offsets = product(offsets.view(), metric.view());
        let pooled = balanced_covariance(&offsets, &examples.classes);
        let density = |(rows, direction): (&Vec<usize>, &Matrix)| {
            let own = balanced_covariance(&offsets.take_rows(rows), &vec![0; rows.len()]);
            let share = own_share * rows.len() as f64 / (rows.len() + 2 * width) as f64;
            let blended = |row, column| f64::from(row == column) + share * (own[(row, column)] - pooled[(row, column)]);
            let (whitener, log_determinant) = whiten(&Matrix::from_fn(width, width, blended))?;
            Ok(Density { direction: product(direction.view(), metric.view()), whitener, log_determinant })
        };
        let classes = rows_by_class.iter().zip(&directions).map(density).collect::<Result<_>>()?;
        let (mildest, worst, count) = SEVERITIES;
        let severities = (0..count).map(|step| mildest * (worst / mildest).powf(step as f64 / (count - 1) as f64));
        Ok(Self { space: space.then(&metric), freedom: FREEDOM, severities: severities.collect(), classes, ignored: 0 })
    }

    /// Linear discriminant analysis of the readings, as the case of one severity and one Gaussian noise.
    pub(crate) fn fit_linear(examples: &Examples) -> Result<Self> {
        let space = Space::whitened(examples, Source::Readings, None, LINEAR_FLOOR)?;
        let (means, width) = (class_means(&space.source_points(&examples.inputs), &examples.classes), space.width());
        let density = |mean: &[f64]| Density {
            direction: Matrix::new(1, width, mean.to_vec()),
            whitener: identity(width),
            log_determinant: 0.0,
        };
        Ok(Self {
            space,
            freedom: NEARLY_GAUSSIAN,
            severities: vec![1.0],
            classes: means.iter_rows().map(density).collect(),
            ignored: 0,
        })
    }

    /// Each class's log likelihood, up to a constant.
    pub(crate) fn scores(&self, inputs: &Inputs) -> Matrix {
        let exponent = -(self.freedom + (self.space.source_width() - self.ignored) as f64) / 2.0;
        self.by_row_and_class(inputs, |class, line| {
            let bases = self.severities.iter().map(|&severity| self.freedom + line.squared_offset(severity));
            let nearest = bases.clone().fold(f64::INFINITY, f64::min);
            // A whole power of the square root is several times as fast as a fractional power.
            let density: f64 = bases.map(|base| (base / nearest).sqrt().powi((2.0 * exponent) as i32)).sum();
            class.log_determinant + exponent * nearest.ln() + density.ln()
        })
    }

    /// How far each row is from each class at the severity that suits it best, in that class's deviations.
    pub(crate) fn distances(&self, inputs: &Inputs) -> Matrix {
        let (mildest, worst, _) = SEVERITIES;
        self.by_row_and_class(inputs, |_, line| {
            let severity = (line.overlap / line.reach.max(f64::EPSILON)).max(mildest);
            // A worse fault scatters more.
            let widening = if line.reach > 0.0 { severity.clamp(1.0, worst) } else { 1.0 };
            (line.squared_offset(severity) / widening).sqrt()
        })
    }

    /// How many deviations lie between health and a class, at its usual severity and conditions.
    pub(crate) fn reach(&self, class: usize) -> f64 {
        let Density { direction, whitener, .. } = &self.classes[class];
        let along = product(direction.view_rows(0..1), whitener.view());
        dot(along.row(0), along.row(0)).sqrt()
    }

    /// The marginal densities of the other columns, on which the values of these have no effect.
    pub(crate) fn without(&self, columns: &[usize]) -> Result<Self> {
        let lost = self.space.linear.basis.take_rows(columns);
        let marginal = |class: &Density| {
            let (projection, log_volume) = ignoring(&product(lost.view(), class.whitener.view()))?;
            Ok(Density {
                direction: class.direction.clone(),
                whitener: product(class.whitener.view(), projection.view()),
                log_determinant: class.log_determinant + log_volume,
            })
        };
        let classes = self.classes.iter().map(marginal).collect::<Result<_>>()?;
        Ok(Self { classes, ignored: columns.len(), ..self.clone() })
    }

    fn by_row_and_class(&self, inputs: &Inputs, measure: impl Fn(&Density, Line) -> f64) -> Matrix {
        let (points, conditions) = (self.space.source_points(inputs), conditions(&self.space, inputs));
        let mut measures = Matrix::zeros(points.rows(), self.classes.len());
        for (number, class) in self.classes.iter().enumerate() {
            let points = product(points.view(), class.whitener.view());
            let along = product(conditions.view(), product(class.direction.view(), class.whitener.view()).view());
            for (row, (point, along)) in points.iter_rows().zip(along.iter_rows()).enumerate() {
                let line = Line { length: dot(point, point), overlap: dot(point, along), reach: dot(along, along) };
                measures[(row, number)] = measure(class, line);
            }
        }
        measures
    }
}

/// A point and a direction from health, by their inner products.
#[derive(Clone, Copy)]
pub(crate) struct Line {
    /// The point with itself.
    pub length: f64,
    /// The point with the direction.
    pub overlap: f64,
    /// The direction with itself.
    pub reach: f64,
}

impl Line {
    /// The squared distance from the point to this multiple of the direction.
    pub(crate) fn squared_offset(self, severity: f64) -> f64 {
        (self.length + severity * (severity * self.reach - 2.0 * self.overlap)).max(0.0)
    }
}

/// A column of ones, then the drivers.
fn conditions(space: &Space, inputs: &Inputs) -> Matrix {
    let drivers = space.driver_points(inputs);
    Matrix::from_fn(
        drivers.rows(),
        1 + drivers.columns(),
        |row, column| if column == 0 { 1.0 } else { drivers[(row, column - 1)] },
    )
}

fn fit_direction(points: &Matrix, conditions: &Matrix, severities: &[f64]) -> Result<Matrix> {
    let terms =
        Matrix::from_fn(points.rows(), conditions.columns(), |row, column| severities[row] * conditions[(row, column)]);
    let mut gram = product(terms.view().t(), terms.view());
    (1..gram.rows()).for_each(|driver| gram[(driver, driver)] += TURN_PENALTY * points.rows() as f64);
    solve_positive_definite(&gram, &product(terms.view().t(), points.view()))
}

/// How far along its direction each point is, scaled to a mean of 1.
fn fit_severities(points: &Matrix, along: &Matrix, metric: &Matrix) -> Vec<f64> {
    let (points, along) = (product(points.view(), metric.view()), product(along.view(), metric.view()));
    let project = |(point, along)| (dot(point, along) + SEVERITY_PRECISION) / (dot(along, along) + SEVERITY_PRECISION);
    let severities: Vec<f64> = points.iter_rows().zip(along.iter_rows()).map(project).map(|s| s.max(1e-6)).collect();
    let mean = severities.iter().sum::<f64>() / severities.len() as f64;
    severities.iter().map(|severity| severity / mean).collect()
}

/// These models have nothing to tune; their folds serve to calibrate and compare them.
pub(crate) enum DirectionFamily {
    FromHealth(usize),
    Linear,
}

impl Family for DirectionFamily {
    type Model = Directions;

    fn paths(&self) -> usize {
        1
    }

    fn held_out_scores(&self, trial: &Trial, path: usize, work: &Work) -> Result<Vec<Matrix>> {
        Ok(vec![self.fit(trial, path, 0, work)?.scores(&trial.held_out.inputs)])
    }

    fn fit(&self, trial: &Trial, _path: usize, _step: usize, _work: &Work) -> Result<Directions> {
        match *self {
            Self::FromHealth(healthy) => Directions::fit(&trial.real, healthy),
            Self::Linear => Directions::fit_linear(&trial.real),
        }
    }

    fn describe(&self, _path: usize, _step: usize) -> String {
        match self {
            Self::FromHealth(_) => format!("severities {} to {} times the mean", SEVERITIES.0, SEVERITIES.1),
            Self::Linear => "one covariance for all classes".to_owned(),
        }
    }
}
