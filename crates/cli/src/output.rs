//! What commands print on standard output.

use std::fmt::Display;
use std::io::{self, Write};

use chrono::DateTime;
use comfy_table::presets;
use subcool_core::{Error, Millis, Result};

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
    match writeln!(io::stdout().lock(), "{}", text.trim_end()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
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
