//! The pages of `evaluate`, `train` and `select-features`.

use super::made_from;
use crate::document::{Block, Chart, ChartStyle, Confusion, Document, Figure, Section, Series, TextTable};
use itertools::Itertools;
use subcool_core::Result;
use subcool_proto::{
    EvaluateResponse, Evaluation, FeatureSelection, RowUse, SelectFeaturesResponse, SensorRanking, TrainResponse,
    TrainingReport,
};
use subcool_table::Table;

use super::map::map_section;
use crate::words::{capitalised, class_name, count, percent};

/// `map` has a text column of labels, `x1` and `x2`.
pub fn evaluation(response: &EvaluateResponse, map: Option<&Table>, inputs: &[String]) -> Result<String> {
    let scores = response.evaluation.clone().unwrap_or_default();
    let mut sections = vec![confusion(&scores), class_scores(&scores)];
    sections.extend(map.and_then(map_section));
    sections.extend(response.training.iter().flat_map(training_sections));
    let model = response.model.as_ref().map(|model| format!(" of {}", model.reference)).unwrap_or_default();
    Document {
        subject: format!("Evaluation{model}"),
        title: format!("{} of the scored rows were diagnosed rightly", percent(scores.accuracy)),
        lead: capitalised(&response.protocol),
        figures: vec![
            Figure::new("Mean recall", percent(scores.mean_recall), "right, with each class counting equally"),
            Figure::new("False alarms", percent(scores.false_alarms), "of healthy rows were called faulty"),
            Figure::new("Misses", percent(scores.misses), "of faulty rows were called healthy"),
            Figure::new("Misdiagnoses", percent(scores.misdiagnoses), "of faulty rows were given another fault"),
            Figure::new("Unknown", percent(scores.unknown), "of rows were unlike their likeliest class"),
            Figure::new("Calibration error", percent(scores.calibration_error), "between confidence and accuracy"),
        ],
        sections,
        ..remarks(response.row_use.as_ref(), &response.notes, inputs)
    }
    .render()
}

pub fn training(response: &TrainResponse, inputs: &[String]) -> Result<String> {
    let (model, report) = (response.model.clone().unwrap_or_default(), response.report.clone().unwrap_or_default());
    let classes = TextTable {
        numeric: vec![1],
        ..TextTable::new(
            ["Class", "Rows"],
            report.class_rows.iter().sorted().map(|(label, rows)| [class_name(label), count(rows)]),
        )
    };
    let held_out = report.held_out.iter().flat_map(|scores| [confusion(scores), class_scores(scores)]);
    let mut sections: Vec<_> = held_out.chain(training_sections(&report)).collect();
    sections.push(Section::new("What it learnt from", "The usable rows of each class.", Block::Table(classes)));
    Document {
        subject: format!("Training of {}", model.reference),
        title: format!("The model reached a mean recall of {} in cross-validation", percent(report.mean_recall)),
        lead: "Every score here is of rows that were held out in turn. The same folds chose its settings, so they are \
               a little optimistic. For a figure to rely on, run `subcool evaluate` on other rows."
            .into(),
        figures: vec![
            Figure::new("Method", &model.method, "that fitted it"),
            Figure::new("Classes", model.classes.len().to_string(), "that it can name"),
            Figure::new("Sensors", model.sensors.len().to_string(), "that it reads"),
        ],
        sections,
        ..remarks(report.row_use.as_ref(), &model.notes, inputs)
    }
    .render()
}

pub fn selection(response: &SelectFeaturesResponse, inputs: &[String]) -> Result<String> {
    let selection = response.selection.clone().unwrap_or_default();
    let merged = selection.rankings.first().cloned().unwrap_or_default();
    let (chosen, ranked) = (selection.chosen.len(), merged.sensors.len());
    let (reached, best) = (selection.chosen_recall, merged.xgboost_accuracy.iter().copied().reduce(f64::max));
    Document {
        subject: "Sensor selection".into(),
        title: format!("{chosen} of {ranked} ranked sensors reach a mean recall of {}", percent(reached)),
        lead: format!("Chosen: {}.", selection.chosen.join(", ")),
        figures: vec![
            Figure::new("With the chosen", percent(reached), "mean recall, fitted again with them alone"),
            Figure::new("With the best number", percent(best), "mean recall"),
            Figure::new("Tolerance", percent(selection.tolerance), "the most recall given up for fewer sensors"),
        ],
        sections: selection_sections(&selection),
        ..remarks(response.row_use.as_ref(), &response.notes, inputs)
    }
    .render()
}

fn confusion(scores: &Evaluation) -> Section {
    let counts = scores.classes.iter().enumerate().flat_map(|(own, class)| {
        let unknown = class.confusion.len().saturating_sub(1);
        class.confusion.iter().enumerate().filter(move |&(called, _)| called != own || called == unknown)
    });
    let matrix = Confusion {
        greatest_mistake: counts.map(|(_, &rows)| rows).max().unwrap_or_default(),
        diagnoses: scores.diagnoses.iter().map(|name| class_name(name)).collect(),
        rows: scores.classes.iter().map(|class| (class_name(&class.label), class.confusion.clone())).collect(),
    };
    let guide = "Each line counts what the rows of one class were called. The boxed cells are right; every other \
                 count is a mistake, and the darker the greater.";
    Section::new("Confusion matrix", guide, Block::Confusion(matrix))
}

fn class_scores(scores: &Evaluation) -> Section {
    let rows = scores.classes.iter().map(|class| {
        [class_name(&class.label), count(class.row_count), percent(class.recall), percent(class.precision)]
    });
    let table = TextTable { numeric: vec![1, 2, 3], ..TextTable::new(["Class", "Rows", "Recall", "Precision"], rows) };
    let guide = "Recall is how much of a class was found. Precision is how often its name was right when it was given.";
    Section::new("Class by class", guide, Block::Table(table))
}

fn training_sections(report: &TrainingReport) -> Vec<Section> {
    let rows = report.candidates.iter().map(|it| {
        let share = if it.weight > 0.0 { percent(it.weight) } else { "left out".into() };
        let log_loss = format!("{:.3}", it.log_loss);
        [capitalised(&it.name), percent(it.mean_recall), log_loss, share, it.reason.clone(), it.settings.clone()]
    });
    let table = TextTable {
        numeric: vec![1, 2, 3],
        marked: report.candidates.iter().positions(|candidate| candidate.weight > 0.0).collect(),
        ..TextTable::new(["Candidate", "Mean recall", "Log loss", "Share of the model", "Why", "Settings"], rows)
    };
    let guide = format!(
        "Scored on held-out rows: {}. Log loss punishes confident mistakes, so lower is better.",
        report.validation.trim_end_matches('.')
    );
    let compared = Section::new("What training compared", guide, Block::Table(table));
    let compared = (!report.candidates.is_empty()).then_some(compared);
    compared.into_iter().chain(report.selection.iter().flat_map(selection_sections)).collect()
}

fn selection_sections(selection: &FeatureSelection) -> Vec<Section> {
    let Some(merged) = selection.rankings.first() else { return Vec::new() };
    let chart = |title: &str, curve: fn(&SensorRanking) -> &[f64]| {
        // The merged ranking comes last, so that it is drawn on top.
        let series = selection.rankings.iter().enumerate().rev().map(|(index, ranking)| Series {
            name: if index == 0 { "Merged ranking" } else { "The single rankings" }.into(),
            faint: index > 0,
            x: (1..=curve(ranking).len()).map(|sensors| sensors as f64).collect(),
            y: curve(ranking).iter().map(|recall| 100.0 * recall).collect(),
            about: Vec::new(),
        });
        Chart {
            title: title.into(),
            warning: String::new(),
            style: ChartStyle::Lines { mark: Some(selection.chosen.len()) },
            x_label: "Number of sensors".into(),
            y_label: "Mean recall (%)".into(),
            series: series.collect(),
        }
    };
    let charts = vec![chart("XGBoost", |it| &it.xgboost_accuracy), chart("AdaBoost", |it| &it.adaboost_accuracy)];

    let rows = merged.sensors.iter().enumerate().map(|(place, sensor)| {
        let [xgboost, adaboost] =
            [&merged.xgboost_accuracy, &merged.adaboost_accuracy].map(|curve| percent(curve.get(place).copied()));
        let chosen = match place {
            _ if place < selection.condition_count as usize => "✓ gives the operating conditions",
            _ if place < selection.chosen.len() => "✓ chosen",
            _ => "",
        };
        [format!("{}. {sensor}", place + 1), xgboost, adaboost, chosen.into()]
    });
    let table = TextTable {
        numeric: vec![1, 2],
        marked: (0..selection.chosen.len()).collect(),
        ..TextTable::new(["Sensor", "XGBoost", "AdaBoost", "Choice"], rows)
    };
    let order = match selection.condition_count {
        0 => "Sensors are added one by one, the most useful first.".to_owned(),
        forced => {
            format!("The first {forced} give the operating conditions. The rest are added the most useful first.")
        }
    };
    vec![
        Section::new(
            "Accuracy against the number of sensors",
            format!("{order} Where the curve levels off, more add nothing."),
            Block::Charts { charts },
        ),
        Section::new("The merged ranking", "Mean recall with each sensor and all those above it.", Block::Table(table)),
    ]
}

/// A page with only its source and notes. A note that puts every score in doubt stands at the top.
fn remarks(row_use: Option<&RowUse>, notes: &[String], inputs: &[String]) -> Document {
    let rows = row_use.map(|RowUse { used, left_out }| {
        let used = count(used);
        let left_out = left_out.iter().filter(|(_, rows)| **rows > 0).sorted();
        match left_out.map(|(reason, rows)| format!("{} {}", count(rows), reason_words(reason))).join(", ") {
            none if none.is_empty() => format!("All {used} rows were used."),
            reasons => format!("{used} rows were used. Left out: {reasons}."),
        }
    });
    let notes = rows.into_iter().chain(notes.iter().map(|note| capitalised(note)));
    let (warnings, notes) = notes.partition(|note| note.starts_with("May give the label away"));
    Document { warnings, notes, ..made_from(inputs) }
}

fn reason_words(reason: &str) -> &str {
    match reason {
        "off" => "stopped",
        "transient" => "not settled",
        "bad_data" => "with bad data",
        "outlier" => "outliers",
        "no_baseline" => "of units with too few healthy rows",
        "baseline" => "in a baseline",
        "trained_on" => "that the model was trained on",
        other => other,
    }
}
