//! A file's cells, parsed but not yet understood.

use std::collections::HashMap;
use std::ops::Range;

use subcool_table::Texts;

use crate::spelling::Stamp;

#[derive(Debug, Default)]
pub(crate) struct Grid {
    pub rows: usize,
    /// Empty if there is no time column.
    pub stamps: Vec<Stamp>,
    /// One for each of the layout's columns; empty for those that are not read.
    pub columns: Vec<Cells>,
    pub lines: Lines,
}

/// The line of each row that does not follow on from the row before, as (row, line).
#[derive(Debug, Default)]
pub(crate) struct Lines(Vec<(usize, usize)>);

/// A cell holds a number, a word, or both, as in `51.08 deg F`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cells {
    /// NaN where there is none. Empty in a column that is read as text.
    pub numbers: Vec<f64>,
    pub words: Words,
}

/// Codes into a list of distinct words. They stop at the last word, so a column of numbers costs nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Words {
    codes: Vec<u32>,
    names: Vec<String>,
    by_name: HashMap<String, u32>,
}

impl Grid {
    pub(crate) fn new(columns: usize) -> Self {
        Self { columns: vec![Cells::default(); columns], ..Self::default() }
    }

    pub(crate) fn cells(&self) -> usize {
        self.rows * self.columns.len()
    }

    /// Counts a row whose cells have been pushed.
    pub(crate) fn end_row(&mut self, line: usize) {
        self.lines.set(self.rows, line);
        self.rows += 1;
    }

    pub(crate) fn line(&self, row: usize) -> usize {
        self.lines.get(row)
    }

    pub(crate) fn slice(&self, rows: Range<usize>) -> Self {
        let stamps = self.stamps.get(rows.clone()).unwrap_or_default().to_vec();
        let rows: Vec<_> = rows.collect();
        let mut slice =
            Self { stamps, columns: self.columns.iter().map(|cells| cells.take(&rows)).collect(), ..Self::default() };
        rows.into_iter().for_each(|row| slice.end_row(self.line(row)));
        slice
    }

    /// Stacks grids. Each column's parts are freed as it is joined, so the cells are never held twice.
    pub(crate) fn concat(mut parts: Vec<Self>, columns: usize) -> Self {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let mut whole = Self::new(columns);
        for (index, cells) in whole.columns.iter_mut().enumerate() {
            cells.numbers.reserve_exact(parts.iter().map(|part| part.columns[index].numbers.len()).sum());
            let mut start = 0;
            for part in &mut parts {
                let Cells { numbers, words } = std::mem::take(&mut part.columns[index]);
                cells.numbers.extend(numbers);
                cells.words.append(start, &words);
                start += part.rows;
            }
        }
        whole.stamps.reserve_exact(parts.iter().map(|part| part.stamps.len()).sum());
        for part in parts {
            part.lines.0.iter().for_each(|&(row, line)| whole.lines.set(whole.rows + row, line));
            whole.stamps.extend(part.stamps);
            whole.rows += part.rows;
        }
        whole
    }
}

impl Lines {
    /// Records that `row`, and until further notice each row after it, starts at `line`.
    pub(crate) fn set(&mut self, row: usize, line: usize) {
        if self.0.last().is_none_or(|&(first_row, first_line)| first_line + (row - first_row) != line) {
            self.0.push((row, line));
        }
    }

    pub(crate) fn get(&self, row: usize) -> usize {
        let jumps = &self.0[..self.0.partition_point(|&(first_row, _)| first_row <= row)];
        jumps.last().map_or(row + 1, |(first_row, first_line)| first_line + (row - first_row))
    }

    /// The same lines, for rows that are counted on from `rows`.
    pub(crate) fn after_rows(&self, rows: usize) -> Self {
        Self(self.0.iter().map(|&(row, line)| (rows + row, line)).collect())
    }
}

impl Cells {
    pub(crate) fn is_empty(&self) -> bool {
        self.words.names.is_empty() && self.numbers.iter().all(|number| number.is_nan())
    }

    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        let numbers = rows.iter().filter_map(|&row| self.numbers.get(row).copied()).collect();
        Self { numbers, words: self.words.take(rows) }
    }
}

impl Words {
    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        let mut taken = Self::default();
        for (index, &row) in rows.iter().enumerate().take_while(|_| !self.codes.is_empty()) {
            if let Some(word) = self.get(row) {
                taken.set(index, word);
            }
        }
        taken
    }

    pub(crate) fn names(&self) -> &[String] {
        &self.names
    }

    pub(crate) fn codes(&self) -> &[u32] {
        &self.codes
    }

    pub(crate) fn code(&self, row: usize) -> u32 {
        self.codes.get(row).copied().unwrap_or(Texts::MISSING)
    }

    pub(crate) fn get(&self, row: usize) -> Option<&str> {
        self.names.get(self.code(row) as usize).map(String::as_str)
    }

    pub(crate) fn set(&mut self, row: usize, word: &str) {
        // Most words repeat the row before, which is cheaper to check than a hash.
        let before = row.wrapping_sub(1);
        let code = if self.get(before) == Some(word) { self.code(before) } else { self.intern(word) };
        if self.codes.len() <= row {
            self.codes.resize(row + 1, Texts::MISSING);
        }
        self.codes[row] = code;
    }

    /// Gives the word of `row`, which is the last one, to the next row too.
    pub(crate) fn repeat(&mut self, row: usize) {
        self.codes.push(self.codes[row]);
    }

    fn intern(&mut self, word: &str) -> u32 {
        self.by_name.get(word).copied().unwrap_or_else(|| {
            let code = self.names.len() as u32;
            self.by_name.insert(word.to_owned(), code);
            self.names.push(word.to_owned());
            code
        })
    }

    fn append(&mut self, start: usize, other: &Self) {
        if !other.codes.is_empty() {
            let recoded: Vec<_> = other.names.iter().map(|name| self.intern(name)).collect();
            self.codes.resize(start, Texts::MISSING);
            self.codes.extend(other.codes.iter().map(|&code| recoded.get(code as usize).copied().unwrap_or(code)));
        }
    }
}
