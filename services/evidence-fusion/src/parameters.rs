//! The weight, reliability and dependence of each piece of evidence.

use std::convert::Infallible;

use subcool_numerics::Matrix;
use subcool_proto::EvidenceSource;

use crate::distance_correlation::{Ranked, correlations};

/// At 1 a sensor could veto all others, and two that disagree would leave nothing to normalise.
pub(crate) const MAX_RELIABILITY: f64 = 0.99;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Parameters {
    pub weight: f64,
    pub reliability: f64,
    pub dependence: f64,
}

impl Parameters {
    /// h, the share of its belief that the evidence commits.
    pub(crate) fn discount(self) -> f64 {
        self.dependence * self.weight / (1.0 + self.weight - self.reliability)
    }
}

/// Measures the parameters on one window of readings for each source, apart from those that an expert set.
pub(crate) fn measure(windows: &[&[f64]], sources: &[EvidenceSource]) -> Vec<Parameters> {
    let series: Vec<_> = windows.iter().map(|window| Ranked::new(window)).collect();
    // The coefficient of variation means nothing for a reading that swings about zero, so it stops at 1.
    let variation = |it: &Ranked| it.deviation() / it.mean.abs().max(it.deviation()).max(f64::MIN_POSITIVE);
    let variations: Vec<_> = series.iter().map(variation).collect();
    let total: f64 = variations.iter().sum();
    let weight = |index: usize| if total > 0.0 { variations[index] / total } else { 1.0 / series.len() as f64 };

    let reliability = |(it, source): (&Ranked, &EvidenceSource)| {
        source.reliability.unwrap_or_else(|| it.evenness().min(MAX_RELIABILITY))
    };
    let reliabilities: Vec<_> = series.iter().zip(sources).map(reliability).collect();
    let Ok(correlations) = correlations(&series, || Ok::<_, Infallible>(()));
    let parameters = |(index, dependence): (usize, f64)| Parameters {
        weight: sources[index].weight.unwrap_or_else(|| weight(index)),
        reliability: reliabilities[index],
        dependence,
    };
    dependences(&reliabilities, &correlations).into_iter().enumerate().map(parameters).collect()
}

/// The sensors by falling reliability.
pub(crate) fn order(reliabilities: &[f64]) -> Vec<usize> {
    let mut order: Vec<_> = (0..reliabilities.len()).collect();
    order.sort_by(|&a, &b| reliabilities[b].total_cmp(&reliabilities[a]));
    order
}

/// `d_i = 1 / (1 + Σ dCor(i, j))`, over the sensors j that are more reliable than i.
pub(crate) fn dependences(reliabilities: &[f64], correlations: &Matrix) -> Vec<f64> {
    let (order, mut dependences) = (order(reliabilities), vec![1.0; reliabilities.len()]);
    for (place, &sensor) in order.iter().enumerate() {
        let shared: f64 = order[..place].iter().map(|&earlier| correlations[(sensor, earlier)]).sum();
        dependences[sensor] = 1.0 / (1.0 + shared);
    }
    dependences
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::vectors::{load, numbers};

    #[test]
    fn they_match_the_worked_numbers() {
        let vector = &load()["parameters"];
        let windows: Vec<_> = vector["sensors"].as_array().unwrap().iter().map(numbers).collect();
        let found = measure(&windows.iter().map(Vec::as_slice).collect::<Vec<_>>(), &vec![Default::default(); 4]);
        for (index, found) in found.iter().enumerate() {
            let expected = ["weight", "reliability", "dependence"].map(|name| numbers(&vector[name])[index]);
            assert_abs_diff_eq!([found.weight, found.reliability, found.dependence][..], expected[..], epsilon = 1e-9);
        }
    }

    #[test]
    fn constant_and_missing_sensors_have_no_weight() {
        let found = measure(&[&[280.1; 3], &[f64::NAN; 3], &[1.0, 2.0, 4.0]], &vec![Default::default(); 3]);
        assert_eq!(found[0], Parameters { weight: 0.0, reliability: MAX_RELIABILITY, dependence: 1.0 });
        assert_eq!((found[1].discount(), found[2].weight, found[2].dependence), (0.0, 1.0, 1.0));
    }
}
