//! Requests as checked settings, and results as responses.

use subcool_core::{Error, Result, UNKNOWN};
use subcool_proto as wire;
use subcool_table::Table;

use crate::evaluation::Confusion;
use crate::selection::{Ranking, Selection};
use crate::svm::Strategy;
use crate::training::{Candidate, Learner};
use crate::xgboost::Boosting;

const MAX_GRID_VALUES: usize = 16;
const MAX_SCORED_CLASSES: usize = 256;

pub(super) fn learner(request: &wire::FitClassifierRequest) -> Result<Learner> {
    let svm = |strategy| {
        let grid = request.grid.clone().unwrap_or_default();
        Ok(Learner::Svm {
            strategy,
            costs: grid_values(grid.costs, "costs")?,
            gammas: grid_values(grid.gammas, "gammas")?,
        })
    };
    match wire::Learner::try_from(request.learner).map_err(|error| Error::invalid(error).on_field("learner"))? {
        wire::Learner::Unspecified | wire::Learner::Blend => Ok(Learner::Blend),
        wire::Learner::SvmOneVersusOne => svm(Strategy::OneVersusOne),
        wire::Learner::SvmOneVersusRest => svm(Strategy::OneVersusRest),
        wire::Learner::Xgboost => request.trees.map(boosting).transpose().map(Learner::Xgboost),
        wire::Learner::Adaboost => Ok(Learner::AdaBoost),
    }
}

fn grid_values(mut values: Vec<f64>, name: &str) -> Result<Vec<f64>> {
    if values.len() > MAX_GRID_VALUES || !values.iter().all(|value| (1e-9..=1e9).contains(value)) {
        let message = format!("an SVM's grid takes up to {MAX_GRID_VALUES} {name}, each from 1e-9 to 1e9");
        return Err(Error::invalid(message).on_field(format!("grid.{name}")));
    }
    values.sort_by(f64::total_cmp);
    Ok(values)
}

fn boosting(trees: wire::TreeSettings) -> Result<Boosting> {
    let wire::TreeSettings { max_depth, rounds, learning_rate } = trees;
    if !(1..=12).contains(&max_depth) || !(1..=2000).contains(&rounds) || !(1e-3..=1.0).contains(&learning_rate) {
        let message = "trees take a depth of 1 to 12, 1 to 2,000 rounds and a learning rate of 0.001 to 1";
        return Err(Error::invalid(message).on_field("trees"));
    }
    Ok(Boosting { depth: max_depth as usize, rounds: rounds as usize, learning_rate })
}

pub(super) fn candidates(candidates: Vec<Candidate>) -> Vec<wire::Candidate> {
    let (tried, kept) = (candidates.len(), candidates.iter().filter(|candidate| candidate.is_kept).count());
    let best = candidates.iter().map(|candidate| candidate.held_out.mean_recall).fold(0.0, f64::max);
    let describe = |Candidate { name, settings, held_out, is_kept }| {
        let reason = match is_kept {
            true if tried == 1 => "the method asked for",
            true if held_out.mean_recall == best => "the best on the folds",
            true => "close enough to the best to gain from blending",
            false => "too far behind the best",
        };
        let (mean_recall, log_loss, weight) =
            (held_out.mean_recall, held_out.log_loss, f64::from(is_kept) / kept as f64);
        wire::Candidate { name, settings, mean_recall, log_loss, weight, reason: reason.to_owned() }
    };
    candidates.into_iter().map(describe).collect()
}

pub(super) fn selection(selection: Selection, sensors: &[&str], condition_count: u32) -> wire::FeatureSelection {
    let ranking = |(index, ranking): (usize, Ranking)| wire::SensorRanking {
        name: if index == 0 { "merged".to_owned() } else { format!("resample {index}") },
        sensors: ranking.sensors.iter().map(|&sensor| sensors[sensor].to_owned()).collect(),
        xgboost_accuracy: ranking.xgboost,
        adaboost_accuracy: ranking.adaboost,
    };
    let rankings: Vec<_> = selection.rankings.into_iter().enumerate().map(ranking).collect();
    let Boosting { depth, rounds, learning_rate } = selection.boosting;
    wire::FeatureSelection {
        chosen: rankings[0].sensors[..selection.chosen].to_vec(),
        rankings,
        trees: Some(wire::TreeSettings { max_depth: depth as u32, rounds: rounds as u32, learning_rate }),
        tolerance: selection.tolerance,
        condition_count,
        ..Default::default()
    }
}

pub(super) fn evaluation(request: wire::ScoreDiagnosesRequest, rows: &Table) -> Result<wire::Evaluation> {
    let (labels, diagnoses, confidences) =
        (rows.texts("label")?, rows.texts("diagnosis")?, rows.numbers("confidence")?);
    let scored = || {
        let cells = labels.iter().zip(diagnoses.iter()).zip(confidences);
        cells.filter_map(|((label, diagnosis), &confidence)| Some((label?, diagnosis?, confidence)))
    };
    let mut names: Vec<&str> = Vec::new();
    for name in request.classes.iter().map(String::as_str).chain(scored().map(|(label, ..)| label)) {
        if !names.contains(&name) {
            names.push(name);
        }
        if names.len() > MAX_SCORED_CLASSES {
            return Err(Error::invalid(format!("the rows have more than {MAX_SCORED_CLASSES} different labels")));
        }
    }
    let number = |wanted: &str| names.iter().position(|&name| name == wanted);
    let mut confusion = Confusion::new(names.len(), number(&request.healthy_label));
    for (label, diagnosis, confidence) in scored() {
        let named = number(diagnosis).filter(|_| diagnosis != UNKNOWN);
        confusion.add(number(label).expect("every label was listed"), named, confidence);
    }
    scores(&confusion, &names)
}

pub(super) fn scores(confusion: &Confusion, names: &[impl AsRef<str>]) -> Result<wire::Evaluation> {
    let class = |(class, counts): (usize, &[u64])| wire::ClassScore {
        label: names[class].as_ref().to_owned(),
        row_count: counts.iter().sum(),
        recall: confusion.recall(class),
        precision: confusion.precision(class),
        confusion: counts.to_vec(),
    };
    Ok(wire::Evaluation {
        accuracy: confusion.accuracy().ok_or_else(|| Error::invalid("no row has both a label and a diagnosis"))?,
        mean_recall: confusion.mean_recall(),
        false_alarms: confusion.false_alarms(),
        misses: confusion.misses(),
        misdiagnoses: confusion.misdiagnoses(),
        unknown: confusion.unknown().unwrap_or_default(),
        calibration_error: confusion.calibration_error(),
        diagnoses: names.iter().map(AsRef::as_ref).chain([UNKNOWN]).map(str::to_owned).collect(),
        classes: confusion.counts.iter_rows().enumerate().map(class).collect(),
    })
}
