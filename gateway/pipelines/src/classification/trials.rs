//! Makes a classifier's inputs for one split of the rows, fitting nothing on those that are held out.

use subcool_core::{Progress, Result};
use subcool_proto::{
    ClassifierMethod, FitGeneratorRequest, FitMapRequest, GeneratorMethod, GeneratorSettings, MapSettings,
};
use subcool_runtime::call_job;
use subcool_table::{Column, Numbers, Table};

use super::Classifiers;
use super::healthy::{READING, View};
use super::labelled::Labelled;
use super::recipe::Recipe;
use crate::residuals::DRIVER;

const LABEL: &str = "label";

/// The values of the diagnosis service's column `part`.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Real,
    Generated,
    HeldOut,
}

pub(super) struct Trial {
    /// 0 for the final fit.
    pub number: usize,
    /// Those to fit on, then those held out.
    pub rows: Labelled,
    pub fitted_count: usize,
}

/// What all trials of a training share.
#[derive(Clone, Copy)]
pub(super) struct Plan<'a> {
    pub recipe: &'a Recipe,
    pub view: View,
    pub store: bool,
}

#[derive(Default)]
pub(super) struct Prepared {
    /// As `FitClassifier` takes them.
    pub rows: Table,
    /// Empty unless a map was stored.
    pub map_artifact: String,
    pub notes: Vec<String>,
}

impl Trial {
    pub(super) fn new(number: usize, labelled: &Labelled, fitted: &[usize], held_out: &[usize]) -> Self {
        Self { number, rows: labelled.take(&[fitted, held_out].concat()), fitted_count: fitted.len() }
    }
}

impl Classifiers {
    pub(super) async fn prepare(&self, trial: Trial, plan: Plan<'_>, progress: &Progress) -> Result<Prepared> {
        let (labelled, mut prepared) = (&trial.rows, Prepared::default());
        let mut table = self.labelled_inputs(labelled, trial.fitted_count, plan.view).await?;

        if let Some(settings) = plan.recipe.map() {
            let coordinates = self.fit_map(&table, settings, &trial, plan.store, &mut prepared, progress).await?;
            table = table.with_columns(map_columns(&coordinates))?;
        }
        let (generated, generated_classes) = self.generate(&table, &trial, plan, &mut prepared, progress).await?;

        let parts = (0..table.rows()).map(|row| if row < trial.fitted_count { Part::Real } else { Part::HeldOut });
        let parts = parts.chain(generated_classes.iter().map(|_| Part::Generated));
        let classes = labelled.rows.iter().map(|row| row.class).chain(generated_classes.iter().copied());
        let mut all = Table::concat(&[table, generated])?;
        if plan.recipe.pools_rows {
            // Generated rows come last, and get empty cells.
            let moments = Table::new(labelled.moments())?.take(&(0..all.rows()).collect::<Vec<_>>());
            all = all.with_columns(moments.columns().to_vec())?;
        }
        let trials = std::iter::repeat_n(trial.number, all.rows());
        let columns = [
            ("class", numbers(classes)),
            ("part", numbers(parts.map(|part| part as usize))),
            ("trial", numbers(trials)),
        ];
        prepared.rows = all.with_columns(columns.map(|(name, values)| Column::numbers(name, values)))?;
        Ok(prepared)
    }

    async fn fit_map(
        &self,
        inputs: &Table,
        settings: MapSettings,
        trial: &Trial,
        store: bool,
        prepared: &mut Prepared,
        progress: &Progress,
    ) -> Result<Table> {
        let request = FitMapRequest {
            settings: Some(settings),
            store: store && trial.number == 0,
            held_out_rows: (inputs.rows() - trial.fitted_count) as u64,
            ..Default::default()
        };
        let mut embedding = self.embedding.clone();
        let (fitted, coordinates) = call_job(request, inputs, progress, |upload| embedding.fit_map(upload)).await?;
        prepared.map_artifact = fitted.artifact;
        prepared.notes.extend(fitted.report.into_iter().flat_map(|report| report.notes));
        Ok(coordinates)
    }

    /// Fault rows with the columns of `inputs`, and their classes. There are none unless the method has a generator.
    async fn generate(
        &self,
        inputs: &Table,
        trial: &Trial,
        plan: Plan<'_>,
        prepared: &mut Prepared,
        progress: &Progress,
    ) -> Result<(Table, Vec<usize>)> {
        let (labelled, none) = (&trial.rows, (inputs.slice(0..0), Vec::new()));
        let mut by_class = labelled.rows_by_class();
        by_class.iter_mut().for_each(|rows| rows.retain(|&row| row < trial.fitted_count));
        // A generator cannot learn from a single row.
        by_class.retain(|rows| rows.len() > 1);
        let is_fault = |rows: &&Vec<usize>| Some(labelled.rows[rows[0]].class) != labelled.healthy();
        let mut fault_sizes: Vec<usize> = by_class.iter().filter(is_fault).map(Vec::len).collect();
        fault_sizes.sort_unstable();
        let Some(&usual_size) = fault_sizes.get(fault_sizes.len() / 2) else { return Ok(none) };

        let mut settings = GeneratorSettings {
            label_column: LABEL.to_owned(),
            healthy_label: labelled.healthy_label.clone(),
            seed: plan.recipe.settings.seed,
            iterations: plan.recipe.settings.iterations,
            ..Default::default()
        };
        let sources = if plan.view == View::Everything {
            let names = inputs.columns().iter().map(|column| column.name.clone());
            settings.drivers = names.filter(|name| name.starts_with(DRIVER)).collect();
            (settings.method, settings.rows_per_class) = (GeneratorMethod::PairedSeverities.into(), usual_size as u32);
            inputs.select(|column| !column.name.starts_with(READING))
        } else if plan.recipe.method == ClassifierMethod::ClcganSvm {
            inputs.clone()
        } else {
            return Ok(none);
        };
        let rows = sources.with_columns([Column::texts(LABEL, labelled.labels())])?.take(&by_class.concat());
        let (request, mut augmentation) =
            (FitGeneratorRequest { settings: Some(settings), ..Default::default() }, self.augmentation.clone());
        let (fitted, generated) =
            call_job(request, &rows, progress, |upload| augmentation.fit_generator(upload)).await?;
        prepared.notes.extend(fitted.report.into_iter().flat_map(|report| report.notes));

        let class = |label: Option<&str>| labelled.classes.iter().position(|class| Some(class.as_str()) == label);
        let classes = generated.texts(LABEL)?.iter().filter_map(class).collect();
        let empty = |column: &Column| Column::numbers(&column.name, vec![f64::NAN; generated.rows()]);
        let columns = inputs
            .columns()
            .iter()
            .map(|column| generated.column(&column.name).cloned().unwrap_or_else(|| empty(column)));
        Ok((Table::new(columns.collect())?, classes))
    }
}

/// A map's coordinates, named as a classifier's inputs.
pub(super) fn map_columns(coordinates: &Table) -> impl Iterator<Item = Column> {
    coordinates.sensors().map(|(column, values)| Column::numbers(format!("map_{}", column.name), values.clone()))
}

pub(super) fn numbers(values: impl Iterator<Item = usize>) -> Numbers {
    values.map(|value| value as f64).collect()
}
