//! Reads labelled rows, for the commands that take them.

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use itertools::Itertools;
use subcool_core::{Error, Millis, Result};
use subcool_ingest::{Readings, Tickets, UnitReadings, parse_duration, stack};
use subcool_proto::Labelling;
use subcool_table::{Column, Table, Texts};

use crate::input::InputArgs;

/// The columns added to the rows that are sent. No header can be these, since the reader trims them.
pub(crate) const RUN_COLUMN: &str = " run";
pub(crate) const UNIT_COLUMN: &str = " unit";
const FILE_LABEL_COLUMN: &str = " label";

#[derive(Debug, Args)]
pub(crate) struct LabelArgs {
    /// The column that holds each row's class
    #[arg(long, value_name = "COLUMN", value_parser = NonEmptyStringValueParser::new())]
    #[arg(required_unless_present_any = ["label_by_file", "labels"])]
    label: Option<String>,

    /// Each file's name is its rows' class, less a number or date at its end: leak-2.csv is `leak`
    #[arg(long, conflicts_with_all = ["label", "per_unit"])]
    label_by_file: bool,

    /// A file of tickets, with the columns unit, from, to and fault, or of confirmed incidents. Rows in no ticket are healthy
    #[arg(long, value_name = "FILE", conflicts_with_all = ["label", "label_by_file"])]
    labels: Option<String>,

    /// Rows this close to a ticket are not taken as healthy [default: up to 14d before it, and 1d after]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, requires = "labels")]
    margin: Option<Millis>,

    /// The label of healthy rows [default: normal]
    #[arg(long, value_name = "LABEL")]
    healthy_label: Option<String>,

    /// Rows that share a value in this column are never split between fitting and checking [default: split by blocks
    /// of time, or else at random]
    #[arg(long, value_name = "COLUMN")]
    pub group: Option<String>,

    /// The rows are from several machines, told apart by file or by a unit column: measure each against its own healthy
    /// rows [default with --labels]
    #[arg(long)]
    per_unit: bool,

    /// The rows are samples that are known to be settled, whatever their times
    #[arg(long)]
    settled: bool,
}

impl LabelArgs {
    /// The rows of every series in one table, and what its columns are for.
    pub(crate) async fn read(&self, input: &InputArgs) -> Result<(Table, Labelling)> {
        let tickets = match &self.labels {
            Some(path) => Some(read_tickets(path, input).await?),
            None => None,
        };
        let mut readings = input.read_runs(&self.label.iter().chain(&self.group).collect_vec()).await?;
        if self.label_by_file {
            readings.series.iter_mut().try_for_each(label_by_file)?;
        }
        let (mut per_unit, mut notes) = (self.per_unit, Vec::new());
        if let Some(tickets) = tickets {
            let tables = readings.series.iter().map(|series| (unit_of(&series.name), &series.table)).collect_vec();
            let cut = tickets.label(&tables, self.healthy_label.as_deref().unwrap_or("normal"), self.margin)?;
            for (series, labels) in readings.series.iter_mut().zip(cut.labels) {
                series.table = series.table.clone().with_columns([Column::texts(FILE_LABEL_COLUMN, labels)])?;
            }
            (per_unit, notes) = (per_unit || cut.can_compare_units, cut.notes);
            notes.extend(per_unit.then(|| "Each unit was measured against its own healthy rows.".to_owned()));
        }
        let rows = stacked_runs(&readings)?;
        let labelling = Labelling {
            label_column: self.label_column(),
            healthy_label: self.healthy_label.clone().unwrap_or_default(),
            group_column: self.group.clone().unwrap_or_default(),
            unit_column: if per_unit { UNIT_COLUMN.to_owned() } else { String::new() },
            run_column: RUN_COLUMN.to_owned(),
            settled: self.settled,
            notes,
        };
        Ok((rows, labelling))
    }

    fn label_column(&self) -> String {
        self.label.clone().unwrap_or_else(|| FILE_LABEL_COLUMN.to_owned())
    }
}

async fn read_tickets(path: &str, input: &InputArgs) -> Result<Tickets> {
    let files = InputArgs { files: vec![path.to_owned()], ..input.clone() }.load_files().await?;
    let [file] = &files[..] else {
        return Err(Error::invalid(format!("--labels takes one file, and `{path}` matches {}", files.len())));
    };
    // A profile may give the zone and the order of dates.
    Tickets::read(file, input.reading.reader(input.reading.options())?.options())
}

fn label_by_file(series: &mut UnitReadings) -> Result<()> {
    if let Some(column) = &series.report.unit_column {
        return Err(Error::invalid(format!("--label-by-file needs one unit in each file, but `{column}` names units")));
    }
    let mut label = unit_of(&series.name).rsplit('/').next().unwrap_or_default();
    while let Some((start, _)) = label.rsplit_once(['-', '_', ' ']).filter(|(_, end)| end.parse::<u32>().is_ok()) {
        label = start;
    }
    series.table = series.table.clone().with_columns([filled(series, FILE_LABEL_COLUMN, label)])?;
    Ok(())
}

fn filled(series: &UnitReadings, column: &str, text: &str) -> Column {
    Column::texts(column, Texts::from_codes(vec![0; series.table.rows()], [text]))
}

/// All series, one after another, with columns that name their runs and units.
pub(crate) fn stacked_runs(readings: &Readings) -> Result<Table> {
    let mark = |series: &UnitReadings| {
        let unit = filled(series, UNIT_COLUMN, unit_of(&series.name));
        series.table.clone().with_columns([unit, filled(series, RUN_COLUMN, &series.name)])
    };
    stack(&readings.series.iter().map(mark).collect::<Result<Vec<_>>>()?)
}

/// The reader calls a unit's runs `UNIT run N`.
fn unit_of(series: &str) -> &str {
    series.rsplit_once(" run ").filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(series, |(unit, _)| unit)
}
