//! The reference values that turn a sensor's feature into a belief.

use std::collections::BTreeMap;

use subcool_core::{Error, Result, Work};
use subcool_proto::{EvidenceModel, EvidenceSource, ExpertValues};

use crate::distance_correlation::{Ranked, correlations};
use crate::parameters::MAX_RELIABILITY;

/// Each sensor's name and healthy features.
pub(crate) type Healthy<'a> = [(&'a str, &'a [f64])];

/// R1 and R2 for a residual, in standard deviations, which already allow for heavy tails and for drift.
const LEVEL_REFERENCES: (f64, f64) = (1.7, 3.4);
/// The reliability of a sensor whose healthy residual is wholly steady.
const BEST_RELIABILITY: f64 = 0.9;
/// R1 for fluctuation is this quantile of the healthy F, and R2 is twice that.
const FLUCTUATION_QUANTILE: f64 = 0.99;

pub(crate) fn for_levels(healthy: &Healthy, steadiness: &BTreeMap<String, f64>, work: &Work) -> Result<EvidenceModel> {
    if !steadiness.values().all(|steadiness| (0.0..=1.0).contains(steadiness)) {
        return Err(Error::invalid("a steadiness must be from 0 to 1").on_field("steadiness"));
    }
    let source = |&(sensor, _): &(&str, _)| EvidenceSource {
        sensor: sensor.to_owned(),
        normal_reference: LEVEL_REFERENCES.0,
        fault_reference: LEVEL_REFERENCES.1,
        expert_references: false,
        weight: Some(1.0 / healthy.len() as f64),
        reliability: Some(BEST_RELIABILITY * steadiness.get(sensor).unwrap_or(&1.0)),
    };
    let series: Vec<_> = healthy.iter().map(|(_, features)| Ranked::new(features)).collect();
    let correlations = correlations(&series, || work.check())?.map(|it| it as f32).into_values();
    Ok(EvidenceModel { fluctuation: false, sources: healthy.iter().map(source).collect(), correlations })
}

pub(crate) fn for_fluctuation(healthy: &Healthy, experts: &BTreeMap<String, ExpertValues>) -> Result<EvidenceModel> {
    let names: Vec<_> = healthy.iter().map(|(sensor, _)| *sensor).collect();
    if let Some(stranger) = experts.keys().find(|sensor| !names.contains(&sensor.as_str())) {
        let problem = format!("there are expert values for `{stranger}`, but the sensors are {}", names.join(", "));
        return Err(Error::invalid(problem).on_field("expert_values"));
    }
    let source = |&(sensor, features): &(&str, &[f64])| {
        let expert = experts.get(sensor).copied().unwrap_or_default();
        check(&expert).map_err(|problem| Error::invalid(problem).about(sensor).on_field("expert_values"))?;
        let learnt = || usual_limit(features).min(expert.fault_reference.map_or(f64::INFINITY, |fault| fault / 2.0));
        let normal_reference = expert.normal_reference.unwrap_or_else(learnt);
        Ok(EvidenceSource {
            sensor: sensor.to_owned(),
            normal_reference,
            fault_reference: expert.fault_reference.unwrap_or(2.0 * normal_reference),
            expert_references: expert.normal_reference.or(expert.fault_reference).is_some(),
            weight: expert.weight,
            reliability: expert.reliability,
        })
    };
    Ok(EvidenceModel {
        fluctuation: true,
        sources: healthy.iter().map(source).collect::<Result<_>>()?,
        correlations: vec![],
    })
}

fn check(expert: &ExpertValues) -> Result<(), &'static str> {
    let normal = expert.normal_reference.unwrap_or(0.0);
    let fault = expert.fault_reference.or(expert.normal_reference.map(|normal| 2.0 * normal));
    if !(normal >= 0.0 && fault.is_none_or(|fault| fault > normal && fault.is_finite())) {
        Err("the normal reference must be at least 0, and the fault reference above it")
    } else if !expert.weight.is_none_or(|weight| weight > 0.0 && weight <= 1.0) {
        Err("the weight must be above 0 and at most 1")
    } else if !expert.reliability.is_none_or(|reliability| (0.0..=MAX_RELIABILITY).contains(&reliability)) {
        Err("the reliability must be from 0 to 0.99")
    } else {
        Ok(())
    }
}

/// The F that healthy rows seldom exceed. For a sensor that hardly ever moves, that is its largest.
fn usual_limit(features: &[f64]) -> f64 {
    let mut features: Vec<_> = features.iter().copied().filter(|feature| feature.is_finite()).collect();
    let Some(last) = features.len().checked_sub(1) else { return 0.0 };
    let (_, &mut limit, above) =
        features.select_nth_unstable_by((FLUCTUATION_QUANTILE * last as f64).round() as usize, f64::total_cmp);
    if limit > 0.0 { limit } else { above.iter().copied().fold(0.0, f64::max) }
}

/// `β = clamp((|feature| − R1) / (R2 − R1), 0, 1)`, or NaN for no evidence.
pub(crate) fn beliefs(source: &EvidenceSource, strictness: f64, features: &[f64]) -> Vec<f64> {
    let factor = factor(source, strictness);
    let (normal, span) =
        (factor * source.normal_reference, factor * (source.fault_reference - source.normal_reference));
    let per_span = if span > 0.0 { 1.0 / span } else { f64::NAN };
    features.iter().map(|feature| ((feature.abs() - normal) * per_span).clamp(0.0, 1.0)).collect()
}

/// The largest feature that gives no belief in a fault.
pub(crate) fn quiet_up_to(source: &EvidenceSource, strictness: f64) -> f64 {
    factor(source, strictness) * source.normal_reference
}

/// Raises each of `strengths` to the row's feature as a multiple of R2, where that is more.
pub(crate) fn raise_strengths(source: &EvidenceSource, strictness: f64, features: &[f64], strengths: &mut [f64]) {
    let reference = factor(source, strictness) * source.fault_reference;
    let per_reference = if reference > 0.0 { 1.0 / reference } else { 0.0 };
    for (strength, feature) in strengths.iter_mut().zip(features) {
        let own = feature.abs() * per_reference;
        *strength = if own > *strength { own } else { *strength };
    }
}

fn factor(source: &EvidenceSource, strictness: f64) -> f64 {
    if source.expert_references { 1.0 } else { strictness }
}

#[cfg(test)]
mod tests {
    use subcool_patterns::strictness;

    use super::*;

    #[test]
    fn a_smaller_budget_asks_for_more_evidence() {
        let factors = [1000.0, 1.0, 0.1, 0.001].map(|budget| strictness(Some(budget)).unwrap());
        assert!(factors[0] > 0.0 && factors.is_sorted() && factors[2] == 1.0, "{factors:?}");
        assert!([0.0, f64::NAN].iter().all(|&budget| strictness(Some(budget)).is_err()));
    }

    #[test]
    fn expert_references_hold_at_any_budget() {
        let expert = ExpertValues { normal_reference: Some(1.0), fault_reference: Some(3.0), ..Default::default() };
        let model = for_fluctuation(&[("a", &[9.0]), ("b", &[1.0])], &[("a".to_owned(), expert)].into()).unwrap();
        assert_eq!(beliefs(&model.sources[0], 2.0, &[0.0, 2.0, 5.0]), [0.0, 0.5, 1.0]);
        assert_eq!(beliefs(&model.sources[1], 2.0, &[2.0, 3.0, 4.0]), [0.0, 0.5, 1.0]);
    }
}
