//! Options that say how to read input files.

use std::collections::HashSet;

use clap::Args;
use itertools::Itertools;
use subcool_core::{Error, Millis, Result};
use subcool_ingest::{
    Chunks, DateOrder, DecimalMark, InputFile, Profile, ReadOptions, Reader, Readings, Zone, find_files, parse_duration,
};
use tokio::task::block_in_place;

use crate::output::printable;

/// After this many warnings, the rest are left to `inspect`.
const WARNINGS: usize = 8;

#[derive(Clone, Debug, Args)]
pub(crate) struct InputArgs {
    /// CSV, Excel, Parquet, Arrow or JSON Lines files: paths, globs, object-store URLs, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<String>,

    #[command(flatten)]
    pub reading: ReadingArgs,
}

#[derive(Clone, Debug, Args)]
pub(crate) struct ReadingArgs {
    /// Maps columns to roles and units: a TOML file, or the built-in rp1043 [default: go by the headers]
    #[arg(long, value_name = "NAME|FILE", help_heading = "Reading")]
    pub profile: Option<String>,

    /// The zone of times that name none, such as America/Chicago [default: UTC]
    #[arg(long, value_name = "ZONE", help_heading = "Reading")]
    timezone: Option<Zone>,

    /// The order of month, day and year, where the dates do not show it
    #[arg(long, value_name = "mdy|dmy|ymd", help_heading = "Reading")]
    date_order: Option<DateOrder>,

    /// The rows are this far apart, such as 10s; their times are ignored
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, help_heading = "Reading")]
    interval: Option<Millis>,

    /// How long a reading fills the empty cells after it [default: by how each point is logged]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, help_heading = "Reading")]
    hold_limit: Option<Millis>,

    /// The decimal mark, where numbers such as 1,234 do not show it
    #[arg(long, value_name = "point|comma", help_heading = "Reading")]
    decimal: Option<DecimalMark>,

    /// The column of times [default: the first that holds dates]
    #[arg(long, value_name = "COLUMN", help_heading = "Reading")]
    time_column: Option<String>,

    /// The column that says which unit a row is from [default: one called unit, equipment, asset or device]
    #[arg(long, value_name = "COLUMN", help_heading = "Reading")]
    unit_column: Option<String>,

    /// The column that names the point, in a table with one reading in each row
    #[arg(long, value_name = "COLUMN", help_heading = "Reading")]
    point_column: Option<String>,

    /// The sheet of a workbook [default: the fullest]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    sheet: Option<String>,

    /// Columns to leave out, by header or role
    #[arg(long, value_name = "COLUMN", value_delimiter = ',', help_heading = "Reading")]
    ignore: Vec<String>,
}

impl ReadingArgs {
    pub(crate) fn options(&self) -> ReadOptions {
        let Self { date_order, interval, hold_limit, decimal, .. } = *self;
        let Self { timezone, time_column, unit_column, point_column, sheet, ignore, .. } = self.clone();
        let defaults = ReadOptions::default();
        ReadOptions {
            timezone,
            date_order,
            interval,
            hold_limit,
            decimal,
            time_column,
            unit_column,
            point_column,
            sheet,
            ignore,
            ..defaults
        }
    }

    pub(crate) fn reader(&self, options: ReadOptions) -> Result<Reader> {
        Ok(Reader::new(self.profile.as_deref().map(Profile::load).transpose()?.unwrap_or_default(), options))
    }
}

impl InputArgs {
    /// Reads every unit whole.
    pub(crate) async fn read(&self) -> Result<Readings> {
        self.read_with(self.reading.options()).await
    }

    /// Reads labelled data: `text_columns` come as text, and runs that share their times stay separate series.
    pub(crate) async fn read_runs(&self, text_columns: &[impl AsRef<str>]) -> Result<Readings> {
        let text_columns = text_columns.iter().map(|name| name.as_ref().to_owned()).collect();
        self.read_with(ReadOptions { text_columns, stacked_runs: true, ..self.reading.options() }).await
    }

    /// Reads usual input as one chunk, and a large file in time order as many.
    pub(crate) async fn chunks(&self) -> Result<InputChunks> {
        let chunks = self.reading.reader(self.reading.options())?.chunks(self.load_files().await?);
        Ok(InputChunks { chunks, warnings: Warnings::default() })
    }

    pub(crate) async fn load_files(&self) -> Result<Vec<InputFile>> {
        let mut files = Vec::new();
        for pattern in self.files.iter().unique() {
            let found = match pattern.as_str() {
                "-" => vec![block_in_place(|| InputFile::from_stream("stdin", std::io::stdin().lock()))?],
                _ => find_files(pattern).await?,
            };
            if found.is_empty() {
                return Err(Error::not_found("there is no such file").about(pattern));
            }
            for file in found {
                files.push(file.load().await?);
            }
        }
        Ok(files.into_iter().unique_by(|file| file.name.clone()).collect())
    }

    async fn read_with(&self, options: ReadOptions) -> Result<Readings> {
        let (reader, files) = (self.reading.reader(options)?, self.load_files().await?);
        let readings = block_in_place(|| reader.read(&files))?;
        Warnings::default().print(&readings);
        Ok(readings)
    }
}

pub(crate) struct InputChunks {
    chunks: Chunks,
    warnings: Warnings,
}

impl InputChunks {
    pub(crate) async fn next(&mut self) -> Result<Option<Readings>> {
        let chunk = block_in_place(|| self.chunks.next()).transpose()?;
        Ok(chunk.inspect(|readings| self.warnings.print(readings)))
    }
}

/// Tells the user what was assumed or dropped, each thing once.
#[derive(Default)]
struct Warnings(HashSet<String>);

impl Warnings {
    fn print(&mut self, readings: &Readings) {
        let warnings =
            readings.series.iter().flat_map(|series| series.report.warnings().into_iter().map(|it| (it, &series.name)));
        let warnings = warnings.collect_vec();
        let counts = warnings.iter().map(|(warning, _)| warning).counts();
        for (warning, unit) in &warnings {
            if self.0.len() > WARNINGS || !self.0.insert(warning.clone()) {
                continue;
            }
            let note = match counts[warning] {
                _ if self.0.len() > WARNINGS => "there is more, which `subcool inspect` shows".to_owned(),
                1 => format!("{unit}: {warning}"),
                count => format!("{unit} and {} more: {warning}", count - 1),
            };
            eprintln!("note: {}", printable(&note));
        }
    }
}
