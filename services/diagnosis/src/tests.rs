//! The algorithms against scikit-learn's numbers and against their own definitions.

use approx::assert_abs_diff_eq;
use proptest::prelude::*;
use rand::RngExt;
use serde::Deserialize;
use subcool_core::{ErrorKind, Work};
use subcool_numerics::{Matrix, seeded};

use crate::adaboost::AdaBoost;
use crate::calibration::{Calibrated, softmax, winners};
use crate::directions::Directions;
use crate::evaluation::Confusion;
use crate::examples::{Examples, Inputs, Source, Trial, Trials};
use crate::likeness::Likeness;
use crate::shapes::Shapes;
use crate::space::Space;
use crate::svm::{Strategy, Svm};
use crate::training::{Learner, train};

#[derive(Deserialize)]
struct Reference {
    rows: Vec<Vec<f64>>,
    classes: Vec<usize>,
    queries: Vec<Vec<f64>>,
    svm: Vec<SvmReference>,
    adaboost_weights: Vec<f64>,
    adaboost_classes: Vec<usize>,
    mean_recall: f64,
    precisions: Vec<f64>,
}

#[derive(Deserialize)]
struct SvmReference {
    cost: f64,
    gamma: f64,
    pairs: Vec<Vec<f64>>,
    rest: Vec<Vec<f64>>,
}

fn inputs(rows: &[Vec<f64>]) -> Inputs {
    Inputs::of_readings(Matrix::from_columns(rows).transposed())
}

fn reference() -> (Reference, Examples) {
    let reference: Reference = serde_json::from_str(include_str!("../reference/scikit_learn.json")).unwrap();
    let examples = Examples { inputs: inputs(&reference.rows), classes: reference.classes.clone(), class_count: 3 };
    (reference, examples)
}

/// The reference rows, split into even and odd ones.
pub(crate) fn trials() -> Trials {
    in_halves(&reference().1, |row| row % 2)
}

fn in_halves(examples: &Examples, side_of: fn(usize) -> usize) -> Trials {
    let half =
        |side| examples.take(&(0..examples.classes.len()).filter(|&row| side_of(row) == side).collect::<Vec<_>>());
    let trial = |side| Trial { real: half(side), augmented: None, held_out: half(1 - side) };
    Trials { folds: vec![trial(0), trial(1)], last: trial(0), healthy: Some(0), has_several_machines: false }
}

pub(crate) fn learners() -> [Learner; 4] {
    let svm = Learner::Svm { strategy: Strategy::OneVersusRest, costs: vec![1.0], gammas: vec![1.0] };
    let boosting = crate::xgboost::Boosting { depth: 2, rounds: 3, learning_rate: 0.3 };
    [Learner::Blend, svm, Learner::Xgboost(Some(boosting)), Learner::AdaBoost]
}

#[test]
fn svm_decisions_match_scikit_learn_from_a_warm_start() {
    let (reference, examples) = reference();
    let space = Space::standardised(&examples, Source::Readings);
    for SvmReference { cost, gamma, pairs, rest } in reference.svm {
        for (strategy, expected) in [(Strategy::OneVersusOne, pairs), (Strategy::OneVersusRest, rest)] {
            let path = Svm::fit(&examples, &space, strategy, gamma, &[cost / 10.0, cost], &Work::default()).unwrap();
            assert_abs_diff_eq!(
                path[1].decisions(&inputs(&reference.queries)).values(),
                &expected.concat()[..],
                epsilon = 0.01
            );
        }
    }
}

#[test]
fn adaboost_and_the_measures_match_scikit_learn() {
    let (reference, examples) = reference();
    let boosted = AdaBoost::fit(&examples, 1, 10, &Work::default()).unwrap();
    let weights: Vec<f64> = boosted.trees.iter().map(|tree| tree.weight).collect();
    assert_abs_diff_eq!(weights[..], reference.adaboost_weights[..], epsilon = 1e-9);
    let named = winners(&boosted.scores(&examples.inputs));
    assert_eq!(named, reference.adaboost_classes);

    let mut confusion = Confusion::new(3, Some(0));
    examples.classes.iter().zip(named).for_each(|(&class, named)| confusion.add(class, Some(named), 1.0));
    assert_abs_diff_eq!(confusion.mean_recall(), reference.mean_recall, epsilon = 1e-12);
    assert_abs_diff_eq!([0, 1, 2].map(|class| confusion.precision(class).unwrap())[..], reference.precisions[..]);
}

#[test]
fn each_kind_of_error_has_its_own_measure() {
    let mut confusion = Confusion::new(3, Some(0));
    let rows =
        [(0, Some(0)), (0, Some(0)), (0, Some(1)), (0, None), (1, Some(0)), (1, Some(2)), (1, Some(2)), (2, Some(2))];
    rows.into_iter().for_each(|(class, named)| confusion.add(class, named, named.map_or(f64::NAN, |_| 1.0)));
    assert_eq!([confusion.false_alarms(), confusion.misses(), confusion.misdiagnoses()], [0.5, 0.25, 0.5].map(Some));
    assert_eq!([confusion.accuracy(), confusion.unknown()], [0.375, 0.125].map(Some));
    assert_abs_diff_eq!(confusion.calibration_error(), 4.0 / 7.0);
}

#[test]
fn calibration_recovers_the_sharpness_that_drew_the_classes() {
    let mut generator = seeded(0, 0);
    let scores = Matrix::from_fn(20_000, 2, |_, _| generator.random_range(-1.0..1.0));
    let classes: Vec<usize> =
        softmax(&scores, 3.0).column(1).map(|chance| usize::from(generator.random_bool(chance))).collect();
    assert_abs_diff_eq!(Calibrated::fit(&scores, &classes).sharpness, 3.0, epsilon = 0.1);
}

#[test]
fn directions_know_milder_and_worse_cases_than_they_were_shown() {
    // Each fault's mean lies nearer to the other's severe cases than its own does.
    let (directions, mut generator) = ([[0.0, 0.0], [10.0, 0.0], [30.0, 15.0]], seeded(0, 0));
    let classes: Vec<usize> = (0..300).map(|row| row % 3).collect();
    let rows = Matrix::from_fn(300, 2, |row, column| directions[row % 3][column] + generator.random_range(-1.0..1.0));
    let directions =
        Directions::fit(&Examples { inputs: Inputs::of_readings(rows), classes, class_count: 3 }, 0).unwrap();
    assert_eq!(winners(&directions.scores(&inputs(&[vec![0.3, 0.0], vec![29.0, 0.0], vec![10.0, 5.0]]))), [0, 1, 2]);
}

#[test]
fn neither_a_spike_nor_a_wide_range_of_severities_hides_a_strange_row() {
    // The fault moves the first two sensors together, by 5 to 50. One healthy row has a spike.
    let mut generator = seeded(0, 0);
    let shift = |row: usize, column| if row % 2 == 1 && column < 2 { 5.0 + (row % 46) as f64 } else { 0.0 };
    let mut rows = Matrix::from_fn(1200, 3, |row, column| shift(row, column) + generator.random_range(-1.0..1.0));
    rows[(0, 2)] = 30.0;
    let classes = (0..1200).map(|row| row % 2).collect();
    let examples = Examples { inputs: Inputs::of_readings(rows), classes, class_count: 2 };
    let (likeness, _) = Likeness::fit(&in_halves(&examples, |row| row / 600)).unwrap();
    let asked = inputs(&[vec![0.5, -0.5, 0.5], vec![90.0, 90.0, 0.0], vec![10.0, 0.0, 0.0], vec![-10.0, -10.0, 0.0]]);
    let is_strange: Vec<bool> = likeness.nearest(&asked).iter().map(|it| it.distance > likeness.limit).collect();
    assert_eq!(is_strange, [false, false, true, true]);
}

/// Healthy rows, a fault that moves the first sensor, and one that moves the other two, which share some noise.
fn three_sensors(columns: &[usize]) -> Examples {
    let (directions, mut generator) = ([[0.0, 0.0, 0.0], [8.0, 0.0, 0.0], [0.0, 6.0, 9.0]], seeded(0, 0));
    let mut rows =
        Matrix::from_fn(6000, 3, |row, column| directions[row % 3][column] + generator.random_range(-1.0..1.0));
    (0..6000).for_each(|row| rows[(row, 2)] += rows[(row, 1)] - directions[row % 3][1]);
    let classes = (0..6000).map(|row| row % 3).collect();
    Examples { inputs: Inputs::of_readings(rows.take_columns(columns)), classes, class_count: 3 }
}

#[test]
fn a_row_must_be_like_the_class_that_it_is_given() {
    let trials = in_halves(&three_sensors(&[0, 1, 2]), |row| row / 3000);
    let (shapes, held_out) = Shapes::fit(&trials, &crate::examples::held_out_classes(&trials.folds)).unwrap().unwrap();
    assert!(!held_out.contains(&true));
    let asked = inputs(&[vec![0.5, 0.5, 1.0], vec![-4.0, 0.0, 0.0], vec![30.0, 0.0, 0.0], vec![8.0, 0.0, 4.0]]);
    assert_eq!(shapes.are_strange(&asked, &[0, 0, 1, 1]), [false, true, false, true]);
}

#[test]
fn ignoring_a_sensor_equals_never_having_had_it() {
    let narrowed = Directions::fit_linear(&three_sensors(&[0, 1, 2])).unwrap().without(&[1]).unwrap();
    let refitted = Directions::fit_linear(&three_sensors(&[0, 2])).unwrap();
    assert_abs_diff_eq!(
        softmax(&narrowed.scores(&inputs(&[vec![4.0, 77.0, 4.4], vec![4.1, -5.0, 0.0]])), 1.0).values(),
        softmax(&refitted.scores(&inputs(&[vec![4.0, 4.4], vec![4.1, 0.0]])), 1.0).values(),
        epsilon = 1e-4
    );
}

#[test]
fn every_learner_stops_when_its_caller_leaves() {
    let work = Work::default();
    work.cancel();
    for learner in learners() {
        assert_eq!(train(&learner, &trials(), &work).err().map(|error| error.kind()), Some(ErrorKind::Cancelled));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: prop::test_runner::RngSeed::Fixed(0), ..Default::default() })]

    /// The conditions of optimality: a row inside the margin is a support vector, and one beyond it is not. Rounded rows
    /// repeat, even across classes, and the largest problems exceed one working set.
    #[test]
    fn an_svm_is_optimal(count in 2..2500_usize, cost in 0.1..30.0, gamma in 0.01..20.0, seed: u64) {
        let mut generator = seeded(seed, 0);
        let rows = Matrix::from_fn(count, 3, |row, _| f64::from(generator.random_range(0..16)) + 4.0 * (row % 2) as f64);
        let examples = Examples { inputs: Inputs::of_readings(rows), classes: (0..count).map(|row| row % 2).collect(), class_count: 2 };
        let space = Space::standardised(&examples, Source::Readings);
        let svm = Svm::fit(&examples, &space, Strategy::OneVersusOne, gamma, &[cost], &Work::default()).unwrap().remove(0);
        let (points, decisions) = (space.points(&examples.inputs).map(|value| value as f32), svm.decisions(&examples.inputs));
        let margins = decisions.column(0).zip(&examples.classes).map(|(decision, &class)| if class == 0 { decision } else { -decision });
        for ((margin, point), &class) in margins.zip(points.iter_rows()).zip(&examples.classes) {
            let is_support = svm.supports[class].vectors.iter_rows().any(|vector| vector == point);
            prop_assert!(if is_support { margin < 1.01 } else { margin > 0.99 }, "margin {margin}");
        }
        let total: f32 = svm.supports.iter().flat_map(|support| support.weights.values()).sum();
        prop_assert!(total.abs() < 0.05);
    }
}
