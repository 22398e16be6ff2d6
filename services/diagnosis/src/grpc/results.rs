//! Diagnoses as tables.

use std::collections::HashMap;

use subcool_core::{Result, UNKNOWN, Work};
use subcool_table::{Column, Table, Texts};

use super::tables::{Names, prefix};
use crate::classifier::Classifier;
use crate::examples::Source;
use crate::likeness::Signs;
use crate::pooling::Moment;

/// As [`diagnose`], for another machine whose `table` lacks some inputs. Also gives the faults that this hides.
pub(super) fn diagnose_with_fewer_sensors(
    classifier: &Classifier,
    names: &Names,
    table: &Table,
    work: &Work,
) -> Result<(Table, Vec<String>)> {
    let (mut lost, mut stand_ins) = (Vec::new(), Vec::new());
    let drivers = classifier.shapes.as_ref().map_or(&[][..], |shapes| &shapes.densities.space.drivers);
    for source in Source::ALL {
        let inputs = names.inputs.iter().filter(|name| name.starts_with(prefix(source)));
        for (column, name) in inputs.enumerate().filter(|(_, name)| table.column(name).is_none()) {
            // Only a driver's stand-in has an effect.
            let mut usual =
                drivers.get(column).filter(|_| source == Source::Drivers).map_or(0.0, |driver| driver.centre);
            if source == classifier.likeness.space.source {
                usual = classifier.likeness.space.linear.mean[column];
                lost.push(column);
            }
            stand_ins.push(Column::numbers(name, vec![usual; table.rows()]));
        }
    }
    let (narrow, hidden) = classifier.without(&lost)?;
    let results = diagnose(&narrow, names, &table.clone().with_columns(stand_ins)?, false, work)?;
    Ok((results, hidden.into_iter().map(|class| names.classes[class].clone()).collect()))
}

/// One row for each of `table`, empty where an input is.
pub(super) fn diagnose(
    classifier: &Classifier,
    names: &Names,
    table: &Table,
    same_machine: bool,
    work: &Work,
) -> Result<Table> {
    let columns = names.columns(table)?;
    let complete = columns.complete(0..table.rows(), &Source::ALL);
    let moments = match (table.numbers("run"), table.numbers("instant")) {
        (Ok(runs), Ok(instants)) => {
            complete.iter().map(|&row| Moment { run: runs[row], millis: instants[row] }).collect()
        }
        _ => Vec::new(),
    };
    let diagnoses = classifier.diagnose(&columns.inputs(&complete), &moments, same_machine, work)?;
    let (verdicts, probabilities) = (&diagnoses.verdicts, &diagnoses.probabilities);

    let codes = verdicts.iter().map(|(class, _)| class.unwrap_or(names.classes.len()) as u32).collect();
    let confidence =
        |(row, (class, _)): (usize, &(Option<usize>, _))| class.map_or(f64::NAN, |class| probabilities[(row, class)]);
    let sensors = names.sensors(classifier.likeness.space.source);
    let mut results = vec![
        Column::texts("diagnosis", Texts::from_codes(codes, names.classes.iter().map(String::as_str).chain([UNKNOWN]))),
        Column::numbers("confidence", verdicts.iter().enumerate().map(confidence).collect::<Vec<_>>()),
        Column::texts("sensors", in_words(verdicts.iter().map(|(_, signs)| *signs), &sensors)),
    ];
    for (class, name) in names.classes.iter().enumerate() {
        results.push(Column::numbers(format!("probability_{name}"), probabilities.column(class).collect::<Vec<_>>()));
    }
    let results = Table::new(results)?;
    if complete.len() == table.rows() {
        return Ok(results);
    }
    let mut places = vec![Table::NO_ROW; table.rows()];
    complete.iter().enumerate().for_each(|(place, &row)| places[row] = place);
    Ok(results.take(&places))
}

fn in_words(rows: impl Iterator<Item = Signs>, sensors: &[&str]) -> Texts {
    let (mut known, mut phrases) = (HashMap::new(), Vec::new());
    let mut code = |signs: Signs| {
        *known.entry(signs).or_insert_with(|| {
            let words = signs
                .iter()
                .flatten()
                .map(|sign| format!("{} {}", sensors[sign.column], if sign.is_high { "high" } else { "low" }));
            phrases.push(words.collect::<Vec<_>>().join(", "));
            phrases.len() as u32 - 1
        })
    };
    let codes = rows.map(|signs| if signs[0].is_some() { code(signs) } else { Texts::MISSING }).collect();
    Texts::from_codes(codes, phrases)
}
