//! CSV and JSON. Each distinct word is escaped once, and numbers and times need no escaping.

use std::io::{self, Write};

use chrono::{DateTime, SecondsFormat};
use subcool_core::Millis;
use subcool_table::{Column, Table, Values};

const BUFFER_BYTES: usize = 1 << 16;

/// Every whole number below this is exact in an `f64`.
const EXACT_INTEGERS: f64 = (1_u64 << 53) as f64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Csv,
    Json,
    JsonLines,
}

pub(crate) struct TextEncoder<W> {
    syntax: Syntax,
    sink: W,
    /// What stands before each column's cell.
    leads: Vec<String>,
    has_rows: bool,
}

impl<W: Write> TextEncoder<W> {
    pub(crate) fn new(syntax: Syntax, shape: &Table, mut sink: W) -> io::Result<Self> {
        let names: Vec<_> = shape.columns().iter().map(|column| syntax.escape(&column.name)).collect();
        match syntax {
            Syntax::Csv => writeln!(sink, "{}", names.join(","))?,
            Syntax::Json => write!(sink, "[")?,
            Syntax::JsonLines => {}
        }
        let lead = |(index, name)| match (syntax, index) {
            (Syntax::Csv, 0) => String::new(),
            (Syntax::Csv, _) => ",".to_owned(),
            (_, 0) => format!("{{{name}:"),
            _ => format!(",{name}:"),
        };
        Ok(Self { syntax, sink, leads: names.iter().enumerate().map(lead).collect(), has_rows: false })
    }

    pub(crate) fn write(&mut self, table: &Table) -> io::Result<()> {
        let words = |column: &Column| {
            let names = column.as_texts().map_or(&[][..], |texts| texts.names());
            names.iter().map(|name| self.syntax.escape(name)).collect()
        };
        let words: Vec<Vec<String>> = table.columns().iter().map(words).collect();
        let (empty, quote, row_end): (&[u8], &[u8], &[u8]) = match self.syntax {
            // Readers skip a blank line, which would lose the row.
            Syntax::Csv if words.len() == 1 => (b"\"\"", b"", b"\n"),
            Syntax::Csv => (b"", b"", b"\n"),
            Syntax::Json => (b"null", b"\"", b"}"),
            Syntax::JsonLines => (b"null", b"\"", b"}\n"),
        };
        let mut out = Vec::new();
        for row in 0..table.rows() {
            if self.syntax == Syntax::Json {
                out.extend_from_slice(if self.has_rows { b",\n" } else { b"\n" });
            }
            for ((column, lead), words) in table.columns().iter().zip(&self.leads).zip(&words) {
                out.extend_from_slice(lead.as_bytes());
                let written = match &column.values {
                    Values::Numbers(numbers) => push_number(&mut out, numbers[row]),
                    Values::Times(times) => push_time(&mut out, times[row], quote),
                    Values::Texts(texts) => words
                        .get(texts.codes()[row] as usize)
                        .filter(|word| !word.is_empty())
                        .map(|word| out.extend_from_slice(word.as_bytes())),
                };
                if written.is_none() {
                    out.extend_from_slice(empty);
                }
            }
            out.extend_from_slice(row_end);
            self.has_rows = true;
            if out.len() >= BUFFER_BYTES {
                self.sink.write_all(&out)?;
                out.clear();
            }
        }
        self.sink.write_all(&out)
    }

    pub(crate) fn finish(mut self) -> io::Result<W> {
        if self.syntax == Syntax::Json {
            self.sink.write_all(b"\n]\n")?;
        }
        Ok(self.sink)
    }
}

impl Syntax {
    fn escape(self, text: &str) -> String {
        if self != Self::Csv {
            return serde_json::Value::from(text).to_string();
        }
        // A spreadsheet shows a cell as text if it starts with an apostrophe. A label such as -1 needs none.
        let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
        let guard = if is_formula && !text.parse().is_ok_and(f64::is_finite) { "'" } else { "" };
        // Spreadsheets also split at semicolons and tabs, where a new cell could start a formula.
        if text.contains([',', ';', '\t', '"', '\n', '\r']) {
            format!("\"{guard}{}\"", text.replace('"', "\"\""))
        } else {
            format!("{guard}{text}")
        }
    }
}

fn push_number(out: &mut Vec<u8>, number: f64) -> Option<()> {
    let whole = number as i64;
    if whole as f64 == number && number.abs() < EXACT_INTEGERS {
        out.extend_from_slice(itoa::Buffer::new().format(whole).as_bytes());
        return Some(());
    }
    number.is_finite().then(|| out.extend_from_slice(zmij::Buffer::new().format_finite(number).as_bytes()))
}

fn push_time(out: &mut Vec<u8>, time: Millis, quote: &[u8]) -> Option<()> {
    let text = DateTime::from_timestamp_millis(time)?.to_rfc3339_opts(SecondsFormat::AutoSi, true);
    [quote, text.as_bytes(), quote].into_iter().for_each(|part| out.extend_from_slice(part));
    Some(())
}
