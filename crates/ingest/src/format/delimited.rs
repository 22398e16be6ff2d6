//! CSV and its kin, cut into blocks of whole rows that are parsed in parallel.

use std::collections::VecDeque;
use std::io::Read;
use std::sync::Arc;

use itertools::Itertools;
use memchr::{memchr_iter, memrchr_iter};
use rayon::prelude::*;
use subcool_core::{Error, Result};

use super::preamble::Preamble;
use super::rows::RowParser;
use super::{Source, dialect};
use crate::content::Content;
use crate::grid::Grid;
use crate::layout::{Layout, Use};
use crate::limits;
use crate::look::Look;
use crate::options::DecimalMark;
use crate::rules::Rules;

/// A block holds the longest line allowed.
const BLOCK_BYTES: usize = limits::LINE_BYTES;
const BLOCKS_AT_ONCE: usize = 8;
const BINARY_SAMPLE_BYTES: usize = 4096;

/// The header is looked for in this many rows, which is enough for a key block of hundreds of points.
const HEAD_ROWS: usize = 600;
const LOOK_ROWS: usize = 30;

pub(super) fn open(content: &Content, decimal: Option<DecimalMark>, rules: &Rules) -> Result<Source> {
    let mut text = TextBlocks { reader: content.text_reader()?, rest: Vec::new(), line: 1 };
    let (_, mut head) = text.next_block()?.unwrap_or_default();
    if head.iter().take(BINARY_SAMPLE_BYTES).filter(|&&byte| matches!(byte, ..9 | 14..32)).count() * 20
        > head.len().min(BINARY_SAMPLE_BYTES)
    {
        return Err(Error::invalid("the file is not CSV, a workbook, Parquet, Arrow or JSON"));
    }
    let separator = dialect::separator(&head);
    let rows = dialect::rows(&head, separator).take(HEAD_ROWS).collect_vec();
    limits::check(rows.iter().map(|row| row.cells.len()).max().unwrap_or(0), limits::COLUMNS, "columns")?;
    let Preamble { headings, header, titles, rows: skipped } = Preamble::find(&rows)?;
    let body = &rows[skipped..];
    let cells = |column| {
        body.iter().filter_map(move |row| row.cells.get(column)).map(String::as_str).filter(|it: &&str| !it.is_empty())
    };
    let looks = (0..headings.len()).map(|column| Look::of(&cells(column).take(LOOK_ROWS).collect_vec())).collect_vec();
    let layout = Arc::new(Layout::new(headings, &looks, rules)?);
    let readings = layout.uses.iter().positions(|used| *used == Use::Sensor).flat_map(cells);
    let decimal = decimal.map_or_else(|| dialect::decimal_mark(readings, separator), |mark| Ok(Some(mark)))?;

    let start = rows[skipped - 1].end;
    let first = (1 + memchr_iter(b'\n', &head[..start]).count(), head.split_off(start));
    let parser = RowParser { layout: Arc::clone(&layout), header, separator, decimal };
    let blocks = ParsedBlocks { text, parser, first: Some(first), ready: VecDeque::new() };
    Ok(Source { titles, ..Source::new(layout, blocks) })
}

struct TextBlocks {
    reader: Box<dyn Read + Send>,
    /// The start of the row that the last block cut through.
    rest: Vec<u8>,
    line: usize,
}

impl TextBlocks {
    /// The next whole rows, and the line that they start on.
    fn next_block(&mut self) -> Result<Option<(usize, Vec<u8>)>> {
        let mut block = Vec::with_capacity(self.rest.len() + BLOCK_BYTES);
        block.append(&mut self.rest);
        let read = self.reader.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut block)?;
        if memchr_iter(b'\n', &block).nth(1).is_none() && memchr_iter(b'\r', &block).nth(1).is_some() {
            block.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        if read == BLOCK_BYTES {
            let too_long = || Error::invalid(format!("line {} is past the limit of {BLOCK_BYTES} bytes", self.line));
            self.rest = block.split_off(last_row_end(&block).ok_or_else(too_long)?);
        }
        let line = self.line;
        self.line += memchr_iter(b'\n', &block).count();
        Ok((!block.is_empty()).then_some((line, block)))
    }
}

/// The last line end outside quotes, or the last of all where a stray quote leaves none nearby.
fn last_row_end(block: &[u8]) -> Option<usize> {
    let quotes_in = |text: &[u8]| memchr_iter(b'"', text).count();
    let (mut quotes_before, mut end) = (quotes_in(block), block.len());
    let mut line_ends = memrchr_iter(b'\n', block).take_while(|at| block.len() - at <= limits::CELL_BYTES);
    let outside_quotes = line_ends.find(|&at| {
        quotes_before -= quotes_in(&block[at..std::mem::replace(&mut end, at)]);
        quotes_before % 2 == 0
    });
    outside_quotes.or_else(|| memchr::memrchr(b'\n', block)).map(|at| at + 1)
}

struct ParsedBlocks {
    text: TextBlocks,
    parser: RowParser,
    /// What the first block holds after the header.
    first: Option<(usize, Vec<u8>)>,
    ready: VecDeque<Result<Grid>>,
}

impl Iterator for ParsedBlocks {
    type Item = Result<Grid>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ready.is_empty() {
            let later = std::iter::from_fn(|| self.text.next_block().transpose());
            let blocks = self.first.take().map(Ok).into_iter().chain(later).take(BLOCKS_AT_ONCE).collect_vec();
            let parse = |block: Result<(usize, Vec<u8>)>| block.and_then(|(line, text)| self.parser.parse(&text, line));
            // A small file stays on the caller's thread.
            self.ready = match blocks.len() {
                0 | 1 => blocks.into_iter().map(parse).collect(),
                _ => blocks.into_par_iter().map(parse).collect(),
            };
        }
        self.ready.pop_front()
    }
}
