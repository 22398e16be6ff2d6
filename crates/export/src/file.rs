//! Files that appear whole or not at all.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use subcool_core::{Error, Result};
use subcool_table::Table;
use tempfile::NamedTempFile;

use crate::encoder::{Encoder, Format};

/// Writes `table` in the format that the extension of `path` picks.
pub fn write(path: &Path, table: &Table) -> Result<()> {
    let mut writer = TableWriter::create(path)?;
    writer.write(table)?;
    writer.finish()
}

/// Writes any other file, such as a report.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = draft_beside(path).and_then(|mut draft| draft.write_all(bytes).and_then(|()| publish(draft, path)));
    written.map_err(|error| Error::from(error).about(path.display()))
}

/// Writes a table chunk by chunk. Dropped before [`finish`](Self::finish), it leaves any older file as it was.
pub struct TableWriter {
    path: PathBuf,
    format: Format,
    draft: NamedTempFile,
    /// The first chunk's column names, and the encoder that it started.
    started: Option<(Vec<String>, Encoder<File>)>,
}

impl TableWriter {
    /// Fails at once if the extension is unknown or the folder cannot be written to.
    pub fn create(path: &Path) -> Result<Self> {
        let format = Format::of(path)?;
        let draft = draft_beside(path).map_err(|error| Error::from(error).about(path.display()))?;
        Ok(Self { path: path.to_owned(), format, draft, started: None })
    }

    /// Appends rows. Every chunk must have the same columns.
    pub fn write(&mut self, chunk: &Table) -> Result<()> {
        self.append(chunk).map_err(|error| error.about(self.path.display()))
    }

    pub fn finish(mut self) -> Result<()> {
        if self.started.is_none() {
            self.write(&Table::default())?;
        }
        let encoded = self.started.map(|(_, encoder)| encoder.finish()).transpose();
        encoded.and_then(|_| Ok(publish(self.draft, &self.path)?)).map_err(|error| error.about(self.path.display()))
    }

    fn append(&mut self, chunk: &Table) -> Result<()> {
        let names = || chunk.columns().iter().map(|column| &column.name);
        let (first_names, encoder) = match &mut self.started {
            Some(started) => started,
            empty => {
                let encoder = Encoder::new(self.format, chunk, self.draft.as_file().try_clone()?)?;
                empty.insert((names().cloned().collect(), encoder))
            }
        };
        if !names().eq(first_names.iter()) {
            return Err(Error::invalid("the parts of the table have different columns"));
        }
        encoder.write(chunk)
    }
}

impl fmt::Debug for TableWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TableWriter").field("path", &self.path).finish_non_exhaustive()
    }
}

/// A temporary file in the folder of `path`, which is created if need be.
fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    if path.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let folder = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder)?;
    // Created like any other file, so that the umask decides who may read it.
    let draft = tempfile::Builder::new().prefix(".subcool-").make_in(folder, |path| File::create_new(path))?;
    if let Ok(older) = fs::metadata(path) {
        draft.as_file().set_permissions(older.permissions())?;
    }
    Ok(draft)
}

fn publish(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}
