//! Excel workbooks.

use std::io::{self, Cursor, Read};

use bytes::Bytes;
use calamine::{Data, Range, Reader, SheetVisible};
use itertools::Itertools;
use subcool_core::{Error, Result};

use super::damaged;
use crate::content::{Content, Spool};
use crate::limits;
use crate::spelling::fold;

/// The named sheet, or else the one with the most cells, and a note if there was a choice.
pub(super) fn to_csv(content: &Content, wanted: Option<&str>) -> Result<(Content, Vec<String>)> {
    let size = content.size()?;
    limits::check(size, limits::WORKBOOK_BYTES, "bytes in a workbook")?;
    let (bytes, limit) = (content.head(size as usize)?, limits::expanded_bytes(size).min(limits::WORKBOOK_BYTES));
    if bytes.starts_with(b"PK") {
        check_unpacked_size(&bytes, limit)?;
    }
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| {
        Error::invalid("the file is not a workbook that can be read; unzip it, or save it with no password")
    })?;
    let sheets = workbook.sheets_metadata().to_vec();
    let all_names = sheets.iter().map(|sheet| format!("`{}`", sheet.name)).join(", ");
    let (mut largest, mut filled): (Option<(&str, Range<Data>)>, _) = (None, 0);
    for sheet in &sheets {
        if wanted.map_or(sheet.visible == SheetVisible::Visible, |name| fold(name) == fold(&sheet.name)) {
            let cells = workbook.worksheet_range(&sheet.name).map_err(damaged)?;
            filled += usize::from(!cells.is_empty());
            if largest.as_ref().is_none_or(|(_, other)| cells.used_cells().count() > other.used_cells().count()) {
                largest = Some((&sheet.name, cells));
            }
        }
    }
    let (name, cells) = largest.ok_or_else(|| {
        Error::invalid(format!("there is no sheet `{}`, only {all_names}", wanted.unwrap_or_default()))
    })?;
    let note = (filled > 1).then(|| format!("of the sheets {all_names}, only `{name}` is read; --sheet picks another"));
    Ok((write_csv(&cells, limit)?, note.into_iter().collect()))
}

/// Counts the bytes by unpacking them, since an archive's own figures may be wrong.
fn check_unpacked_size(bytes: &Bytes, limit: u64) -> Result<()> {
    let (mut archive, mut total) = (zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?, 0);
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(damaged)?.take(limit - total + 1);
        total += io::copy(&mut part, &mut io::sink()).map_err(damaged)?;
        limits::check(total, limit, "bytes, once unpacked")?;
    }
    Ok(())
}

fn write_csv(cells: &Range<Data>, limit: u64) -> Result<Content> {
    let mut writer = csv::WriterBuilder::new().delimiter(b'\t').flexible(true).from_writer(Spool::new(limit));
    // Empty rows at the top keep the line numbers of messages true.
    for _ in 0..cells.start().map_or(0, |(row, _)| row) {
        writer.write_record(["", ""]).map_err(Error::invalid)?;
    }
    for row in cells.rows() {
        writer.write_record(row.iter().map(text)).map_err(Error::invalid)?;
    }
    writer.into_inner().map_err(Error::invalid)?.finish()
}

fn text(cell: &Data) -> String {
    let Data::DateTime(value) = cell else { return cell.to_string() };
    // Filling a column by adding an hour at a time leaves errors of some milliseconds.
    let rounded = value
        .as_datetime()
        .and_then(|time| chrono::DurationRound::duration_round(time, chrono::TimeDelta::milliseconds(100)).ok());
    match rounded {
        Some(time) if value.as_f64() < 1.0 => time.time().to_string(),
        Some(time) => time.to_string(),
        None => cell.to_string(),
    }
}
