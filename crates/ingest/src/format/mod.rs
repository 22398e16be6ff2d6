//! From bytes to cells. A file's first bytes, not its name, say what format it has.

mod columnar;
mod delimited;
mod dialect;
mod ipc;
mod json;
mod preamble;
mod rows;
mod workbook;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use flate2::read::MultiGzDecoder;
use subcool_core::{Error, Result};
use subcool_hvac::Equipment;

pub(crate) use self::rows::push_reading;
use crate::content::Content;
use crate::files::InputFile;
use crate::grid::Grid;
use crate::layout::Layout;
use crate::limits;
use crate::options::DecimalMark;
use crate::rules::Rules;

/// Other files may be text under any name, as many an `.xls` is.
const BINARY_ENDINGS: [&str; 3] = [".parquet", ".arrow", ".feather"];

type Blocks = Box<dyn Iterator<Item = Result<Grid>> + Send>;

/// An open file.
pub(crate) struct Source {
    pub layout: Arc<Layout>,
    /// What the file itself says of its machine.
    pub equipment: Equipment,
    /// The text above the header, which may name a point.
    pub titles: Vec<String>,
    /// Choices that the user may want to check.
    pub notes: Vec<String>,
    blocks: Blocks,
}

impl Source {
    pub(crate) fn open(file: &InputFile, rules: &Rules) -> Result<Self> {
        let mut content = file.content()?;
        let limit = limits::expanded_bytes(file.size);
        if content.head(2)? == [0x1f, 0x8b][..] {
            content = Content::copy_of(MultiGzDecoder::new(content.reader()?), limit)?;
        }
        // Workbooks and JSON become CSV, so that one set of rules finds the table in all of them.
        let converted = |content| delimited::open(&content, rules.options.decimal.or(Some(DecimalMark::Point)), rules);
        guarded(|| match &*content.head(64)? {
            [b'P', b'A', b'R', b'1', ..] => columnar::open_parquet(&content, rules),
            [b'A', b'R', b'R', b'O', b'W', b'1', ..] => columnar::open(ipc::file_batches(&content, limit)?, &[], rules),
            [0xff, 0xff, 0xff, 0xff, ..] => columnar::open(ipc::stream_batches(&content, limit)?, &[], rules),
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                let (sheet, notes) = workbook::to_csv(&content, rules.options.sheet.as_deref())?;
                Ok(Self { notes, ..converted(sheet)? })
            }
            [_, ..] if BINARY_ENDINGS.iter().any(|ending| file.name.ends_with(ending)) => {
                Err(damaged("it does not start as the format in its name does"))
            }
            head if json::starts(head) => converted(json::to_csv(&content, limit)?),
            _ => delimited::open(&content, rules.options.decimal, rules),
        })
    }

    fn new(layout: Arc<Layout>, blocks: impl Iterator<Item = Result<Grid>> + Send + 'static) -> Self {
        Self {
            layout,
            equipment: Equipment::default(),
            titles: Vec::new(),
            notes: Vec::new(),
            blocks: Box::new(blocks),
        }
    }

    /// The next few thousand rows.
    pub(crate) fn next_block(&mut self) -> Result<Option<Grid>> {
        guarded(|| self.blocks.find(|block| !matches!(block, Ok(Grid { rows: 0, .. }))).transpose())
    }
}

/// The decoders of binary formats panic on some inconsistent lengths and offsets.
fn guarded<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err(damaged("its lengths or offsets are inconsistent")))
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the file is damaged or cut short: {cause}"))
}
