//! A text file's separator and decimal mark, from its first rows.

use itertools::Itertools;
use subcool_core::{Error, Result};

use crate::options::DecimalMark;
use crate::spelling::Stamp;
use crate::spelling::number::{self, Evidence, is_number};

/// In a tie the later one wins: a comma is the likeliest to be there for another reason.
const SEPARATORS: [u8; 4] = *b",|;\t";

const SAMPLE_ROWS: usize = 200;

/// One of a file's first rows.
pub(super) struct Row {
    pub cells: Vec<String>,
    /// Where it ends, in bytes of decoded text.
    pub end: usize,
}

pub(super) fn csv_reader(text: &[u8], separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text)
}

/// The rows of `text` that hold anything, without their empty last cells.
pub(super) fn rows(text: &[u8], separator: u8) -> impl Iterator<Item = Row> {
    let (mut reader, mut record) = (csv_reader(text, separator), csv::ByteRecord::new());
    let rows = std::iter::from_fn(move || {
        reader.read_byte_record(&mut record).ok().filter(|&found| found)?;
        let mut cells =
            record.iter().map(|cell| number::unwrapped(&String::from_utf8_lossy(cell)).to_owned()).collect_vec();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        Some(Row { cells, end: reader.position().byte() as usize })
    });
    rows.filter(|row| !row.cells.is_empty())
}

pub(super) fn is_date(cell: &str) -> bool {
    matches!(Stamp::parse(cell.as_bytes()), Stamp::Calendar { .. }) && !is_number(cell)
}

/// The separator that leaves the most numbers and dates.
pub(super) fn separator(text: &[u8]) -> u8 {
    let score = |&separator: &u8| {
        let cell_score = |cell: &String| match is_number(cell) || is_date(cell) {
            true => 2,
            false => -i64::from(cell.contains([';', '\t'])),
        };
        let rows = rows(text, separator).take(SAMPLE_ROWS).filter(|row| row.cells.len() > 1);
        rows.map(|row| 1 + row.cells.iter().take(64).map(cell_score).sum::<i64>()).sum::<i64>()
    };
    let present = SEPARATORS.into_iter().filter(|separator| text.contains(separator)).collect_vec();
    match present[..] {
        [only] => only,
        _ => present.into_iter().max_by_key(score).unwrap_or(b','),
    }
}

/// The decimal mark that `cells` use, or `None` if they hold whole numbers only.
pub(super) fn decimal_mark<'a>(
    cells: impl Iterator<Item = &'a str> + Clone,
    separator: u8,
) -> Result<Option<DecimalMark>> {
    let proof = cells.clone().filter_map(number::evidence).filter(|evidence| matches!(evidence, Evidence::Proves(_)));
    let counts = proof.take(SAMPLE_ROWS).counts();
    let count = |mark| counts.get(&Evidence::Proves(mark)).copied().unwrap_or(0);
    if !counts.is_empty() {
        return Ok([DecimalMark::Comma, DecimalMark::Point].into_iter().max_by_key(|&mark| count(mark)));
    }
    match cells.into_iter().find(|cell| number::evidence(cell) == Some(Evidence::Unclear(DecimalMark::Comma))) {
        // Semicolons are chosen because the comma is taken.
        Some(_) if separator == b';' => Ok(Some(DecimalMark::Comma)),
        Some(cell) => Err(Error::invalid(format!(
            "the comma in `{cell}` may mark decimals or thousands; give --decimal comma or --decimal point"
        ))),
        None => Ok(None),
    }
}
