//! Reads a unit's rows from wherever they are: files of its own, files that hold several units, or pushed readings.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use itertools::Itertools;
use subcool_core::{Error, ErrorKind, Millis, Result};
use subcool_ingest::{Held, InputFile, Reader, UnitReadings, is_empty_input};
use subcool_live::{Archive, Days};
use subcool_runtime::Pool;
use subcool_table::Table;
use tokio::sync::{OnceCell, OwnedSemaphorePermit, Semaphore};

use crate::days::unite;
use crate::fingerprint::file_fingerprint;

/// Units are read side by side until their files add up to this. A larger unit is read alone.
const FILE_BYTES_IN_FLIGHT: u32 = 16 << 20;

#[derive(Clone, Debug, Default)]
pub(crate) struct Source {
    pub files: Vec<InputFile>,
    pub shared: Vec<Arc<SharedFiles>>,
    pub pushed: Option<Arc<Archive>>,
}

impl Source {
    /// Marks of the files and objects that hold the whole group's readings; rising.
    pub(crate) fn taken_by_group(&self) -> Vec<u64> {
        let pushed = self.pushed.iter().flat_map(|archive| archive.taken());
        self.shared.iter().flat_map(|shared| shared.taken()).chain(pushed).sorted().collect()
    }

    /// Pushed readings always come as whole days, so where there are no others, no rows need be kept to merge with.
    pub(crate) fn gives_whole_days(&self) -> bool {
        self.pushed.is_some() && self.files.is_empty() && self.shared.is_empty()
    }
}

/// What the readings that were read before left for the next.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Left<'a> {
    pub by_files: &'a [u8],
    pub by_pushed: &'a [u8],
}

/// Files that hold several units, and have to be read to find the units at all.
#[derive(Debug)]
pub(crate) struct SharedFiles {
    files: Vec<InputFile>,
    reader: Reader,
    /// From those that had not been taken in.
    pub new: Sifted<BTreeMap<String, UnitReadings>>,
    is_all_new: bool,
    all: OnceCell<BTreeMap<String, UnitReadings>>,
}

/// What could be read of some files.
#[derive(Debug, Default)]
pub(crate) struct Sifted<T> {
    pub read: T,
    /// The fingerprints of those that could not be read, and the first of their errors.
    pub bad_files: Vec<u64>,
    pub failure: Option<Error>,
    /// Says so if none of them had a reading.
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Wanted<'a> {
    /// Not the files with these fingerprints, which rise.
    New(&'a [u64]),
    /// Those that were written at this time or later.
    WrittenSince(Millis),
    All,
}

#[derive(Debug, Default)]
pub(crate) struct Rows {
    /// In time order, and perhaps with no columns.
    pub table: Table,
    /// Whether every file that is there was read.
    pub is_all: bool,
    /// The fingerprints of the unit's own files that are there and sound; rising.
    pub files: Vec<u64>,
    /// `None` if no file of its own was read.
    pub held: Option<Bytes>,
    /// How far its pushed readings have been read.
    pub pushed: Bytes,
    pub notes: Vec<String>,
    pub failure: Option<Error>,
    _memory: Option<OwnedSemaphorePermit>,
}

/// Bounds the memory and the threads that reading takes.
#[derive(Debug)]
pub(crate) struct Readers {
    pub pool: Pool,
    memory: Arc<Semaphore>,
}

impl Default for Readers {
    fn default() -> Self {
        Self { pool: Pool::default(), memory: Arc::new(Semaphore::new(FILE_BYTES_IN_FLIGHT as usize)) }
    }
}

impl Readers {
    /// The rows take a share of memory, so drop them before reading more.
    pub(crate) async fn read(
        &self,
        unit: &str,
        source: &Source,
        reader: &Reader,
        wanted: Wanted<'_>,
        left: Left<'_>,
    ) -> Result<Rows> {
        let fingerprints = source.files.iter().map(file_fingerprint).collect_vec();
        let is_wanted = |(file, fingerprint): &(&InputFile, &u64)| match wanted {
            Wanted::New(known) => known.binary_search(fingerprint).is_err(),
            Wanted::WrittenSince(time) => file.modified >= time,
            Wanted::All => true,
        };
        let files = source.files.iter().zip(&fingerprints).filter(is_wanted).map(|(file, _)| file).collect_vec();
        let mut rows = Rows { is_all: files.len() == source.files.len(), files: fingerprints, ..Rows::default() };
        rows.files.sort_unstable();
        if !files.is_empty() {
            let bytes = files.iter().map(|file| file.size).sum::<u64>().min(FILE_BYTES_IN_FLIGHT.into());
            let memory = Arc::clone(&self.memory).acquire_many_owned(bytes as u32).await.map_err(Error::internal)?;
            let (files, reader, name) = (load(&files).await?, reader.clone(), unit.to_owned());
            let held = Held::from_bytes(left.by_files)?;
            let read = move |files: &[InputFile]| {
                let mut held = held.clone();
                Ok(Some((timed(reader.read_unit_after(&name, files, &mut held)?)?, held)))
            };
            let sifted = self.pool.step_through(bytes as usize, move || Ok(sift(files, read))).await?;
            rows.files.retain(|file| !sifted.bad_files.contains(file));
            (rows.failure, rows.notes, rows._memory) = (sifted.failure, Vec::from_iter(sifted.note), Some(memory));
            if let Some((readings, held)) = sifted.read {
                (rows.table, rows.notes, rows.held) =
                    (readings.table, readings.report.notes, Some(held.to_bytes().into()));
            }
        }
        for shared in &source.shared {
            let is_new_enough = shared.is_all_new || matches!(wanted, Wanted::New(_));
            let units = if is_new_enough { &shared.new.read } else { shared.all().await? };
            if let Some(readings) = units.get(unit) {
                rows.table = unite(&rows.table, &readings.table)?;
                rows.notes.extend_from_slice(&readings.report.notes);
            }
            rows.is_all &= shared.is_all_new || !is_new_enough;
            rows.failure = rows.failure.take().or_else(|| shared.new.failure.clone());
        }
        if let Some(archive) = &source.pushed {
            let days = match wanted {
                Wanted::New(_) => Days::New(left.by_pushed),
                Wanted::WrittenSince(time) => Days::Since(time),
                Wanted::All => Days::Since(Millis::MIN),
            };
            let pushed = archive.read(unit, days).await?;
            (rows.table, rows.pushed) = (unite(&rows.table, &pushed.table)?, pushed.progress.into());
            rows.notes.extend(pushed.notes);
            rows.is_all &= pushed.is_all;
            rows.failure = rows.failure.take().or(pushed.failure);
        }
        Ok(rows)
    }
}

impl SharedFiles {
    /// Reads those of `files` that are not `known`.
    pub(crate) async fn open(files: Vec<InputFile>, reader: Reader, known: &[u64]) -> Result<Arc<Self>> {
        let unread = files.iter().filter(|file| known.binary_search(&file_fingerprint(file)).is_err()).collect_vec();
        let (new, is_all_new) = (read_units(&unread, &reader).await?, unread.len() == files.len());
        Ok(Arc::new(Self { files, reader, new, is_all_new, all: OnceCell::new() }))
    }

    /// The fingerprints of the sound files.
    fn taken(&self) -> impl Iterator<Item = u64> {
        self.files.iter().map(file_fingerprint).filter(|file| !self.new.bad_files.contains(file))
    }

    async fn all(&self) -> Result<&BTreeMap<String, UnitReadings>> {
        let read = async || Ok(read_units(&self.files.iter().collect_vec(), &self.reader).await?.read);
        self.all.get_or_try_init(read).await
    }
}

async fn read_units(files: &[&InputFile], reader: &Reader) -> Result<Sifted<BTreeMap<String, UnitReadings>>> {
    let (files, reader) = (load(files).await?, reader.clone());
    let by_name = |unit: UnitReadings| Ok((unit.name.clone(), timed(unit)?));
    let read = move |files: &[InputFile]| reader.read(files)?.series.into_iter().map(by_name).collect();
    tokio::task::spawn_blocking(move || sift(files, read)).await.map_err(Error::internal)
}

/// A file that was deleted since it was listed is passed over.
async fn load(files: &[&InputFile]) -> Result<Vec<InputFile>> {
    let mut loaded = Vec::new();
    for file in files {
        match file.load().await {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            other => loaded.push(other?),
        }
    }
    Ok(loaded)
}

/// Reads all of `files` together or, failing that, the sound ones: one bad file must not hide every night after it.
fn sift<T: Default>(files: Vec<InputFile>, read: impl Fn(&[InputFile]) -> Result<T>) -> Sifted<T> {
    let has_nothing = |error: &Error| is_empty_input(error) || error.kind() == ErrorKind::NotFound;
    if files.is_empty() {
        return Sifted::default();
    }
    let error = match read(&files) {
        Ok(read) => return Sifted { read, ..Sifted::default() },
        Err(error) if is_empty_input(&error) => return Sifted { note: Some(error.to_string()), ..Sifted::default() },
        Err(error) => error,
    };
    let (mut sound, mut sifted) = (Vec::new(), Sifted::default());
    for file in &files {
        let alone = if files.len() == 1 { Err(error.clone()) } else { read(std::slice::from_ref(file)) };
        match alone {
            Ok(_) => sound.push(file.clone()),
            Err(error) if has_nothing(&error) => {}
            Err(error) => {
                sifted.bad_files.push(file_fingerprint(file));
                let is_named = error.to_string().contains(&file.name);
                sifted.failure.get_or_insert(if is_named { error } else { error.about(&file.name) });
            }
        }
    }
    match if sound.is_empty() { Ok(T::default()) } else { read(&sound) } {
        Ok(read) => Sifted { read, ..sifted },
        Err(_) => {
            let bad_files = files.iter().map(file_fingerprint).collect();
            Sifted { bad_files, failure: Some(error), ..Sifted::default() }
        }
    }
}

fn timed(readings: UnitReadings) -> Result<UnitReadings> {
    match readings.table.time() {
        Some(_) => Ok(readings),
        None => Err(Error::invalid("its readings have no times; if they are evenly spaced, set `read.interval`")),
    }
}
