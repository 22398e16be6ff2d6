//! The evidential reasoning rule, in closed form.
//!
//! Evidence i, discounted by h, puts the mass `h β_x` on each hypothesis x and leaves `u = h β_Θ + 1 − h` open:
//!
//! ```text
//! m(x) = Π (h β_x + u) − Π u        m(Θ) = Π u − Π (1 − h)        normalised together
//! ```

use std::ops::Range;

use subcool_core::State;
use subcool_numerics::vectorised;

/// With this much belief left to "either", the sensors that remain say too little for a verdict.
const MAX_IGNORANCE: f64 = 0.95;

/// The four products, for each row.
pub(crate) struct Combination {
    fault: Vec<f64>,
    normal: Vec<f64>,
    open: Vec<f64>,
    withheld: Vec<f64>,
}

/// They sum to 1, or are all NaN where there was no evidence.
#[derive(Debug)]
pub(crate) struct Beliefs {
    pub fault: Vec<f64>,
    pub normal: Vec<f64>,
    pub ignorance: Vec<f64>,
}

impl Beliefs {
    /// `Fault` or `Normal` by the greater belief, and `BadData` where there is too little of either.
    pub(crate) fn verdicts(&self) -> Vec<State> {
        let verdict = |((fault, normal), &ignorance): ((&f64, &f64), &f64)| match ignorance {
            _ if fault > normal => State::Fault,
            ..=MAX_IGNORANCE => State::Normal,
            _ => State::BadData,
        };
        self.fault.iter().zip(&self.normal).zip(&self.ignorance).map(verdict).collect()
    }
}

impl Combination {
    pub(crate) fn new(rows: usize) -> Self {
        let ones = || vec![1.0; rows];
        Self { fault: ones(), normal: ones(), open: ones(), withheld: ones() }
    }

    /// Adds one sensor's evidence for `rows`: its belief in a fault, NaN if it has none, and its h.
    ///
    /// Of the belief that is left, `normal_share` goes to normal and the rest to "either".
    pub(crate) fn add(&mut self, rows: Range<usize>, evidence: impl Iterator<Item = (f64, f64)>, normal_share: f64) {
        let (fault, normal) = (&mut self.fault[rows.clone()], &mut self.normal[rows.clone()]);
        let (open, withheld) = (&mut self.open[rows.clone()], &mut self.withheld[rows]);
        vectorised(
            #[inline(always)]
            || {
                let products = fault.iter_mut().zip(normal).zip(open).zip(withheld);
                for ((((fault, normal), open), withheld), (belief, discount)) in products.zip(evidence) {
                    let (belief, discount) = if belief.is_nan() { (0.0, 0.0) } else { (belief, discount) };
                    let rest = discount * (1.0 - belief);
                    let left_open = rest * (1.0 - normal_share) + (1.0 - discount);
                    *fault *= discount * belief + left_open;
                    *normal *= rest * normal_share + left_open;
                    *open *= left_open;
                    *withheld *= 1.0 - discount;
                }
            },
        );
    }

    pub(crate) fn finish(self) -> Beliefs {
        let Self { mut fault, mut normal, mut open, withheld } = self;
        for (((fault, normal), open), withheld) in fault.iter_mut().zip(&mut normal).zip(&mut open).zip(withheld) {
            let masses = [*fault - *open, *normal - *open, *open - withheld];
            let total = masses[0] + masses[1] + masses[2];
            [*fault, *normal, *open] = masses.map(|mass| mass / total);
        }
        Beliefs { fault, normal, ignorance: open }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use proptest::prelude::*;

    use super::*;
    use crate::parameters::Parameters;
    use crate::vectors::{load, numbers};

    fn fuse(evidence: &[(f64, f64)], normal_share: f64) -> [f64; 3] {
        let mut combination = Combination::new(1);
        evidence.iter().for_each(|&piece| combination.add(0..1, [piece].into_iter(), normal_share));
        let beliefs = combination.finish();
        [beliefs.fault[0], beliefs.normal[0], beliefs.ignorance[0]]
    }

    #[test]
    fn the_published_rule_matches_the_worked_numbers() {
        for case in load()["fusion"].as_array().unwrap() {
            let [beliefs, w, r, d] =
                ["fault_belief", "weight", "reliability", "dependence"].map(|it| numbers(&case[it]));
            let discount = |i: usize| Parameters { weight: w[i], reliability: r[i], dependence: d[i] }.discount();
            let evidence: Vec<_> = (0..beliefs.len()).map(|i| (beliefs[i], discount(i))).collect();
            let expected = case["fused_fault_belief"].as_f64().unwrap();
            assert_abs_diff_eq!(fuse(&evidence, 1.0)[..], [expected, 1.0 - expected, 0.0][..], epsilon = 1e-9);
        }
    }

    #[test]
    fn the_rule_with_ignorance_matches_the_worked_numbers() {
        for case in load()["fusion_with_ignorance"].as_array().unwrap() {
            let evidence: Vec<_> = numbers(&case["fault_belief"]).into_iter().zip(numbers(&case["h"])).collect();
            let expected = ["belief_fault", "belief_normal", "ignorance"].map(|name| case[name].as_f64().unwrap());
            assert_abs_diff_eq!(fuse(&evidence, 0.25)[..], expected[..], epsilon = 1e-9);
        }
    }

    #[test]
    fn no_evidence_gives_no_belief() {
        assert!(fuse(&[(f64::NAN, 0.9)], 0.5).iter().all(|belief| belief.is_nan()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn neither_order_nor_a_missing_sensor_matters(
            evidence in prop::collection::vec((0.0..=1.0, 0.01..0.99), 1..12),
            normal_share in 0.01..=1.0,
        ) {
            let beliefs = fuse(&evidence, normal_share);
            prop_assert!(beliefs.iter().all(|belief| (0.0..=1.0).contains(belief)));
            let others: Vec<_> = evidence.into_iter().rev().chain([(f64::NAN, 0.9)]).collect();
            assert_abs_diff_eq!(beliefs[..], fuse(&others, normal_share)[..], epsilon = 1e-9);
        }
    }
}
