//! From a request's settings and table to a checked generator, its rows and its report.

use subcool_core::{Error, Result, Work};
use subcool_numerics::{seeded, setting};
use subcool_proto::{GanLosses, GeneratedClass, GeneratorMethod, GeneratorReport, GeneratorSettings};
use subcool_table::Table;

use crate::bounds::Bounds;
use crate::examples::Examples;
use crate::gan::{self, Gan, Losses};
use crate::generator::{Generator, ORIGIN, Source, expect_bounded};
use crate::quality::{self, Quality};
use crate::severities::Severities;

#[derive(Debug)]
pub(crate) struct Fitted {
    pub generator: Generator,
    pub rows: Table,
    /// For severities, the row of the input behind each of `rows`.
    pub source_rows: Vec<u32>,
    pub report: GeneratorReport,
}

pub(crate) fn rows_per_class(requested: u32) -> usize {
    if requested == 0 { 1500 } else { requested as usize }
}

pub(crate) fn fit(table: &Table, settings: &GeneratorSettings, work: &Work) -> Result<Fitted> {
    let method = method(settings)?;
    let healthy_label = if settings.healthy_label.is_empty() { "normal" } else { &settings.healthy_label };
    let examples = Examples::of(table, &settings.label_column, healthy_label)?;
    let (sensors, units): (Vec<_>, Vec<_>) = table.sensors().map(|(it, _)| (it.name.clone(), it.unit.clone())).unzip();
    if sensors.iter().chain([&settings.label_column]).any(|name| name == ORIGIN) {
        let message = format!("the column `{ORIGIN}` needs another name, since that one marks generated rows");
        return Err(Error::invalid(message).on_field("rows"));
    }
    let (count, faults) = (rows_per_class(settings.rows_per_class), examples.faults.len());
    expect_bounded(count, faults, sensors.len())?;

    let drivers = drivers(settings, &sensors)?;
    let shifted = |(severities, kept)| (Source::Severities(severities), Vec::new(), kept);
    let (source, losses, healthy_rows) = match method {
        GeneratorMethod::Severities => shifted(Severities::fit(&examples, &drivers)?),
        GeneratorMethod::PairedSeverities => shifted(Severities::fit_pairs(&examples, &drivers, work)?),
        _ => {
            examples.expect_variety()?;
            let (gan, losses) = Gan::fit(&examples, &gan_settings(settings, method)?, work)?;
            (Source::Gan(gan), losses, Vec::new())
        }
    };
    let size = quality::sample_size(faults);
    if let Source::Gan(_) = source {
        // Rows that are held within bounds would hide a training that diverged.
        let draw = |fault| source.draw(fault, size, &mut seeded(settings.seed, 0)).0;
        quality::expect_trained(&examples, &(0..faults).map(draw).collect::<Vec<_>>())?;
    }
    let bounds = |column: usize| Bounds::of(&sensors[column], &units[column]).allowing(examples.rows.column(column));
    let bounds: Vec<_> = (0..sensors.len()).map(bounds).collect();
    let samples: Vec<_> = (0..faults).map(|fault| source.sample(fault, 0..size, &bounds, settings.seed)).collect();
    let qualities = quality::measure(&examples, &samples, matches!(source, Source::Gan(_)));

    let report = GeneratorReport {
        method: method.into(),
        sensors: sensors.clone(),
        classes: (0..faults)
            .map(|fault| describe_class(&examples, fault, &qualities[fault], count, healthy_label))
            .collect(),
        losses: losses.iter().map(describe_losses).collect(),
        notes: notes(table, &examples, healthy_label),
    };
    let label_column = settings.label_column.clone();
    let generator = Generator { sensors, units, bounds, label_column, faults: examples.labels, source };
    let (rows, sources) = generator.generate(count, settings.seed, work)?;
    let source_rows = sources.iter().map(|&source| examples.table_rows[healthy_rows[source]] as u32).collect();
    Ok(Fitted { generator, rows, source_rows, report })
}

fn method(settings: &GeneratorSettings) -> Result<GeneratorMethod> {
    match GeneratorMethod::try_from(settings.method) {
        Ok(GeneratorMethod::Unspecified) => Ok(GeneratorMethod::Clcgan),
        known => known.map_err(|_| Error::invalid("unknown method").on_field("settings.method")),
    }
}

fn gan_settings(wire: &GeneratorSettings, method: GeneratorMethod) -> Result<gan::Settings> {
    let centre_weight = setting("centre_weight", wire.centre_weight, 0.01, 0.0..=1e6)? as f32;
    let centre_rate = setting("centre_rate", wire.centre_rate, 0.001, 0.0..=1.0)? as f32;
    Ok(gan::Settings {
        iterations: setting("iterations", wire.iterations, 2000, 1..=1_000_000)? as usize,
        learning_rate: setting("learning_rate", wire.learning_rate, 3e-4, 0.0..=1e3)? as f32,
        centre_weight: if method == GeneratorMethod::PlainGan { 0.0 } else { centre_weight },
        centre_rate: if method == GeneratorMethod::Clcgan { centre_rate } else { 0.0 },
        seed: wire.seed,
    })
}

fn drivers(settings: &GeneratorSettings, sensors: &[String]) -> Result<Vec<usize>> {
    if let Some(unknown) = settings.drivers.iter().find(|driver| !sensors.contains(driver)) {
        return Err(Error::invalid(format!("the driver `{unknown}` is not a sensor")).on_field("settings.drivers"));
    }
    Ok((0..sensors.len()).filter(|&column| settings.drivers.contains(&sensors[column])).collect())
}

fn notes(table: &Table, examples: &Examples, healthy_label: &str) -> Vec<String> {
    let mut notes = Vec::new();
    let left_out = table.rows() - examples.rows.rows();
    if left_out > 0 {
        notes.push(format!("Rows left out because they lack a label or a reading: {left_out}."));
    }
    if examples.healthy.is_empty() {
        notes.push(format!("No row is labelled `{healthy_label}`, so every class was taken for a fault."));
    }
    notes
}

fn describe_class(
    examples: &Examples,
    fault: usize,
    quality: &Quality,
    count: usize,
    healthy_label: &str,
) -> GeneratedClass {
    GeneratedClass {
        label: examples.labels[fault].clone(),
        real_rows: examples.faults[fault].len() as u64,
        generated_rows: count as u64,
        spread_ratio: quality.spread_ratio,
        overlap: quality.generated.overlap,
        real_overlap: quality.real.overlap,
        nearest_real_distance: quality.generated.median_distance,
        real_neighbour_distance: quality.real.median_distance,
        corrected: quality.corrected,
        warning: quality.warning(examples.labels.get(quality.generated.rival).map_or(healthy_label, String::as_str)),
    }
}

fn describe_losses(&Losses { iteration, discriminator, generator, centre }: &Losses) -> GanLosses {
    GanLosses { iteration: iteration as u32, discriminator, generator, centre }
}
