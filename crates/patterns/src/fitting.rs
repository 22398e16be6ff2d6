//! Fits the severities of one or two patterns, together with disturbances that no sensor shows.

use crate::matching::Term;

/// The severities and the disturbances that one fit may hold.
pub(crate) const MAX_UNKNOWNS: usize = 6;
const MAX_STEPS: usize = 6;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fit {
    /// The squared distances of the residuals from their ranges, and of the disturbances from 0.
    pub misfit: f64,
    /// Each pattern's severity, and then each disturbance in its standard deviations.
    pub sizes: [f64; MAX_UNKNOWNS],
}

/// The misfit is convex and piecewise quadratic, so Newton's method from the `first` severities ends in a few steps.
pub(crate) fn fit(residuals: &[f64], patterns: &[&[Term]], disturbances: &[Vec<f64>], first: &[f64]) -> Fit {
    let (faults, count) = (patterns.len(), patterns.len() + disturbances.len());
    let mut sizes = [0.0; MAX_UNKNOWNS];
    sizes[..faults].copy_from_slice(first);
    let mut best = Fit { misfit: f64::INFINITY, sizes };
    for _ in 0..MAX_STEPS {
        let mut equations = [[0.0; MAX_UNKNOWNS + 1]; MAX_UNKNOWNS];
        let mut misfit: f64 = sizes[faults..].iter().map(|size| size * size).sum();
        for (place, &residual) in residuals.iter().enumerate() {
            let left =
                residual - disturbances.iter().zip(&sizes[faults..]).map(|(it, size)| size * it[place]).sum::<f64>();
            let reach = |edge: fn(&Term) -> f64| {
                patterns.iter().zip(sizes).map(|(it, size)| size * edge(&it[place])).sum::<f64>()
            };
            let (below, above) = (reach(|it| it.least) - left, left - reach(|it| it.most));
            if below < 0.0 && above < 0.0 {
                continue;
            }
            misfit += below.max(above).powi(2);
            let mut slopes = [0.0; MAX_UNKNOWNS + 1];
            slopes
                .iter_mut()
                .zip(patterns)
                .for_each(|(slope, it)| *slope = if above > below { it[place].most } else { it[place].least });
            slopes[faults..].iter_mut().zip(disturbances).for_each(|(slope, it)| *slope = it[place]);
            slopes[MAX_UNKNOWNS] = residual;
            for (equation, own) in equations[..count].iter_mut().zip(slopes) {
                equation.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += own * slope);
            }
        }
        if misfit > best.misfit - 0.05 {
            break;
        }
        best = Fit { misfit, sizes };
        for (unknown, equation) in equations[..count].iter_mut().enumerate() {
            // A little pull towards where it is keeps a severity defined when no residual is out of its range.
            let (pull, towards) = if unknown < faults { (1e-6, sizes[unknown]) } else { (1.0, 0.0) };
            equation[unknown] += pull;
            equation[MAX_UNKNOWNS] += pull * towards;
        }
        sizes = solve(equations, count);
        if let Some(negative) = sizes[..faults].iter().position(|&severity| severity < 0.0) {
            equations[negative] = [0.0; MAX_UNKNOWNS + 1];
            equations[negative][negative] = 1.0;
            sizes = solve(equations, count);
            sizes[..faults].iter_mut().for_each(|severity| *severity = severity.max(0.0));
        }
    }
    best
}

/// Gauss–Jordan elimination, which needs no pivoting for normal equations.
fn solve(mut equations: [[f64; MAX_UNKNOWNS + 1]; MAX_UNKNOWNS], count: usize) -> [f64; MAX_UNKNOWNS] {
    for pivot in 0..count {
        let per_pivot = 1.0 / equations[pivot][pivot];
        let unit = equations[pivot].map(|cell| cell * per_pivot);
        for equation in &mut equations[..count] {
            let factor = equation[pivot];
            equation.iter_mut().zip(unit).for_each(|(cell, unit)| *cell -= factor * unit);
        }
        equations[pivot] = unit;
    }
    equations.map(|equation| equation[MAX_UNKNOWNS])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exact(moves: [f64; 3]) -> [Term; 3] {
        moves.map(|it| Term { residual: 0.0, least: it, most: it })
    }

    #[test]
    fn two_patterns_that_add_up_are_found_again() {
        let found = fit(&[2.0, 5.0, 3.0], &[&exact([1.0, 1.0, 0.0]), &exact([0.0, 1.0, 1.0])], &[], &[1.0, 1.0]);
        assert!(found.misfit < 1e-6 && (found.sizes[0] - 2.0).abs() + (found.sizes[1] - 3.0).abs() < 1e-4, "{found:?}");
    }

    #[test]
    fn a_disturbance_costs_what_its_covariance_says() {
        // With the covariance I + d dᵀ and d = (2, 0, 0), the residual (5, 1, 0) has 25/5 + 1.
        let found = fit(&[5.0, 1.0, 0.0], &[], &[vec![2.0, 0.0, 0.0]], &[]);
        assert!((found.misfit - 6.0).abs() < 1e-9, "{found:?}");
    }
}
