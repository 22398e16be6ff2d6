//! Reading a large file a part at a time.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use subcool_core::{Millis, Result};
use subcool_table::Table;

use crate::assembly::Carry;
use crate::file_reader::FileReader;
use crate::files::InputFile;
use crate::reader::Reader;
use crate::readings::{Readings, stack, widen};

/// Input of up to this many cells, at 8 bytes each, is read whole.
const WHOLE_CELLS: usize = 24 << 20;

/// Larger input comes in chunks of this fraction of that.
const CHUNKS_PER_WHOLE: usize = 8;

/// The input as one [`Readings`], or as many if it is one large table in which each unit's times rise.
///
/// Chunks follow the input's order, and a unit has the same name and columns in all of them. A large file is first
/// read through to check this, so any fault in it is reported before the first chunk.
pub struct Chunks {
    reader: Reader,
    files: Vec<InputFile>,
    whole_cells: usize,
    stage: Stage,
}

enum Stage {
    Unread,
    /// With each unit's columns, as a table with no rows.
    Reading(Box<Pass>, BTreeMap<String, Table>),
    Done,
}

/// One trip through a file.
struct Pass {
    file: FileReader,
    carries: HashMap<String, Carry>,
}

impl Reader {
    /// As [`read`](Self::read), but a large file in time order comes a part at a time.
    pub fn chunks(&self, files: Vec<InputFile>) -> Chunks {
        Chunks { reader: self.clone(), files, whole_cells: WHOLE_CELLS, stage: Stage::Unread }
    }
}

impl Chunks {
    /// Sets how many cells may be read whole, which bounds the memory used.
    #[must_use]
    pub fn with_cell_budget(mut self, cells: usize) -> Self {
        self.whole_cells = cells.max(CHUNKS_PER_WHOLE);
        self
    }

    fn start(&mut self) -> Result<Option<Readings>> {
        let [file] = &self.files[..] else { return self.reader.read(&self.files).map(Some) };
        let mut pass = Pass { file: FileReader::open(file, &self.reader.rules)?, carries: HashMap::new() };
        let first = pass.next(&self.reader, self.whole_cells);
        if pass.file.is_done() {
            return first.map(Some);
        }
        // A part may be refused where the whole is not, for instance because its dates do not yet show their order.
        let Some(shapes) = first.ok().and_then(|first| self.rehearse(first, &mut pass)) else {
            return self.reader.read(&self.files).map(Some);
        };
        let file = FileReader::open(file, &self.reader.rules)?;
        self.stage = Stage::Reading(Box::new(Pass { file, carries: HashMap::new() }), shapes);
        self.advance()
    }

    /// Reads to the end, and gives each unit's columns if the chunks keep to the order of time.
    fn rehearse(&self, first: Readings, pass: &mut Pass) -> Option<BTreeMap<String, Table>> {
        let (mut shapes, mut ends) = (BTreeMap::<String, Table>::new(), HashMap::<String, Millis>::new());
        let mut chunk = first;
        loop {
            for series in chunk.series {
                let times = series.table.time().map_or(&[][..], |times| times);
                if let Some((first, last)) = times.first().zip(times.last())
                    && ends.insert(series.name.clone(), *last).is_some_and(|end| end >= *first)
                {
                    return None;
                }
                let known = shapes.remove(&series.name).into_iter().chain([series.table.take(&[])]);
                shapes.insert(series.name, stack(&known.collect::<Vec<_>>()).ok()?);
            }
            if pass.file.is_done() {
                return Some(shapes);
            }
            chunk = pass.next(&self.reader, self.whole_cells / CHUNKS_PER_WHOLE).ok()?;
        }
    }

    fn advance(&mut self) -> Result<Option<Readings>> {
        let (mut pass, shapes) = match std::mem::replace(&mut self.stage, Stage::Done) {
            Stage::Unread => return self.start(),
            Stage::Reading(pass, shapes) if !pass.file.is_done() => (pass, shapes),
            _ => return Ok(None),
        };
        // The cuts must fall where they did in the rehearsal.
        let cells = if pass.carries.is_empty() { self.whole_cells } else { self.whole_cells / CHUNKS_PER_WHOLE };
        let mut chunk = pass.next(&self.reader, cells)?;
        for series in &mut chunk.series {
            if let Some(shape) = shapes.get(&series.name) {
                series.table = widen(&series.table, shape)?.with_equipment(shape.equipment());
            }
        }
        chunk.shape = Some(stack(&shapes.values().cloned().collect::<Vec<_>>())?);
        self.stage = Stage::Reading(pass, shapes);
        Ok(Some(chunk))
    }
}

impl Pass {
    fn next(&mut self, reader: &Reader, cells: usize) -> Result<Readings> {
        let mut rows = 0;
        let frames = self.file.read(cells, &mut rows, &reader.rules)?;
        reader.assemble(frames, rows, &mut self.carries)
    }
}

impl Iterator for Chunks {
    type Item = Result<Readings>;

    fn next(&mut self) -> Option<Self::Item> {
        self.advance().transpose()
    }
}

impl fmt::Debug for Chunks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chunks").field("files", &self.files).finish_non_exhaustive()
    }
}
