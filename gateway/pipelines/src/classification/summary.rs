//! Gives each diagnosed row its state, and sums the rows up.

use std::collections::BTreeMap;

use strum::VariantNames;
use subcool_core::{Result, State};
use subcool_proto::{DiagnoseResponse, DiagnosisCount, ModelManifest, RowUse};
use subcool_table::{Column, Table, Texts};

use super::row_use::row_use;
use crate::gating::Gated;

/// The summary, and the columns of the result. `results` has a row for each gated row.
pub(super) fn conclude(
    model: &ModelManifest,
    healthy_label: &str,
    gated: Gated,
    results: &Table,
) -> Result<(DiagnoseResponse, Vec<Column>)> {
    let (diagnoses, signs) = (results.texts("diagnosis")?, results.texts("sensors")?);
    let (sensors, readings): (Vec<_>, Vec<_>) =
        model.sensors.iter().filter_map(|sensor| Some((sensor, gated.readings.numbers(sensor).ok()?))).unzip();
    let (mut states, mut sign_codes, mut missing_readings) =
        (gated.states.clone(), signs.codes().to_vec(), BTreeMap::new());
    for (row, state) in states.iter_mut().enumerate().filter(|(_, state)| **state == State::Normal) {
        if let Some(diagnosis) = diagnoses.get(row) {
            *state = if diagnosis == healthy_label { State::Normal } else { State::Fault };
            continue;
        }
        // With every reading there, only a mode that the healthy model lacks keeps a row from being diagnosed.
        *state = State::OutOfRange;
        for sensor in (0..readings.len()).rev().filter(|&sensor| readings[sensor][row].is_nan()) {
            *missing_readings.entry(sensors[sensor].clone()).or_default() += 1;
            (*state, sign_codes[row]) = (State::BadData, (signs.names().len() + sensor) as u32);
        }
    }
    let missing = sensors.iter().map(|sensor| format!("{sensor} missing"));
    let signs = Texts::from_codes(sign_codes, signs.names().iter().cloned().chain(missing));
    let names = State::VARIANTS.iter().copied();
    let state = Column::texts("state", Texts::from_codes(states.iter().map(|&state| state as u32).collect(), names));
    let replace = |column: &Column| {
        if column.name == "sensors" { Column::texts("sensors", signs.clone()) } else { column.clone() }
    };

    let diagnoses = tally(diagnoses, results.numbers("confidence")?, &signs);
    let row_use = RowUse { used: diagnoses.iter().map(|count| count.row_count).sum(), ..row_use(&states) };
    let response = DiagnoseResponse {
        model: model.reference.clone(),
        row_use: Some(row_use),
        diagnoses,
        missing_readings,
        ..Default::default()
    };
    Ok((response, std::iter::once(state).chain(results.columns().iter().map(replace)).collect()))
}

fn tally(diagnoses: &Texts, confidences: &[f64], signs: &Texts) -> Vec<DiagnosisCount> {
    let mut tallies = vec![(0, 0.0, BTreeMap::<u32, u64>::new()); diagnoses.names().len()];
    for ((&diagnosis, confidence), &sign) in diagnoses.codes().iter().zip(confidences).zip(signs.codes()) {
        if let Some((rows, sum, sign_counts)) = tallies.get_mut(diagnosis as usize) {
            (*rows, *sum) = (*rows + 1, *sum + confidence);
            *sign_counts.entry(sign).or_default() += 1;
        }
    }
    let count = |((row_count, sum, sign_counts), name): ((u64, f64, BTreeMap<u32, u64>), &String)| {
        let commonest = sign_counts
            .into_iter()
            .max_by_key(|&(_, count)| count)
            .and_then(|(sign, _)| signs.names().get(sign as usize));
        let mean_confidence = Some(sum / row_count as f64).filter(|mean| !mean.is_nan());
        DiagnosisCount {
            diagnosis: name.clone(),
            row_count,
            mean_confidence,
            sensors: commonest.cloned().unwrap_or_default(),
        }
    };
    let mut counts: Vec<_> =
        tallies.into_iter().zip(diagnoses.names()).map(count).filter(|count| count.row_count > 0).collect();
    counts.sort_by(|a, b| b.row_count.cmp(&a.row_count).then_with(|| a.diagnosis.cmp(&b.diagnosis)));
    counts
}
