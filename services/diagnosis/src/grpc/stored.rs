//! A classifier as its stored message, and back. Loading checks every shape that the algorithms rely on.

use subcool_core::{Error, Result};
use subcool_numerics::{Matrix, Whitener};
use subcool_proto::stored_member::Model as StoredModel;
use subcool_proto::{
    StoredAdaBoost, StoredClassShapes, StoredClassifier, StoredDirections, StoredGrid, StoredLikeness, StoredMember,
    StoredSpace, StoredSvm, StoredVotingTree,
};

use super::tables::{Names, prefix};
use crate::adaboost::{AdaBoost, VotingTree};
use crate::classifier::{Classifier, Member, Model};
use crate::directions::{Density, Directions};
use crate::examples::Source;
use crate::likeness::Likeness;
use crate::shapes::Shapes;
use crate::space::{Compression, DriverScale, Space};
use crate::svm::{Strategy, Support, Svm};
use crate::xgboost::Xgboost;

pub(super) fn save(classifier: &Classifier, names: &Names) -> Result<StoredClassifier> {
    let member =
        |member: &Member| Ok(StoredMember { sharpness: member.sharpness, model: Some(save_model(&member.model)?) });
    let likeness = &classifier.likeness;
    Ok(StoredClassifier {
        classes: names.classes.clone(),
        healthy: classifier.healthy.map(|class| class as u32),
        inputs: names.inputs.clone(),
        members: classifier.members.iter().map(member).collect::<Result<_>>()?,
        sharpness: classifier.sharpness,
        shapes: classifier.shapes.as_ref().map(|shapes| StoredClassShapes {
            densities: Some(save_directions(&shapes.densities)),
            sharpness: shapes.sharpness,
            limits: shapes.limits.clone(),
        }),
        likeness: Some(StoredLikeness {
            space: Some(save_space(&likeness.space)),
            shifts: Some(save_grid(&likeness.shifts)),
            spreads: likeness.spreads.clone(),
            limit: likeness.limit,
        }),
    })
}

fn save_model(model: &Model) -> Result<StoredModel> {
    Ok(match model {
        Model::Svm(svm) => StoredModel::Svm(StoredSvm {
            space: Some(save_space(&svm.space)),
            gamma: svm.gamma,
            one_versus_rest: svm.strategy == Strategy::OneVersusRest,
            biases: svm.biases.clone(),
            vectors: svm.supports.iter().map(|support| save_grid(&support.vectors)).collect(),
            weights: svm.supports.iter().map(|support| save_grid(&support.weights)).collect(),
        }),
        Model::Directions(directions) => StoredModel::Directions(save_directions(directions)),
        Model::Xgboost(trees) => StoredModel::XgboostJson(trees.to_json()?.into()),
        Model::AdaBoost(boosted) => {
            let tree = |tree: &VotingTree| StoredVotingTree {
                weight: tree.weight,
                readings: tree.splits.iter().map(|&(sensor, _)| sensor as u32).collect(),
                thresholds: tree.splits.iter().map(|&(_, threshold)| threshold).collect(),
                classes: tree.leaves.iter().map(|&class| class as u32).collect(),
            };
            StoredModel::Adaboost(StoredAdaBoost { trees: boosted.trees.iter().map(tree).collect() })
        }
    })
}

fn save_directions(directions: &Directions) -> StoredDirections {
    StoredDirections {
        space: Some(save_space(&directions.space)),
        freedom: directions.freedom,
        severities: directions.severities.clone(),
        directions: directions.classes.iter().map(|class| save_grid(&class.direction)).collect(),
        whiteners: directions.classes.iter().map(|class| save_grid(&class.whitener)).collect(),
        log_determinants: directions.classes.iter().map(|class| class.log_determinant).collect(),
    }
}

fn save_space(space: &Space) -> StoredSpace {
    let drivers = space.drivers.iter().flat_map(|driver| [driver.lowest, driver.highest, driver.centre, driver.scale]);
    StoredSpace {
        source: prefix(space.source).to_owned(),
        centre: space.linear.mean.clone(),
        basis: Some(save_grid(&space.linear.basis)),
        radius: if let Compression::Radial(radius) = space.compression { Some(radius) } else { None },
        asinh: space.compression == Compression::Asinh,
        drivers: Some(save_grid(&Matrix::new(space.drivers.len(), 4, drivers.collect()))),
    }
}

fn save_grid<T: Copy + Default + Into<f64>>(matrix: &Matrix<T>) -> StoredGrid {
    let values = matrix.map(Into::into).into_values();
    StoredGrid { row_count: matrix.rows() as u32, column_count: matrix.columns() as u32, values }
}

pub(super) fn load(stored: StoredClassifier) -> Result<(Classifier, Names)> {
    let names = Names { classes: stored.classes, inputs: stored.inputs };
    let healthy = stored.healthy.map(|class| class as usize);
    let classifier = || {
        let member = |member: StoredMember| {
            Some(Member { model: load_model(member.model?, &names)?, sharpness: member.sharpness })
        };
        let members: Vec<Member> = stored.members.into_iter().map(member).collect::<Option<_>>()?;
        let StoredLikeness { space, shifts, spreads, limit } = stored.likeness?;
        let space = load_space(space?, &names)?;
        let shifts = load_grid(shifts?, Some(names.classes.len()), space.source_width())?;
        let is_sound = names.classes.len() > 1 && !members.is_empty() && spreads.len() == space.source_width();
        let shapes = match stored.shapes {
            Some(StoredClassShapes { densities, sharpness, limits }) => {
                let densities = load_directions(densities?, &names)?;
                let fits = limits.len() == names.classes.len() && densities.space.source == space.source;
                Some(fits.then_some(Shapes { densities, sharpness, limits })?)
            }
            None => None,
        };
        let likeness = Likeness { space, shifts, spreads, limit, has_health: healthy.is_some() };
        is_sound.then_some(Classifier { members, sharpness: stored.sharpness, healthy, likeness, shapes })
    };
    Ok((classifier().ok_or_else(|| Error::damaged("the parts of the stored classifier do not fit together"))?, names))
}

fn load_model(stored: StoredModel, names: &Names) -> Option<Model> {
    let (classes, sensors) = (names.classes.len(), names.sensors(Source::Readings).len());
    match stored {
        StoredModel::Svm(svm) => load_svm(svm, names).map(Model::Svm),
        StoredModel::Directions(directions) => load_directions(directions, names).map(Model::Directions),
        StoredModel::XgboostJson(json) => {
            let fits = |trees: &Xgboost| (trees.class_count(), trees.sensor_count()) == (classes, sensors);
            Xgboost::from_json(&json).ok().filter(fits).map(Model::Xgboost)
        }
        StoredModel::Adaboost(boosted) => {
            let tree = |tree: StoredVotingTree| {
                let splits: Vec<_> = tree.readings.iter().map(|&sensor| sensor as usize).zip(tree.thresholds).collect();
                let leaves: Vec<_> = tree.classes.iter().map(|&class| class as usize).collect();
                let in_range =
                    splits.iter().all(|split| split.0 < sensors) && leaves.iter().all(|&class| class < classes);
                (in_range && leaves.len() == splits.len() + 1).then_some(VotingTree {
                    weight: tree.weight,
                    splits,
                    leaves,
                })
            };
            let trees = boosted.trees.into_iter().map(tree).collect::<Option<_>>()?;
            Some(Model::AdaBoost(AdaBoost { trees, class_count: classes }))
        }
    }
}

fn load_svm(stored: StoredSvm, names: &Names) -> Option<Svm> {
    let (space, classes) = (load_space(stored.space?, names)?, names.classes.len());
    let strategy = if stored.one_versus_rest { Strategy::OneVersusRest } else { Strategy::OneVersusOne };
    let support = |((vectors, weights), machines): (_, Vec<usize>)| {
        let vectors = load_grid(vectors, None, space.width())?.map(|value| value as f32);
        let weights = load_grid(weights, Some(vectors.rows()), machines.len())?.map(|value| value as f32);
        Some(Support { vectors, weights })
    };
    let parts = stored.vectors.into_iter().zip(stored.weights).zip(strategy.machines_by_class(classes));
    let supports: Vec<Support> = parts.map(support).collect::<Option<_>>()?;
    let is_sound = supports.len() == classes && stored.biases.len() == strategy.duels(classes).len();
    is_sound.then_some(Svm { space, gamma: stored.gamma, strategy, biases: stored.biases, supports })
}

fn load_directions(stored: StoredDirections, names: &Names) -> Option<Directions> {
    let space = load_space(stored.space?, names)?;
    let width = space.source_width();
    let density = |((direction, whitener), log_determinant)| {
        let direction = load_grid(direction, Some(1 + space.drivers.len()), width)?;
        Some(Density { direction, whitener: load_grid(whitener, Some(width), width)?, log_determinant })
    };
    let parts = stored.directions.into_iter().zip(stored.whiteners).zip(stored.log_determinants);
    let classes: Vec<Density> = parts.map(density).collect::<Option<_>>()?;
    let is_sound = classes.len() == names.classes.len() && !stored.severities.is_empty();
    is_sound.then_some(Directions {
        space,
        freedom: stored.freedom,
        severities: stored.severities,
        classes,
        ignored: 0,
    })
}

fn load_space(stored: StoredSpace, names: &Names) -> Option<Space> {
    let source = Source::ALL.into_iter().find(|&source| prefix(source) == stored.source)?;
    let width = names.sensors(source).len();
    let basis = load_grid(stored.basis?, Some(width), width)?;
    let driver = |row: &[f64]| DriverScale { lowest: row[0], highest: row[1], centre: row[2], scale: row[3] };
    let drivers: Vec<_> = load_grid(stored.drivers?, None, 4)?.iter_rows().map(driver).collect();
    let otherwise = if stored.asinh { Compression::Asinh } else { Compression::None };
    let compression = stored.radius.map_or(otherwise, Compression::Radial);
    let is_sound = width > 0 && stored.centre.len() == width && drivers.len() <= names.sensors(Source::Drivers).len();
    is_sound.then_some(Space { source, linear: Whitener { mean: stored.centre, basis }, compression, drivers })
}

fn load_grid(stored: StoredGrid, rows: Option<usize>, columns: usize) -> Option<Matrix> {
    let matrix = Matrix::checked(stored.row_count as usize, stored.column_count as usize, stored.values)?;
    (rows.is_none_or(|rows| rows == matrix.rows()) && columns == matrix.columns()).then_some(matrix)
}

#[cfg(test)]
mod tests {
    use prost::Message;
    use subcool_core::{ErrorKind, Work};

    use super::*;
    use crate::calibration::{mean_recall, winners};
    use crate::tests::{learners, trials};
    use crate::training::train;

    /// A classifier with a member of every kind, as the first release stored it.
    const FIRST_FORMAT: &[u8] = include_bytes!("../../reference/classifier-v1.binpb");

    #[test]
    fn a_loaded_classifier_answers_as_it_did_when_fitted() {
        let trials = trials();
        let names = Names {
            classes: vec![String::new(); 3],
            inputs: ["a", "b", "c"].map(|name| format!("reading_{name}")).to_vec(),
        };
        for learner in learners() {
            let fitted = train(&learner, &trials, &Work::default()).unwrap().classifier;
            let (loaded, _) = load(save(&fitted, &names).unwrap()).unwrap();
            let [before, after] = [&fitted, &loaded].map(|classifier| {
                classifier.diagnose(&trials.last.held_out.inputs, &[], true, &Work::default()).unwrap()
            });
            assert_eq!((before.probabilities, before.verdicts), (after.probabilities, after.verdicts));
        }
    }

    #[test]
    fn the_first_format_still_loads_and_a_misshapen_one_is_refused() {
        let mut stored = StoredClassifier::decode(FIRST_FORMAT).unwrap();
        let rows = trials().last.held_out;
        let probabilities =
            load(stored.clone()).unwrap().0.diagnose(&rows.inputs, &[], true, &Work::default()).unwrap().probabilities;
        assert!(mean_recall(&winners(&probabilities), &rows.classes) > 0.65);
        approx::assert_abs_diff_eq!(probabilities.row(0), &[0.8541, 0.0330, 0.1129][..], epsilon = 1e-4);
        stored.inputs.pop();
        assert_eq!(load(stored).unwrap_err().kind(), ErrorKind::Damaged);
    }
}
