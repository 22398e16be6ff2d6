//! What commands print on standard output.

use std::fmt::Display;
use std::io::{self, Write};

use chrono::DateTime;
use comfy_table::presets;
use itertools::Itertools;
use subcool_core::{Error, Millis, Result};
use subcool_proto::RowUse;

use crate::settings::Settings;

/// Prints a command's result: `message` under `--json`, and otherwise its `summary`.
pub(crate) fn print_result<M: prost::Name>(
    settings: &Settings,
    message: &M,
    summary: impl FnOnce(&M) -> String,
) -> Result<()> {
    if settings.json {
        print(&format!("{:#}", subcool_proto::to_json(message).map_err(Error::internal)?))
    } else {
        print(&printable(&summary(message)))
    }
}

/// Prints `text` and a line end. A reader that leaves early, such as `head`, is no failure.
pub(crate) fn print(text: &str) -> Result<()> {
    print_while_read(text).map(drop)
}

/// As [`print`], and tells whether the reader is still there.
pub(crate) fn print_while_read(text: &str) -> Result<bool> {
    match writeln!(io::stdout().lock(), "{}", text.trim_end()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        written => Ok(written.is_ok()),
    }
}

/// Keeps text from users' files from driving the terminal.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}")
}

/// Rows of cells in aligned columns, under `header`.
pub(crate) fn text_table<Row: IntoIterator<Item: Display>>(
    header: impl IntoIterator<Item: Display>,
    rows: impl IntoIterator<Item = Row>,
) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table.trim_fmt()
}

/// An instant to the minute, in UTC.
pub(crate) fn minute(time: Millis) -> String {
    DateTime::from_timestamp_millis(time).map(|it| it.format("%Y-%m-%d %H:%M UTC").to_string()).unwrap_or_default()
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// A sentence such as "Used 900 of 1000 rows (60 off, 40 transient)."
pub(crate) fn row_use(verb: &str, rows: Option<&RowUse>) -> String {
    let RowUse { used, left_out } = rows.cloned().unwrap_or_default();
    if left_out.is_empty() {
        return format!("{verb} {used} rows.");
    }
    let reasons = left_out.iter().map(|(reason, count)| format!("{count} {}", reason.replace('_', " "))).join(", ");
    format!("{verb} {used} of {} rows (left out: {reasons}).", used + left_out.values().sum::<u64>())
}
